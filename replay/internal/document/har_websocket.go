package document

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"tokbeat/probe"
)

// takeWebSocket reads the JSON messages that a socket received as a log, since one socket carries many replies.
// Most sockets carry none, so one that cannot be read that way is passed over.
func (h *harReader) takeWebSocket(e *exchange, frames gjson.Result) {
	const textOpcode = 1
	var log strings.Builder
	for _, frame := range frames.ForEach {
		data := strings.TrimSpace(frame.Get("data").Str)
		isEvent := strings.HasPrefix(data, "{") || data == "[DONE]"
		if frame.Get("type").Str == "receive" && frame.Get("opcode").Int() == textOpcode && isEvent {
			fmt.Fprintf(&log, "%.6f data: %s\n", frame.Get("time").Float(), pretty.Ugly([]byte(data)))
		}
	}
	traces, _ := h.ReadLog(log.String())
	for _, trace := range traces {
		trace.Header.Request, trace.Header.TextField = e.request, h.TextField
		trace.Header.Remarks = []string{"a WebSocket in a HAR: each message has the time at which it was received, " +
			"but nothing shows which message asked for the reply"}
		if trace.Header.Clock == probe.ClockLine {
			trace.Header.Clock = probe.ClockRead
		}
		if hasOutput(trace) {
			h.traces = append(h.traces, trace)
		}
	}
}
