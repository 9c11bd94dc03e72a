package panel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

var sideInks = [2]theme.Ink{theme.Decode, theme.EndToEnd}

// Comparison sets two streams on one time axis, with their figures and findings side by side.
func Comparison(c study.Comparison, names [2]string, width int) []string {
	var lines []string
	for _, statement := range c.Statements {
		lines = append(lines, layout.Wrap(theme.Strong, statement, width)...)
	}
	scenes := [2]Scene{WholeStreamScene(c.A), WholeStreamScene(c.B)}
	for side, scene := range scenes {
		if c.A.Timed() == c.B.Timed() {
			scene.To = max(scenes[0].To, scenes[1].To)
		}
		remark := ""
		if c.Runs[side] > 1 {
			remark = theme.Faint.Paint(fmt.Sprintf("median of %d runs", c.Runs[side]))
		}
		title := ansi.Truncate(format.Title(names[side], scene.Report), width-layout.Width(remark)-8, "…")
		lines = append(lines, layout.Rule(sideInks[side].Paint("AB"[side:side+1])+" "+title, remark, width))
		drawn := tracks(scene, width, 1)
		if c.A.Reasoning+c.B.Reasoning == "" && c.A.Counts.EmptyReasoningEvents+c.B.Counts.EmptyReasoningEvents == 0 {
			drawn = drawn[1:]
		}
		lines = append(lines, drawn...)
	}
	lines = append(lines, differences(c)...)
	for _, warning := range c.Warnings {
		lines = append(lines, layout.Hang(theme.Warn.Paint("! "), theme.Plain, warning, width)...)
	}
	half := (width - 2) / 2
	lines = append(lines, "")
	lines = append(lines, layout.Beside(sideFindings("A", c.A, half), half+2, sideFindings("B", c.B, half))...)
	return append(lines, crossover(c, width)...)
}

func differences(c study.Comparison) []string {
	repeated := max(c.Runs[0], c.Runs[1]) > 1
	rows := [][]string{{"", "A", "B", "B − A", ""}}
	if repeated {
		rows[0][1], rows[0][2], rows[0][4] = "A median (range)", "B median (range)", "better"
	}
	for _, d := range c.Differences {
		write := format.Count
		if strings.HasSuffix(d.Name, "_ms") {
			write = format.Time
		} else if strings.HasSuffix(d.Name, "_tps") {
			write = format.Rate
		}
		cell := func(side probe.Distribution) string {
			if side.Min == side.Max {
				return write(side.Median())
			}
			bare := func(value float64) string {
				if strings.HasSuffix(d.Name, "_ms") && side.P50 >= 999.5 {
					value /= 1000
				}
				if strings.HasSuffix(d.Name, "_tps") {
					return units.StreamRate(value, false)
				}
				return units.Number(value)
			}
			return strings.TrimSuffix(write(side.Median()), " tok/s") + theme.Faint.Paint(" ("+bare(side.Min)+"–"+bare(side.Max)+")")
		}
		change := write(d.Change)
		if strings.HasSuffix(d.Name, "_tps") && max(d.A.P50, d.B.P50) > units.FastestStream {
			change = format.Dash
		} else if d.Change.Value > 0 {
			change = format.EstimateMark(d.Change.Estimated) + "+" + strings.TrimPrefix(change, "~")
		}
		rows = append(rows, []string{d.Label, cell(d.A), cell(d.B), change, strings.ToUpper(d.Better)})
	}
	return layout.Table("lrrrl", rows...)
}

func sideFindings(side string, r *probe.Report, width int) []string {
	lines := []string{layout.Rule("Findings of "+side, "", width)}
	if len(r.Findings) == 0 {
		return append(lines, layout.Wrap(theme.Faint, "None. "+r.Verdict().Text, width)...)
	}
	for _, f := range r.Findings {
		lines = append(lines, layout.Hang(flagged(f, ""), theme.Plain, f.ID+": "+f.Evidence, width)...)
	}
	return lines
}

func crossover(c study.Comparison, width int) []string {
	lines := []string{"", layout.Rule("Seconds to finish, by reply length", "", width)}
	if !c.Crossover.Known {
		return append(lines, layout.Wrap(theme.Faint, "No crossover: "+c.Crossover.Reason+".", width)...)
	}
	longest := math.Ceil(2 * c.Crossover.Value)
	plot := chart{xName: format.Compact, most: point{X: longest}}
	for side, p := range c.Projections {
		at := func(tokens float64) point { return point{X: tokens, Y: p.E2E(tokens) / 1000} }
		plot.most.Y = max(plot.most.Y, at(longest).Y)
		plot.curves = append(plot.curves, curve{[]point{at(1), at(longest)}, sideInks[side], side == 1})
		plot.pins = append(plot.pins, pin{at: at(1), glyph: rune('A' + side), ink: sideInks[side]})
	}
	plot.pins = append(plot.pins, pin{
		at: point{X: c.Crossover.Value, Y: c.Projections[0].E2E(c.Crossover.Value) / 1000}, glyph: '◆', text: "even at " + format.Count(c.Crossover) + " tokens", ink: theme.Strong,
	})
	lines = append(lines, plot.draw(width, 8)...)
	if c.Crossover.Caveat != "" {
		lines = append(lines, layout.Hang(theme.Warn.Paint("! "), theme.Plain, "Caveat: "+c.Crossover.Caveat+".", width)...)
	}
	return lines
}

// WaitPlot draws TTFT against the prompt's length, with a glyph for each condition.
func WaitPlot(s study.WaitStudy, width int) []string {
	glyphs := map[string]pin{
		study.Cold: {glyph: '✱', ink: theme.Bad}, study.NewConnection: {glyph: '+', ink: theme.Warn},
		study.FreshPrompt: {glyph: '●', ink: theme.Decode}, study.Repeated: {glyph: '○', ink: theme.Good},
	}
	plot := chart{xName: format.Compact}
	for _, trial := range slices.Backward(s.Trials) { // so that the cold one is on top
		p := glyphs[trial.Condition]
		p.at = point{X: trial.PromptTokens.Value, Y: trial.TTFT.Value}
		plot.pins, plot.most = append(plot.pins, p), point{X: max(plot.most.X, 1.05*p.at.X), Y: max(plot.most.Y, 1.05*p.at.Y)}
	}
	if s.PerThousand.N > 0 {
		fitted := func(tokens float64) point { return point{X: tokens, Y: s.Intercept + s.PerThousand.P50*tokens/1000} }
		plot.curves = []curve{{[]point{fitted(s.Trials[0].PromptTokens.Value), fitted(plot.most.X / 1.05)}, theme.Faint, true}}
	}
	return slices.Concat([]string{layout.Rule("TTFT in ms, by prompt tokens", "", width)}, plot.draw(width, 11),
		[]string{"✱ cold   + new connection   ● fresh prompt   ○ exact repeat"})
}
