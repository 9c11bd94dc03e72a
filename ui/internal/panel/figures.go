package panel

import (
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// dash stands for an unknown figure where its reason is given elsewhere.
const dash = "–"

func tilde(estimated bool) string {
	if estimated {
		return "~"
	}
	return ""
}

func show(f probe.Figure, format func(float64) string) string {
	if !f.Known {
		return dash
	}
	return tilde(f.Estimated) + format(f.Value)
}

// Time writes a figure in milliseconds.
func Time(f probe.Figure) string { return show(f, units.Time) }

// Number writes a figure whose unit stands elsewhere.
func Number(f probe.Figure) string { return show(f, units.Number) }

// Rate writes one stream's figure in tokens a second.
func Rate(f probe.Figure) string {
	if !f.Known {
		return dash
	}
	return BareRate(f) + " tok/s"
}

// BareRate is Rate where the unit stands elsewhere.
func BareRate(f probe.Figure) string {
	if !f.Known {
		return dash
	}
	return units.StreamRate(f.Value, f.Estimated)
}

// Count writes a whole number.
func Count(f probe.Figure) string {
	return show(f, func(v float64) string { return strconv.FormatFloat(v, 'f', 0, 64) })
}

// OrReason writes a figure, or why it is unknown.
func OrReason(f probe.Figure, format func(probe.Figure) string) string {
	if !f.Known {
		return "unknown: " + f.Reason
	}
	return format(f)
}

// sourced writes a token count with where it comes from.
func sourced(f probe.Figure) string {
	if !f.Known {
		return dash
	}
	return Count(f) + " " + f.Source
}

// compact writes a round number with no needless digits.
func compact(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 9, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
