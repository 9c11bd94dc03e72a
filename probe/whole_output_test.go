package probe

import (
	"strings"
	"testing"
)

const (
	cityArguments = `{"city":"Oslo"}`
	quotedCity    = `"{\"city\":\"Oslo\"}"`

	chatCall     = `{"id":"c1","function":{"name":"weather","arguments":` + quotedCity + `}}`
	callItem     = `{"id":"c1","type":"function_call","name":"weather","arguments":` + quotedCity + `}`
	claudeCall   = `{"type":"tool_use","id":"c1","name":"weather","input":` + cityArguments + `}`
	bedrockCall  = `{"toolUse":{"toolUseId":"c1","name":"weather","input":` + cityArguments + `}}`
	stepCall     = `{"type":"function_call","id":"c1","name":"weather","arguments":` + cityArguments + `}`
	untypedCall  = `{"name":"weather","arguments":` + cityArguments + `}`
	callItemDone = `{"type":"response.output_item.done","output_index":0,"item":` + callItem + `}`
	callsDone    = `{"type":"response.completed","response":{"output":[` + callItem + `]}}`
	callAdded    = `{"type":"response.output_item.added","output_index":0,` +
		`"item":{"id":"c1","type":"function_call","name":"weather"}}`
	ollamaCall = `{"message":{"tool_calls":[{"function":` + untypedCall + `}]},"done":true}`
)

func checkRedactedFigures(t *testing.T, r *Report) {
	t.Helper()
	if got, want := figuresOf(redactedCopy(r)), figuresOf(r); got != want {
		t.Errorf("redacted:\n got %s\nwant %s", got, want)
	}
}

func TestACallThatComesWholeIsOneCall(t *testing.T) {
	for name, body := range map[string]string{
		"responses: in the end of its arguments": sse(callAdded,
			`{"type":"response.function_call_arguments.done","output_index":0,"arguments":`+quotedCity+`}`,
			callItemDone, callsDone),
		"responses: in the end of its item": sse(callAdded, callItemDone, callsDone),
		"responses: with no start":          sse(callItemDone, callsDone),
		"responses: in the last event":      sse(`{"type":"response.created"}`, callsDone),
		"chat: one event a line": `{"choices":[{"delta":{"role":"assistant"}}]}` + "\n" +
			`{"choices":[{"delta":{"tool_calls":[` + chatCall + `]},"finish_reason":"tool_calls"}]}`,
		"chat: in the closing message": sse(
			`{"choices":[{"delta":{},"message":{"tool_calls":[` + chatCall + `]},"finish_reason":"tool_calls"}]}`),
		"anthropic: in the first event": sse(
			`{"type":"message_start","message":{"content":[`+claudeCall+`],"stop_reason":"tool_use"}}`,
			`{"type":"message_stop"}`),
		"ollama: in the last line": `{"message":{"content":""},"done":false}` + "\n" + ollamaCall,
		"interactions: in a step and its delta": sse(`{"event_type":"step.start","index":0,"step":`+stepCall+`}`,
			`{"event_type":"step.delta","index":0,"delta":`+stepCall+`}`, `{"event_type":"interaction.completed"}`),
		"interactions: in the last event": sse(
			`{"event_type":"interaction.completed","interaction":{"steps":[` + stepCall + `]}}`),
		"workers-ai: as OpenAI's": sse(`{"tool_calls":[`+chatCall+`],"p":"a"}`, "[DONE]"),
		"workers-ai: as its own":  sse(`{"response":null,"tool_calls":[`+untypedCall+`]}`, "[DONE]"),
	} {
		t.Run(name, func(t *testing.T) {
			r := untimed(body)
			if len(r.ToolCalls) != 1 || r.ToolCalls[0].Name != "weather" || r.ToolCalls[0].Arguments != cityArguments {
				t.Errorf("calls %+v", r.ToolCalls)
			}
			if r.Counts.OutputEvents != 1 || findingIDs(r) != "" || r.Ending.Kind != Complete {
				t.Errorf("%s, with %q", oneLine(r), findingIDs(r))
			}
			checkRedactedFigures(t, r)
		})
	}
}

func TestTwoWholeCallsWithNoIDsAreNotJoined(t *testing.T) {
	r := untimed(sse(`{"tool_calls":[`+untypedCall+","+untypedCall+`],"p":"a"}`, "[DONE]"))
	if len(r.ToolCalls) != 2 || r.ToolCalls[1].Arguments != cityArguments {
		t.Errorf("calls %+v", r.ToolCalls)
	}
}

func TestAClosingEventDoesNotRepeatACallWhoseStartIsMissing(t *testing.T) {
	delta := `{"type":"response.function_call_arguments.delta","output_index":0,"delta":` + quotedCity + `}`
	if r := untimed(sse(delta, callItemDone, callsDone)); r.Counts.OutputEvents != 1 {
		t.Error(oneLine(r))
	}
}

