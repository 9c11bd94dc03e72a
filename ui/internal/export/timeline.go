package export

import (
	"math"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/scale"
)

// Positions and sizes in the timeline, in pixels. replay.html puts its labels to match them.
const (
	plotLeft, plotWidth = 90, 830
	textRowHeight       = 16
)

// A shape is one thing on the timeline. Text is its label, and Tip is its tooltip.
type shape struct {
	X, Y, Height     float64
	Class, Text, Tip string
}

// A timeline is the drawing of a stream's events and gaps. From the top down it has the numbers of the marks, a lane
// for each kind of text, the gaps, the findings, and the times.
type timeline struct {
	Labels, Events, CallNames []shape
	Gaps, GapLevels           []shape
	Marks, Problems, Ticks    []shape

	// Bottom is where the drawing ends, and the rows of text under it begin.
	Bottom, Height float64
	HasTimeOfDay   bool

	report *probe.Report
	events *index.EventIndex
	zero   float64 // the stream's milliseconds at the left edge
	end    float64 // the milliseconds from there to the right edge
}

// newTimelines draws one stream, or the two sides of a comparison on one clock and with one scale for their gaps.
// zeros has the moment of each stream at which that clock starts.
func newTimelines(zeros [2]time.Duration, reports ...*probe.Report) []*timeline {
	const minEnd = 1e-3 // keeps a stream that took no time from dividing by zero
	timelines, sharedEnd := make([]*timeline, len(reports)), 0.0
	for i, r := range reports {
		t := &timeline{report: r, events: index.New(r), zero: units.Ms(zeros[i])}
		if timelines[i], t.end = t, max(units.Ms(t.events.End())-t.zero, minEnd); r.Timed() {
			sharedEnd = max(sharedEnd, t.end)
		}
	}
	gaps := make([][]float64, len(timelines))
	for i, t := range timelines {
		if t.report.Timed() { // The axis of any other counts events.
			t.end = sharedEnd
		}
		gaps[i] = t.longestGaps()
	}
	shared := newGapScale(timelines, gaps)
	for i, t := range timelines {
		t.draw(gaps[i], shared)
	}
	return timelines
}

func (t *timeline) draw(gaps []float64, s gapScale) {
	if t.report.Timed() {
		t.addMarks()
	}
	t.addLanes()
	t.addGaps(gaps, s)
	t.Height = t.Bottom
	if t.report.Timed() {
		t.addProblems()
		t.addTicks()
	}
}

// x is the pixel of a moment in milliseconds. A mark may lie past the end of a recording that was cut.
func (t *timeline) x(ms float64) float64 {
	return plotLeft + math.Round(min(max((ms-t.zero)/t.end, 0), 1)*plotWidth)
}

func (t *timeline) xOfEvent(i int) float64 { return t.x(units.Ms(t.events.At(i))) }

func (t *timeline) addMarks() {
	for i, fact := range format.MarkFacts(t.report) {
		x := t.x(units.Ms(t.report.Marks[i].At))
		t.Marks = append(t.Marks, shape{X: x, Text: strconv.Itoa(i + 1), Tip: format.List(fact.Name, fact.Value)})
		t.Bottom = textRowHeight
	}
}

func (t *timeline) addProblems() {
	for _, finding := range t.report.Findings {
		if !finding.IsProblem() {
			continue
		}
		for _, moment := range finding.Moments {
			tip := format.List(finding.ID, format.Moment(t.report, units.FromMs(moment)))
			t.Problems = append(t.Problems, shape{X: t.x(moment), Tip: tip})
		}
	}
	t.Height += textRowHeight
}

// addTicks gives each tick the elapsed time as its Text, and the time of day as its Tip.
func (t *timeline) addTicks() {
	const maxSteps = 9
	step := scale.RoundStep(t.end / maxSteps)
	for n := 0.0; n*step <= t.end; n++ {
		at := t.zero + n*step
		timeOfDay, _, _ := strings.Cut(format.TimeOfDay(t.report, units.FromMs(at)), " ") // The row names the zone.
		t.Ticks = append(t.Ticks, shape{X: t.x(at), Text: units.Time(n * step), Tip: timeOfDay})
	}
	t.Height += textRowHeight
	if _, t.HasTimeOfDay = t.report.WallClock(0); t.HasTimeOfDay {
		t.Height += textRowHeight
	}
}
