package wire

import (
	"github.com/tidwall/gjson"
)

var openAICompletions = Dialect{
	Name: "openai-completions",
	Base: "/v1", Path: "/completions", Suffixes: []string{"/completions"},
	ModelsPath: "/models", ModelsField: "data.#.id",
	LimitField:   "max_tokens",
	PromptFields: []string{"prompt"},
	Body: func(p Prompt) string {
		prompt := p.Text
		if p.System != "" { // this API has no roles
			prompt = p.System + "\n\n" + p.Text
		}
		return string(document(`{"stream":true}`).text("model", p.Model).text("prompt", prompt).
			rawIf(!p.Flavour.NoUsageOption, "stream_options", `{"include_usage":true}`))
	},
	recognises: func(_ string, event gjson.Result) bool {
		choice := event.Get("choices.0")
		return !choice.Get("delta").Exists() && (choice.Get("text").Exists() || event.Get("object").Str == "text_completion")
	},
	decode: decodeOpenAI,
}
