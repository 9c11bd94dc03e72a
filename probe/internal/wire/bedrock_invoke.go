package wire

import (
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Bedrock's InvokeModel is no dialect. Each of its events wraps one of the model family's own, and the last of those
// gains the field invocationMetrics.
const invocationMetrics = "amazon-bedrock-invocationMetrics"

// wrapperStart matches a wrapper up to its content. AWS's SDKs put the frame's name, chunk, around it.
var wrapperStart = regexp.MustCompile(`^\{\s*("p"\s*:\s*"\w*"\s*,\s*)?("chunk"\s*:\s*\{\s*)?"bytes"\s*:\s*"`)

// Wrapped returns the event that some data holds in base64, and the offset of that base64, or nil.
func Wrapped(data string) (event []byte, offset int) {
	const longestStart = 128
	start := data[:min(len(data), longestStart)]
	if !strings.Contains(start, `"bytes"`) { // This only saves time.
		return nil, 0
	}
	offset = len(wrapperStart.FindString(start))
	encoded, _, isClosed := strings.Cut(data[offset:], `"`)
	event, err := base64.StdEncoding.DecodeString(encoded)
	if offset == 0 || !isClosed || err != nil || len(event) == 0 || event[0] != '{' {
		return nil, 0
	}
	return event, offset
}

// unwrap returns the model's own event if a frame wraps one, and otherwise the frame.
func unwrap(frame Frame) Frame {
	if event, _ := Wrapped(frame.Data); event != nil && frame.Shape == Data {
		frame.Name, frame.Data = "", string(event)
	}
	return frame
}

// takeInvocationMetrics reads the end of a wrapped stream. What the model's own events have said comes first.
func (d *Decoder) takeInvocationMetrics(event gjson.Result, m *Decoded) {
	if !strings.Contains(event.Raw, invocationMetrics) { // This only saves time.
		return
	}
	f, metrics := &d.Facts, event.Get(invocationMetrics)
	if !metrics.IsObject() {
		return
	}
	f.Terminated = true
	if f.Finish == "" { // Llama, Titan, Mistral and Cohere each have their own name for it.
		for _, path := range []string{"stop_reason", "completionReason", "outputs.0.stop_reason", "finish_reason"} {
			d.finish(m, event.Get(path).Str)
		}
	}
	if !f.Input.Known {
		f.Input.take(metrics.Get("inputTokenCount"), 1)
	}
	if !f.Output.Known || f.StaleUsage {
		d.takeOutput(m, metrics.Get("outputTokenCount"))
	}
}

var invokeRedaction = redactionRules{words: `completionReason`, containers: `outputs`, numbers: invocationMetrics}

// loneText returns the place in which a model family has had its text, or nil. Bedrock's metrics show that a stream is
// a model's reply, so one chunk is enough.
func (s *fieldSearch) loneText() *candidate {
	for _, path := range []string{"outputText", "generation", "outputs.0.text", "completion", "text"} {
		if c := s.candidates[Place{Path: path}]; c != nil && c.values > 0 {
			return c
		}
	}
	return nil
}
