package wire

import (
	"github.com/tidwall/gjson"
)

var cohere = Dialect{
	Name: "cohere",

	Base:     "/v2",
	Path:     "/chat",
	Suffixes: []string{"/v2/chat"},

	Body: func(p Prompt) string {
		body := requestBody(`{"stream":true,"messages":[]}`).text("model", p.Model).messages(p.System, p.Text)
		return string(body.rawIf(p.Reasoning, "thinking", `{"type":"enabled"}`))
	},
	LimitField:   "max_tokens",
	PromptFields: lastMessageText,
	historyField: "messages",
	NoReasoning:  `{"thinking":{"type":"disabled"}}`,

	ModelsPath:  "/../v1/models?endpoint=chat&page_size=1000",
	ModelsField: "models.#.name",
	ModelsNext:  "next_page_token",
	ModelsParam: "page_token",

	recognises: func(_ string, event gjson.Result) bool {
		hasOutput := event.Get("message.content").IsArray() || event.Get("message.tool_calls").IsArray()
		isWholeReply := hasOutput && event.Get("finish_reason").Exists()
		return isWholeReply || cohereTypes[event.Get("type").Str]
	},
	decode:      decodeCohere,
	firstEvents: ofType("message-start"),
	lastEvents:  ofType("message-end"),
	redaction: redactionRules{
		words:      `finish_reason`,
		text:       `text thinking tool_plan name arguments`,
		containers: `delta content tool_calls function`,
		numbers:    `index usage`,
	},
}

var cohereTypes = set(`message-start message-end content-start content-delta content-end citation-start citation-end
	tool-plan-delta tool-call-start tool-call-delta tool-call-end`)

func decodeCohere(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	kind := event.Get("type").Str
	m.Detail = kind
	switch {
	case kind == "message-start":
		m.Kind = Role
		d.noteResponseID(event.Get("id").Str)
	case kind == "message-end":
		m.Kind = Meta
		d.endCohere(event.Get("delta"), m)
	case cohereTypes[kind]:
		m.Kind = Meta
		d.decodeCohereOutput(event.Get("delta.message"), m)
		m.Tokens = int(event.Get("logprobs.token_ids.#").Int())
	case event.Get("finish_reason").Exists():
		d.startWholeReply(m)
		d.noteResponseID(event.Get("id").Str)
		d.decodeCohereOutput(event.Get("message"), m)
		d.endCohere(event, m)
	}
}

// decodeCohereOutput takes content and calls as one object, as deltas have them, or as an array.
func (d *Decoder) decodeCohereOutput(reply gjson.Result, m *Decoded) {
	if plan := reply.Get("tool_plan"); plan.Type == gjson.String {
		m.addReasoning(plan.Str)
	}
	for _, content := range reply.Get("content").Array() {
		m.Answer += content.Get("text").Str
		if thinking := content.Get("thinking"); thinking.Type == gjson.String {
			m.addReasoning(thinking.Str)
		}
	}
	d.decodeToolCalls(reply.Get("tool_calls"), m)
}

func (d *Decoder) endCohere(end gjson.Result, m *Decoded) {
	f, usage := &d.Facts, end.Get("usage")
	d.finish(m, end.Get("finish_reason").Str)
	f.Input.take(usage.Get("tokens.input_tokens"), 1)
	f.Cached.take(usage.Get("cached_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("tokens.reasoning_tokens"), 1)
	d.takeOutput(m, usage.Get("tokens.output_tokens"))
	if f.FinishDetail = end.Get("error").Str; f.Finish == "ERROR" {
		d.fail(m, f.FinishDetail)
	}
}
