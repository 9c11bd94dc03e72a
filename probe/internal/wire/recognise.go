package wire

import "github.com/tidwall/gjson"

// IsKnown reports whether any dialect recognises a payload. Like Bounds, it accepts JSON that is cut short.
func IsKnown(payload string) bool {
	payload = unwrap(Frame{Data: payload}).Data
	return !TooDeep(payload) && detect("", gjson.Parse(payload)) != nil
}

// Content decodes one payload with no stream around it. isWhole says that it is all of a reply, and no event of one.
func Content(payload string) (hasText, isWhole bool) {
	decoder := NewDecoder(nil)
	var m Decoded
	_ = decoder.Decode(Frame{Shape: Data, Data: payload}, SSE, &m) // JSON that is too deep has no content.
	return m.HasText(), decoder.Facts.Whole
}
