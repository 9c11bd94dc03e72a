package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

var openAIResponses = Dialect{
	Name: "openai-responses",

	Base:         "/v1",
	Path:         "/responses",
	Suffixes:     []string{"/responses"},
	TakesAnyBase: true,

	Body: func(p Prompt) string {
		body := requestBody(`{"stream":true}`).text("model", p.Model)
		body = body.text("instructions", p.System).text("input", p.Text)
		return string(body.rawIf(p.Reasoning, "reasoning", `{"effort":"medium","summary":"auto"}`))
	},
	LimitField:   "max_output_tokens",
	PromptFields: []string{"input", "input.@reverse.0.content", "input.@reverse.0.content.0.text"},
	historyField: "input",
	NoReasoning:  `{"reasoning":{"effort":"none"}}`,

	ModelsPath:  "/models",
	ModelsField: "data.#.id",

	Provider: "openai",

	recognises: func(_ string, event gjson.Result) bool {
		return strings.HasPrefix(event.Get("type").Str, "response.") || event.Get("object").Str == "response"
	},
	decode:      decodeResponses,
	firstEvents: ofType("response.created"),
	lastEvents:  ofType("response.completed", "response.incomplete", "response.failed"),
	redaction: redactionRules{
		words:      `created_at`,
		labels:     `item_id call_id reason`,
		text:       `delta text refusal name arguments input action operation code output`,
		containers: `response output item part content summary incomplete_details`,
		numbers:    `usage timings metrics`,
	},
}

func decodeResponses(d *Decoder, _ string, event gjson.Result, m *Decoded) {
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
	case "audio.transcript.delta", "audio_transcript.delta", "output_audio_transcript.delta":
		m.Answer = event.Get("delta").Str
	case "output_item.added":
		d.startResponseItem(event.Get("item"), event.Get("output_index"), m)
	case "output_item.done":
		d.endResponseItem(event.Get("item"), event.Get("output_index"), m)
	case "content_part.added", "content_part.done":
		m.MarksReasoning = event.Get("part.type").Str == "reasoning_text"
	case "output_text.done", "refusal.done":
		m.Recap.Answer = event.Get("text").Str + event.Get("refusal").Str
	case "reasoning_text.done", "reasoning_summary_text.done":
		m.MarksReasoning, m.Recap.Reasoning = true, event.Get("text").Str
	case "function_call_arguments.done":
		m.Recap.Tool = event.Get("arguments").Str
		d.completeCall(m, keyOf(event.Get("output_index"), event.Get("item_id").Str), Call{}, m.Recap.Tool)
	case "created":
		d.noteModel(event.Get("response.model").Str)
		d.noteResponseID(event.Get("response.id").Str)
	case "completed", "incomplete", "failed", "cancelled", "done":
		d.takeLlamaTimings(event.Get("timings"), m)
		if d.Facts.ToolCalls == 0 && !d.missedCallStart {
			each(event.Get("response.output"), func(item gjson.Result) { d.decodeWholeCallItem(item, m) })
		}
		d.endResponse(event.Get("response"), kind, m)
		m.Recap = recapOf(event.Get("response.output").Array()...)
	default:
		d.decodeOtherResponseEvent(kind, event, m)
	}
}

// decodeOtherResponseEvent goes by the API's naming rules, because each new tool brings new kinds of event.
func (d *Decoder) decodeOtherResponseEvent(kind string, event gjson.Result, m *Decoded) {
	m.MarksReasoning = strings.HasPrefix(kind, "reasoning")
	id, delta := event.Get("item_id").Str, event.Get("delta")
	_, partOfCall, isOfCall := strings.Cut(kind, "_call_")
	switch isDelta := strings.HasSuffix(kind, "delta"); {
	case strings.HasSuffix(kind, ".completed") || strings.HasSuffix(kind, ".failed"):
		m.ServerTool = ServerTool{ID: id, Ends: true}
	case !isDelta, strings.HasPrefix(partOfCall, "output"): // what a tool prints is not the model's output
	case isOfCall && delta.Type == gjson.String:
		d.addArguments(m, keyOf(event.Get("output_index"), id), delta.Str)
	default:
		m.noteUnread(kind)
	}
}

// modelItems are written by the model, for the client to show or to run. Any other item is work that the vendor does.
var modelItems = set(`message reasoning function_call custom_tool_call computer_call local_shell_call shell_call
	apply_patch_call mcp_approval_request`)

func isCallItem(kind string) bool {
	return strings.HasSuffix(kind, "_call") || kind == "mcp_approval_request"
}

