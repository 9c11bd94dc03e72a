package panel

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// DecodeFormula is the decode rate's formula with the numbers put in.
func DecodeFormula(w probe.Window) string {
	return fmt.Sprintf("(%s−1) / %s", Count(w.Tokens), divisor(w.Tokens.Value-1, w.Span))
}

// EndToEndFormula is the end-to-end rate's formula with the numbers put in.
func EndToEndFormula(w probe.Window, e2e probe.Figure) string {
	return Count(w.Total) + " / " + divisor(w.Total.Value, e2e)
}

// divisor writes a time in seconds, with as many digits as a reader needs to get the rate that is shown beside it.
func divisor(tokens float64, ms probe.Figure) string {
	const fewestDecimals, mostDecimals = 3, 9
	return show(ms, func(ms float64) string {
		seconds := ms / 1000
		rate, decimals := units.StreamRate(tokens/seconds, false), fewestDecimals
		for ; decimals < mostDecimals; decimals++ {
			scale := math.Pow10(decimals)
			if rounded := math.Round(seconds*scale) / scale; rounded > 0 && units.StreamRate(tokens/rounded, false) == rate {
				seconds = rounded
				break
			}
		}
		return strconv.FormatFloat(seconds, 'f', decimals, 64) + " s"
	})
}

// Caveats lists what to doubt about the rates and the wait, each once.
func Caveats(m probe.Metrics) (caveats []string) {
	for _, caveat := range slices.Compact([]string{m.DecodeRate.Caveat, m.TTFT.Caveat, m.E2ERate.Caveat}) {
		if caveat != "" {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}
