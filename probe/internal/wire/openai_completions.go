package wire

import (
	"github.com/tidwall/gjson"
)

var openAICompletions = Dialect{
	Name: "openai-completions",

	Base:         "/v1",
	Path:         "/completions",
	Suffixes:     []string{"/completions"},
	TakesAnyBase: true,

	Body: func(p Prompt) string {
		body := requestBody(`{"stream":true}`).text("model", p.Model).text("prompt", p.withoutRoles())
		return string(askForUsage(body, p.Flavour))
	},
	LimitField:   "max_tokens",
	PromptFields: []string{"prompt"},

	ModelsPath:  "/models",
	ModelsField: "data.#.id",

	Operation: "text_completion",
	Provider:  "openai",

	recognises: func(_ string, event gjson.Result) bool {
		choice := event.Get("choices.0")
		if choice.Get("delta").Exists() { // some servers send chat's text in both places
			return false
		}
		return choice.Get("text").Exists() || event.Get("object").Str == "text_completion"
	},
	decode:         decodeOpenAI,
	repliesAsEvent: true,
	redaction:      openAIChat.redaction,
}
