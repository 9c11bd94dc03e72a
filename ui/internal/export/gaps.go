package export

import (
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/scale"
)

const gapsHeight = 100 // in pixels

// A gapScale gives a gap its height and its colour. It is logarithmic, so that one stall does not flatten the rest.
type gapScale struct {
	low, high float64 // in milliseconds
	sizeOf    func(ms float64) probe.GapSize
}

var gapClasses = map[probe.GapSize]string{probe.UsualGap: "usual", probe.SlowGap: "slow", probe.LongGap: "long"}

// newGapScale reaches a factor of ten to each side of the usual bar, so an even stream fills half of the height.
// gaps has the longestGaps of each timeline.
func newGapScale(timelines []*timeline, gaps [][]float64) gapScale {
	drawn := probe.Summarise(slices.DeleteFunc(slices.Concat(gaps...), func(gap float64) bool { return gap == 0 }))
	s := gapScale{low: drawn.P50 / 10, high: max(drawn.P50*10, drawn.Max), sizeOf: timelines[0].report.GapSize}
	if len(timelines) == 2 {
		s.sizeOf = scale.SharedGaps(timelines[0].report, timelines[1].report).Size
	}
	return s
}

func (s gapScale) heightOf(gap float64) float64 {
	return math.Round(gapsHeight * math.Log(gap/s.low) / math.Log(s.high/s.low))
}

// longestGaps has the longest gap that ends in each pixel, or 0 if none does.
func (t *timeline) longestGaps() []float64 {
	longest := make([]float64, plotLeft+plotWidth+1)
	for i := range t.events.Len() {
		x := int(t.xOfEvent(i))
		longest[x] = max(longest[x], units.Ms(t.report.Event(i).Gap))
	}
	return longest
}

func (t *timeline) addGaps(longest []float64, s gapScale) {
	if slices.Max(longest) == 0 {
		return
	}
	t.Bottom += laneMargin + gapsHeight
	t.Labels = append(t.Labels, shape{Y: t.Bottom - gapsHeight/2, Text: "gaps"})
	for x, gap := range longest {
		if gap > 0 {
			height, class := max(1, s.heightOf(gap)), gapClasses[s.sizeOf(gap)]
			bar := shape{X: float64(x), Y: t.Bottom - height, Height: height, Class: class, Tip: units.Time(gap)}
			t.Gaps = append(t.Gaps, bar)
		}
	}
	for exponent := int(math.Ceil(math.Log10(s.low))); math.Pow10(exponent) <= s.high; exponent++ {
		level := math.Pow10(exponent)
		label := format.Compact(level) + " ms"
		if level >= 1000 {
			label = format.Compact(level/1000) + " s"
		}
		t.GapLevels = append(t.GapLevels, shape{Y: t.Bottom - s.heightOf(level), Text: label})
	}
}
