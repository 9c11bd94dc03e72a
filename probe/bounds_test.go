package probe

import "testing"

func TestMessageBounds(t *testing.T) {
	for message, want := range map[string]struct{ first, last bool }{
		`{"type":"message_start"}`:                  {first: true},
		`{"type":"message-start"}`:                  {first: true},
		`{"type": "response.created", "response":{`: {first: true},
		`[DONE]`:                         {last: true},
		`{"type":"message_stop"}`:        {last: true},
		`{"type":"message-end"}`:         {last: true},
		`{"type":"response.completed"}`:  {last: true},
		`{"type":"response.incomplete"}`: {last: true},
		`{"type":"response.failed"}`:     {last: true},
		`{"response":"", "done": true}`:  {last: true},

		``:                                       {},
		`{"done":false}`:                         {},
		`{"done":"true"}`:                        {},
		`{"type":"response.done"}`:               {},
		`{"delta":{"type":"message_stop"}}`:      {},
		`{"choices":[{"finish_reason":"stop"}]}`: {},
	} {
		if first, last := MessageBounds(message); first != want.first || last != want.last {
			t.Errorf("%s: first is %v and last is %v, want %+v", message, first, last, want)
		}
	}
}
