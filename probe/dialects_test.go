package probe

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"
)

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// bedrockFrames takes event names and payloads in turn.
func bedrockFrames(parts ...string) string {
	var body []byte
	for i := 0; i < len(parts); i += 2 {
		const beforeName = "\x0d:message-type\x07\x00\x05event\x0b:event-type\x07\x00"
		headers := beforeName + string(rune(len(parts[i]))) + parts[i]
		frame := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(parts[i+1])))
		frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
		frame = append(binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame)), headers+parts[i+1]...)
		body = append(body, binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))...)
	}
	return string(body)
}

// wrap puts an event in the wrapper of Bedrock's InvokeModel.
func wrap(event string) string {
	return `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(event)) + `","p":"abc"}`
}

func invokeFrames(events ...string) (body string) {
	for _, event := range events {
		body += bedrockFrames("chunk", wrap(event))
	}
	return body
}

// oneLine is "dialect reasoning|answer, output/empty/calls, input/cached/output/reasoning source, ending".
func oneLine(r *Report) string {
	count := func(f Figure) string { return map[bool]string{true: fmt.Sprint(f.Value), false: "-"}[f.Known] }
	t, c := r.Tokens, r.Counts
	events := fmt.Sprintf("%d/%d/%d", c.OutputEvents, c.EmptyReasoningEvents, c.ToolCalls)
	tokens := strings.Join([]string{count(t.Input), count(t.Cached), count(t.Output), count(t.Reasoning)}, "/")
	ending := strings.TrimSpace(r.Ending.Kind + " " + r.Ending.Finish + r.Ending.Detail)
	text := r.Reasoning + "|" + r.Answer
	return fmt.Sprintf("%s %s, %s, %s %s, %s", r.Dialect, text, events, tokens, t.Output.Source, ending)
}

// figuresOf is oneLine without the words that redaction overwrites.
func figuresOf(r *Report) string {
	wordless := *r
	wordless.Reasoning, wordless.Answer = fmt.Sprint(len(r.Reasoning)), fmt.Sprint(len(r.Answer))
	wordless.Ending.Detail = ""
	return oneLine(&wordless)
}

