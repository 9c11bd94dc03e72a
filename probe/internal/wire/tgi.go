package wire

import (
	"github.com/tidwall/gjson"
)

// tgi is the /generate_stream of Hugging Face's Text Generation Inference, which sends one token an event.
var tgi = Dialect{
	Name: "tgi",

	Operation: "text_completion",

	recognises: func(_ string, event gjson.Result) bool {
		return event.Get("token.special").IsBool() && event.Get("token.text").Exists()
	},
	decode:     decodeTGI,
	lastEvents: []marker{{field: "generated_text"}},
	redaction: redactionRules{
		words:      `finish_reason`,
		text:       `text generated_text`,
		containers: `token details`,
		numbers:    `special generated_tokens input_length`,
		special: func(f field) (string, bool) { // In other streams, details may be anything.
			return "", f.name == "details" && !f.object.Get("token.special").Exists()
		},
	},
}

func decodeTGI(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	token := event.Get("token")
	if !token.IsObject() {
		return
	}
	if m.Kind = Meta; !token.Get("special").Bool() {
		m.Answer, m.Tokens = token.Get("text").Str, 1
	}
	// The whole text is no recap, because a request can ask for it to start with the prompt.
	if event.Get("generated_text").Type == gjson.String {
		m.Kind, d.Facts.Terminated = Done, true
	}
	details := event.Get("details")
	d.finish(m, details.Get("finish_reason").Str)
	d.Facts.Input.take(details.Get("input_length"), 1)
	d.takeOutput(m, details.Get("generated_tokens"))
}
