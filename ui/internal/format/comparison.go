package format

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/probe/units"
)

// ComparisonWarnings lists what makes a comparison unfair, and then the caveats of each side's figures.
func ComparisonWarnings(c *study.Comparison) []string {
	texts := slices.Clone(c.Warnings)
	for side, r := range [2]*probe.Report{c.A, c.B} {
		for _, caveat := range Caveats(r.Metrics) {
			texts = append(texts, fmt.Sprintf("In %c, %s.", 'A'+side, caveat))
		}
	}
	return texts
}

// DifferenceRows is the table of a comparison's figures, with its heading first. Its last column names the better side,
// where there are enough runs to tell.
func DifferenceRows(c *study.Comparison) [][]string {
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
		return Time(figure)
	case inTokensPerSecond:
		return Rate(figure)
	}
	return Count(figure)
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
		median = BareRate(side.Median())
		low, high = units.StreamRate(side.Min, false), units.StreamRate(side.Max, false)
	case u == inMilliseconds && side.P50 >= writtenInSecondsFrom:
		low, high = units.Number(side.Min/1000), units.Number(side.Max/1000)
	}
	return median + " (" + low + "–" + high + ")"
}

// writeChange gives B − A with its sign, or a dash if one side's rate is shown only as a bound.
func (u figureUnit) writeChange(d study.Difference) string {
	switch change := d.Change; {
	case u == inTokensPerSecond && max(d.A.P50, d.B.P50) > units.FastestStream:
		return Dash
	case change.Value > 0:
		change.Estimated = false // its mark goes before the sign
		return EstimateMark(d.Change.Estimated) + "+" + u.write(change)
	}
	return u.write(d.Change)
}
