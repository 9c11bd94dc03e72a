package wire

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// DoneSentinel is the payload with which OpenAI ends a stream. Relays add it to other dialects too, so it ends any.
const DoneSentinel = "[DONE]"

// A marker picks out the events in which a field has a certain value.
type marker struct {
	field string // a gjson path
	json  string // the value as it is written in JSON, so a string has its quotes; "" for any but null
}

// withValue returns markers for the events in which a field is one of the given strings.
func withValue(field string, values ...string) (markers []marker) {
	for _, value := range values {
		markers = append(markers, marker{field, strconv.Quote(value)})
	}
	return markers
}

func ofType(names ...string) []marker { return withValue("type", names...) }

// Bounds reports whether a payload is the first or the last event of a stream in any dialect.
// It needs no Decoder and accepts JSON that is cut short, so it can split a log whose dialects are not yet known.
func Bounds(payload string) (first, last bool) {
	// A look-up scans the payload, so the markers of all the dialects are matched in one pass over its fields.
	gjson.Parse(unwrap(Frame{Data: payload}).Data).ForEach(func(name, value gjson.Result) bool {
		for _, b := range boundsByField[name.Str] {
			if b.matches(value) {
				first, last = first || !b.isLast, last || b.isLast
			}
		}
		return true
	})
	return first, last || payload == DoneSentinel
}

// A bound is a marker whose path starts below a top-level field.
type bound struct {
	marker
	isLast bool
}

func (b bound) matches(value gjson.Result) bool {
	if b.field != "" {
		value = value.Get(b.field)
	}
	return value.Type != gjson.Null && (b.json == "" || b.json == value.Raw)
}

var boundsByField = func() map[string][]bound {
	bounds := map[string][]bound{invocationMetrics: {{isLast: true}}}
	add := func(markers []marker, isLast bool) {
		for _, m := range markers {
			top, below, _ := strings.Cut(m.field, ".")
			bounds[top] = append(bounds[top], bound{marker{below, m.json}, isLast})
		}
	}
	for _, dialect := range dialects {
		add(dialect.firstEvents, false)
		add(dialect.lastEvents, true)
	}
	return bounds
}()
