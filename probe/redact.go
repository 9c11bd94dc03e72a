package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/hops"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/wire"
)

// A Redaction carries the counts and findings that can no longer be worked out once the text is gone.
type Redaction struct {
	// Tokens has each event's count, in order. A count from the tokenizer is negative.
	Tokens []int `json:"tokens"`
	// Estimates and Sizes are the whole text's tokens and bytes: reasoning, answer, tool.
	Estimates [channelCount]int `json:"estimates"`
	Sizes     [channelCount]int `json:"sizes"`
	// Findings are those that need the original's text or framing.
	Findings []RedactedFinding `json:"findings,omitempty"`
	// Unread has the Seq of each event with output of a kind that is not read, in order.
	Unread []int `json:"unread,omitempty"`
	// AnswerStart is the number of bytes of reasoning between think tags that the answer opens with.
	AnswerStart int `json:"answer_start,omitempty"`
	// TextField is the path from which the original's text was taken, if no dialect read it.
	TextField string `json:"text_field,omitempty"`
	// AskedForNoStream says that the request, whose body is gone, did not ask for a stream.
	AskedForNoStream bool `json:"asked_for_no_stream,omitempty"`
}

func (r *Redaction) hadUnreadOutput(seq int) (found bool) {
	if r != nil {
		_, found = slices.BinarySearch(r.Unread, seq)
	}
	return found
}

// faultsUpTo returns the faults that the original had in its first events. Redacted text has none of its own to find.
func (r *Redaction) faultsUpTo(seq int) (faults []textcheck.Fault) {
	for _, finding := range r.Findings {
		if finding.Event >= 1 && finding.Event <= seq {
			faults = append(faults, textcheck.Fault{ID: finding.ID, Event: finding.Event})
		}
	}
	return faults
}

// A RedactedFinding is all that a redacted stream keeps of a finding about its text.
type RedactedFinding struct {
	ID    string `json:"id"`
	Event int    `json:"event"`
}

// tokensOf returns an event's original token count. The count comes from a file, which may be wrong,
// so it is limited to the event's size in bytes.
func (r *Redaction) tokensOf(seq, size int) (count int, estimated bool) {
	if seq > len(r.Tokens) {
		return 1, true
	}
	count = r.Tokens[seq-1]
	return min(max(count, -count, 1), size), count <= 0
}

// estimateOf returns the estimate for the first size bytes of a channel. Short of the whole text it is in proportion.
func (r *Redaction) estimateOf(channel, size int) int {
	estimate := min(max(r.Estimates[channel], 0), maxBodyBytes)
	if size >= r.Sizes[channel] {
		return estimate
	}
	return estimate * size / r.Sizes[channel]
}

// transportHeaders describe how a body is sent, and say nothing of what it holds.
var transportHeaders = []string{
	"accept", "accept-encoding", "cache-control", "connection", "content-encoding", "content-type", "date",
	"transfer-encoding", "vary", "x-accel-buffering",
}

func isKeptHeader(name string) bool {
	return isRequestID(name) || slices.Contains(transportHeaders, name)
}

// Redacted returns the stream without its prompt, its text, or any header or
// field that is not known to be harmless. Its times, counts, labels and findings stay,
// and so do its request ids, and the note and the marks that the user added.
func (s *Stream) Redacted() Trace {
	state := s.snapshot()
	trace := state.Trace
	trace.Reads = redactReads(&state)

	header := &trace.Header
	header.Request.Body = ""
	header.Request.Headers = keepHeaders(header.Request.Headers)
	header.Request.URL, _, _ = strings.Cut(header.Request.URL, "?")
	header.Dialect = state.lastFacts().Dialect
	if trace.Response != nil {
		response := *trace.Response
		response.Headers = hops.Anonymous(response.Headers)
		maps.Copy(response.Headers, keepHeaders(trace.Response.Headers))
		trace.Response = &response
	}
	if header.Redaction == nil {
		header.Redaction = state.redaction()
	}
	if trace.End != nil {
		trace.End = redactEnd(*trace.End, state.limitErr)
	}
	return trace
}

