package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

var ollama = Dialect{
	Name: "ollama",
	Base: "/api", Path: "/chat", Suffixes: []string{"/api/chat", "/api/generate"},
	ModelsPath: "/tags", ModelsField: "models.#.name",
	LimitField:   "options.num_predict",
	PromptFields: []string{"messages.@reverse.0.content", "prompt"},
	Body: func(p Prompt) string {
		body := document(`{"stream":true}`).text("model", p.Model)
		if strings.HasSuffix(p.Path, "/generate") {
			body = body.text("system", p.System).text("prompt", p.Text)
		} else {
			body = body.raw("messages", "[]").messages(p.System, p.Text)
		}
		return string(body.rawIf(p.Reasoning, "think", "true"))
	},
	lastEvents: []marker{{field: "done", json: "true"}},
	recognises: func(_ string, event gjson.Result) bool { // many apps' own formats have a done field too
		return event.Get("done").IsBool() &&
			(event.Get("message").IsObject() || event.Get("response").Exists() || event.Get("created_at").Exists())
	},
	decode: decodeOllama,
}

func decodeOllama(d *Decoder, _ string, event gjson.Result, m *Message) {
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
	fields(body, func(name string, value gjson.Result) {
		switch name {
		case "content", "response":
			m.Answer += value.Str
		case "thinking":
			m.addReasoning(value.Str)
		case "tool_calls":
			each(value, func(call gjson.Result) {
				d.startCall(m, callKey{}, Call{Name: call.Get("function.name").Str})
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
	d.takeOutput(m, event.Get("eval_count"))
	f.LoadMs.take(event.Get("load_duration"), fromNanos)
	f.PrefillMs.take(event.Get("prompt_eval_duration"), fromNanos)
	f.DecodeMs.take(event.Get("eval_duration"), fromNanos)
}
