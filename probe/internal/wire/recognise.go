package wire

import "github.com/tidwall/gjson"

// IsKnown reports whether any dialect recognises a payload. Like Bounds, it accepts JSON that is cut short.
func IsKnown(payload string) bool {
	payload = unwrap(Frame{Data: payload}).Data
	return !TooDeep(payload) && detect("", gjson.Parse(payload)) != nil
}
