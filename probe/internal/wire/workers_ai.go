package wire

import "github.com/tidwall/gjson"

// workersAI is Cloudflare's /ai/run, which has OpenAI's tool calls and usage at the top of an event.
var workersAI = Dialect{
	Name: "workers-ai",

	// Many apps' own formats have a response field too, but not the padding in p.
	recognises: func(_ string, event gjson.Result) bool {
		hasText, hasCalls := event.Get("response").Exists(), event.Get("tool_calls").IsArray()
		return (hasText || hasCalls) && hasOnly(event, workersAIFields) &&
			(event.Get("p").Type == gjson.String || hasText && hasCalls)
	},
	decode: decodeWorkersAI,
	redaction: redactionRules{
		text:       `name arguments`,
		containers: `tool_calls function`,
		numbers:    `index usage`,
		special: func(f field) (string, bool) {
			if f.name == "response" && (f.value.Type != gjson.JSON || hasOnly(f.object, workersAIFields)) {
				return overwrittenString(len(f.value.String())), true
			}
			return "", false
		},
	},
}

var workersAIFields = set(`response tool_calls usage p`)

func decodeWorkersAI(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	if isError(event) {
		return
	}
	m.Kind, m.Answer = Meta, event.Get("response").String() // A token that is a number comes without quotes.
	d.decodeToolCalls(event.Get("tool_calls"), m)
	d.takeOpenAIUsage(event.Get("usage"), m)
}
