// Package format writes figures and facts as text, in the same words for the screen, the text reports and the
// exports. It knows nothing of sizes or colours.
package format

import (
	"fmt"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// Dash stands for an unknown figure where its reason is given elsewhere.
const Dash = "–"

// EstimateMark is the "~" that goes before an estimated figure, or "" for an exact one.
func EstimateMark(estimated bool) string {
	if estimated {
		return "~"
	}
	return ""
}

// orDash writes a known figure's value with its estimate mark, and a dash for an unknown figure.
func orDash(figure probe.Figure, write func(float64) string) string {
	if !figure.Known {
		return Dash
	}
	return EstimateMark(figure.Estimated) + write(figure.Value)
}

// OrReason writes a figure, or why it is unknown.
func OrReason(figure probe.Figure, write func(probe.Figure) string) string {
	if !figure.Known {
		return "unknown: " + figure.Reason
	}
	return write(figure)
}

// Time writes a figure that is in milliseconds: "800 ms", "2.80 s".
func Time(figure probe.Figure) string { return orDash(figure, units.Time) }

// Number writes a figure to about three digits, with no unit.
func Number(figure probe.Figure) string { return orDash(figure, units.Number) }

// Rate writes one stream's figure in tokens a second: "40.0 tok/s".
func Rate(figure probe.Figure) string {
	if !figure.Known {
		return Dash
	}
	return BareRate(figure) + " tok/s"
}

// BareRate is Rate without the unit.
func BareRate(figure probe.Figure) string {
	if !figure.Known {
		return Dash
	}
	return units.StreamRate(figure.Value, figure.Estimated)
}

// Count writes a figure as a whole number.
func Count(figure probe.Figure) string {
	return orDash(figure, func(value float64) string { return fmt.Sprintf("%.0f", value) })
}

// CountWithSource writes a token count and who counted it: "81 server", "~7 estimate".
func CountWithSource(figure probe.Figure) string {
	if !figure.Known {
		return Dash
	}
	return Count(figure) + " " + figure.Source
}

// Compact writes a round number, such as an axis label, with no trailing zeros. It keeps nine significant digits,
// so that 3 × 0.1 is written as 0.3.
func Compact(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 9, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
