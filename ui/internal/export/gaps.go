package export

import (
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
)

const gapsHeight = 100 // in pixels

// addGaps draws the longest gap of each pixel. The scale is logarithmic, so that one stall does not flatten the rest.
func (t *timeline) addGaps() {
	longest := make([]float64, plotLeft+plotWidth+1)
	for i := range t.events.Len() {
		x := int(t.xOfEvent(i))
		longest[x] = max(longest[x], units.Ms(t.report.Event(i).Gap))
	}
	drawn := probe.Summarise(slices.DeleteFunc(slices.Clone(longest), func(gap float64) bool { return gap == 0 }))
	if drawn.N == 0 {
		return
	}
	// The scale reaches a factor of ten to each side of the usual bar, so an even stream fills half of the height.
	low, high := drawn.P50/10, max(drawn.P50*10, drawn.Max)
	heightOf := func(gap float64) float64 { return math.Round(gapsHeight * math.Log(gap/low) / math.Log(high/low)) }

	t.Bottom += laneMargin + gapsHeight
	t.Labels = append(t.Labels, shape{Y: t.Bottom - gapsHeight/2, Text: "gaps"})
	for x, gap := range longest {
		if gap > 0 {
			height := max(1, heightOf(gap))
			t.Gaps = append(t.Gaps, shape{X: float64(x), Y: t.Bottom - height, Height: height, Tip: units.Time(gap)})
		}
	}
	for exponent := int(math.Ceil(math.Log10(low))); math.Pow10(exponent) <= high; exponent++ {
		level := math.Pow10(exponent)
		label := format.Compact(level) + " ms"
		if level >= 1000 {
			label = format.Compact(level/1000) + " s"
		}
		t.GapLevels = append(t.GapLevels, shape{Y: t.Bottom - heightOf(level), Text: label})
	}
}
