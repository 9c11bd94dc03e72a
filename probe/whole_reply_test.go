package probe

import (
	"strconv"
	"testing"
	"time"
)

func replyTo(request Request, body string) *Report {
	const wait = 9 * time.Second
	return Inspect(Trace{
		Header: Header{Request: request}, Response: &Response{Status: 200},
		Reads: []Read{{At: wait, Data: body}}, End: &End{At: wait, Cause: EOF},
	}).Report()
}

func TestAWholeReplyIsAProblemOnlyIfAStreamMayHaveBeenWanted(t *testing.T) {
	const (
		chat    = `{"object":"chat.completion","choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`
		claude  = `{"type":"message","content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn"}`
		ollama  = `{"message":{"content":"Hi"},"done":true,"done_reason":"stop"}`
		gemini  = `{"candidates":[{"content":{"parts":[{"text":"Hi"}]},"finishReason":"STOP"}]}`
		bedrock = `{"output":{"message":{"content":[{"text":"Hi"}]}},"stopReason":"end_turn"}`
	)
	for _, c := range []struct{ path, accept, request, reply, want string }{
		{"/v1/chat/completions", "", `{"stream":true}`, chat, "not-streamed"},
		{"/v1/chat/completions", "text/event-stream", `{"stream":false}`, chat, ""},
		{"/v1/chat/completions", "", `{"stream":null}`, chat, ""},
		{"/v1/chat/completions", "", `{"metadata":{"stream":true}}`, chat, ""},
		{"/v1/chat/completions", "", "", chat, "not-streamed"}, // The source lacks the body.
		{"/v1/messages", "", `{}`, claude, ""},
		{"/api/chat", "", `{}`, ollama, "not-streamed"},
		{"/api/chat", "", `{"stream":false}`, ollama, ""},
		{"/api/chat", "", `{}`, chat, ""}, // an app's own path
		{"/ask", "text/event-stream", `{}`, chat, "not-streamed"},
		{"/ask?stream=true", "", `{}`, chat, "not-streamed"},
		{"/v1beta/models/m:generateContent?key=", "", "", gemini, ""},
		{"/v1beta/models/m:streamGenerateContent?alt=sse", "", `{}`, gemini, "not-streamed"},
		{"/model/m/converse", "", "", bedrock, ""},
		{"/model/m/converse-stream", "", `{}`, bedrock, "not-streamed"},
		{"/model/m/invoke", "", "", claude, ""},
		{"/model/m/invoke-with-response-stream", "", `{}`, claude, "not-streamed"},
	} {
		request := Request{URL: "http://host" + c.path, Headers: map[string]string{"accept": c.accept}, Body: c.request}
		for _, r := range withRedacted(replyTo(request, c.reply)) {
			if got := findingIDs(r); got != c.want || !r.IsWhole || r.Metrics.TTFT.Known {
				t.Errorf("%s with %s: findings %q, want %q; whole: %t", c.path, c.request, got, c.want, r.IsWhole)
			}
		}
	}
}

func TestOneEventThatWasAskedForIsNotBuffered(t *testing.T) {
	text := strconv.Quote(newReply().phrase(200))
	body := `data: {"choices":[{"delta":{"content":` + text + `},"finish_reason":"stop"}]}`
	for request, want := range map[string]string{`{"stream":false}`: "", `{"stream":true}`: "buffered"} {
		if got := findingIDs(replyTo(Request{Body: request}, body+"\n\n")); got != want {
			t.Errorf("%s: findings %q, want %q", request, got, want)
		}
	}
}
