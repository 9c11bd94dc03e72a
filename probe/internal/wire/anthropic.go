package wire

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var anthropic = Dialect{
	Name: "anthropic",

	Base:        "/v1",
	Path:        "/messages",
	Suffixes:    []string{"/messages"},
	foreignPath: regexp.MustCompile(`/publishers/anthropic/.*:(streamR|r)awPredict$`),

	Body: func(p Prompt) string {
		body := requestBody(`{"stream":true,"messages":[]}`).text("model", p.Model)
		body = body.text("system", p.System).messages("", p.Text)
		// The API requires a limit, and that limit must exceed the thinking budget.
		body = body.raw("max_tokens", fmt.Sprint(4*thinkingBudget))
		return string(body.rawIf(p.Reasoning, "thinking", claudeThinking(p.Model)))
	},
	LimitField:   "max_tokens",
	PromptFields: lastMessageText,
	historyField: "messages",
	NoReasoning:  `{"thinking":{"type":"disabled"}}`,
	KeyHeader:    "x-api-key",
	Headers:      map[string]string{"anthropic-version": "2023-06-01"},
	plainHeaders: []string{"anthropic-version", "anthropic-beta"},
	// Vertex has the version in the body, and the model only in the path.
	Platform: &Platform{
		Suffix:    "awPredict", // of :rawPredict and :streamRawPredict
		KeyHeader: "Authorization",
		Patch:     `{"anthropic_version":"vertex-2023-10-16","model":null}`,
	},

	ModelsPath:  "/models?limit=1000",
	ModelsField: "data.#.id",
	ModelsNext:  "last_id",
	ModelsParam: "after_id",

	recognises: func(_ string, event gjson.Result) bool {
		kind := event.Get("type").Str
		return anthropicTypes[kind] || kind == "message" && event.Get("content").IsArray()
	},
	decode:      decodeAnthropic,
	firstEvents: ofType("message_start"),
	lastEvents:  ofType("message_stop"),
	redaction: redactionRules{
		words:      `stop_reason`,
		labels:     `tool_use_id`,
		text:       `text thinking content name input partial_json`,
		containers: `content content_block delta`,
		numbers:    `index usage`,
		special:    keepServerToolName,
	},
}

// keepServerToolName keeps the name of a tool that the vendor runs, such as web_search.
// The name of any other tool is the user's text.
func keepServerToolName(f field) (kept string, handled bool) {
	if f.name == "name" && f.object.Get("type").Str == "server_tool_use" {
		return keepWord(f.value), true
	}
	return "", false
}

var anthropicTypes = set(`message_start message_delta message_stop
	content_block_start content_block_delta content_block_stop`)

// thinkingBudget is the least that Anthropic's models accept.
const thinkingBudget = 1024

// adaptiveClaude matches the names of Claude 4.6 and later.
var adaptiveClaude = regexp.MustCompile(`claude-[a-z]+-(4[-.][6-9]|[5-9]|preview)`)

// claudeThinking asks for thinking. From 4.7 on, Claude rejects a budget and sends no text without display.
// Older models need a budget, which is also the form that other servers have copied.
func claudeThinking(model string) string {
	if adaptiveClaude.MatchString(model) {
		return `{"type":"adaptive","display":"summarized"}`
	}
	return fmt.Sprintf(`{"type":"enabled","budget_tokens":%d}`, thinkingBudget)
}

func decodeAnthropic(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	kind := event.Get("type").Str
	m.Detail = kind
	key := keyOf(event.Get("index"), "")
	switch kind {
	case "content_block_delta":
		d.decodeAnthropicBlock(event.Get("delta"), key, m)
	case "content_block_start":
		d.decodeAnthropicBlock(event.Get("content_block"), key, m)
	case "content_block_stop":
		m.Kind = Meta
		d.endCall(m, key)
	case "ping":
		m.Kind, m.NoChoices = Ping, true
	case "message_start":
		// A call from a program that the model wrote comes whole, in this event.
		calls := event.Get(`message.content.#(type=="tool_use")#`)
		each(calls, func(block gjson.Result) { d.decodeAnthropicBlock(block, key, m) })
		m.Kind = Role
		d.finish(m, event.Get("message.stop_reason").Str)
		d.noteModel(event.Get("message.model").Str)
		d.noteResponseID(event.Get("message.id").Str)
		d.takeAnthropicInput(event.Get("message.usage")) // its output count is only a placeholder
	case "message_delta":
		m.Kind = Meta
		d.endAnthropic(event.Get("delta.stop_reason").Str, event.Get("usage"), m)
	case "message_stop":
		m.Kind, m.NoChoices, d.Facts.Terminated = Done, true, true
	case "message":
		d.startWholeReply(m)
		d.noteModel(event.Get("model").Str)
		d.noteResponseID(event.Get("id").Str)
		each(event.Get("content"), func(block gjson.Result) { d.decodeAnthropicBlock(block, key, m) })
		d.endAnthropic(event.Get("stop_reason").Str, event.Get("usage"), m)
	}
}

func (d *Decoder) decodeAnthropicBlock(block gjson.Result, key callKey, m *Decoded) {
	kind := block.Get("type").Str
	m.Kind, m.Detail = Meta, kind
	switch kind {
	case "text", "text_delta":
		m.Answer += block.Get("text").Str
	case "thinking", "thinking_delta", "signature_delta", "redacted_thinking":
		m.addReasoning(block.Get("thinking").Str)
	case "input_json_delta":
		d.addArguments(m, key, block.Get("partial_json").Str)
	case "server_tool_use", "mcp_tool_use":
		m.ServerTool = ServerTool{Name: block.Get("name").Str, ID: block.Get("id").Str}
		fallthrough
	case "tool_use":
		d.startCall(m, key, Call{Name: block.Get("name").Str, ID: block.Get("id").Str})
		if input := arguments(block.Get("input")); input != "{}" { // a streamed call starts with a placeholder
			d.addArguments(m, key, input)
		}
	case "compaction", "compaction_delta":
		m.ServerTool = ServerTool{Name: "compaction", Ends: kind != "compaction"}
	case "citations_delta":
	default:
		if strings.HasSuffix(kind, "_tool_result") {
			m.ServerTool = ServerTool{ID: block.Get("tool_use_id").Str, Ends: true}
		} else {
			m.noteUnread(kind)
		}
	}
}

func (d *Decoder) endAnthropic(reason string, usage gjson.Result, m *Decoded) {
	d.finish(m, reason)
	d.takeAnthropicInput(usage)
	d.Facts.ReasoningTokens.take(usage.Get("output_tokens_details.thinking_tokens"), 1)
	d.takeOutput(m, usage.Get("output_tokens"))
}

// takeAnthropicInput adds up the three counts into which Anthropic splits a prompt.
func (d *Decoder) takeAnthropicInput(usage gjson.Result) {
	f := &d.Facts
	d.freshInput.take(usage.Get("input_tokens"), 1)
	d.cacheWrite.take(usage.Get("cache_creation_input_tokens"), 1)
	f.Cached.take(usage.Get("cache_read_input_tokens"), 1)
	f.Input = Reported[int]{d.freshInput.Value + d.cacheWrite.Value + f.Cached.Value, d.freshInput.Known}
}
