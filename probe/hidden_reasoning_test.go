package probe_test

import (
	"fmt"
	"testing"
	"time"

	"tokbeat/probe"
)

// reasoningThenAnswer reports on a stream of one-token chunks, 20 ms apart, whose usage event has the given fields.
func reasoningThenAnswer(reasoningChunks, answerChunks int, usage string) *probe.Report {
	var trace probe.Trace
	send := func(data string) {
		at := trace.Duration() + 20*time.Millisecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: " + data + "\n\n"})
	}
	for range reasoningChunks {
		send(`{"choices":[{"delta":{"reasoning_content":" idea"}}]}`)
	}
	for range answerChunks {
		send(`{"choices":[{"delta":{"content":" word"}}]}`)
	}
	send(`{"choices":[],"usage":{` + usage + `}}`)
	send("[DONE]")
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return probe.Inspect(trace).Report()
}

func TestReasoningIsASummaryBelowSevenTenthsOfItsCount(t *testing.T) {
	const usage = `"completion_tokens":150,"completion_tokens_details":{"reasoning_tokens":100}`
	for _, c := range []struct {
		streamedReasoning int
		hidden            bool
		windowTokens      float64
	}{
		{streamedReasoning: 69, hidden: true, windowTokens: 50},
		{streamedReasoning: 70, hidden: false, windowTokens: 150},
	} {
		window := reasoningThenAnswer(c.streamedReasoning, 50, usage).Window
		if window.Hidden != c.hidden || window.Tokens.Value != c.windowTokens {
			t.Errorf("%+v: hidden is %v, with %v tokens", c, window.Hidden, window.Tokens.Value)
		}
	}
}

// The text is 100 tokens, 60 of them answer, and the server gives no separate count for reasoning.
func TestACountOverOneAndAHalfTimesTheTextIncludesHiddenReasoning(t *testing.T) {
	for _, c := range []struct {
		serverCount  int
		hidden       bool
		windowTokens float64
	}{
		{serverCount: 150, hidden: false, windowTokens: 150},
		{serverCount: 151, hidden: true, windowTokens: 60},
	} {
		window := reasoningThenAnswer(40, 60, fmt.Sprintf(`"completion_tokens":%d`, c.serverCount)).Window
		if window.Hidden != c.hidden || window.Tokens.Value != c.windowTokens {
			t.Errorf("%+v: hidden is %v, with %v tokens", c, window.Hidden, window.Tokens.Value)
		}
	}
}