// redaction records the counts and findings that depend on the text, before the text is removed.
func (s *streamState) redaction() *Redaction {
	r := &Redaction{
		Tokens:      make([]int, len(s.events)),
		Estimates:   s.estimateTokens(),
		AnswerStart: textcheck.AnswerStart(s.texts[answerChannel]),
		TextField:   s.lastFacts().Fields.Path(),

		AskedForNoStream: s.askedForNoStream(),
	}
	for i, e := range s.events {
		if r.Tokens[i] = e.Tokens; e.Estimated {
			r.Tokens[i] *= -1
		}
		if e.hasUnreadOutput {
			r.Unread = append(r.Unread, e.Seq)
		}
	}
	for channel, text := range s.texts {
		r.Sizes[channel] = len(text)
	}
	for _, finding := range analyse(s).Findings {
		if finding.Event > 0 {
			r.Findings = append(r.Findings, RedactedFinding{finding.ID, finding.Event})
		}
	}
	return r
}

// redactEnd keeps a cause or a detail only if it is in tokbeat's own fixed words.
// Any other may quote a server or name a host.
func redactEnd(end End, limit error) *End {
	redacted := End{At: end.At, Cause: end.Cause}
	if !slices.Contains([]Cause{EOF, Reset, Timeout, Cancelled, Limit}, end.Cause) {
		redacted.Cause = EOF // A report treats any unknown cause as EOF, so its ending stays the same.
	}
	switch {
	case limit != nil:
		redacted.Detail = limit.Error()
	case end.Code() == EndRecordingCut:
		redacted.Detail = CutRecording
	}
	return &redacted
}

func keepHeaders(headers map[string]string) map[string]string {
	kept := maps.Clone(headers)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !isKeptHeader(name) })
	return kept
}

// redactReads gives each read the redacted form of the events that it completed.
func redactReads(state *streamState) []Read {
	reads := make([]Read, len(state.Reads))
	if unit := state.Header.Unit; unit != UnitBytes && !state.hasErrorStatus() {
		for i, read := range state.Reads {
			reads[i] = redactItem(unit, read, state.readingOf(i))
		}
		return reads
	}
	data := make([][]byte, len(state.Reads))
	var framer wire.Framer
	frames := 0
	write := func(frame wire.Frame) {
		if frames++; frames <= len(state.events) {
			read, reading := state.events[frames-1].Read-1, state.readingOf(frames-1)
			data[read] = append(data[read], wire.Redact(frame, reading, framer.Framing(), frames == 1)...)
		}
	}
	for i, read := range state.Reads {
		last := i == len(reads)-1
		if state.hasErrorStatus() && last {
			data[i] = []byte(redactErrorBody(joinReads(state.Reads)))
		} else if !state.hasErrorStatus() && framer.Feed(read.Data, write) == nil && last {
			framer.Close(write)
		}
	}
	for i, read := range state.Reads {
		reads[i] = Read{At: read.At, Data: string(data[i]), WireBytes: state.Header.Unit.wireSize(read), Lag: read.Lag}
	}
	return reads
}

// readingOf returns what the decoder made of the event at an index.
func (s *streamState) readingOf(index int) wire.Reading {
	if index >= len(s.events) { // A limit was passed.
		return wire.Reading{}
	}
	e := &s.events[index]
	return wire.Reading{
		Facts: s.lastFacts(), Kind: wire.Kind(e.Kind),
		AnswerBytes: int(e.textSizes[answerChannel]), ReasoningBytes: int(e.textSizes[reasoningChannel]),
	}
}

// redactErrorBody drops even the error's message, since a server may quote the prompt in it.
func redactErrorBody(body string) string {
	if wire.TooDeep(body) || !gjson.Valid(body) {
		return "redacted"
	}
	return wire.Redact(wire.Frame{Data: body}, wire.Reading{}, wire.JSONLines, true)
}
