package probe

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func interleavedCalls() *Report {
	piece := func(index int, fields string) string {
		return fmt.Sprintf(`"tool_calls":[{"index":%d,%s}]`, index, fields)
	}
	return newReply().
		say(100, "Hi").
		delta(200, piece(0, `"id":"a","function":{"name":"read","arguments":""}`)).
		delta(300, piece(1, `"id":"b","function":{"name":"list","arguments":"["}`)).
		delta(400, piece(0, `"function":{"arguments":"{}"}`)).
		delta(500, piece(1, `"function":{"arguments":"]"}`)).
		finish(600, "tool_calls").done()
}

func TestInterleavedCallsAreJoinedApart(t *testing.T) {
	r := interleavedCalls()
	const want = `[{"name":"read","id":"a","arguments":"{}","first_ms":200,"last_ms":400},` +
		`{"name":"list","id":"b","arguments":"[]","first_ms":300,"last_ms":500}]`
	for _, r := range []*Report{r, mustUnmarshal(t, mustMarshal(t, r))} {
		if got := mustMarshal(t, r.ToolCalls); got != want {
			t.Errorf("got %s", got)
		}
		for i, want := range []string{"", "read", "list", "read", "list", ""} {
			got := ""
			for _, call := range r.ToolCallsOf(r.Event(i)) {
				got += call.Name
			}
			if got != want {
				t.Errorf("event %d has a piece of %q, want %q", i+1, got, want)
			}
		}
	}
}

func TestAnEarlierReportHasOnlyThePiecesThatHadCome(t *testing.T) {
	calls := Inspect(interleavedCalls().Trace).ReportAt(250 * time.Millisecond).ToolCalls
	if got := mustMarshal(t, calls); got != `[{"name":"read","id":"a","arguments":"","first_ms":200,"last_ms":200}]` {
		t.Errorf("got %s", got)
	}
}

func TestEachDialectGivesItsIDs(t *testing.T) {
	const item = `{"type":"function_call","id":"fc","call_id":"c1","name":"f"`
	for want, body := range map[string]string{
		"chatcmpl-1: f c1 {}, g c2 []": sse(`{"id":"","choices":[]}`,
			`{"id":"chatcmpl-1","choices":[{"delta":{"tool_calls":[`+
				`{"id":"c1","function":{"name":"f","arguments":"{}"}},`+
				`{"id":"c2","function":{"name":"g","arguments":"[]"}}]}}]}`),
		"resp_1: f c1 {}": sse(`{"type":"response.created","response":{"id":"resp_1"}}`,
			`{"type":"response.output_item.added","item":`+item+`}}`,
			`{"type":"response.function_call_arguments.delta","item_id":"fc","delta":"{}"}`),
		"resp_2: f c1 {}": `{"object":"response","id":"resp_2","output":[` + item + `,"arguments":"{}"}]}`,
		"msg_1: f c1 {}": sse(`{"type":"message_start","message":{"id":"msg_1"}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c1","name":"f"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}`),
		"gem: f c1 {}, g  {}": sse(`{"responseId":"gem","candidates":[{"content":{"parts":[` +
			`{"functionCall":{"id":"c1","name":"f","args":{}}},{"functionCall":{"name":"g","args":{}}}]}}]}`),
		"co: f c1 {}": sse(`{"type":"message-start","id":"co"}`, `{"type":"tool-call-start","delta":{"message":`+
			`{"tool_calls":{"id":"c1","function":{"name":"f","arguments":"{}"}}}}}`),
		": f ollama {}": `{"done":true,"message":{"tool_calls":[` +
			`{"id":"ollama","function":{"name":"f","arguments":{}}}]}}`,
		": f bedrock {}": bedrockFrames(
			"contentBlockStart", `{"start":{"toolUse":{"name":"f","toolUseId":"bedrock"}}}`,
			"contentBlockDelta", `{"delta":{"toolUse":{"input":"{}"}}}`),
	} {
		r, redacted := untimed(body), redactedCopy(untimed(body))
		var calls []string
		for i, call := range r.ToolCalls {
			calls = append(calls, call.Name+" "+call.ID+" "+call.Arguments)
			if call.First != nil || call.Last != nil {
				t.Errorf("%s: a call has times in a stream without any", want)
			}
			if left := redacted.ToolCalls[i]; left.Name != "x" || left.ID != call.ID {
				t.Errorf("%s: redaction leaves %+v", want, left)
			}
		}
		if got := r.ResponseID + ": " + strings.Join(calls, ", "); got != want || redacted.ResponseID != r.ResponseID {
			t.Errorf("got %q, and %q after redaction; want %q", got, redacted.ResponseID, want)
		}
	}
}
