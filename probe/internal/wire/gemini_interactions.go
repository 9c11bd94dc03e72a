package wire

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiInteractions also reads the API's first version, with events such as content.delta.
var geminiInteractions = Dialect{
	Name: "gemini-interactions",

	Operation: "generate_content",
	Provider:  "gcp.gemini",

	recognises: func(_ string, event gjson.Result) bool {
		kind := event.Get("event_type").Str
		return strings.HasPrefix(kind, "interaction.") || interactionStepTypes[kind] && event.Get("index").Exists()
	},
	decode:      decodeInteraction,
	firstEvents: withValue("event_type", "interaction.created", "interaction.start"),
	lastEvents:  withValue("event_type", "interaction.completed", "interaction.complete"),
	redaction: redactionRules{
		words:      `event_type`,
		labels:     `call_id`,
		text:       `text name arguments`,
		containers: `interaction steps step delta content`,
		numbers:    `index usage`,
		numberList: keepInteractionMedia,
	},
}

var interactionStepTypes = set(`step.start step.delta step.stop content.start content.delta content.stop`)

// interactionMedia adds up the tokens of images, audio and video in a list of counts by modality.
func interactionMedia(counts gjson.Result) (media Reported[int]) {
	each(counts, func(count gjson.Result) {
		if geminiMedia[strings.ToUpper(count.Get("modality").Str)] {
			media.add(count.Get("tokens"))
		}
	})
	return media
}

func keepInteractionMedia(counts gjson.Result) string {
	if media := interactionMedia(counts); media.Known {
		return fmt.Sprintf(`[{"modality":"image","tokens":%d}]`, media.Value)
	}
	return ""
}

func decodeInteraction(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	kind := event.Get("event_type").Str
	if !strings.HasPrefix(kind, "interaction.") && !interactionStepTypes[kind] {
		return
	}
	m.Kind, m.Detail = Meta, kind
	key := keyOf(event.Get("index"), "")
	switch kind {
	case "step.start":
		d.decodeInteractionStep(event.Get("step"), key, m)
	case "step.delta", "content.delta":
		d.decodeInteractionStep(event.Get("delta"), key, m)
	case "content.start":
		m.MarksReasoning = event.Get("content.type").Str == "thought"
	case "step.stop", "content.stop":
		d.endCall(m, key)
	case "interaction.status_update":
		d.decodeInteractionState(event, m)
	default:
		d.decodeInteractionState(event.Get("interaction"), m)
	}
}

// decodeInteractionStep reads the start of a step or a delta, which have the same fields.
func (d *Decoder) decodeInteractionStep(step gjson.Result, key callKey, m *Decoded) {
	switch kind := step.Get("type").Str; {
	case kind == "text":
		m.Answer += step.Get("text").Str
	case kind == "model_output":
		each(step.Get("content"), func(part gjson.Result) { d.decodeInteractionStep(part, key, m) })
	case strings.HasPrefix(kind, "thought"):
		d.Facts.Summarised = true
		m.addReasoning(step.Get("content.text").Str)
	case kind == "function_call":
		input := arguments(step.Get("arguments"))
		if input == "{}" { // A streamed call starts with a placeholder.
			input = ""
		}
		d.completeCall(m, key, Call{Name: step.Get("name").Str, ID: step.Get("id").Str}, input)
	case kind == "arguments_delta":
		d.addArguments(m, key, step.Get("arguments").Str)
	case strings.HasSuffix(kind, "_call"):
		if id := step.Get("id").Str; id != "" { // The step's deltas have the same type, and no id.
			m.ServerTool = ServerTool{Name: strings.TrimSuffix(kind, "_call"), ID: id}
		}
		m.noteUnread(kind)
	case strings.HasSuffix(kind, "_result"):
		m.ServerTool = ServerTool{ID: step.Get("call_id").Str, Ends: true}
	case !strings.HasPrefix(kind, "text_annotation"):
		m.noteUnread(kind)
	}
}

func (d *Decoder) decodeInteractionState(interaction gjson.Result, m *Decoded) {
	f, usage, status := &d.Facts, interaction.Get("usage"), interaction.Get("status").Str
	d.noteModel(interaction.Get("model").Str)
	d.noteResponseID(interaction.Get("id").Str)
	isLast := strings.HasPrefix(m.Detail, "interaction.complete")
	if !isLast && (status == "" || status == "in_progress" || status == "queued") {
		return
	}
	if d.Facts.ToolCalls == 0 {
		each(interaction.Get(`steps.#(type=="function_call")#`), func(call gjson.Result) {
			d.decodeInteractionStep(call, callKey{id: call.Get("id").Str}, m)
		})
	}
	d.finish(m, cmp.Or(status, "completed"))
	f.Input.take(usage.Get("total_input_tokens"), 1)
	f.Cached.take(usage.Get("total_cached_tokens"), 1)
	f.ReasoningTokens.take(usage.Get("total_thought_tokens"), 1)
	if d.takeOutput(m, usage.Get("total_output_tokens")) {
		f.Output.Value += f.ReasoningTokens.Value // The count of the output leaves thoughts out.
		d.setUnstreamed(m, interactionMedia(usage.Get("output_tokens_by_modality")))
	}
}
