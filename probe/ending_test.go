package probe

import (
	"strings"
	"testing"
)

func chatFinish(reason string) string {
	return `{"choices":[{"delta":{"content":"Hi"},"finish_reason":"` + reason + `"}]}`
}

func TestEndings(t *testing.T) {
	gemini := func(reason string) string {
		return sse(`{"candidates":[{"finishReason":"` + reason + `","finishMessage":"no such tool"}]}`)
	}
	chat := func(reason string) string { return sse(chatFinish(reason)) }
	cohere := sse(`{"type":"message-end","delta":{"finish_reason":"TIMEOUT"}}`)
	bedrock := bedrockFrames("messageStop", `{"stopReason":"malformed_tool_use"}`)
	responses := responding("incomplete",
		`"response":{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`)
	likeCohere := sse(`{"type":"text-delta"}`, `{"type":"message-sent"}`, "[DONE]")
	foreignError := sse(`{"t":"Hi"}`, `{"type":"error","errorText":"too busy"}`)
	for name, c := range map[string]struct{ body, kind, finish, detail string }{
		"vLLM":      {chat("abort") + sse("[DONE]"), "error", "abort", "gave up"},
		"DeepSeek":  {chat("insufficient_system_resource"), "error", "insufficient_system_resource", "gave up"},
		"Zhipu":     {chat("network_error"), "error", "network_error", "gave up"},
		"Cohere":    {cohere, "error", "TIMEOUT", "gave up"},
		"Bedrock":   {bedrock, "error", "malformed_tool_use", ""},
		"Gemini":    {gemini("UNEXPECTED_TOOL_CALL"), "error", "UNEXPECTED_TOOL_CALL", "no such tool"},
		"a filter":  {gemini("SAFETY"), "complete", "SAFETY", ""},
		"a limit":   {chat("length"), "complete", "length", ""},
		"new words": {chat("terror_of_silence"), "complete", "terror_of_silence", ""},
		"Responses": {responses, "complete", "incomplete", "content_filter"},

		"a relay's stop after the failure": {chat("abort") + chat("stop"), "error", "abort", "gave up"},

		"no dialect, with [DONE]":  {sse(`{"text":"Hi"}`, "[DONE]"), "unknown", "", "known dialect"},
		"no dialect, closed":       {sse(`{"text":"Hi"}`), "unknown", "", "known dialect"},
		"plain text":               {sse("Hello", "there", "[DONE]"), "unknown", "", "known dialect"},
		"a type like Cohere's":     {likeCohere, "unknown", "", ""},
		"a type like Anthropic's":  {sse(`{"type":"message","content":"Hi"}`), "unknown", "", ""},
		"a field like Ollama's":    {sse(`{"token":"Hi","done":false}`, `{"done":true}`), "unknown", "", ""},
		"one event of a dialect":   {sse(`{"t":"Hi"}`, `{"t":"!"}`, `{"type":"message_stop"}`), "unknown", "", ""},
		"no dialect, and an error": {foreignError, "error", "", "too busy"},
		"cut in the first event":   {`data: {"choices":[{"del`, "truncated", "", ""},
		"only keep-alives":         {sse(`{"type":"keepalive"}`) + ": ping\n\n", "truncated", "", ""},
	} {
		r := untimed(c.body)
		for _, got := range []Ending{r.Ending, redactedCopy(r).Ending} {
			if got.Kind != c.kind || got.Finish != c.finish {
				t.Errorf("%s: %+v", name, got)
			}
		}
		if !strings.Contains(r.Ending.Detail, c.detail) || strings.Contains(r.Ending.Detail, "{") {
			t.Errorf("%s: the detail is %q", name, r.Ending.Detail)
		}
		if _, failed := r.Finding("stream-error"); failed != (c.kind == "error") {
			t.Errorf("%s: findings %q", name, findingIDs(r))
		}
		if c.kind == "unknown" && (r.Dialect != "unknown" || len(r.Findings) > 0 || r.Tokens.Output.Known) {
			t.Errorf("%s: dialect %s, findings %q, N %+v", name, r.Dialect, findingIDs(r), r.Tokens.Output)
		}
	}
}

func TestANamedDialectThatReadsNothingGivesNoSuccess(t *testing.T) {
	r := newReply().event(1, `{"text":"Hi"}`)
	r.Header.Dialect = "openai-chat"
	if got := r.done().Ending.Kind; got != "unknown" {
		t.Errorf("the ending is %s", got)
	}
}

