package format

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// The formulas of the rates, before the numbers are put in.
const (
	DecodeDefinition   = "(N−1) / (last − first)"
	EndToEndDefinition = "N / (last − sent)"
	TotalDefinition    = "Σ tokens / window"
)

// DecodeFormula is the decode rate's formula with the numbers put in: "(81−1) / 2.000 s".
func DecodeFormula(window probe.Window) string {
	return fmt.Sprintf("(%s−1) / %s", Count(window.Tokens), divisor(window.Tokens.Value-1, window.Span))
}

// EndToEndFormula is the end-to-end rate's formula with the numbers put in: "81 / 2.800 s".
func EndToEndFormula(window probe.Window, e2e probe.Figure) string {
	return Count(window.Total) + " / " + divisor(window.Total.Value, e2e)
}

// divisor writes a time in seconds. It adds decimals until a reader who divides the tokens by the written time gets
// the same rate as is shown beside the formula.
func divisor(tokens float64, span probe.Figure) string {
	const minDecimals, maxDecimals = 3, 9
	rateOver := func(seconds float64) string { return units.StreamRate(tokens/seconds, false) }
	return orDash(span, func(ms float64) string {
		seconds, decimals := ms/1000, minDecimals
		for ; decimals < maxDecimals; decimals++ {
			scale := math.Pow10(decimals)
			if rounded := math.Round(seconds*scale) / scale; rounded > 0 && rateOver(rounded) == rateOver(seconds) {
				seconds = rounded
				break
			}
		}
		return strconv.FormatFloat(seconds, 'f', decimals, 64) + " s"
	})
}

// Caveats lists the caveats of the decode rate, TTFT and the end-to-end rate, without any that the first includes.
func Caveats(metrics probe.Metrics) []string {
	caveats := slices.Compact([]string{metrics.TTFT.Caveat, metrics.E2ERate.Caveat})
	caveats = slices.DeleteFunc(caveats, func(c string) bool { return strings.Contains(metrics.DecodeRate.Caveat, c) })
	return withoutEmpty(slices.Insert(caveats, 0, metrics.DecodeRate.Caveat))
}

// HiddenTokens names the tokens that only the end-to-end rate counts, or is "" if there are none.
func HiddenTokens(window probe.Window) string {
	if hidden := int(window.Total.Value - window.Tokens.Value); hidden > 0 && window.Untimed > 0 {
		return units.Count(hidden, "untimed token")
	} else if hidden > 0 {
		return units.Count(hidden, "hidden token")
	}
	return ""
}
