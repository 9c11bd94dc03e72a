package panel

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// lanesFixedRows counts the title above the lanes and the axis below them.
const lanesFixedRows = 2

// LaneCount is how many lanes a load run's requests take.
func LaneCount(requests []*probe.Entry) (count int) {
	for _, request := range requests {
		count = max(count, request.InRun.Lane+1)
	}
	return count
}

// lanes is the panel with a row for each lane, in which requests follow one another. It scrolls to the selected lane.
func (s LoadScene) lanes(width, height int) []string {
	const numberWidth, minColumns = 4, 8
	const nameWidth = 1 + numberWidth + 1 // the pointer, the lane's number and a space
	if height <= lanesFixedRows || width < nameWidth+minColumns {
		return nil
	}
	axis := newTimeAxis(max(0, s.Now-s.Span), max(s.Now, s.Span), width-nameWidth)
	count := LaneCount(s.Requests)
	rows := newStrips(axis.columns, min(count, height-lanesFixedRows))
	first := firstVisible(count, s.Lane, len(rows))
	s.drawRequests(rows, first, axis)

	title := units.Count(count, "lane")
	if len(rows) < count {
		title = fmt.Sprintf("%d–%d of %s", first+1, first+len(rows), title)
	}
	legend := theme.Faint.Paint("╷ sent  · waiting  ")
	legend += theme.Answer.Paint("│") + " tokens  "
	legend += theme.Bad.Paint("✗") + " failed"
	lines := []string{layout.Rule(title, legend, width)}
	for i, row := range rows {
		number := layout.Fit(layout.AlignRight(strconv.Itoa(first+i+1), numberWidth), numberWidth+1)
		lines = append(lines, layout.Pointer(first+i == s.Lane)+theme.Faint.Paint(number)+row.String())
	}
	ticks := newStrip(axis.columns)
	axis.drawTicks(ticks, true)
	return append(lines, layout.Repeat(" ", nameWidth)+ticks.String())
}

// drawRequests draws those that are in view. rows are the lanes from firstLane on.
func (s LoadScene) drawRequests(rows []strip, firstLane int, axis timeAxis) {
	var failed []*probe.Entry
	for _, request := range s.Requests {
		row := request.InRun.Lane - firstLane
		end, ended := load.EndOf(request)
		if row < 0 || row >= len(rows) || ended && end < axis.from {
			continue
		}
		if !ended || end > s.Now {
			end = s.Now
		} else if load.HasFailed(request) {
			failed = append(failed, request)
		}
		drawRequest(rows[row], axis, request, end)
	}
	// Failures are marked last, because the lane's next request starts in the same column.
	for _, request := range failed {
		end, _ := load.EndOf(request)
		rows[request.InRun.Lane-firstLane].set(axis.column(end), '✗', theme.Bad)
	}
}

// drawRequest draws a request from its start up to a moment of the run.
func drawRequest(lane strip, axis timeAxis, request *probe.Entry, until time.Duration) {
	events, start := request.Stream.Events(), request.InRun.Start
	arrivedBy := func(at time.Duration) int {
		return sort.Search(len(events), func(i int) bool { return start+events[i].At > min(at, until) })
	}
	isOutput := func(event probe.Event) bool { return event.IsOutput() }
	ink := theme.Answer
	if request.InRun.Warmup {
		ink = theme.Faint
	}

	from := arrivedBy(axis.from - 1)
	waiting := !slices.ContainsFunc(events[:from], isOutput)
	for column := max(0, axis.column(start)); column <= min(axis.column(until), axis.columns-1); column++ {
		to := arrivedBy(axis.lastMoment(column))
		switch {
		case slices.ContainsFunc(events[from:to], isOutput):
			waiting = false
			lane.set(column, '│', ink)
		case column == axis.column(start):
			lane.set(column, '╷', theme.Faint)
		case waiting:
			lane.set(column, '·', theme.Faint)
		}
		from = to
	}
}

// LaneAt is the lane that the panel of lanes shows in a line of the frame, or -1 if there is none.
func (s LoadScene) LaneAt(lanes layout.Panel, y int) int {
	rows, row := lanes.Height-lanesFixedRows, y-lanes.Y-1
	if row < 0 || row >= rows {
		return -1
	}
	return firstVisible(LaneCount(s.Requests), s.Lane, rows) + row
}

// LanesIn is the number of lanes that the panel of lanes shows.
func LanesIn(lanes layout.Panel) int { return max(1, lanes.Height-lanesFixedRows) }
