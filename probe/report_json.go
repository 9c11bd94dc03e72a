package probe

import (
	"encoding/json"
	"slices"
	"time"

	"tokbeat/probe/units"
)

// reportFields is a Report without its methods, so that encoding it does not call MarshalJSON again.
type reportFields Report

// reportJSON adds what a Report only works out when asked. The screen never needs all the events at once.
type reportJSON struct {
	*reportFields
	Marks   []markJSON  `json:"marks"`
	Verdict Verdict     `json:"verdict"`
	Events  []eventJSON `json:"events"`
}

type markJSON struct {
	At   *float64 `json:"t_ms"`
	Note string   `json:"note"`
}

type eventJSON struct {
	Seq       int      `json:"seq"`
	At        *float64 `json:"t_ms"`
	Read      *float64 `json:"read"`
	Kind      string   `json:"kind"`
	Tokens    int      `json:"tokens"`
	Estimated bool     `json:"estimated,omitempty"`
	Labels    []string `json:"labels"`
	Text      string   `json:"text"`             // of a chunk
	Detail    string   `json:"detail,omitempty"` // of any other event
	Calls     []int    `json:"calls,omitempty"`  // indexes into the report's tool calls
}

// MarshalJSON writes the report's fields, its verdict and its events. A Report and a pointer to it give the same.
func (r Report) MarshalJSON() ([]byte, error) {
	events, hasReads := make([]eventJSON, len(r.events)), r.Reads().Known
	for i := range events {
		e := r.Event(i)
		events[i] = eventJSON{
			Seq: e.Seq, At: nullUnless(r.Timed() && !e.IsUntimed, units.Ms(e.At)),
			Read: nullUnless(hasReads, float64(e.Read)), Calls: r.callIndexesOf(e.Seq),
			Kind: e.Kind, Tokens: e.Tokens, Estimated: e.Estimated, Labels: e.Labels(), Text: e.Text,
		}
		if !e.IsOutput() {
			events[i].Text, events[i].Detail = "", e.Text
		}
	}
	return json.Marshal(reportJSON{(*reportFields)(&r), r.marksJSON(), r.Verdict(), events})
}

func (r *Report) marksJSON() []markJSON {
	marks := make([]markJSON, len(r.Marks))
	for i, mark := range r.Marks {
		marks[i] = markJSON{nullUnless(r.Timed(), units.Ms(mark.At)), mark.Note}
	}
	return marks
}

// UnmarshalJSON reads a report back, with its events, so that it has the same verdict and marshals the same.
//
// The JSON lacks the Trace, the distributions' Samples and the Ending's Code, so those are left empty and Raw
// returns "". It also lacks the silence that a broken stream ended in, which an SLO's limit on gaps would count.
func (r *Report) UnmarshalJSON(data []byte) error {
	var report Report
	decoded := reportJSON{reportFields: (*reportFields)(&report)}
	if err := json.Unmarshal(data, &decoded); err != nil {
		return err
	}
	report.events = restoreEvents(decoded.Events, report.Timed())
	for _, e := range decoded.Events {
		for _, index := range e.Calls {
			report.callEvents = append(report.callEvents, atEvent[int]{e.Seq, index})
		}
	}
	for _, mark := range decoded.Marks {
		report.Marks = append(report.Marks, Mark{durationOrZero(mark.At), mark.Note})
	}
	report.started, _ = time.Parse(time.RFC3339Nano, report.Request.Started) // It stays zero if it is not known.
	isInWindow := func(e Event) bool {
		return e.IsOutput() && !e.IsUntimed && (!report.Window.Hidden || e.Kind != KindReasoning)
	}
	if first := slices.IndexFunc(report.events, isInWindow); first >= 0 {
		report.Window.Start = units.Ms(report.events[first].At)
	}
	*r = report
	return nil
}

func restoreEvents(list []eventJSON, isTimed bool) []Event {
	events := make([]Event, len(list))
	var lastChunk *Event
	for i, in := range list {
		e := &events[i]
		*e = Event{
			Seq: in.Seq, At: durationOrZero(in.At), Kind: in.Kind, Text: in.Text + in.Detail,
			Tokens: in.Tokens, Estimated: in.Estimated,
			IsEmptyReasoning: slices.Contains(in.Labels, labelEmptyReasoning),
			IsSameRead:       slices.Contains(in.Labels, labelSameRead),
			IsUntimed:        slices.Contains(in.Labels, labelUntimed),
		}
		if in.Read != nil {
			e.Read = int(*in.Read)
		}
		if e.IsOutput() && isTimed && !e.IsUntimed {
			if lastChunk != nil {
				e.Gap, e.HasGap = e.At-lastChunk.At, true
			}
			lastChunk = e
		}
	}
	return events
}

func durationOrZero(ms *float64) time.Duration {
	if ms == nil {
		return 0
	}
	return units.FromMs(*ms)
}

// MarshalJSON writes an unknown number of reads as null.
func (c Counts) MarshalJSON() ([]byte, error) {
	type fields Counts // It lacks this method, so encoding it does not recurse.
	return json.Marshal(struct {
		Reads *float64 `json:"reads"`
		fields
	}{nullUnless(c.hasReads(), float64(c.Reads)), fields(c)})
}
