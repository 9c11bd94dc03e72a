package panel

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// WireView is the phases of the wait, the connection, the headers beside the reads, and the selected event's bytes.
func WireView(s Scene, width, height int) *layout.Frame {
	const readsWidth, widthForHeaders = 38, 72
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	frame.Add("wait", s.waitBar)
	frame.Add("connection", s.connection)

	var columns []layout.Column
	if frame.FreeWidth() >= widthForHeaders {
		headersWidth := frame.FreeWidth() - readsWidth - layout.ColumnGap
		columns = append(columns, layout.Column{Name: "headers", Width: headersWidth, Draw: s.headers})
	}
	columns = append(columns, layout.Column{Name: "reads", Draw: s.readList})
	frame.AddRow(frame.FreeRows()*3/5, columns...)
	frame.Add("event", s.eventBytes)
	return frame
}

func (s Scene) connection(width, height int) []string {
	r := s.SoFar
	lines := []string{labelled("route  ", format.Route(r))}
	if len(r.Hops) > 0 {
		lines = append(lines, labelled("hops   ", format.Hops(r)))
	}
	times := format.List(
		"headers "+format.Time(r.Metrics.Headers),
		"first event "+format.Time(r.Metrics.FirstEvent),
		"first answer "+format.Time(r.Metrics.FirstAnswer),
	)
	lines = append(lines, labelled("clock  ", format.Clock(r)), labelled("times  ", times))
	return layout.Abridge(lines, width, height)
}

// headers lists those of the response and then those of the request, with the arrows that curl uses.
func (s Scene) headers(width, height int) []string {
	lines := []string{heading("Headers", "", width)}
	safe := func(text string) string { return theme.Safe(limitForCells(text, width)) }
	list := func(arrow string, fields map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			lines = append(lines, labelled(arrow+safe(name)+": ", safe(fields[name])))
		}
	}
	trace := s.SoFar.Trace
	if trace.Response != nil {
		list("< ", trace.Response.Headers)
	}
	list("> ", trace.Header.Request.Headers)
	if kept := height - 1; len(lines) > height && kept > 0 {
		lines = append(lines[:kept], theme.Faint.Paint(fmt.Sprintf("  and %d more", len(lines)-kept)))
	}
	return layout.CutLines(layout.Fill(lines, height), width)
}

// readList lists the reads around the one that completed the focused event. Its columns are fixed, like chunkList's.
func (s Scene) readList(width, height int) []string {
	reads := s.Report.Trace.Reads
	shown := sort.Search(len(reads), func(i int) bool { return reads[i].At > s.Now })
	focus := shown - 1
	if s.Focus() >= 0 {
		focus = s.Report.Event(s.Focus()).Read - 1
	}
	eventsInFirst := func(reads int) int {
		return sort.Search(s.Len(), func(i int) bool { return s.Report.Event(i).Read > reads })
	}
	row := func(selected bool, number, at, size, events string) string {
		return fmt.Sprintf("%s%6s%10s%9s%9s", layout.Pointer(selected), number, at, size, events)
	}

	lines := []string{
		heading("Reads", strconv.Itoa(shown), width),
		theme.Faint.Paint(row(false, "#", "at", "size", "events")),
	}
	for i := firstVisible(shown, focus, height-listHeadingRows); i < shown && len(lines) < height; i++ {
		size, events := units.Bytes(reads[i].Size()), strconv.Itoa(eventsInFirst(i+1)-eventsInFirst(i))
		lines = append(lines, row(i == focus, strconv.Itoa(i+1), s.timestamp(reads[i].At), size, events))
	}
	return layout.CutLines(lines[:min(len(lines), height)], width)
}

// eventBytes shows the focused event as it came, with its framing.
func (s Scene) eventBytes(width, height int) []string {
	if s.Focus() < 0 {
		return []string{heading("Event", "", width)}
	}
	event := s.Report.Event(s.Focus())
	raw := s.Report.Raw(event)
	facts := format.List(append([]string{event.Kind, units.Bytes(len(raw))}, event.Labels()...)...)
	title := heading(fmt.Sprintf("Event %d", event.Seq), facts, width)

	var text string
	if event.IsBinary() {
		text = hex.Dump([]byte(raw[:min(len(raw), width*height)]))
	} else {
		text = theme.Safe(strings.ReplaceAll(limitForCells(raw, width*height), "\r", "␍"))
		text = strings.Join(layout.Hardwrap(text, width), "\n")
	}
	return layout.Abridge(append([]string{title}, strings.Split(text, "\n")...), width, height)
}
