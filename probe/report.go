package probe

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"tokbeat/probe/units"
)

// Schema is the version of every JSON report.
const Schema = 1

// A Report is everything that can be said of a stream up to one moment. It never changes.
type Report struct {
	Schema    int            `json:"schema"`
	Dialect   string         `json:"dialect"`
	Clock     Clock          `json:"clock"`
	Origin    Origin         `json:"origin"`
	Remarks   []string       `json:"remarks"`
	Request   RequestSummary `json:"request"`
	Hops      []Hop          `json:"hops"`
	Ending    Ending         `json:"ending"`
	Answer    string         `json:"answer"`
	Reasoning string         `json:"reasoning"`
	Counts    Counts         `json:"counts"`
	Tokens    Ledger         `json:"tokens"`
	Window    Window         `json:"window"`
	Metrics   Metrics        `json:"metrics"`
	Why       string         `json:"why_rates_differ"`
	Gaps      Distribution   `json:"gaps_ms"`
	ITL       Distribution   `json:"itl_ms"`
	Lag       Distribution   `json:"observer_lag_ms"`
	Server    ServerTimes    `json:"server"`
	Wait      []Phase        `json:"ttft_phases"`
	Tools     []ToolRow      `json:"tools"`
	Findings  []Finding      `json:"findings"`

	// Trace is the stream up to the report's moment.
	Trace Trace `json:"-"`

	events       []Event
	scope        windowScope
	finalSilence float64 // in milliseconds, from the last chunk to the end of a stream that broke off
}

// RequestSummary is what a report says of the request.
type RequestSummary struct {
	URL            string `json:"url"`
	Model          string `json:"model"`
	Started        string `json:"started"`
	AcceptEncoding string `json:"accept_encoding"`
	Note           string `json:"note"`
}

// Counts are the stream's sizes in everything but tokens.
type Counts struct {
	Reads                int `json:"reads"` // 0, and null in a report's JSON, if Report.Reads is unknown
	Events               int `json:"events"`
	OutputEvents         int `json:"output_events"`
	MultiTokenEvents     int `json:"multi_token_events"`
	EmptyReasoningEvents int `json:"empty_reasoning_events"`
	MalformedEvents      int `json:"malformed_events"`
	ToolCalls            int `json:"tool_calls"`
}

// MarshalJSON writes an unknown number of reads as null.
func (c Counts) MarshalJSON() ([]byte, error) {
	type fields Counts                      // without this method
	isKnown := c.Reads > 0 || c.Events == 0 // every event of a stream of bytes came in a read
	return json.Marshal(struct {
		Reads *float64 `json:"reads"`
		fields
	}{nullUnless(isKnown, float64(c.Reads)), fields(c)})
}

// Event returns the event at an index from 0 up to Counts.Events.
func (r *Report) Event(index int) Event {
	event := r.events[index]
	event.Tokens, event.Estimated = r.scope.tokensOf(&event)
	return event
}

// Raw returns an event's bytes as they came.
func (r *Report) Raw(e Event) string {
	first, wanted := e.Read, int(e.rawSize+e.bytesAfter)
	for have := 0; have < wanted; {
		first--
		have += len(r.Trace.Reads[first].Data)
	}
	body := joinReads(r.Trace.Reads[first:e.Read])
	return strings.Clone(body[len(body)-wanted : len(body)-int(e.bytesAfter)])
}

// Reads is Counts.Reads, or the reason why that is unknown.
func (r *Report) Reads() Figure {
	if r.Trace.Header.Unit != UnitBytes {
		return Unknown(reasonNoReads)
	}
	return Known(float64(r.Counts.Reads))
}

// Timed reports whether the source had times at all.
func (r *Report) Timed() bool { return r.Clock != ClockNone }

type eventJSON struct {
	Seq       int      `json:"seq"`
	At        *float64 `json:"t_ms"`
	Read      *float64 `json:"read"`
	Kind      string   `json:"kind"`
	Tokens    int      `json:"tokens"`
	Estimated bool     `json:"estimated,omitempty"`
	Labels    []string `json:"labels"`
	Text      string   `json:"text"`
	Detail    string   `json:"detail,omitempty"`
}

// MarshalJSON adds the verdict, and the list of events, which the screen never needs all at once.
func (r *Report) MarshalJSON() ([]byte, error) {
	events := make([]eventJSON, len(r.events))
	for i := range events {
		e := r.Event(i)
		events[i] = eventJSON{
			Seq: e.Seq, At: nullUnless(r.Timed(), units.Ms(e.At)), Read: nullUnless(r.Reads().Known, float64(e.Read)),
			Kind: e.Kind, Tokens: e.Tokens, Estimated: e.Estimated, Labels: e.Labels(), Text: e.Text,
		}
		if !e.IsOutput() {
			events[i].Text, events[i].Detail = "", e.Text
		}
	}
	type fields Report // without this method
	return json.Marshal(struct {
		*fields
		Verdict Verdict     `json:"verdict"`
		Events  []eventJSON `json:"events"`
	}{(*fields)(r), r.Verdict(), events})
}

func summariseRequest(h Header, modelInReply string) RequestSummary {
	summary := RequestSummary{
		URL:            h.Request.URL,
		Model:          cmp.Or(h.Request.Model, modelInReply),
		AcceptEncoding: h.Request.Headers["accept-encoding"],
		Note:           h.Note,
	}
	if !h.Started.IsZero() {
		summary.Started = h.Started.UTC().Format(time.RFC3339Nano)
	}
	return summary
}
