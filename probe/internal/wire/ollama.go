package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

var ollama = Dialect{
	Name: "ollama",

	Base:           "/api",
	Path:           "/chat",
	Suffixes:       []string{"/api/chat", "/api/generate"},
	CompatibleBase: "/v1",

	Body: func(p Prompt) string {
		body := requestBody(`{"stream":true}`).text("model", p.Model)
		if strings.HasSuffix(p.Path, "/generate") {
			body = body.text("system", p.System).text("prompt", p.Text)
		} else {
			body = body.raw("messages", "[]").messages(p.System, p.Text)
		}
		return string(body.rawIf(p.Reasoning, "think", "true"))
	},
	LimitField:   "options.num_predict",
	PromptFields: []string{"messages.@reverse.0.content", "prompt"},
	historyField: "messages",
	NoReasoning:  `{"think":false}`,

	ModelsPath:  "/tags",
	ModelsField: "models.#.name",

	recognises: func(_ string, event gjson.Result) bool {
		if !event.Get("done").IsBool() {
			return false
		}
		// Many apps' own formats have a done field too.
		return event.Get("message").IsObject() || event.Get("response").Exists() || event.Get("created_at").Exists()
	},
	decode:         decodeOllama,
	repliesAsEvent: true,
	lastEvents:     []marker{{field: "done", json: "true"}},
	redaction: redactionRules{
		words:      `created_at done_reason`,
		text:       `content response thinking name arguments`,
		containers: `tool_calls function`,
		numbers: `done prompt_eval_count prompt_eval_cached_count eval_count
			total_duration load_duration prompt_eval_duration eval_duration`,
	},
}

func decodeOllama(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	done := event.Get("done")
	if !done.IsBool() {
		return
	}
	m.Kind, m.CreatedAt = Meta, event.Get("created_at").Str
	d.noteModel(event.Get("model").Str)
	body := event.Get("message")
	if !body.Exists() {
		body = event // /api/generate has its text at the top level
	}
	eachField(body, func(name string, value gjson.Result) {
		switch name {
		case "content", "response":
			m.Answer += value.Str
		case "thinking":
			m.addReasoning(value.Str)
		case "tool_calls":
			each(value, func(call gjson.Result) {
				d.startCall(m, callKey{}, Call{Name: call.Get("function.name").Str, ID: call.Get("id").Str})
				d.addArguments(m, callKey{}, arguments(call.Get("function.arguments")))
			})
		case "image", "images":
			if !isEmpty(value) {
				m.noteUnread(name)
			}
		}
	})
	m.Tokens = int(event.Get("logprobs.#").Int())
	if !done.Bool() {
		return
	}
	f := &d.Facts
	f.Terminated = true
	m.Kind = Done
	d.finish(m, event.Get("done_reason").Str)
	f.Input.take(event.Get("prompt_eval_count"), 1)
	f.Cached.take(event.Get("prompt_eval_cached_count"), 1)
	d.takeOutput(m, event.Get("eval_count"))
	f.LoadMs.take(event.Get("load_duration"), fromNanos)
	f.PrefillMs.take(event.Get("prompt_eval_duration"), fromNanos)
	f.DecodeMs.take(event.Get("eval_duration"), fromNanos)
}
