package replay

import (
	"fmt"
	"strings"
	"testing"
)

// claudeCodeTurn writes one call to the model as Claude Code's stream-json has it, and the records that follow.
func claudeCodeTurn(id string, hasEvents bool, words ...string) (log string) {
	const fields = `"session_id":"s","parent_tool_use_id":null`
	event := func(text string) {
		if hasEvents {
			log += `{"type":"stream_event","event":` + text + "," + fields + "}\n"
		}
	}
	message := `{"id":"` + id + `","type":"message","role":"assistant","content":[%s]}`
	log = `{"type":"system","subtype":"api_retry","error":"overloaded","session_id":"s"}` + "\n"
	event(`{"type":"message_start","message":` + fmt.Sprintf(message, "") + "}")
	for _, word := range words {
		event(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"` + word + `"}}`)
	}
	block := `{"type":"text","text":"` + strings.Join(words, "") + `"}`
	log += `{"type":"assistant","message":` + fmt.Sprintf(message, block) + "," + fields + "}\n"
	event(`{"type":"message_stop"}`)
	return log + `{"type":"user","message":{"role":"user","content":"ok"},` + fields + "}\n" +
		`{"type":"result","subtype":"success","result":"done","session_id":"s"}` + "\n"
}

func TestACopyOfAStreamedReplyIsNoChunk(t *testing.T) {
	first, second := claudeCodeTurn("m1", true, texts...), claudeCodeTurn("m2", true, "Low", " water")
	chunks := strings.ReplaceAll(lines("<E>", "", "", ""), `{"choices"`, `{"id":"c1","choices"`) + "[DONE]\n"
	whole := func(id string) string {
		return `{"id":"` + id + `","choices":[{"message":{"content":"Tide café 1.5"},"finish_reason":"stop"}]}` + "\n"
	}
	checkCases(t, map[string]fileCase{
		"Claude Code":              {first, untimedReply, ""},
		"two turns":                {first + second, untimedReply + " | Low water [] complete", ""},
		"a subagent's whole reply": {first + claudeCodeTurn("m3", false, "Found"), untimedReply, ""},
		"an SDK's final reply":     {chunks + whole("c1"), untimedReply, "skipped 1 line"},
		"another reply":            {chunks + whole("c2"), untimedReply + " | " + untimedReply, ""},
	})
}

func TestAnAgentsLogWithNoEventsPointsToTap(t *testing.T) {
	for name, log := range map[string]string{
		"Claude Code": claudeCodeTurn("m1", false, texts...),
		"ACP": textLines(`{"jsonrpc":"2.0","params":{"update":{"sessionUpdate":"agent_thought_chunk",` +
			`"content":{"type":"text","text":"<X>"}}}}`),
		"pi": `{"type":"message_start","message":{"role":"assistant"}}` + "\n" +
			textLines(`{"type":"message_update","assistantMessageEvent":{"type":"text_delta","delta":"<X>"}}`),
		"Codex": textLines(`{"ts":"<T>","payload":{"msg":{"type":"agent_message_delta","delta":"<X>"}}}`),
	} {
		if _, err := read(log); !strings.Contains(fmt.Sprint(err), "Record the agent's calls with tokbeat tap") {
			t.Errorf("%s: %v", name, err)
		}
	}
	log := textLines(`{"type":"agent_message_delta","delta":"<X>"}`)
	if r := imported(t, log, Options{TextField: "delta"}); r.Answer != sampleAnswer {
		t.Errorf("with --text-field, the answer is %q", r.Answer)
	}
}
