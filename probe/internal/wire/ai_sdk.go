package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// aiSDK is the UI message stream of Vercel's AI SDK, which an app's backend sends to its page.
var aiSDK = Dialect{
	Name: "ai-sdk",

	recognises: func(_ string, event gjson.Result) bool {
		switch kind := event.Get("type").Str; kind {
		case "text-delta", "reasoning-delta":
			return event.Get("delta").Type == gjson.String
		case "start": // Many apps' own formats open with this type too, and say more in it.
			return hasOnly(event, aiSDKStartFields)
		default:
			return aiSDKTypes[kind] || strings.HasPrefix(kind, "data-")
		}
	},
	decode:      decodeAISDK,
	firstEvents: ofType("start"),
	lastEvents:  ofType("finish", "abort"),
	redaction: redactionRules{
		words:   `finishReason`,
		labels:  `messageId toolCallId`,
		text:    `delta errorText toolName inputTextDelta input`,
		numbers: `preliminary`,
		special: func(f field) (string, bool) { // A tool's output is the app's data, whatever its fields are named.
			return "", f.name == "output" && strings.HasPrefix(f.object.Get("type").Str, "tool-")
		},
	},
}

var (
	aiSDKStartFields = set(`type messageId messageMetadata`)
	aiSDKTypes       = set(`start-step finish-step text-start text-end reasoning-start reasoning-end message-metadata
		tool-input-start tool-input-delta tool-input-available tool-input-error tool-approval-request
		tool-output-available tool-output-error tool-output-denied source-url source-document`)
)

func decodeAISDK(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	kind := event.Get("type").Str
	if m.Detail = kind; aiSDKTypes[kind] || strings.HasPrefix(kind, "data-") {
		m.Kind = Meta
	}
	switch kind {
	case "text-delta":
		m.Kind, m.Answer = Meta, event.Get("delta").Str
	case "reasoning-start", "reasoning-delta", "reasoning-end":
		m.addReasoning(event.Get("delta").Str)
	case "start":
		m.Kind = Role
		d.noteResponseID(event.Get("messageId").Str)
	case "file":
		m.Kind = Meta
		m.noteUnread(kind)
	case "finish":
		d.finish(m, cmp.Or(event.Get("finishReason").Str, kind))
	case "abort":
		d.finish(m, kind)
	default:
		d.decodeAISDKTool(kind, event, m)
	}
}

func (d *Decoder) decodeAISDKTool(kind string, event gjson.Result, m *Decoded) {
	call := Call{Name: event.Get("toolName").Str, ID: event.Get("toolCallId").Str}
	key := callKey{id: call.ID}
	switch kind {
	case "tool-input-start":
		d.startCall(m, key, call)
	case "tool-input-delta":
		d.addArguments(m, key, event.Get("inputTextDelta").Str)
	case "tool-input-available", "tool-input-error": // These repeat the input, or bring it whole.
		d.completeCall(m, key, call, arguments(event.Get("input")))
		d.endCall(m, key)
		m.ServerTool = ServerTool{Name: call.Name, ID: call.ID}
	case "tool-output-available", "tool-output-error", "tool-output-denied":
		if !event.Get("preliminary").Bool() {
			m.ServerTool = ServerTool{ID: call.ID, Ends: true, AwaitsModel: true}
		}
	}
}
