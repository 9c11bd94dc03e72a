package export

import (
	"fmt"
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
)

// Sizes in a lane, in pixels.
const (
	laneHeight, laneMargin = 26, 6
	oneEventHeight         = 12
)

var laneKinds = []string{probe.KindReasoning, probe.KindTool, probe.KindAnswer}

// addLanes gives a lane to each kind of text that the stream has. Events of no such kind go in the last lane.
func (t *timeline) addLanes() {
	kinds := slices.DeleteFunc(slices.Clone(laneKinds), t.lacks)
	if len(kinds) == 0 {
		kinds = []string{probe.KindAnswer}
	}
	var columns []column
	for i, kind := range kinds {
		if kind == probe.KindTool {
			t.addCallNames()
		}
		t.Bottom += laneHeight
		t.Labels = append(t.Labels, shape{Y: t.Bottom, Text: kind})
		columns = append(columns, t.columnsOf(kind, i == len(kinds)-1)...)
		t.Bottom += laneMargin
	}
	t.addColumns(columns)
}

// isInLane is true for more than one lane if an event has text of several kinds.
func (t *timeline) isInLane(event probe.Event, kind string) bool {
	switch {
	case event.TextOf(kind) != "" || event.IsOutput() && event.Kind == kind:
		return true
	case kind == probe.KindTool:
		return len(t.report.ToolCallsOf(event)) > 0
	}
	return kind == probe.KindReasoning && event.IsEmptyReasoning
}

func (t *timeline) lacks(kind string) bool {
	for i := range t.events.Len() {
		if t.isInLane(t.report.Event(i), kind) {
			return false
		}
	}
	return true
}

// A column is the events of one class that share a pixel of a lane. Its Y is the lane's bottom.
type column struct {
	shape
	count int
}

// columnsOf keeps one column of each class for each pixel, so that the page stays small for any stream.
func (t *timeline) columnsOf(kind string, takesOthers bool) (columns []column) {
	places := map[shape]int{}
	for i := range t.events.Len() {
		event := t.report.Event(i)
		isIn := func(kind string) bool { return t.isInLane(event, kind) }
		if !isIn(kind) && (!takesOthers || slices.ContainsFunc(laneKinds, isIn)) {
			continue
		}
		place := shape{X: t.xOfEvent(i), Y: t.Bottom, Class: classOf(event, kind)}
		if _, found := places[place]; !found {
			places[place] = len(columns)
			place.Tip = format.List(fmt.Sprintf("#%d %s", event.Seq, event.Kind), format.CallNames(t.report, event))
			if event.IsUntimed {
				place.Tip = format.List(place.Tip, "untimed")
			}
			columns = append(columns, column{place, 1})
		} else {
			columns[places[place]].count++
		}
	}
	return columns
}

// classOf gives the class in style.css by which an event is drawn in a lane.
func classOf(event probe.Event, lane string) string {
	switch {
	case event.IsUntimed:
		return "other"
	case event.IsMultiToken():
		return "multi"
	case event.IsOutput():
		return lane
	case event.IsEmptyReasoning:
		return "empty"
	case index.Classify(&event) == index.Fault:
		return "fault"
	}
	return "other"
}

// addColumns makes a column taller the more events it holds, so that a burst does not look like one token.
func (t *timeline) addColumns(columns []column) {
	fullest := 8 // With a lower floor, two events that happen to share a pixel would look like a burst.
	for _, c := range columns {
		fullest = max(fullest, c.count)
	}
	for _, c := range columns {
		share := math.Log(float64(c.count)) / math.Log(float64(fullest))
		c.Height = math.Round(oneEventHeight + share*(laneHeight-oneEventHeight))
		c.Y -= c.Height
		if c.count > 1 {
			c.Tip += fmt.Sprintf(", and %d more", c.count-1)
		}
		t.Events = append(t.Events, c.shape)
	}
}

// addCallNames writes each call's name above its start, in the first of a few rows that has room. A name that finds
// none is still in its events' tooltips, and in the page's table of calls.
func (t *timeline) addCallNames() {
	const maxRows, maxBytes, cellWidth = 3, 40, 7
	var rowEnds []float64
	for _, call := range t.events.Calls() {
		name := format.Shorten(call.Name, maxBytes)
		width := float64(cellWidth * (layout.Width(name) + 1))
		x := min(t.xOfEvent(call.First), plotLeft+plotWidth+4*cellWidth-width)
		row := slices.IndexFunc(rowEnds, func(end float64) bool { return end <= x })
		if row < 0 && len(rowEnds) < maxRows {
			row, rowEnds = len(rowEnds), append(rowEnds, 0)
		}
		if row >= 0 {
			rowEnds[row] = x + width
			t.CallNames = append(t.CallNames, shape{X: x, Y: t.Bottom + float64((row+1)*textRowHeight), Text: name})
		}
	}
	t.Bottom += float64(len(rowEnds) * textRowHeight)
}
