package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Redact returns a frame's bytes with its text overwritten and its unknown fields gone.
// first says whether it opens the body.
func Redact(frame Frame, framing Framing, first bool) string {
	if !protocolWord.MatchString(frame.Name) {
		frame.Name = ""
	}
	frame.Data = redactData(frame)
	if framing == EventStream && frame.Shape == Corrupt {
		frame.Data = malformedStandIn
	}
	return encodeFrame(frame, framing, first)
}

// malformedStandIn replaces data that could not be read, and cannot be read either.
const malformedStandIn = "{x}"

// redactData returns data that decodes to the same kind of event as the frame's own.
func redactData(frame Frame) string {
	switch data := strings.TrimSpace(frame.Data); {
	case data == "" || data == DoneSentinel:
		return frame.Data
	case frame.Shape == Stray && data[0] == '<': // so that a web page is still seen to be one
		return "<x>"
	case frame.Shape == Comment || frame.Shape == Stray:
		return "x"
	case !TooDeep(data) && gjson.Valid(data):
		return allDialects.redactObject("", gjson.Parse(data))
	}
	return malformedStandIn
}

// encodeFrame writes a frame in a framing. first says whether it opens the body.
func encodeFrame(frame Frame, framing Framing, first bool) string {
	switch {
	case framing == EventStream:
		return encodeBinary(frame)
	case framing == JSONArray && first:
		return "[" + frame.Data + "\n"
	case framing == JSONArray:
		return "," + frame.Data + "\n"
	case frame.Shape == Comment:
		return ": " + frame.Data + "\n\n"
	case framing == JSONLines || frame.Shape == Stray:
		return frame.Data + "\n"
	case frame.Name != "":
		return "event: " + frame.Name + "\ndata: " + frame.Data + "\n\n"
	}
	return "data: " + frame.Data + "\n\n"
}
