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

// tokensOf believes no count above the event's size in bytes, since a file can say anything.
func (r *Redaction) tokensOf(seq, size int) (count int, estimated bool) {
	if seq > len(r.Tokens) {
		return 1, true
	}
	count = r.Tokens[seq-1]
	return min(max(count, -count, 1), size), count <= 0
}

// estimateOf is exact for a channel's whole text, and in proportion for a part.
func (r *Redaction) estimateOf(channel, size int) int {
	estimate := min(max(r.Estimates[channel], 0), maxBodyBytes)
	if size >= r.Sizes[channel] {
		return estimate
	}
	return estimate * size / r.Sizes[channel]
}

// keptHeaders describe the transport, or are the ids that logs are searched by.
var keptHeaders = []string{
	"accept", "accept-encoding", "cache-control", "connection", "content-encoding", "content-type", "date",
	"transfer-encoding", "vary", "x-accel-buffering", "cf-ray", "traceparent", "x-amzn-trace-id", "x-correlation-id",
}

func isKeptHeader(name string) bool {
	return slices.Contains(keptHeaders, name) || strings.HasSuffix(name, "request-id") || strings.HasSuffix(name, "requestid")
}

// Redacted returns the stream without its prompt, its text, or any header or
// field that is not known to be harmless. Its times, counts, labels and findings stay.
func (s *Stream) Redacted() Trace {
	l := s.snapshot()
	trace := l.Trace
	trace.Reads = redactReads(&l)

	header := &trace.Header
	header.Request.Body = ""
	header.Request.Headers = keepHeaders(header.Request.Headers)
	header.Request.URL, _, _ = strings.Cut(header.Request.URL, "?")
	header.Dialect = l.lastFacts().Dialect
	if trace.Response != nil {
		response := *trace.Response
		response.Headers = hops.Anonymous(response.Headers)
		maps.Copy(response.Headers, keepHeaders(trace.Response.Headers))
		trace.Response = &response
	}
	if header.Redaction == nil {
		header.Redaction = l.redaction()
	}
	if trace.End != nil {
		trace.End = redactEnd(*trace.End, l.limitErr)
	}
	return trace
}

// redaction works out all that needs the text.
func (l *streamState) redaction() *Redaction {
	r := &Redaction{
		Tokens: make([]int, len(l.events)), Estimates: l.estimateTokens(), AnswerStart: textcheck.AnswerStart(l.texts[answerChannel]),
	}
	for i, e := range l.events {
		if r.Tokens[i] = e.Tokens; e.Estimated {
			r.Tokens[i] *= -1
		}
		if e.hasUnreadOutput {
			r.Unread = append(r.Unread, e.Seq)
		}
	}
	for channel, text := range l.texts {
		r.Sizes[channel] = len(text)
	}
	for _, finding := range analyse(l).Findings {
		if finding.Event > 0 {
			r.Findings = append(r.Findings, RedactedFinding{finding.ID, finding.Event})
		}
	}
	return r
}

// redactEnd keeps only a cause and a detail that are tokbeat's own fixed words. Others may quote a server or name a host.
func redactEnd(end End, limit error) *End {
	redacted := End{At: end.At, Cause: end.Cause}
	if !slices.Contains([]Cause{EOF, Reset, Timeout, Cancelled, Limit}, end.Cause) {
		redacted.Cause = EOF // which is what any other cause is taken for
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
func redactReads(l *streamState) []Read {
	reads := make([]Read, len(l.Reads))
	if unit := l.Header.Unit; unit != UnitBytes && !l.hasErrorStatus() {
		for i, read := range l.Reads {
			reads[i] = redactItem(unit, read)
		}
		return reads
	}
	data := make([][]byte, len(l.Reads))
	var framer wire.Framer
	frames := 0
	write := func(frame wire.Frame) {
		if frames++; frames <= len(l.events) {
			read := l.events[frames-1].Read - 1
			data[read] = append(data[read], wire.Redact(frame, framer.Framing(), frames == 1)...)
		}
	}
	for i, read := range l.Reads {
		last := i == len(reads)-1
		if l.hasErrorStatus() && last {
			data[i] = []byte(redactErrorBody(joinReads(l.Reads)))
		} else if !l.hasErrorStatus() && framer.Feed(read.Data, write) == nil && last {
			framer.Close(write)
		}
	}
	for i, read := range l.Reads {
		reads[i] = Read{At: read.At, Data: string(data[i]), WireBytes: l.Header.Unit.wireSize(read), Lag: read.Lag}
	}
	return reads
}

// redactErrorBody drops the message too, since a server may quote the prompt in it.
func redactErrorBody(body string) string {
	if wire.TooDeep(body) || !gjson.Valid(body) {
		return "redacted"
	}
	return wire.Redact(wire.Frame{Data: body}, wire.JSONLines, true)
}