func TestOneLineIsAStreamIfItsTypeSaysSo(t *testing.T) {
	for contentType, want := range map[string]string{"application/x-ndjson": "", "application/json": "not-streamed"} {
		r := Inspect(Trace{
			Header:   Header{Clock: ClockNone},
			Response: &Response{Status: 200, Headers: map[string]string{"content-type": contentType}},
			Reads:    []Read{{Data: ollamaCall}}, End: &End{Cause: EOF},
		}).Report()
		if findingIDs(r) != want || findingIDs(redactedCopy(r)) != want {
			t.Errorf("%s: %q, and redacted %q", contentType, findingIDs(r), findingIDs(redactedCopy(r)))
		}
	}
}

func TestACopyOfWhatWasStreamedIsNoChunk(t *testing.T) {
	for dialect, body := range map[string]string{
		"openai-chat": sse(`{"choices":[{"delta":{"content":"Yes"}}]}`,
			`{"choices":[{"delta":{"tool_calls":[`+chatCall+`]}}]}`,
			`{"choices":[{"message":{"content":"Yes","tool_calls":[`+chatCall+`]},"finish_reason":"stop"}]}`),
		"openai-responses": sse(`{"type":"response.output_text.delta","delta":"Yes"}`, callItemDone,
			`{"object":"response","output":[{"type":"message","content":[{"text":"Yes"}]},`+callItem+`]}`),
		"anthropic": sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Yes"}}`,
			`{"type":"content_block_start","index":1,"content_block":`+claudeCall+`}`,
			`{"type":"message","content":[{"type":"text","text":"Yes"},`+claudeCall+`],"stop_reason":"tool_use"}`),
		"bedrock": sse(`{"contentBlockDelta":{"delta":{"text":"Yes"}}}`,
			`{"contentBlockStart":{"start":`+bedrockCall+`}}`,
			`{"output":{"message":{"content":[{"text":"Yes"},`+bedrockCall+`]}},"stopReason":"tool_use"}`),
		"cohere": sse(`{"type":"content-delta","delta":{"message":{"content":{"text":"Yes"}}}}`,
			`{"type":"tool-call-start","delta":{"message":{"tool_calls":`+chatCall+`}}}`,
			`{"finish_reason":"TOOL_CALL","message":{"content":[{"text":"Yes"}],"tool_calls":[`+chatCall+`]}}`),
	} {
		t.Run(dialect, func(t *testing.T) {
			r := untimed(body)
			if r.Dialect != dialect || r.Answer != "Yes" || r.Counts.OutputEvents != 2 || findingIDs(r) != "" {
				t.Errorf("%s, with %q", oneLine(r), findingIDs(r))
			}
			if len(r.ToolCalls) != 1 || r.ToolCalls[0].Arguments != cityArguments {
				t.Errorf("calls %+v", r.ToolCalls)
			}
			checkRedactedFigures(t, r)
		})
	}
}

func TestACopyDoesNotReplaceTheStreamsCount(t *testing.T) {
	r := untimed(sse(`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Yes sir"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}`,
		`{"type":"message","content":[{"type":"text","text":"Yes sir"}],"usage":{"output_tokens":1}}`))
	if r.Tokens.Output.Value != 2 {
		t.Error(oneLine(r))
	}
}

func TestAnErrorInAHalfSentEventIsTheReplysError(t *testing.T) {
	const (
		chunk   = `{"choices":[{"delta":{"content":"Yes"}}]}`
		line    = `{"message":{"content":"Yes"},"done":false}`
		failure = `{"error":{"message":"gone","details":{"hop":2}}}`
	)
	for _, c := range []struct{ start, event, failure string }{
		{sse(chunk), "data: " + chunk, "\ndata: " + failure + "\n\n"},
		{sse(chunk), "event: chunk\ndata: " + chunk, "data: " + failure + "\n\n"},
		{sse(chunk), "data: " + chunk, "\nevent: error\ndata: " + `{"message":"gone"}` + "\n\n"},
		{sse(chunk) + "data: ", chunk, "event: error\ndata: " + `{"message":"gone"}` + "\n\n"},
		{line + "\n", line, `{"error":"gone"}` + "\n"},
	} {
		for cut := 1; cut < len(c.event); cut++ {
			if strings.HasSuffix(c.event[:cut], `":`) && c.failure[0] == '{' {
				continue // The error is then a member of the event.
			}
			body := c.start + c.event[:cut] + c.failure
			r := untimed(body)
			if r.Answer != "Yes" || r.Ending.Kind != Failed || r.Ending.Detail != "gone" {
				t.Errorf("%q: %s", body, oneLine(r))
			}
			checkRedactedFigures(t, r)
		}
	}
	if r := untimed(sse(chunk) + `data: {"tool_result":` + failure); r.Ending.Kind != Truncated {
		t.Errorf("an event that is cut after an object of its own: %s", oneLine(r))
	}
}