var dialectCases = map[string]struct{ body, want string }{
	"chat: mirrored reasoning counts once": {sse(
		`{"choices":[{"delta":{"reasoning":"Hm","reasoning_details":[{"text":"Hm"}]}}]}`,
		`{"choices":[{"delta":{"content":"","reasoning":null,"reasoning_details":[]}}]}`,
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.encrypted"}]}}]}`,
		`{"choices":[{"delta":{"content":"Yes"},"finish_reason":"stop"}]}`,
	), "openai-chat Hm|Yes, 2/1/0, -/-/2/- estimate, complete stop"},
	"chat: reasoning outside the count": {sse(
		`{"choices":[{"delta":{"content":"Yes"}}]}`,
		`{"choices":[],"usage":{"prompt_tokens":5,"completion_tokens":1,"total_tokens":16,`+
			`"prompt_tokens_details":{"cached_tokens":4},"completion_tokens_details":{"reasoning_tokens":10}}}`,
		"[DONE]",
	), "openai-chat |Yes, 1/0/0, 5/4/11/10 server, complete"},
	"chat: choices by index, content parts": {sse(
		`{"choices":[{"index":1,"delta":{"content":"No"}},{"index":0,"delta":{"content":`+
			`[{"type":"thinking","thinking":[{"text":"Hm"}]},{"type":"text","text":"Yes"}]}}]}`,
		"[DONE]",
	), "openai-chat Hm|Yes, 1/0/0, -/-/2/- estimate, complete"},
	"chat: tool calls": {sse(
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":""}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{}"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"b","function":{"name":"f","arguments":"{}"}}]},`+
			`"finish_reason":"tool_calls"}],"usage":{"completion_tokens":9}}`,
	), "openai-chat |, 2/0/2, -/-/9/- server, complete tool_calls"},
	"chat: logprobs are native counts": {sse(
		`{"choices":[{"delta":{"content":"Yes"},"logprobs":{"content":[{},{}]}}]}`,
		`{"choices":[{"delta":{"content":" sir"},"token_ids":[1,2,3]}]}`,
		"[DONE]",
	), "openai-chat |Yes sir, 2/0/0, -/-/5/- native, complete"},
	"chat: usage that text has overtaken": {sse(
		`{"choices":[{"delta":{"role":"assistant"}}],"usage":{"prompt_tokens":3,"completion_tokens":0}}`,
		`{"choices":[{"delta":{"content":"Yes sir"}}]}`,
		"[DONE]",
	), "openai-chat |Yes sir, 1/0/0, 3/-/2/- estimate, complete"},
	"chat: llama.cpp's timings": {sse(
		`{"choices":[{"delta":{"content":"Yes"},"finish_reason":"length"}],` +
			`"timings":{"cache_n":7,"prompt_n":2,"predicted_n":1}}`,
	), "openai-chat |Yes, 1/0/0, 9/7/1/- server, complete length"},
	"chat: error in a 200": {
		sse(`{"choices":[{"delta":{"content":"Yes"}}]}`, `{"error":{"message":"busy"}}`, "[DONE]"),
		"openai-chat |Yes, 1/0/0, -/-/1/- estimate, error busy",
	},
	"chat: unknown and malformed events": {
		sse(`{"choices":[{"delta":{"content":"Yes","novel":1}}]}`, `{"novel":true}`, `{"choices":[`, `[1]`, "[DONE]"),
		"openai-chat |Yes, 1/0/0, -/-/1/- estimate, complete",
	},
	"completions": {sse(
		`{"object":"text_completion","choices":[{"text":"Yes","index":0}]}`,
		`{"choices":[{"text":" sir","finish_reason":"length"}]}`,
	), "openai-completions |Yes sir, 2/0/0, -/-/2/- estimate, complete length"},
	"responses": {sse(
		`{"type":"response.created"}`,
		`{"type":"response.output_item.added","item":{"type":"reasoning"}}`,
		`{"type":"response.reasoning_summary_text.delta","delta":"Hm"}`,
		`{"type":"response.reasoning_summary_text.done","text":"Hm"}`,
		`{"type":"response.output_item.added","item":{"type":"web_search_call"}}`,
		`{"type":"response.output_text.delta","delta":"Yes"}`,
		`{"type":"response.output_text.done","text":"Yes"}`,
		`{"type":"response.completed","response":{"status":"completed",`+
			`"usage":{"input_tokens":4,"output_tokens":65,"output_tokens_details":{"reasoning_tokens":64}}}}`,
	), "openai-responses Hm|Yes, 2/2/1, 4/-/65/64 server, complete completed"},
	"anthropic": {sse(
		`{"type":"message_start","message":{"usage":`+
			`{"input_tokens":4,"cache_read_input_tokens":100,"cache_creation_input_tokens":20,"output_tokens":1}}}`,
		`{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Hm"}}`,
		`{"type":"ping"}`,
		`{"type":"content_block_start","content_block":{"type":"tool_use","name":"f","input":{}}}`,
		`{"type":"content_block_delta","delta":{"type":"input_json_delta","partial_json":"{}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":5,"output_tokens":30}}`,
		`{"type":"message_stop"}`,
	), "anthropic Hm|, 2/1/1, 125/100/30/- server, complete tool_use"},
	"anthropic: cut, so the placeholder is not N": {sse(
		`{"type":"message_start","message":{"usage":{"input_tokens":4,"output_tokens":1}}}`,
		`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Yes sir"}}`,
	), "anthropic |Yes sir, 1/0/0, 4/-/2/- estimate, truncated the body ended with no finish reason or terminator"},
	"gemini: an array": {
		`[{"candidates":[{"content":{"parts":[{"text":"Hm","thought":true}]}}]},` + "\n" +
			`{"candidates":[{"content":{"parts":[{"text":"Yes"}]},"finishReason":1}],` +
			`"usageMetadata":{"promptTokenCount":3,"candidatesTokenCount":1,"thoughtsTokenCount":50}}]`,
		"gemini Hm|Yes, 2/0/0, 3/-/51/50 server, complete STOP",
	},
	"gemini: blocked": {
		sse(`{"promptFeedback":{"blockReason":"SAFETY"}}`),
		"gemini |, 0/0/0, -/-/-/- , error the prompt was blocked: SAFETY",
	},
	"ollama": {
		`{"message":{"content":"","thinking":"Hm"},"done":false}` + "\n" +
			`{"message":{"tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]},"done":false}` + "\n" +
			`{"message":{"content":""},"done":true,"done_reason":"stop","eval_count":9}` + "\n",
		"ollama Hm|, 2/0/1, -/-/9/- server, complete stop",
	},
	"ollama: error": {
		`{"response":"Yes","done":false}` + "\n" + `{"error":"out of memory"}`,
		"ollama |Yes, 1/0/0, -/-/1/- estimate, error out of memory",
	},
	"bedrock": {bedrockFrames(
		"messageStart", `{}`,
		"contentBlockDelta", `{"delta":{"reasoningContent":{"signature":"s"}}}`,
		"contentBlockDelta", `{"delta":{"text":"Yes"}}`,
		"messageStop", `{"stopReason":"end_turn"}`,
		"metadata", `{"usage":{"inputTokens":3,"outputTokens":1}}`,
	), "bedrock |Yes, 1/1/0, 3/-/1/- server, complete end_turn"},
	"cohere": {sse(
		`{"type":"message-start","delta":{"message":{"content":[],"tool_plan":""}}}`,
		`{"type":"tool-plan-delta","delta":{"message":{"tool_plan":"Hm"}}}`,
		`{"type":"content-delta","delta":{"message":{"content":{"text":"Yes"}}}}`,
		`{"type":"message-end","delta":{"finish_reason":"COMPLETE",`+
			`"usage":{"billed_units":{"output_tokens":1},"tokens":{"input_tokens":7,"output_tokens":3}}}}`,
	), "cohere Hm|Yes, 2/0/0, 7/-/3/- server, complete COMPLETE"},
	"bedrock: Claude in InvokeModel": {invokeFrames(
		`{"type":"message_start","message":{"usage":{"input_tokens":4}}}`,
		`{"type":"content_block_delta","delta":{"type":"text_delta","text":"Yes"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":2}}`,
		`{"type":"message_stop","amazon-bedrock-invocationMetrics":{"inputTokenCount":9,"outputTokenCount":9}}`,
	), "anthropic |Yes, 1/0/0, 4/-/2/- server, complete end_turn"},
	"bedrock: Nova in InvokeModel": {invokeFrames(
		`{"messageStart":{"role":"assistant"}}`,
		`{"contentBlockDelta":{"delta":{"text":"Yes"}}}`,
		`{"messageStop":{"stopReason":"end_turn"}}`,
		`{"metadata":{"usage":{"inputTokens":3,"outputTokens":1}}}`,
	), "bedrock |Yes, 1/0/0, 3/-/1/- server, complete end_turn"},
	"bedrock: Llama in InvokeModel": {invokeFrames(
		`{"generation":"Yes","stop_reason":null}`,
		`{"generation":" sir","stop_reason":"stop",`+
			`"amazon-bedrock-invocationMetrics":{"inputTokenCount":5,"outputTokenCount":3}}`,
	), "unknown |Yes sir, 2/0/0, 5/-/3/- server, complete stop"},
	"ai-sdk": {sse(
		`{"type":"start"}`,
		`{"type":"data-note","data":{"text":" one"}}`, `{"type":"data-note","data":{"text":" two"}}`,
		`{"type":"reasoning-start","id":"0"}`, `{"type":"reasoning-delta","id":"0","delta":"Hm"}`,
		`{"type":"tool-input-start","toolCallId":"a","toolName":"f"}`,
		`{"type":"tool-input-delta","toolCallId":"a","inputTextDelta":"{}"}`,
		`{"type":"tool-input-available","toolCallId":"a","toolName":"f","input":{}}`,
		`{"type":"tool-input-available","toolCallId":"b","toolName":"f","input":{}}`,
		`{"type":"tool-output-available","toolCallId":"a","output":{"status":"private"}}`,
		`{"type":"text-delta","id":"1","delta":"Yes"}`, `{"type":"finish","finishReason":"stop"}`, "[DONE]",
	), "ai-sdk Hm|Yes, 4/1/2, -/-/4/- estimate, complete stop"},
	"ai-sdk: aborted": {
		sse(`{"type":"text-delta","delta":"Yes"}`, `{"type":"abort"}`, "[DONE]"),
		"ai-sdk |Yes, 1/0/0, -/-/1/- estimate, error abortthe server gave up, with the finish reason abort",
	},
	"ag-ui": {sse(
		`{"type":"RUN_STARTED","runId":"r"}`, `{"type":"REASONING_MESSAGE_CONTENT","delta":"Hm"}`,
		`{"type":"TOOL_CALL_CHUNK","toolCallId":"a","toolCallName":"f","delta":"{"}`,
		`{"type":"TOOL_CALL_CHUNK","delta":"}"}`, `{"type":"TOOL_CALL_RESULT","toolCallId":"a","content":"private"}`,
		`{"type":"ACTIVITY_SNAPSHOT","content":{"status":"private"}}`, `{"type":"TEXT_MESSAGE_CONTENT","delta":"Yes"}`,
		`{"type":"RUN_FINISHED","usage":[{"inputTokens":7,"outputTokens":6,"reasoningTokens":1}]}`,
	), "ag-ui Hm|Yes, 4/0/1, 7/-/6/1 server, complete RUN_FINISHED"},
	"ag-ui: several models": {sse(
		`{"type":"TEXT_MESSAGE_CHUNK","delta":"Yes"}`,
		`{"type":"RUN_FINISHED","usage":[{"outputTokens":60},{"outputTokens":1}]}`,
	), "ag-ui |Yes, 1/0/0, -/-/1/- estimate, complete RUN_FINISHED"},
	"ag-ui: error": {
		sse(`{"type":"RUN_STARTED"}`, `{"type":"RUN_ERROR","message":"busy"}`), "ag-ui |, 0/0/0, -/-/-/- , error busy",
	},
	"interactions": {sse(
		`{"event_type":"interaction.created","interaction":{"status":"in_progress"}}`,
		`{"event_type":"step.start","index":0,"step":{"type":"thought"}}`,
		`{"event_type":"step.delta","index":0,"delta":{"type":"thought_summary","content":{"text":"Hm"}}}`,
		`{"event_type":"step.delta","index":1,"delta":{"type":"text","text":"Yes"}}`,
		`{"event_type":"step.start","index":2,"step":{"type":"function_call","name":"f","arguments":{}}}`,
		`{"event_type":"step.delta","index":2,"delta":{"type":"arguments_delta","arguments":"{}"}}`,
		`{"event_type":"interaction.completed","interaction":{"status":"requires_action",`+
			`"usage":{"total_input_tokens":6,"total_output_tokens":4,"total_thought_tokens":30}}}`, "[DONE]",
	), "gemini-interactions Hm|Yes, 3/1/1, 6/-/34/30 server, complete requires_action"},
	"realtime": {
		`{"type":"session.created","session":{"instructions":"private"}}` + "\n" +
			`{"type":"response.created","response":{}}` + "\n" +
			`{"type":"response.output_text.delta","delta":"Yes"}` + "\n" +
			`{"type":"response.text.delta","delta":" sir"}` + "\n" +
			`{"type":"response.done","response":{"status":"incomplete","status_details":{"reason":"content_filter"},` +
			`"usage":{"input_tokens":9,"input_token_details":{"cached_tokens":8},"output_tokens":2}}}` + "\n",
		"openai-realtime |Yes sir, 2/0/0, 9/8/2/- server, complete incompletecontent_filter",
	},
	"llama.cpp": {sse(
		`{"content":"Yes","tokens":[31337],"stop":false,"tokens_predicted":1,"tokens_evaluated":3}`,
		`{"content":"","stop":true,"stop_type":"eos","prompt":"private","tokens_predicted":2,"tokens_evaluated":3,`+
			`"timings":{"cache_n":2,"prompt_n":1,"predicted_n":2}}`,
	), "llama.cpp |Yes, 1/0/0, 3/2/2/- server, complete eos"},
	"ollama: cached tokens": {
		`{"response":"Yes","done":false}` + "\n" +
			`{"response":"","done":true,"prompt_eval_count":21,"prompt_eval_cached_count":16,"eval_count":1}`,
		"ollama |Yes, 1/0/0, 21/16/1/- server, complete",
	},
	"ag-ui: a cancelled run": {sse(
		`{"type":"TEXT_MESSAGE_CONTENT","delta":"Yes"}`,
		`{"type":"RUN_FINISHED","outcome":{"type":"cancelled","why":"private"}}`,
	), "ag-ui |Yes, 1/0/0, -/-/1/- estimate, cancelled RUN_FINISHEDthe server says that the run was cancelled"},
	"interactions: a failure in a status update": {sse(
		`{"event_type":"step.delta","index":0,"delta":{"type":"text","text":"Yes"}}`,
		`{"event_type":"interaction.status_update","status":"failed","usage":{"total_output_tokens":1}}`, "[DONE]",
	), "gemini-interactions |Yes, 1/0/0, -/-/1/- server, " +
		"error failedthe server gave up, with the finish reason failed"},
	"bedrock: Titan in one chunk": {invokeFrames(
		`{"outputText":"Yes","completionReason":"FINISH",` +
			`"amazon-bedrock-invocationMetrics":{"inputTokenCount":5,"outputTokenCount":1}}`,
	), "unknown |Yes, 1/0/0, 5/-/1/- server, complete FINISH"},
	"bedrock: Llama in one chunk and an end": {invokeFrames(
		`{"generation":"Yes"}`,
		`{"generation":"","stop_reason":"stop","amazon-bedrock-invocationMetrics":{"outputTokenCount":1}}`,
	), "unknown |Yes, 1/0/0, -/-/1/- server, complete stop"},
	"workers-ai": {sse(
		`{"response":"Yes ","p":"abc"}`, `{"response":31337,"tool_calls":[],"p":"a"}`,
		`{"response":"","usage":{"prompt_tokens":9,"completion_tokens":3}}`, "[DONE]",
	), "workers-ai |Yes 31337, 2/0/0, 9/-/3/- server, complete"},
	"tgi": {sse(
		`{"token":{"id":31337,"text":"Yes","special":false},"generated_text":null,"details":null}`,
		`{"token":{"id":2,"text":"</s>","special":true},"generated_text":"Yes",`+
			`"details":{"finish_reason":"eos_token","generated_tokens":2,"input_length":5}}`,
	), "tgi |Yes, 1/0/0, 5/-/2/- server, complete eos_token"},
	"sglang: cumulative, less a stop string": {sse(
		`{"text":"Yes","output_ids":[31337],"meta_info":{"completion_tokens":1,"finish_reason":null}}`,
		`{"text":"Yes sir","meta_info":{"completion_tokens":2,"finish_reason":null}}`,
		`{"text":"Yes","meta_info":{"prompt_tokens":4,"completion_tokens":3,`+
			`"finish_reason":{"type":"stop","matched":"private"}}}`, "[DONE]",
	), "sglang |Yes sir, 2/0/0, 4/-/3/- server, complete stop"},
	"sglang: incremental, though it starts as if cumulative": {sse(
		`{"text":"a","meta_info":{"completion_tokens":1}}`, `{"text":"an","meta_info":{"completion_tokens":2}}`,
		`{"text":" sir","meta_info":{"completion_tokens":3,"finish_reason":{"type":"length"}}}`, "[DONE]",
	), "sglang |aan sir, 3/0/0, -/-/3/- server, complete length"},
}

