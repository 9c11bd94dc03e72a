package panel

import (
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// The marks of the step after which throughput stops growing, and of the highest step that meets the SLO.
const kneeMark, sloMark = '◆', '✓'

// SweepView is the throughput curve of a run with several steps, over a table of them.
func SweepView(result load.Result, width, height int) *layout.Frame {
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	table := SweepTable(result, layout.TableWithin(frame.FreeWidth()))
	frame.AddUpTo(height-len(table), "curve", func(width, height int) []string {
		return SweepCurve(result, width, height)
	})
	frame.Add("steps", func(width, height int) []string { return layout.Abridge(table, width, height) })
	return frame
}

// isStep reports whether an optional index of a step, such as Result.Knee, names this one.
func isStep(marked *int, step int) bool { return marked != nil && *marked == step }

// SweepTable has a row for each step, and under them what its marks mean or why there are none.
func SweepTable(result load.Result, table layout.TableFunc) []string {
	rows := [][]string{append(format.SweepColumns(), "")}
	for i, step := range result.Runs {
		marks := ""
		if isStep(result.Knee, i) {
			marks += string(kneeMark)
		}
		if isStep(result.BestWithinSLO, i) {
			marks += string(sloMark)
		}
		rows = append(rows, append(format.SweepCells(step), marks))
	}
	lines := table("lrrrrrrl", rows...)
	explain := func(mark rune, marked *int, sentence string) {
		if marked != nil {
			sentence = string(mark) + " " + sentence
		}
		if sentence != "" {
			lines = append(lines, theme.Safe(sentence))
		}
	}
	throughput, slo := result.Conclusions()
	explain(kneeMark, result.Knee, throughput)
	explain(sloMark, result.BestWithinSLO, slo)
	return lines
}

// SweepCurve is the panel that draws the server's throughput against each user's rate, with a point for each step.
func SweepCurve(result load.Result, width, height int) []string {
	const headroom = 1.1
	plot, line := chart{xLabel: format.Compact}, curve{ink: theme.Good}
	for i, step := range result.Runs {
		if step.DecodeRate.N == 0 || step.DecodeRate.P50 > units.FastestStream {
			continue
		}
		at := point{X: step.DecodeRate.P50, Y: step.OutputRate.Value}
		level := max(step.Step.Rate, float64(step.Step.Concurrency)) // one of them is 0
		mark := marker{at: at, glyph: '●', text: format.Compact(level), ink: theme.Strong}
		if isStep(result.Knee, i) {
			mark.glyph = kneeMark
		}
		plot.markers = append(plot.markers, mark)
		plot.extendTo(point{X: headroom * at.X, Y: headroom * at.Y})
		line.points = append(line.points, at)
	}
	plot.curves = []curve{line}
	title := heading("Total tok/s, by each user's tok/s", "points are labelled with their load", width)
	return append([]string{title}, plot.draw(width, height-1)...)
}
