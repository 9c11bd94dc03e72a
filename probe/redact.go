package probe

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// A Redaction carries the counts that can no longer be worked out once the text is gone.
type Redaction struct {
	// Tokens has each event's count, in order. A count from the tokenizer is negative.
	Tokens []int `json:"tokens"`
	// Estimates and Sizes are the whole text's tokens and bytes: reasoning, answer, tool.
	Estimates [channels]int `json:"estimates"`
	Sizes     [channels]int `json:"sizes"`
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
	"accept", "accept-encoding", "cache-control", "connection", "content-encoding", "content-type", "date", "server",
	"transfer-encoding", "x-accel-buffering", "cf-ray", "traceparent", "x-amzn-trace-id", "x-correlation-id",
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
		response.Headers = keepHeaders(response.Headers)
		trace.Response = &response
	}
	if header.Redaction == nil {
		header.Redaction = &Redaction{Tokens: make([]int, len(l.events)), Estimates: s.estimate(&l)}
		for i := range l.events {
			if header.Redaction.Tokens[i] = l.events[i].Tokens; l.events[i].Estimated {
				header.Redaction.Tokens[i] *= -1
			}
		}
		for channel, text := range l.texts {
			header.Redaction.Sizes[channel] = len(text)
		}
	}
	return trace
}

func keepHeaders(headers map[string]string) map[string]string {
	kept := maps.Clone(headers)
	maps.DeleteFunc(kept, func(name, _ string) bool { return !isKeptHeader(name) })
	return kept
}

// redactReads gives each read the redacted form of the events that it completed.
func redactReads(l *log) []Read {
	reads := make([]Read, len(l.Reads))
	var framer wire.Framer
	var data strings.Builder
	frames := 0
	write := func(frame wire.Frame) {
		if frames++; frames <= len(l.events) {
			data.WriteString(wire.Redact(frame, framer.Framing(), frames == 1))
		}
	}
	for i, read := range l.Reads {
		last := i == len(reads)-1
		if l.refused() && last {
			data.WriteString(redactErrorBody(joinReads(l.Reads)))
		} else if !l.refused() && framer.Feed(read.Data, write) == nil && last {
			framer.Close(write)
		}
		reads[i] = Read{At: read.At, Data: data.String(), WireBytes: read.Size(), Lag: read.Lag}
		data.Reset()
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
