package probe

import "testing"

func TestOnlyAnEventOfABinaryFrameIsBinary(t *testing.T) {
	for body, want := range map[string]bool{
		bedrockFrames("contentBlockDelta", `{"delta":{"text":"Hi"}}`): true,
		"data: \x00\n\n": false,
	} {
		if event := untimed(body).Event(0); event.IsBinary() != want {
			t.Errorf("%q: IsBinary is %t", body, !want)
		}
	}
}

func TestAnEventsTextIsPartedByKind(t *testing.T) {
	const fields = `"reasoning":"Hm","content":"Yes","tool_calls":[{"function":{"name":"f","arguments":"{}"}}]`
	r := newReply().delta(1, fields).finish(2, "stop").done()
	chunk, finish := r.Event(0), r.Event(1)
	for kind, want := range map[string]string{KindReasoning: "Hm", KindAnswer: "Yes", KindTool: "{}", KindFinish: ""} {
		if chunk.TextOf(kind) != want || finish.TextOf(kind) != "" {
			t.Errorf("%s: got %q and %q", kind, chunk.TextOf(kind), finish.TextOf(kind))
		}
	}
}
