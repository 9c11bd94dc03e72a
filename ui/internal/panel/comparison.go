package panel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A sideLook says how one side of a comparison is drawn.
type sideLook struct {
	letter rune
	ink    theme.Ink
	dashed bool
}

var sides = [2]sideLook{{letter: 'A', ink: theme.Decode}, {letter: 'B', ink: theme.EndToEnd, dashed: true}}

func (l sideLook) paintedLetter() string { return emphasise(l.ink, string(l.letter)) }

// ComparisonStatements are a comparison's conclusions.
func ComparisonStatements(c *study.Comparison, width int) (lines []string) {
	for _, statement := range c.Statements {
		lines = append(lines, layout.Wrap(theme.Strong, statement, width)...)
	}
	return lines
}

// ComparisonTimelines has the whole timeline of each side under its title, on one clock and one scale.
func ComparisonTimelines(c *study.Comparison, titles [2]string, width int) []string {
	const gapRows = 2
	const roomBesideTitle = 8 // for the side's letter and a short rule
	scene := ComparisonScene{Comparison: c, Sides: [2]Scene{WholeStreamScene(c.A), WholeStreamScene(c.B)}}
	scene.Now, scene.To = scene.End(), scene.End()
	titled := func(side, width int) string {
		remark := runsRemark(c, side)
		title := layout.Cut(titles[side], width-layout.Width(remark)-roomBesideTitle)
		return heading(sides[side].paintedLetter()+" "+title, remark, width)
	}
	return scene.timelines(timelinesForm{gapRows: gapRows, axisEach: true, headingOf: titled}, width)
}

// ComparisonSources has a line for each side, with its title and what else is known of its source.
func ComparisonSources(c *study.Comparison, names, titles [2]string, width int) (lines []string) {
	for side, r := range [2]*probe.Report{c.A, c.B} {
		isInTitle := func(part string) bool { return strings.Contains(titles[side], part) }
		rest := slices.DeleteFunc(strings.Split(format.Title(names[side], r), " · "), isInTitle)
		line := letterAndTitle(side, titles[side]) + "  " + theme.Faint.Paint(format.List(rest...))
		lines = append(lines, layout.Cut(line, width))
	}
	return lines
}

func letterAndTitle(side int, title string) string {
	return sides[side].paintedLetter() + " " + theme.Strong.Paint(title)
}

// runsRemark says that a side's stream stands for several, if it does.
func runsRemark(c *study.Comparison, side int) string {
	if c.Runs[side] < 2 {
		return ""
	}
	return fmt.Sprintf("median of %d runs", c.Runs[side])
}

// ComparisonFigures has the table of differences, the warnings, each side's findings, and the crossover.
// table decides what happens to a table that is too wide.
func ComparisonFigures(c *study.Comparison, width int, table layout.TableFunc) []string {
	half := (width - layout.ColumnGap) / 2
	findings := layout.Beside(sideFindings("A", c.A, half), half+layout.ColumnGap, sideFindings("B", c.B, half))
	blank := []string{""}
	return slices.Concat(differences(c, table), warnings(c, width), blank, findings, blank, crossover(c, width))
}

func differences(c *study.Comparison, table layout.TableFunc) []string {
	return table("lrrrl", format.DifferenceRows(c)...)
}

func warnings(c *study.Comparison, width int) (lines []string) {
	for _, text := range format.ComparisonWarnings(c) {
		lines = append(lines, warning(theme.Plain, text, width)...)
	}
	return lines
}

func sideFindings(side string, r *probe.Report, width int) []string {
	lines := []string{heading("Findings of "+side, "", width)}
	if len(r.Findings) == 0 {
		return append(lines, layout.Wrap(theme.Faint, "None. "+r.Verdict().Text, width)...)
	}
	return append(lines, findingLines("", r, width)...)
}

// findingLines gives each finding's evidence after a label.
func findingLines(label string, r *probe.Report, width int) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, layout.Hang(label+markSeverity(f, ""), theme.Plain, f.ID+": "+f.Evidence, width)...)
	}
	return lines
}

// crossover draws each side's time to finish against the length of the reply, with the crossover in the middle.
func crossover(c *study.Comparison, width int) []string {
	const chartHeight = 8
	lines := []string{heading("Seconds to finish, by reply length", "", width)}
	if !c.Crossover.Known {
		return append(lines, layout.Wrap(theme.Faint, "No crossover: "+c.Crossover.Reason+".", width)...)
	}
	finish := func(side int, tokens float64) point {
		return point{X: tokens, Y: c.Projections[side].E2E(tokens) / 1000}
	}
	plot := chart{xLabel: format.Compact}
	for side, look := range sides {
		shortest, longest := finish(side, 1), finish(side, math.Ceil(2*c.Crossover.Value))
		plot.extendTo(longest)
		plot.curves = append(plot.curves, curve{points: []point{shortest, longest}, ink: look.ink, dashed: look.dashed})
		plot.markers = append(plot.markers, marker{at: shortest, glyph: look.letter, ink: look.ink})
	}
	plot.markers = append(plot.markers, marker{
		at:    finish(0, c.Crossover.Value),
		glyph: '◆',
		text:  "even at " + format.Count(c.Crossover) + " tokens",
		ink:   theme.Strong,
	})
	lines = append(lines, plot.draw(width, chartHeight)...)
	if c.Crossover.Caveat != "" {
		lines = append(lines, warning(theme.Plain, "Caveat: "+c.Crossover.Caveat+".", width)...)
	}
	return lines
}