// callOfItem prefers call_id to the item's own id, because that is the one which the tool's result must quote.
func callOfItem(item gjson.Result) Call {
	kind := item.Get("type").Str
	return Call{
		Name:     cmp.Or(item.Get("name").Str, kind),
		ID:       cmp.Or(item.Get("call_id").Str, item.Get("id").Str),
		Freeform: kind != "function_call" && kind != "mcp_call",
	}
}

func (d *Decoder) startResponseItem(item, index gjson.Result, m *Decoded) {
	kind, id := item.Get("type").Str, item.Get("id").Str
	call := callOfItem(item)
	m.MarksReasoning = kind == "reasoning"
	if isCallItem(kind) {
		d.startCall(m, keyOf(index, id), call)
	}
	if !modelItems[kind] {
		m.ServerTool = ServerTool{Name: strings.TrimSuffix(call.Name, "_call"), ID: id}
	}
}

func (d *Decoder) endResponseItem(item, index gjson.Result, m *Decoded) {
	kind, id := item.Get("type").Str, item.Get("id").Str
	m.MarksReasoning, m.Recap = kind == "reasoning", recapOf(item)
	key := keyOf(index, id)
	if modelItems[kind] && isCallItem(kind) {
		d.completeCall(m, key, callOfItem(item), inputOfItem(item))
	}
	d.endCall(m, key)
	if !modelItems[kind] {
		m.ServerTool = ServerTool{ID: id, Ends: true}
	}
}

// inputOfItem is what the model wrote for a call, under whichever name its kind of tool has for that.
func inputOfItem(item gjson.Result) (input string) {
	for _, name := range []string{"arguments", "input", "action", "operation", "code"} {
		input = cmp.Or(input, arguments(item.Get(name)))
	}
	return input
}

// recapOf gathers the text of finished output items.
func recapOf(items ...gjson.Result) Recap {
	var answer, reasoning, tool strings.Builder
	for _, item := range items {
		switch item.Get("type").Str {
		case "message":
			answer.WriteString(textOfParts(item.Get("content")))
		case "reasoning": // a server may stream only one of the two
			reasoning.WriteString(cmp.Or(textOfParts(item.Get("summary")), textOfParts(item.Get("content"))))
		case "function_call":
			tool.WriteString(item.Get("arguments").Str)
		}
	}
	return Recap{answer.String(), reasoning.String(), tool.String()}
}

func textOfParts(parts gjson.Result) string {
	var text strings.Builder
	each(parts, func(part gjson.Result) { text.WriteString(part.Get("text").Str + part.Get("refusal").Str) })
	return text.String()
}

func (d *Decoder) endResponse(response gjson.Result, status string, m *Decoded) {
	f, usage := &d.Facts, response.Get("usage")
	f.Terminated = true
	d.noteModel(response.Get("model").Str)
	d.noteResponseID(response.Get("id").Str)
	d.finish(m, cmp.Or(response.Get("status").Str, status))
	f.Input.take(usage.Get("input_tokens"), 1)
	f.Cached.take(usage.Get("input_token*_details.cached_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("output_tokens_details.reasoning_tokens"), 1)
	if d.takeOutput(m, usage.Get("output_tokens")) {
		d.takeUnstreamed(m, usage.Get("output_token*_details")) // the Realtime API's name lacks the plural
	}
	d.takeVLLMMetrics(response.Get("metrics"))
	details := response.Get("status_details") // The Realtime API has its reason and its error in here.
	f.FinishDetail = cmp.Or(response.Get("incomplete_details.reason").Str, details.Get("reason").Str)
	if f.Finish == "failed" {
		d.fail(m, cmp.Or(response.Get("error.message").Str, details.Get("error.message").Str))
	}
}

func (d *Decoder) decodeWholeResponse(response gjson.Result, m *Decoded) {
	d.startWholeReply(m)
	each(response.Get("output"), func(item gjson.Result) {
		if d.decodeWholeCallItem(item, m); item.Get("type").Str == "reasoning" {
			parts := item.Get("[summary,content]|@flatten")
			each(parts, func(part gjson.Result) { m.addReasoning(part.Get("text").Str) })
		} else {
			m.Answer += textOfParts(item.Get("content"))
		}
	})
	d.endResponse(response, "completed", m)
}

// decodeWholeCallItem does nothing for an item that is no call.
func (d *Decoder) decodeWholeCallItem(item gjson.Result, m *Decoded) {
	if isCallItem(item.Get("type").Str) {
		d.startCall(m, callKey{}, callOfItem(item))
		d.addArguments(m, callKey{}, inputOfItem(item))
	}
}
