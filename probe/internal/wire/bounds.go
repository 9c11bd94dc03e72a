package wire

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// DoneSentinel is the payload with which OpenAI ends a stream. Relays add it to other dialects too, so it ends any.
const DoneSentinel = "[DONE]"

// A marker picks out the events in which a top-level field has a certain value.
type marker struct {
	field string
	json  string // the value as it is written in JSON, so a string has its quotes
}

// ofType returns markers for the events whose "type" field is one of the given names.
func ofType(names ...string) (markers []marker) {
	for _, name := range names {
		markers = append(markers, marker{field: "type", json: strconv.Quote(name)})
	}
	return markers
}

// Bounds reports whether a payload is the first or the last event of a stream in any dialect.
// It needs no Decoder and accepts JSON that is cut short, so it can split a log whose dialects are not yet known.
func Bounds(payload string) (first, last bool) {
	// Dialects share their few marker fields, and each look-up scans the payload, so no field is looked up twice.
	values := map[string]string{}
	matchesAny := func(markers []marker) bool {
		for _, m := range markers {
			value, found := values[m.field]
			if !found {
				value = gjson.Get(payload, m.field).Raw
				values[m.field] = value
			}
			if value == m.json {
				return true
			}
		}
		return false
	}
	for _, dialect := range dialects {
		first = first || matchesAny(dialect.firstEvents)
		last = last || matchesAny(dialect.lastEvents)
	}
	return first, last || payload == DoneSentinel
}
