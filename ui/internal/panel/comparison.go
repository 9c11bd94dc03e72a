package panel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// sides says how each side of a comparison is drawn.
var sides = [2]struct {
	letter rune
	ink    theme.Ink
	dashed bool
}{
	{letter: 'A', ink: theme.Decode},
	{letter: 'B', ink: theme.EndToEnd, dashed: true},
}

// Comparison sets two streams on one time axis, with their figures and findings side by side.
// It keeps to a width, and is as long as it needs to be, for a page that scrolls.
func Comparison(c study.Comparison, names [2]string, width int) []string {
	return layout.CutLines(ComparisonBlock(c, names, width, layout.TableWithin(width)), width)
}

// ComparisonBlock is Comparison with a choice of what happens to a table that is too wide.
func ComparisonBlock(c study.Comparison, names [2]string, width int, table layout.TableFunc) []string {
	var statements, warnings []string
	for _, statement := range c.Statements {
		statements = append(statements, layout.Wrap(theme.Strong, statement, width)...)
	}
	for _, text := range c.Warnings {
		warnings = append(warnings, warning(theme.Plain, text, width)...)
	}
	half := (width - layout.ColumnGap) / 2
	findings := layout.Beside(sideFindings("A", c.A, half), half+layout.ColumnGap, sideFindings("B", c.B, half))
	return slices.Concat(
		statements,
		bothTimelines(c, names, width),
		table("lrrrl", differenceRows(c)...),
		warnings,
		[]string{""},
		findings,
		[]string{""},
		crossover(c, width),
	)
}

func bothTimelines(c study.Comparison, names [2]string, width int) (lines []string) {
	const roomBesideTitle = 8 // for the side's letter and a short rule
	scenes := [2]Scene{WholeStreamScene(c.A), WholeStreamScene(c.B)}
	for side, scene := range scenes {
		if c.A.Timed() == c.B.Timed() { // otherwise one axis is in time and the other in events
			scene.To = max(scenes[0].To, scenes[1].To)
		}
		remark := ""
		if c.Runs[side] > 1 {
			remark = fmt.Sprintf("median of %d runs", c.Runs[side])
		}
		letter := sides[side].ink.Paint(string(sides[side].letter))
		title := layout.Cut(format.Title(names[side], scene.Report), width-layout.Width(remark)-roomBesideTitle)
		lines = append(lines, heading(letter+" "+title, remark, width))
		tracks, _ := scene.tracks(width, 1)
		lines = append(lines, tracks...)
	}
	return lines
}

func differenceRows(c study.Comparison) [][]string {
	rows := [][]string{{"", "A", "B", "B − A", ""}}
	if max(c.Runs[0], c.Runs[1]) > 1 {
		rows[0] = []string{"", "A median (range)", "B median (range)", "B − A", "better"}
	}
	for _, d := range c.Differences {
		unit := unitOf(d)
		a, b := unit.writeSide(d.A), unit.writeSide(d.B)
		rows = append(rows, []string{d.Label, a, b, unit.writeChange(d), strings.ToUpper(d.Better)})
	}
	return rows
}

// A figureUnit is the unit of a compared figure.
type figureUnit int

const (
	inTokens figureUnit = iota
	inMilliseconds
	inTokensPerSecond
)

// unitOf goes by the name of the figure's JSON field, which always ends in its unit.
func unitOf(d study.Difference) figureUnit {
	switch {
	case strings.HasSuffix(d.Name, "_ms"):
		return inMilliseconds
	case strings.HasSuffix(d.Name, "_tps"):
		return inTokensPerSecond
	}
	return inTokens
}

func (u figureUnit) write(figure probe.Figure) string {
	switch u {
	case inMilliseconds:
		return format.Time(figure)
	case inTokensPerSecond:
		return format.Rate(figure)
	}
	return format.Count(figure)
}

// writeSide gives a side's median, and its range if the streams differ. The range has the unit of the median.
func (u figureUnit) writeSide(side probe.Distribution) string {
	const writtenInSecondsFrom = 999.5 // as in units.Time
	median := u.write(side.Median())
	low, high := units.Number(side.Min), units.Number(side.Max)
	switch {
	case side.Min == side.Max:
		return median
	case u == inTokensPerSecond: // with the unit, the table would not fit 80 columns
		median = format.BareRate(side.Median())
		low, high = units.StreamRate(side.Min, false), units.StreamRate(side.Max, false)
	case u == inMilliseconds && side.P50 >= writtenInSecondsFrom:
		low, high = units.Number(side.Min/1000), units.Number(side.Max/1000)
	}
	return median + theme.Faint.Paint(" ("+low+"–"+high+")")
}

// writeChange gives B − A with its sign, or a dash if one side's rate is shown only as a bound.
func (u figureUnit) writeChange(d study.Difference) string {
	switch change := d.Change; {
	case u == inTokensPerSecond && max(d.A.P50, d.B.P50) > units.FastestStream:
		return format.Dash
	case change.Value > 0:
		change.Estimated = false // its mark goes before the sign
		return format.EstimateMark(d.Change.Estimated) + "+" + u.write(change)
	}
	return u.write(d.Change)
}

func sideFindings(side string, r *probe.Report, width int) []string {
	lines := []string{heading("Findings of "+side, "", width)}
	if len(r.Findings) == 0 {
		return append(lines, layout.Wrap(theme.Faint, "None. "+r.Verdict().Text, width)...)
	}
	for _, f := range r.Findings {
		lines = append(lines, layout.Hang(markSeverity(f, ""), theme.Plain, f.ID+": "+f.Evidence, width)...)
	}
	return lines
}

// crossover draws each side's time to finish against the length of the reply, with the crossover in the middle.
func crossover(c study.Comparison, width int) []string {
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
