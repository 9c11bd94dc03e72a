package capture

import (
	"cmp"
	"hash/maphash"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// objectFields is what one pass over an object's fields shows.
type objectFields struct {
	isKnown   bool   // A dialect recognises it.
	isRecord  bool   // It has a logger's message and time.
	mayBePart bool   // It has a field that a part of an event has, or none at all.
	hasObject bool   // A field holds another object.
	logged    string // the logger's message
	tag       replyTag

	time, timeField string
}

// A kindCache remembers which kinds of object the dialects recognise, since asking them all takes longer than
// reading the line. Objects are of one kind if they have the same fields, of the same types, and name the same type.
type kindCache struct {
	seed    maphash.Seed
	isKnown map[uint64]bool
}

func (c *kindCache) survey(object string) (fields objectFields) {
	const maxKinds = 1 << 14
	if c.isKnown == nil || len(c.isKnown) > maxKinds {
		c.seed, c.isKnown = maphash.MakeSeed(), map[uint64]bool{}
	}
	var kind maphash.Hash
	kind.SetSeed(c.seed)
	fields.mayBePart = object == "{}"
	hasMessage, model := false, replyTag{}
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		name := key.Str
		kind.WriteString(key.Raw)
		kind.WriteByte(byte(value.Type))
		if strings.HasSuffix(name, "type") || name == "object" {
			kind.WriteString(value.Str)
		}
		switch name {
		case "msg", "message", "log", "line":
			fields.logged, hasMessage = cmp.Or(fields.logged, value.Str), hasMessage || value.Type == gjson.String
		case "data", "chunk", "raw":
			fields.logged = cmp.Or(value.Str, fields.logged)
		case "t", "t_ms", "ts", "time", "timestamp", "@timestamp", "asctime", "elapsed", "elapsed_ms":
			if fields.time == "" {
				fields.time, fields.timeField = timeText(name, value), name
			}
		}
		if tagRanks[name] > tagRanks[fields.tag.name] {
			fields.tag = replyTag{name, value.Raw}
		}
		if name == modelField && value.Str != "" {
			model = replyTag{name, value.Raw}
		}
		fields.mayBePart = fields.mayBePart || partFields[name]
		fields.hasObject = fields.hasObject || objectIn(value) != ""
		return true
	})
	isKnown, isCached := c.isKnown[kind.Sum64()]
	if !isCached {
		isKnown = probe.IsKnownMessage(object)
		c.isKnown[kind.Sum64()] = isKnown
	}
	if isKnown { // In a dialect, the other fields may change within one reply.
		fields.tag = model
	}
	fields.isKnown, fields.isRecord = isKnown, hasMessage && fields.time != ""
	return fields
}

// findEvent returns an event that lies at most that many levels inside another program's object, or "".
func (c *kindCache) findEvent(object string, fields objectFields, levels int) (event string) {
	if !fields.hasObject || levels == 0 {
		return ""
	}
	gjson.Parse(object).ForEach(func(_, value gjson.Result) bool {
		nested := objectIn(value)
		if nested == "" {
			return true
		}
		if inner := c.survey(nested); inner.isKnown || inner.mayBePart && isLangChainChunk(gjson.Parse(nested)) {
			event = nested
		} else {
			event = c.findEvent(nested, inner, levels-1)
		}
		return event == ""
	})
	return event
}

// objectIn returns the object that a field is or has as a string of JSON, as Bedrock's bytes do, or else "".
func objectIn(value gjson.Result) string {
	if value.IsObject() {
		return value.Raw
	} else if strings.HasPrefix(value.Str, `{"`) && isJSON(value.Str) {
		return value.Str
	}
	return ""
}