func TestDialects(t *testing.T) {
	for name, c := range dialectCases {
		t.Run(name, func(t *testing.T) {
			r := untimed(c.body)
			if got := oneLine(r); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
			if _, found := r.Finding("not-streamed"); found {
				t.Error("a stream was taken for one ordinary reply")
			}
			if got, want := figuresOf(redactedCopy(r)), figuresOf(r); got != want {
				t.Errorf("redacted:\n got %s\nwant %s", got, want)
			}
			if left := joinReads(redactedCopy(r).Trace.Reads); containsAny(left, "Yes", "private", "31337", "bytes") {
				t.Errorf("redaction left %q", left)
			}
			for cut := range len(c.body) {
				reads := []Read{{Data: c.body[:cut]}, {Data: c.body[cut:]}}
				trace := Trace{Header: Header{Clock: ClockNone}, Reads: reads, End: &End{Cause: EOF}}
				if got := oneLine(Inspect(trace).Report()); got != c.want {
					t.Fatalf("cut at %d: %s", cut, got)
				}
			}
		})
	}
}

func TestRepliesThatWereNotStreamed(t *testing.T) {
	for dialect, body := range map[string]string{
		"openai-chat":        "{\n" + `  "choices": [{"message": {"content": "Yes"}, "finish_reason": "stop"}]` + "\n}",
		"openai-completions": `{"choices":[{"text":"Yes","finish_reason":"stop"}]}`,
		"openai-responses": `{"object":"response","status":"completed",` +
			`"output":[{"type":"message","content":[{"text":"Yes"}]}]}`,
		"anthropic": `{"type":"message","content":[{"type":"text","text":"Yes"}],"stop_reason":"end_turn"}`,
		"gemini":    `{"candidates":[{"content":{"parts":[{"text":"Yes"}]},"finishReason":"STOP"}]}`,
		"ollama":    `{"message":{"content":"Yes"},"done":true}`,
		"bedrock":   `{"output":{"message":{"content":[{"text":"Yes"}]}},"stopReason":"end_turn"}`,
		"cohere":    `{"finish_reason":"COMPLETE","message":{"content":[{"type":"text","text":"Yes"}]}}`,
	} {
		r := untimed(body)
		if r.Dialect != dialect || r.Answer != "Yes" || findingIDs(r) != "not-streamed" || r.Ending.Kind != Complete {
			t.Errorf("%s: %s, %s", dialect, oneLine(r), findingIDs(r))
		}
	}
}

