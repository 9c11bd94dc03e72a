package probe

import (
	"cmp"
	"strings"
	"time"
)

// Schema is the version of every JSON report.
const Schema = 1

// A Report holds the figures and findings of a stream up to one moment. It never changes.
//
// Its JSON is what tokbeat prints with --json, and can be read back: see [Report.UnmarshalJSON].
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

	// TextField is the gjson path from which the text was taken. It is "" if a dialect read it, or none was found.
	TextField string `json:"text_field,omitempty"`
	// RequestIDs has the ids that the vendor and the hops gave the request, by the name of the response's header.
	RequestIDs map[string]string `json:"request_ids"`
	// ResponseID is the id that the reply has in its own events, or "". Some vendors give no other.
	ResponseID string `json:"response_id"`
	// ToolCalls are in the order of their starts.
	ToolCalls []ToolCall `json:"tool_calls"`
	// Marks are all of the header's marks, even those after the report's moment, with the earliest first.
	Marks []Mark `json:"-"`

	// IsWhole says that the body is one ordinary reply, and not a stream.
	IsWhole bool `json:"-"`

	// Trace is the stream up to the report's moment.
	Trace Trace `json:"-"`

	events       []Event
	callEvents   []atEvent[int] // the index of each tool call that an event has a piece of
	started      time.Time
	scope        windowScope
	lacksText    bool    // the source has only the times of some chunks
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

// Counts are the stream's numbers of reads, events and tool calls. Its token counts are in the [Ledger].
type Counts struct {
	Reads                int `json:"reads"` // 0, and null in a report's JSON, if Report.Reads is unknown
	Events               int `json:"events"`
	OutputEvents         int `json:"output_events"`
	MultiTokenEvents     int `json:"multi_token_events"`
	EmptyReasoningEvents int `json:"empty_reasoning_events"`
	MalformedEvents      int `json:"malformed_events"`
	ToolCalls            int `json:"tool_calls"`
}

// hasReads reports whether Reads is known. Events cannot come without a read, so 0 beside them means unknown.
func (c Counts) hasReads() bool { return c.Reads > 0 || c.Events == 0 }

// Event returns the event at an index from 0 up to Counts.Events, and the zero Event for any other index.
func (r *Report) Event(index int) Event {
	if index < 0 || index >= len(r.events) {
		return Event{}
	}
	event := r.events[index]
	event.Tokens, event.Estimated = r.scope.tokensOf(&event)
	return event
}

// Raw returns an event's bytes as they came, or "" if the report does not have them.
func (r *Report) Raw(e Event) string {
	if e.Read < 1 || e.Read > len(r.Trace.Reads) {
		return ""
	}
	reads, wanted := r.Trace.Reads[:e.Read], int(e.rawSize+e.bytesAfter)
	first := len(reads)
	for have := 0; have < wanted; have += len(reads[first].Data) {
		if first--; first < 0 {
			return ""
		}
	}
	if last := len(reads) - 1; first == last { // A search asks for every event, and this spares it a copy of most.
		return reads[last].Data[len(reads[last].Data)-wanted:][:e.rawSize]
	}
	body := joinReads(reads[first:])
	return strings.Clone(body[len(body)-wanted:][:e.rawSize])
}

// Reads is Counts.Reads, or the reason why that is unknown.
func (r *Report) Reads() Figure {
	if r.Trace.Header.Unit != UnitBytes || !r.Counts.hasReads() {
		return Unknown(reasonNoReads)
	}
	return Known(float64(r.Counts.Reads))
}

// Timed reports whether the source had times at all.
func (r *Report) Timed() bool { return r.Clock != ClockNone }

// WallClock returns the date and time of a moment of the stream, in UTC.
// It returns false if the source has no times, or does not say when they count from.
func (r *Report) WallClock(at time.Duration) (time.Time, bool) {
	if !r.Timed() || r.started.IsZero() {
		return time.Time{}, false
	}
	return r.started.Add(at).UTC(), true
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
