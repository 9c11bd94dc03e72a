package wire

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var bedrock = Dialect{
	Name: "bedrock",

	Path:        "/model/{model}/converse-stream",
	Suffixes:    []string{"/converse-stream"},
	foreignPath: regexp.MustCompile(`/model/.+/converse$`),
	modelInPath: modelBefore(`/converse(-stream)?`),

	Body: func(p Prompt) string {
		body := requestBody(`{"messages":[{"role":"user"}]}`).text("messages.0.content.0.text", p.Text)
		body = body.text("system.0.text", p.System)
		return string(body.rawIf(p.Reasoning, "additionalModelRequestFields", bedrockReasoning(p.Model)))
	},
	LimitField:   "inferenceConfig.maxTokens",
	PromptFields: []string{"messages.@reverse.0.content.0.text"},
	historyField: "messages",

	Provider: "aws.bedrock",

	recognises: func(name string, event gjson.Result) bool {
		name, event = withBedrockName(name, event)
		isStreamed := name == "messageStart" || name == "messageStop" || strings.HasPrefix(name, "contentBlock")
		return isStreamed || event.Get("output.message").IsObject()
	},
	decode:      decodeBedrock,
	firstEvents: []marker{{field: "messageStart"}},
	lastEvents:  []marker{{field: "metadata.usage.outputTokens"}},
	redaction: redactionRules{
		words:      `stopReason`,
		labels:     `toolUseId`,
		text:       `text name input`,
		containers: `start delta output content reasoningContent reasoningText toolUse toolResult ` + bedrockEventNames,
		numbers:    `usage metrics`,
		special: func(f field) (string, bool) {
			if f.name == "metadata" { // In other streams, this holds the user's own data.
				return "", !isBedrockMetadata(f.value)
			}
			return keepServerToolName(f)
		},
	},
}

const bedrockEventNames = `messageStart contentBlockStart contentBlockDelta contentBlockStop messageStop metadata`

var bedrockEvents = set(bedrockEventNames)

func isBedrockMetadata(value gjson.Result) bool { return value.Get("usage.outputTokens").Exists() }

// withBedrockName finds an event that stands under its name, as Nova's do in InvokeModel, and as AWS's SDKs give them.
func withBedrockName(name string, event gjson.Result) (string, gjson.Result) {
	if name == "" {
		eachField(event, func(key string, value gjson.Result) {
			if bedrockEvents[key] && value.IsObject() && (key != "metadata" || isBedrockMetadata(value)) {
				name, event = key, value
			}
		})
	}
	return name, event
}

// bedrockReasoning asks for reasoning in the form that the model's family has for it.
// The name of an application's inference profile does not tell the family, and Claude is the likeliest.
func bedrockReasoning(model string) string {
	switch {
	case strings.Contains(model, "anthropic"), strings.Contains(model, "claude"), !strings.Contains(model, "."):
		return `{"thinking":` + claudeThinking(model) + `}`
	case strings.Contains(model, "openai.gpt-oss"):
		return `{"reasoning_effort":"medium"}`
	case strings.Contains(model, "openai."):
		return `{"reasoning":{"effort":"medium"}}`
	}
	return `{"reasoningConfig":{"type":"enabled","maxReasoningEffort":"medium"}}`
}

func decodeBedrock(d *Decoder, name string, event gjson.Result, m *Decoded) {
	name, event = withBedrockName(name, event)
	m.Detail = name
	key := keyOf(event.Get("contentBlockIndex"), "")
	switch name {
	case "contentBlockDelta":
		d.decodeBedrockBlock(event.Get("delta"), key, m)
	case "contentBlockStart":
		d.decodeBedrockBlock(event.Get("start"), key, m)
	case "contentBlockStop":
		m.Kind = Meta
		d.endCall(m, key)
	case "messageStart":
		m.Kind = Role
	case "messageStop":
		d.finish(m, event.Get("stopReason").Str)
	case "metadata":
		m.Kind, m.NoChoices, d.Facts.Terminated = Meta, true, true
		d.takeBedrockUsage(event.Get("usage"), m)
	case "":
		if event.Get("output.message").IsObject() {
			d.startWholeReply(m)
		}
		each(event.Get("output.message.content"), func(block gjson.Result) { d.decodeBedrockBlock(block, key, m) })
		d.finish(m, event.Get("stopReason").Str)
		d.takeBedrockUsage(event.Get("usage"), m)
	}
}

func (d *Decoder) decodeBedrockBlock(block gjson.Result, key callKey, m *Decoded) {
	m.Kind = Meta
	eachField(block, func(name string, value gjson.Result) {
		switch name {
		case "text":
			m.Answer += value.Str
		case "reasoningContent":
			m.addReasoning(value.Get("text").Str + value.Get("reasoningText.text").Str)
		case "toolUse":
			if tool := value.Get("name").Str; tool != "" {
				d.startCall(m, key, Call{Name: tool, ID: value.Get("toolUseId").Str})
			}
			if value.Get("type").Str == "server_tool_use" {
				m.ServerTool = ServerTool{Name: value.Get("name").Str}
			}
			d.addArguments(m, key, arguments(value.Get("input")))
		case "toolResult":
			m.ServerTool = ServerTool{Ends: true}
		case "citation", "citationsContent":
		default:
			m.noteUnread(name)
		}
	})
}

func (d *Decoder) takeBedrockUsage(usage gjson.Result, m *Decoded) {
	f := &d.Facts
	f.Cached.take(usage.Get("cacheReadInputTokens"), 1)
	if f.Input.take(usage.Get("inputTokens"), 1) {
		f.Input.add(usage.Get("cacheReadInputTokens"))
		f.Input.add(usage.Get("cacheWriteInputTokens"))
	}
	d.takeOutput(m, usage.Get("outputTokens"))
}