func TestRunningUsageCountsEachEvent(t *testing.T) {
	event := func(text string, total int) string {
		const format = `{"candidates":[{"content":{"parts":[{"text":%q}]}}],` +
			`"usageMetadata":{"candidatesTokenCount":%d,"thoughtsTokenCount":90}}`
		return fmt.Sprintf(format, text, total)
	}
	r := untimed(sse(event("wonderful", 3), event(" weather", 7)))
	if first, second := r.Event(0), r.Event(1); first.Tokens != 3 || second.Tokens != 4 || second.Estimated {
		t.Errorf("%+v, %+v", first, second)
	}
}

func TestUnknownDialectIsStillShown(t *testing.T) {
	r := newReply().event(100, `{"state":"a"}`).event(200, `{"state":"b"}`).end(200, EOF)
	if r.Counts.Events != 2 || r.Event(1).Text != `{"state":"b"}` || r.Dialect != "unknown" || len(r.Remarks) != 1 {
		t.Errorf("%s, %q", oneLine(r), r.Remarks)
	}
	unknown(t, "no known dialect", r.Tokens.Output, r.Tokens.Estimate, r.Metrics.TTFT)
}

func TestACutStreamIsNeverComplete(t *testing.T) {
	body := joinReads(newReply().answer(3, 0, 1).Reads) + "data: [DONE]"
	for cut := range len(body) {
		r := untimed(body[:cut])
		if whole := strings.Count(body[:cut], "}]}"); r.Ending.Kind == Complete || r.Counts.OutputEvents != whole {
			t.Fatalf("cut at %d: %s", cut, oneLine(r))
		}
	}
	if r := untimed(body); r.Ending.Kind != Complete {
		t.Errorf("an unclosed terminator still counts: %s", oneLine(r))
	}
}
