package panel

import (
	"fmt"
	"maps"
	"slices"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A WireState is what the user has chosen in the Wire view.
type WireState struct {
	// ShowsHeaders puts the headers in the place of the event, and has the keys scroll them.
	ShowsHeaders bool
	// Query is highlighted in the event.
	Query string

	// These count the lines that are scrolled out of view. The event's stays as the selection moves, so that the same
	// field stays in view.
	eventTop, headersTop int
}

// Scroll moves the panel of the event or of the headers by some lines.
func (w *WireState) Scroll(s Scene, panel layout.Panel, by int) {
	top := &w.eventTop
	lines, _ := s.eventLines("", panel.Width)
	if panel.Name == HeadersPanel {
		top, lines = &w.headersTop, s.headerLines(panel.Width)
	}
	most := maxTop(lines, panel.Height)
	*top = max(0, min(min(*top, most)+by, most))
}

// ScrollToMatch brings a query into the middle of the event's panel, if the event has it.
func (w *WireState) ScrollToMatch(s Scene, panel layout.Panel, query string) {
	if lines, match := s.eventLines(query, panel.Width); match > 0 {
		w.eventTop = firstVisible(len(lines), match, panel.Height)
	}
}

// WireView is the phases of the wait and the connection, over the reads beside the selected event or the headers.
// A wide one has both of those.
func WireView(s Scene, state WireState, width, height int) *layout.Frame {
	const readsWidth, widthForReads, widthForBoth, heightForWait = 32, 72, 140, 18
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	if height >= heightForWait {
		frame.Add("wait", s.waitBar)
	}
	frame.AddUpTo(frame.FreeRows()/2, "connection", s.connection)

	event := layout.Column{Name: EventPanel, Draw: func(width, height int) []string {
		lines, _ := s.eventLines(state.Query, width)
		return scrolled(lines, state.eventTop, width, height)
	}}
	headers := layout.Column{Name: HeadersPanel, Draw: func(width, height int) []string {
		return scrolled(s.headerLines(width), state.headersTop, width, height)
	}}
	var columns []layout.Column
	if frame.FreeWidth() >= widthForReads {
		columns = append(columns, layout.Column{Name: ReadsPanel, Width: readsWidth, Draw: s.readList})
	}
	switch {
	case frame.FreeWidth() >= widthForBoth:
		event.Width = (frame.FreeWidth() - readsWidth) / 2
		columns = append(columns, event, headers)
	case state.ShowsHeaders:
		columns = append(columns, headers)
	default:
		columns = append(columns, event)
	}
	frame.AddRow(frame.FreeRows(), columns...)
	return frame
}

// maxTop is how far a panel of some height can scroll a title and the lines under it.
func maxTop(lines []string, height int) int { return max(0, len(lines)-height) }

// scrolled keeps the first line, which is a title, and leaves out so many of those under it.
func scrolled(lines []string, top, width, height int) []string {
	top = min(top, maxTop(lines, height))
	visible := slices.Concat(lines[:1], lines[1+top:min(len(lines), top+height)])
	if below := len(lines) - top - height; below > 0 && height > 2 {
		visible[height-1] = theme.Faint.Paint(fmt.Sprintf("↓ %d more lines", below+1))
	}
	return layout.CutLines(visible, width)
}

func (s Scene) connection(width, height int) []string {
	r := s.Judged()
	lines := []string{labelled("route  ", format.Route(r))}
	if len(r.Hops) > 0 {
		lines = append(lines, labelled("hops   ", format.Hops(r)))
	}
	var ids []string
	for _, fact := range format.IDFacts(r) {
		ids = append(ids, fact.Value)
	}
	if len(ids) > 0 {
		lines = append(lines, labelled("ids    ", limitForCells(format.List(ids...), width)))
	}
	times := format.List(
		"headers "+format.Time(r.Metrics.Headers),
		"first event "+format.Time(r.Metrics.FirstEvent),
		"first answer "+format.Time(r.Metrics.FirstAnswer),
	)
	lines = append(lines, labelled("clock  ", format.Clock(r)), labelled("times  ", times))
	if wait := format.WaitFact(r).Value; wait != "" && !HasWaitBar(s.Report) {
		lines = append(lines, labelled("wait   ", wait))
	}
	return layout.Abridge(lines, width, height)
}

// headerLines is a title over the response's headers. Those of the request are in the Request view.
func (s Scene) headerLines(width int) []string {
	lines := []string{heading("Response headers", "", width)}
	response := s.Judged().Trace.Response
	if response == nil || len(response.Headers) == 0 {
		return append(lines, theme.Faint.Paint("None are known."))
	}
	safe := func(text string) string { return theme.Safe(limitForCells(text, width)) }
	for _, name := range slices.Sorted(maps.Keys(response.Headers)) {
		lines = append(lines, layout.Hardwrap(labelled(safe(name)+": ", safe(response.Headers[name])), width)...)
	}
	return lines
}
