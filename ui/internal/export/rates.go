package export

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A statedRate is one of a stream's two rates, with all that is said beside it in every export.
type statedRate struct {
	probe.Figure
	Name, Class string // the class gives it its colour
	Formula     string

	// These are "" if the rate is unknown.
	Numbers string // the formula with the numbers put in
	Count   string // where N is from
}

// bothRates returns the decode rate and then the end-to-end rate.
func bothRates(r *probe.Report) [2]statedRate {
	place := format.MeasuredAt(r.Clock)
	decode := statedRate{Figure: r.Metrics.DecodeRate, Name: format.WithPlace("Decode rate", place), Class: "decode"}
	endToEnd := statedRate{Figure: r.Metrics.E2ERate, Name: format.WithPlace("End-to-end rate", place), Class: "e2e"}
	decode.Formula, endToEnd.Formula = format.DecodeDefinition, format.EndToEndDefinition
	if decode.Known {
		decode.Numbers, decode.Count = format.DecodeFormula(r.Window), "N is "+format.CountSource(r.Window.Tokens)
		if r.Window.Hidden {
			decode.Count += ", without reasoning"
		}
	}
	if endToEnd.Known {
		endToEnd.Numbers = format.EndToEndFormula(r.Window, r.Metrics.E2E)
		endToEnd.Count = "N is " + format.CountSource(r.Window.Total)
	}
	return [2]statedRate{decode, endToEnd}
}
