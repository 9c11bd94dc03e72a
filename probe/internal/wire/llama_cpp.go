package wire

import (
	"github.com/tidwall/gjson"
)

// llamaCpp is llama.cpp's own endpoint, which completes a prompt as it is, with no chat template.
var llamaCpp = Dialect{
	Name: "llama.cpp",

	Path:     "/completion",
	Suffixes: []string{"/completion"},

	Body: func(p Prompt) string {
		return string(requestBody(`{"stream":true}`).text("model", p.Model).text("prompt", p.withoutRoles()))
	},
	LimitField:   "n_predict",
	PromptFields: []string{"prompt"},

	ModelsPath:  "/v1/models",
	ModelsField: "data.#.id",

	Operation: "text_completion",

	recognises: func(_ string, event gjson.Result) bool {
		return event.Get("stop").IsBool() && event.Get("content").Exists() &&
			(event.Get("tokens_predicted").Exists() || event.Get("id_slot").Exists())
	},
	decode:         decodeLlamaCpp,
	repliesAsEvent: true,
	lastEvents:     []marker{{field: "stop", json: "true"}},
	redaction: redactionRules{
		words:   `stop_type`,
		text:    `content`,
		numbers: `index stop id_slot tokens_predicted tokens_evaluated timings`,
	},
}

func decodeLlamaCpp(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	stop, text := event.Get("stop"), event.Get("content").Str
	if !stop.IsBool() {
		return
	}
	m.Kind = Meta
	if !d.readsChoice(int(event.Get("index").Int()), stop.Bool(), func() bool { return text != "" }) {
		return
	}
	f := &d.Facts
	m.Answer = text
	d.noteModel(event.Get("model").Str)
	f.Input.take(event.Get("tokens_evaluated"), 1)
	d.takeOutput(m, event.Get("tokens_predicted"))
	d.takeLlamaTimings(event.Get("timings"), m)
	if stop.Bool() {
		m.Kind, f.Terminated = Done, !f.SeveralChoices
		d.finish(m, event.Get("stop_type").Str)
	}
}