func TestOnlyAReplyThatCameAtOnceIsExcusedFromLimitsBetweenTokens(t *testing.T) {
	slo, _ := ParseSLO("tpot=50ms,gap=100ms")
	refused := newReply()
	refused.Response.Status = 500
	for name, c := range map[string]struct {
		report *Report
		missed int
	}{
		"one token":          {newReply().say(10, "Hi").done(), 0},
		"HTTP 500":           {refused.end(10, EOF), 2},
		"no tokens":          {newReply().delta(10, `"role":"assistant"`).done(), 2},
		"no dialect":         {newReply().event(10, `{"text":"Hi"}`).done(), 2},
		"cut after a token":  {newReply().say(10, "Hi").end(20, Reset), 1},
		"quick, then failed": {newReply().answer(5, 10, 10).event(60, chatFinish("abort")).done(), 1},
	} {
		if missed, _ := slo.Check(c.report); len(missed) != c.missed {
			t.Errorf("%s: missed %q", name, missed)
		}
	}
}

func TestRedactionDropsTheEndsFreeText(t *testing.T) {
	for _, end := range []End{{Cause: Reset, Detail: "PRIVATE.corp hung up"}, {Cause: "PRIVATE"}} {
		r := newReply().say(1, "Hi")
		r.End = &end
		redacted := Inspect(Inspect(r.Trace).Redacted()).Report()
		if got := redacted.Trace.End; got.Detail != "" || got.Cause == "PRIVATE" || redacted.Ending.Kind != Truncated {
			t.Errorf("%+v gives %+v", got, redacted.Ending)
		}
	}
}

func TestAnUnknownTokenizerIsRemarkedOn(t *testing.T) {
	for name, want := range map[string]bool{"": false, "cl100k_base": false, "qwen9": true} {
		r := newReply().say(1, "Hi")
		r.Header.Tokenizer = name
		remarks := strings.Join(r.done().Remarks, " ")
		if strings.Contains(remarks, `"qwen9"`) != want || !want && remarks != "" {
			t.Errorf("%q: %q", name, remarks)
		}
	}
}

func TestTheDetailOfAnErrorStatus(t *testing.T) {
	for _, c := range []struct {
		status               int
		location, body, want string
	}{
		{302, "/login", "", "HTTP 302 Found, to /login"},
		{502, "", "no upstream", "HTTP 502 Bad Gateway: no upstream"},
		{502, "", "<html>no upstream</html>", "HTTP 502 Bad Gateway"},
	} {
		r := newReply().raw(1, c.body)
		r.Response = &Response{Status: c.status, Headers: map[string]string{"location": c.location}}
		if got := r.end(1, EOF).Ending; got.Kind != Failed || got.Detail != c.want {
			t.Errorf("%+v, want %q", got, c.want)
		}
	}
}

func TestADetailIsCutAfter400Bytes(t *testing.T) {
	longest := strings.Repeat("x", 400)
	for message, want := range map[string]string{longest: longest, longest + "x": longest + "…"} {
		if got := untimed(sse(`{"error":{"message":"` + message + `"}}`)).Ending.Detail; got != want {
			t.Errorf("a message of %d bytes gives %q", len(message), got)
		}
	}
}

func TestALimitOnGapsCountsTheLastSilenceOnlyOfAStreamThatBrokeOff(t *testing.T) {
	slo, _ := ParseSLO("gap=100ms")
	endsUnknown := Inspect(threeMessages().add(5000, `{}`, nil).ended()).Report()
	for _, c := range []struct {
		report       *Report
		kind, missed string
	}{
		{newReply().answer(3, 0, 10).end(520, Reset), Truncated, "gap was 500 ms, over its limit of 100ms"},
		{newReply().answer(3, 0, 10).finish(20, "stop").end(520, Reset), Complete, ""},
		{endsUnknown, UnknownEnding, ""},
	} {
		if missed, _ := slo.Check(c.report); c.report.Ending.Kind != c.kind || strings.Join(missed, "") != c.missed {
			t.Errorf("%+v: missed %q, want %q", c.report.Ending, missed, c.missed)
		}
	}
}

func TestARunThatTheServerCancelledWasNotStoppedByTheClient(t *testing.T) {
	byServer := untimed(sse(`{"type":"RUN_FINISHED","outcome":{"type":"cancelled"}}`)).Ending
	byClient := newReply().answer(3, 0, 1).end(10, Cancelled).Ending
	if byServer.WasStoppedByClient() || byServer.Succeeded() || !byClient.WasStoppedByClient() {
		t.Errorf("by the server %+v, by the client %+v", byServer, byClient)
	}
}
