package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// openAIRealtime is spoken over a WebSocket, so tokbeat sees it only in logs, which may have the client's messages too.
var openAIRealtime = Dialect{
	Name: "openai-realtime",

	Provider: "openai",

	recognises: func(_ string, event gjson.Result) bool {
		kind := event.Get("type").Str
		if !strings.HasPrefix(kind, "response.") {
			return isRealtimeSessionEvent(kind)
		}
		return event.Get("event_id").Exists() || event.Get("response.object").Str == "realtime.response" ||
			strings.HasPrefix(kind, "response.output_audio") || realtimeBetaTypes[kind]
	},
	extends:     &openAIResponses,
	decode:      decodeRealtime,
	firstEvents: ofType("response.created"),
	lastEvents:  ofType("response.done"),
	redaction: redactionRules{
		text:       `transcript`,
		containers: `session status_details`,
	},
}

var (
	realtimeBetaTypes = set(`response.text.delta response.text.done response.audio_transcript.delta`)
	realtimeSession   = set(`session.created session.update session.updated conversation.created rate_limits.updated`)
)

func isRealtimeSessionEvent(kind string) bool {
	return realtimeSession[kind] || strings.HasPrefix(kind, "conversation.item.") ||
		strings.HasPrefix(kind, "input_audio_buffer.") || strings.HasPrefix(kind, "output_audio_buffer.")
}

func decodeRealtime(d *Decoder, name string, event gjson.Result, m *Decoded) {
	kind := event.Get("type").Str
	if isRealtimeSessionEvent(kind) {
		m.Kind, m.Detail = Meta, kind
		d.noteModel(event.Get("session.model").Str)
		return
	}
	switch kind {
	case "response.text.delta":
		m.Kind, m.Answer = Meta, event.Get("delta").Str
	case "response.text.done", "response.audio_transcript.done", "response.output_audio_transcript.done":
		m.Kind, m.Detail, m.Recap.Answer = Meta, kind, event.Get("text").Str+event.Get("transcript").Str
	default:
		decodeResponses(d, name, event, m)
	}
	// The count of a spoken reply includes its audio, which a log often leaves out.
	if m.Answer != "" && strings.Contains(kind, "audio") {
		m.noteUnread("audio")
	}
}
