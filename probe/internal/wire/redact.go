package wire

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// IsProtocolWord reports whether text could be an id or a word of a protocol, and so may stay when redacting.
func IsProtocolWord(text string) bool { return protocolWord.MatchString(text) }

// A Reading is what a Decoder made of one frame. Redaction needs it where overwritten text would be read otherwise:
// in a field that was found by its values, and in events that hold all the text so far.
type Reading struct {
	Facts                       Facts // as of the stream's last event
	Kind                        Kind
	AnswerBytes, ReasoningBytes int
}

// RedactFrame returns a frame with its text overwritten and its unknown fields gone.
func RedactFrame(frame Frame, reading Reading) Frame {
	if frame = gluedError(unwrap(frame)); !protocolWord.MatchString(frame.Name) {
		frame.Name = ""
	}
	if frame.Data = redactData(frame); frame.Shape == Data && gjson.Valid(frame.Data) {
		frame.Data = reading.writeInto(frame.Data)
	}
	return frame
}

// writeInto gives a redacted event the chunk that was read from the original, where ReadRedacted will look for it.
func (r Reading) writeInto(event string) string {
	isByField := r.Facts.Fields != TextFields{}
	if !isByField && !r.Facts.Cumulative || r.Kind == Error {
		return event
	}
	if r.Kind == Unknown || r.Kind == Ping {
		event, _ = sjson.Delete(event, redactedAnswer)
		return event
	}
	if isByField && !strings.Contains(event, invocationMetrics) {
		event = "{}" // The text may be in a field that redaction would keep as a word of some protocol.
	}
	body := requestBody(event).raw(redactedAnswer, overwrittenString(r.AnswerBytes))
	return string(body.rawIf(isByField, redactedReasoning, overwrittenString(r.ReasoningBytes)))
}

// Redact returns the bytes of a frame after RedactFrame. first says whether it opens the body.
func Redact(frame Frame, reading Reading, framing Framing, first bool) string {
	frame = RedactFrame(frame, reading)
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
