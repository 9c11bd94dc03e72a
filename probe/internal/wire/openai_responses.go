package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

var openAIResponses = Dialect{
	Name: "openai-responses",
	Base: "/v1", Path: "/responses", Suffixes: []string{"/responses"},
	ModelsPath: "/models", ModelsField: "data.#.id",
	LimitField:   "max_output_tokens",
	PromptFields: []string{"input", "input.@reverse.0.content", "input.@reverse.0.content.0.text"},
	Body: func(p Prompt) string {
		return string(document(`{"stream":true}`).text("model", p.Model).text("instructions", p.System).
			text("input", p.Text).
			rawIf(p.Reasoning, "reasoning", `{"effort":"medium","summary":"auto"}`))
	},
	recognises: func(_ string, event gjson.Result) bool {
		return strings.HasPrefix(event.Get("type").Str, "response.") || event.Get("object").Str == "response"
	},
	decode: decodeResponses,
}

func decodeResponses(d *Decoder, _ string, event gjson.Result, m *Message) {
	if event.Get("object").Str == "response" {
		d.decodeWholeResponse(event, m)
		return
	}
	kind, ok := strings.CutPrefix(event.Get("type").Str, "response.")
	if !ok {
		return
	}
	m.Kind, m.Detail = Meta, kind
	switch kind {
	case "output_text.delta", "refusal.delta":
		m.Answer, m.Tokens = event.Get("delta").Str, int(event.Get("logprobs.#").Int())
	case "reasoning_summary_text.delta":
		d.Facts.Summarised = true
		m.addReasoning(event.Get("delta").Str)
	case "reasoning_text.delta", "reasoning.delta":
		m.addReasoning(event.Get("delta").Str)
	case "function_call_arguments.delta", "mcp_call_arguments.delta",
		"code_interpreter_call_code.delta", "custom_tool_call_input.delta":
		m.addTool(event.Get("delta").Str)
	case "output_item.added", "output_item.done":
		item := event.Get("item.type").Str
		m.MarksReasoning = item == "reasoning"
		if kind == "output_item.added" && strings.HasSuffix(item, "_call") {
			d.startCall(m, cmp.Or(event.Get("item.name").Str, item))
		}
	case "content_part.added", "content_part.done":
		m.MarksReasoning = event.Get("part.type").Str == "reasoning_text"
	case "created":
		d.noteModel(event.Get("response.model").Str)
	case "completed", "incomplete", "failed":
		d.takeLlamaTimings(event.Get("timings"), m)
		d.endResponse(event.Get("response"), kind, m)
	default:
		m.MarksReasoning = strings.HasPrefix(kind, "reasoning")
	}
}

func (d *Decoder) endResponse(response gjson.Result, status string, m *Message) {
	f, usage := &d.Facts, response.Get("usage")
	f.Terminated = true
	d.noteModel(response.Get("model").Str)
	d.finish(m, cmp.Or(response.Get("status").Str, status))
	f.Input.take(usage.Get("input_tokens"), 1)
	f.Cached.take(usage.Get("input_tokens_details.cached_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("output_tokens_details.reasoning_tokens"), 1)
	d.takeOutput(m, usage.Get("output_tokens"))
	if f.Finish == "failed" {
		d.fail(m, response.Get("error.message").Str)
	}
}

func (d *Decoder) decodeWholeResponse(response gjson.Result, m *Message) {
	d.Facts.Whole = true
	each(response.Get("output"), func(item gjson.Result) {
		switch kind := item.Get("type").Str; {
		case kind == "reasoning":
			each(item.Get("[summary,content]|@flatten"), func(part gjson.Result) { m.addReasoning(part.Get("text").Str) })
		case strings.HasSuffix(kind, "_call"):
			d.startCall(m, kind)
			m.addTool(arguments(item.Get("arguments")))
		default:
			each(item.Get("content"), func(part gjson.Result) { m.Answer += part.Get("text").Str + part.Get("refusal").Str })
		}
	})
	d.endResponse(response, "completed", m)
}
