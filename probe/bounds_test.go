package probe

import "testing"

func TestMessageBounds(t *testing.T) {
	for message, want := range map[string]struct{ first, last bool }{
		`{"type":"message_start"}`:                  {first: true},
		`{"type":"message-start"}`:                  {first: true},
		`{"type": "response.created", "response":{`: {first: true},
		`{"type":"start"}`:                          {first: true},
		`{"type":"RUN_STARTED"}`:                    {first: true},
		`{"event_type":"interaction.created"}`:      {first: true},
		`{"messageStart":{"role":"assistant"}}`:     {first: true},
		wrap(`{"type":"message_start"}`):            {first: true},

		`{"type":"finish"}`:                               {last: true},
		`{"type":"RUN_ERROR"}`:                            {last: true},
		`{"type":"response.done"}`:                        {last: true},
		`{"event_type":"interaction.completed"}`:          {last: true},
		`{"content":"","stop":true}`:                      {last: true},
		`{"generated_text":"Yes"}`:                        {last: true},
		`{"meta_info":{"finish_reason":{"type":"stop"}}}`: {last: true},
		`{"metadata":{"usage":{"outputTokens":3}}}`:       {last: true},
		wrap(`{"amazon-bedrock-invocationMetrics":{}}`):   {last: true},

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
		`{"generated_text":null}`:                {},
		`{"meta_info":{"finish_reason":null}}`:   {},
		`{"metadata":{"usage":{"total":3}}}`:     {},
		`{"delta":{"type":"message_stop"}}`:      {},
		`{"choices":[{"finish_reason":"stop"}]}`: {},
	} {
		if first, last := MessageBounds(message); first != want.first || last != want.last {
			t.Errorf("%s: first is %v and last is %v, want %+v", message, first, last, want)
		}
	}
}
