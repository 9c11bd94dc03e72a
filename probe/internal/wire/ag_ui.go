package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// agUI is the protocol in which an agent's backend talks to its page.
var agUI = Dialect{
	Name: "ag-ui",

	recognises:  func(_ string, event gjson.Result) bool { return agUITypes[event.Get("type").Str] },
	decode:      decodeAGUI,
	firstEvents: ofType("RUN_STARTED"),
	lastEvents:  ofType("RUN_FINISHED", "RUN_ERROR"),
	redaction: redactionRules{
		labels:     `runId toolCallId`,
		text:       `delta toolCallName`,
		containers: `outcome`,
		numbers:    `usage`,
		special: func(f field) (string, bool) { // State is the app's data, whatever its fields are named.
			isRead := f.name == "usage" || f.name == "outcome"
			return "", f.value.Type == gjson.JSON && !isRead && agUITypes[f.object.Get("type").Str]
		},
		numberList: keepUsageByModel,
	},
}

// agUITypes has the protocol's earlier names for reasoning, which start with THINKING, too.
var agUITypes = set(`RUN_STARTED RUN_FINISHED RUN_ERROR STEP_STARTED STEP_FINISHED
	TEXT_MESSAGE_START TEXT_MESSAGE_CONTENT TEXT_MESSAGE_CHUNK TEXT_MESSAGE_END
	REASONING_START REASONING_END REASONING_ENCRYPTED_VALUE
	REASONING_MESSAGE_START REASONING_MESSAGE_CONTENT REASONING_MESSAGE_CHUNK REASONING_MESSAGE_END
	THINKING_START THINKING_END THINKING_TEXT_MESSAGE_START THINKING_TEXT_MESSAGE_CONTENT THINKING_TEXT_MESSAGE_END
	TOOL_CALL_START TOOL_CALL_ARGS TOOL_CALL_CHUNK TOOL_CALL_END TOOL_CALL_RESULT
	STATE_SNAPSHOT STATE_DELTA MESSAGES_SNAPSHOT ACTIVITY_SNAPSHOT ACTIVITY_DELTA
	SUBAGENT_STARTED SUBAGENT_FINISHED SUBAGENT_ERROR RAW CUSTOM`)

var agUICounts = set(`inputTokens cachedInputTokens outputTokens reasoningTokens`)

// keepUsageByModel keeps the counts in a list that has one entry for each model.
func keepUsageByModel(usage gjson.Result) string {
	if !usage.Get("0.outputTokens").Exists() && !usage.Get("0.inputTokens").Exists() {
		return ""
	}
	return rebuildEach(usage, func(entry gjson.Result) string {
		return rebuildObject(entry, func(name string, value gjson.Result) string {
			if agUICounts[name] && value.Type == gjson.Number {
				return value.Raw
			}
			return ""
		})
	})
}

func decodeAGUI(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	kind, delta := event.Get("type").Str, event.Get("delta").Str
	if !agUITypes[kind] {
		return
	}
	m.Kind, m.Detail = Meta, kind
	switch family, _, _ := strings.Cut(kind, "_"); {
	case family == "TEXT":
		m.Answer = delta
	case family == "REASONING", family == "THINKING":
		m.addReasoning(delta)
	case family == "TOOL":
		d.decodeAGUITool(kind, event, m)
	case kind == "RUN_STARTED":
		m.Kind = Role
		d.noteResponseID(event.Get("runId").Str)
	case kind == "RUN_FINISHED":
		d.Facts.Terminated, d.Facts.Cancelled = true, event.Get("outcome.type").Str == "cancelled"
		d.finish(m, kind)
		d.takeAGUIUsage(event.Get("usage").Array(), m)
	case kind == "RUN_ERROR":
		d.Facts.Terminated = true
		d.fail(m, event.Get("message").Str)
	}
}

func (d *Decoder) decodeAGUITool(kind string, event gjson.Result, m *Decoded) {
	call := Call{Name: event.Get("toolCallName").Str, ID: event.Get("toolCallId").Str}
	key := callKey{id: call.ID}
	switch kind {
	case "TOOL_CALL_END":
		d.endCall(m, key)
		m.ServerTool = ServerTool{Name: d.nameOfCall(key), ID: call.ID}
	case "TOOL_CALL_RESULT":
		m.ServerTool = ServerTool{ID: call.ID, Ends: true, AwaitsModel: true}
	default:
		if _, started := d.callNumber(key); !started && call.Name != "" {
			d.startCall(m, key, call)
		}
		d.addArguments(m, key, event.Get("delta").Str)
	}
}

// takeAGUIUsage takes no counts from a run of several models, since it does not say whose text was streamed.
func (d *Decoder) takeAGUIUsage(byModel []gjson.Result, m *Decoded) {
	if len(byModel) != 1 {
		return
	}
	f, usage := &d.Facts, byModel[0]
	f.Input.take(usage.Get("inputTokens"), 1)
	f.Cached.take(usage.Get("cachedInputTokens"), 1)
	f.ReasoningTokens.take(usage.Get("reasoningTokens"), 1)
	d.takeOutput(m, usage.Get("outputTokens"))
}
