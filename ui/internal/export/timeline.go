package export

import (
	"math"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/scale"
)

// Positions and sizes in the SVG drawings, in pixels. page.html puts its labels to match them.
const (
	plotLeft, plotWidth      = 90, 850
	reasoningTop, answerTop  = 10, 40
	gapsBottom, gapsHeight   = 160, 80
	longestBar, bucketHeight = 330, 22
)

// A shape is one thing on the timeline. Text is its label or its tooltip.
type shape struct {
	X, Y, Height float64
	Class, Text  string
}

// A timeline is the drawing of a stream's events and gaps.
type timeline struct {
	Events, Gaps, Ticks, Problems []shape
	TopGap                        float64 // the milliseconds of a gap that takes the whole height

	end float64 // the milliseconds at the right edge
}

// cssClasses gives the class in page.html by which each class of event is drawn.
var cssClasses = map[index.Class]string{
	index.Answer:              "answer",
	index.Reasoning:           "reasoning",
	index.MultiTokenAnswer:    "multi",
	index.MultiTokenReasoning: "multi",
	index.EmptyReasoning:      "empty",
	index.Fault:               "fault",
	index.Other:               "other",
}

func newTimeline(r *probe.Report) timeline {
	const minEnd = 1e-3 // keeps a stream that took no time from dividing by zero
	events := index.New(r)
	t := timeline{TopGap: scale.GapAxisTop(r.Gaps.Max, r.Gaps), end: max(units.Ms(events.End()), minEnd)}
	t.addEvents(events)
	if r.Timed() {
		t.addTicks()
		t.addProblems(r.Findings)
	}
	return t
}

// x is the pixel of a moment in milliseconds.
func (t *timeline) x(ms float64) float64 { return plotLeft + math.Round(ms/t.end*plotWidth) }

// addEvents keeps one event of each class and one gap for each pixel, so that the page stays small for any stream.
func (t *timeline) addEvents(events *index.EventIndex) {
	drawn := map[shape]bool{}
	longestGaps := make([]float64, plotLeft+plotWidth+1)
	for i := range events.Len() {
		event, x := events.Report.Event(i), t.x(units.Ms(events.At(i)))
		mark := shape{X: x, Y: answerTop, Class: cssClasses[index.Classify(&event)]}
		if event.Kind == probe.KindReasoning {
			mark.Y = reasoningTop
		}
		if !drawn[mark] {
			drawn[mark] = true
			mark.Text = "#" + strconv.Itoa(event.Seq) + " " + event.Kind
			t.Events = append(t.Events, mark)
		}
		longestGaps[int(x)] = max(longestGaps[int(x)], units.Ms(event.Gap))
	}
	for x, gap := range longestGaps {
		if gap > 0 {
			height := max(1, gap/t.TopGap*gapsHeight)
			t.Gaps = append(t.Gaps, shape{X: float64(x), Y: gapsBottom - height, Height: height, Text: units.Time(gap)})
		}
	}
}

func (t *timeline) addTicks() {
	const maxSteps = 9
	step := scale.RoundStep(t.end / maxSteps)
	for n := 0.0; n*step <= t.end; n++ {
		t.Ticks = append(t.Ticks, shape{X: t.x(n * step), Text: units.Time(n * step)})
	}
}

func (t *timeline) addProblems(findings []probe.Finding) {
	for _, finding := range findings {
		if !finding.IsProblem() {
			continue
		}
		for _, moment := range finding.Moments {
			t.Problems = append(t.Problems, shape{X: t.x(moment), Text: finding.ID})
		}
	}
}

// A histogram is the drawing of the times per token beside the times per chunk.
type histogram struct {
	Rows   []histogramRow
	Height int
}

type histogramRow struct {
	Name               string
	Y                  int
	PerToken, PerChunk float64 // the lengths of the bars
}

func newHistogram(r *probe.Report) histogram {
	const maxBuckets = 10
	buckets := scale.NewBuckets(maxBuckets, r.ITL, r.Gaps)
	perToken, perChunk := buckets.Shares(r.ITL), buckets.Shares(r.Gaps)
	length := func(share float64) float64 { return math.Ceil(share * longestBar) } // so that one sample shows

	h := histogram{Height: bucketHeight} // the first row has the names of the series
	for i := range buckets.Count() {
		row := histogramRow{buckets.Name(i), h.Height, length(perToken[i]), length(perChunk[i])}
		h.Rows = append(h.Rows, row)
		h.Height += bucketHeight
	}
	return h
}
