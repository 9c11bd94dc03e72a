package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// IsProtocolWord reports whether text could be an id or a word of a protocol, and so may stay when redacting.
func IsProtocolWord(text string) bool { return protocolWord.MatchString(text) }

// RedactFrame returns a frame with its text overwritten and its unknown fields gone.
func RedactFrame(frame Frame) Frame {
	if !protocolWord.MatchString(frame.Name) {
		frame.Name = ""
	}
	frame.Data = redactData(frame)
	return frame
}

// Redact returns the bytes of a frame after RedactFrame. first says whether it opens the body.
func Redact(frame Frame, framing Framing, first bool) string {
	frame = RedactFrame(frame)
	if framing == EventStream && frame.Shape == Corrupt {
		frame.Data = malformedPlaceholder
	}
	return encodeFrame(frame, framing, first)
}

// malformedPlaceholder replaces data that could not be parsed. It is not valid JSON, so the event stays malformed.
const malformedPlaceholder = "{x}"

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
	return malformedPlaceholder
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
