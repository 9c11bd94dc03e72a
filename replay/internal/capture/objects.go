package capture

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/replay/internal/printed"
)

// scanObject adds the entry for the JSON or the printed object that e's text starts with, and returns the text after
// it. isObject is false if that text is only prose in braces.
func (s *lineScanner) scanObject(e entry) (rest string, isObject bool) {
	if e.isWhole = isJSON(e.text); !e.isWhole {
		value, source := s.parse(e)
		// JSON that a server got wrong is its fault to show, and is not mended.
		isMeantAsJSON := strings.HasPrefix(e.text, `{"`) || e.text == "{"
		switch {
		case value.IsWhole && isJSON(source):
			e.text, rest, e.isWhole = source, value.Rest, true
			if strings.Contains(source, "\n") {
				e.text = gjson.Get(source, "@ugly").Raw
			}
		case e.kind == sseData && isMeantAsJSON:
		case value.IsWhole:
			e.text, rest = value.JSON, value.Rest
			e.isWhole, e.isPrinted, e.isAbridged = true, true, value.IsAbridged
		case probe.IsKnownMessage(value.JSON):
			e.text = value.JSON
		case !isMeantAsJSON && !e.isAlone:
			return "", false
		}
	}
	s.interpret(e)
	return rest, true
}

// isJSON is json.Valid, but quicker for a text that is too short to overflow the stack of gjson's recursive check.
func isJSON(text string) bool {
	const shortBytes = 64 << 10
	if len(text) < shortBytes {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// parse reads the object that an entry's text starts with, through any further lines that it takes.
// source is the object as the file has it.
func (s *lineScanner) parse(e entry) (value printed.Value, source string) {
	if startsModelFields(e.text) {
		return printed.ParseFields(e.text), ""
	}
	var lines strings.Builder
	var taken []numberedLine // the last few
	const maxUnread = 3
	isLong := false
	value = printed.Parse(e.text, func() (string, bool) {
		if s.from == nil || lines.Len() > maxLineBytes {
			return "", false
		}
		line, ok := s.from.nextLine()
		if !ok {
			return "", false
		}
		if taken = append(taken, line); len(taken) > maxUnread {
			taken, isLong = taken[1:], true
		}
		text := withoutRepeatedPrefix(line.text, e.prefix)
		if e.kind == sseData && strings.HasPrefix(text, "data:") {
			return "", false // joinDataLines puts such lines together.
		}
		lines.WriteString("\n" + text)
		return text, true
	})
	if isLong { // Its lines are not read again, so that a long object that never ends is read once.
		taken = taken[len(taken)-1:]
	}
	if !value.IsWhole && len(taken) > 0 {
		s.from.unread(taken)
	}
	source = e.text + lines.String()
	return value, strings.TrimSpace(source[:len(source)-len(value.Rest)])
}

// withoutRepeatedPrefix removes the time that a tool such as ts has put on every line of an indented object.
func withoutRepeatedPrefix(line, prefix string) string {
	if prefix == "" || strings.HasPrefix(line, " ") {
		return line
	}
	if rest, _ := cutShape(line, shapeOf(prefix)); strings.ContainsAny(line[:len(line)-len(rest)], "0123456789") {
		return rest
	}
	return line
}

// interpret adds the entry of an object, or those of the messages that a logger has wrapped in it.
func (s *lineScanner) interpret(e entry) {
	if named := s.namedTime(e.text); named != "" {
		e.prefix, e.hasNamedTime = named, true
	}
	fields := s.shapes.survey(e.text)
	hasText := s.TextField != "" && gjson.Get(e.text, s.TextField).Exists()
	if e.kind == bareJSON && !fields.isKnown && fields.time != "" && !e.hasNamedTime && (fields.isRecord || !hasText) {
		outer := e
		e.prefix = fields.time
		if !hasText && s.unwrap(e, fields) {
			return
		} else if !hasText {
			e = outer
		}
	}
	switch {
	case fields.isKnown || hasText:
		e.isKnown = true
		if e.isPrinted {
			e.text = withAPINames(e.text)
		}
	case e.kind == sseData && !e.isPrinted:
	case fields.mayBePart && e.completePart():
	case s.unwrap(e, fields):
		return
	}
	s.found = append(s.found, e)
}

// namedTime returns what the field that the user named for the time holds, or "".
func (s *lineScanner) namedTime(object string) string {
	if s.TimeField == "" {
		return ""
	}
	return timeText(s.TimeField, gjson.Get(object, s.TimeField))
}

// timeText writes a field's time as it would stand in front of a line.
func timeText(name string, value gjson.Result) string {
	if value.Type == gjson.Number {
		return value.Raw + parseTimeName(name).unit
	}
	return value.Str
}

// unwrap adds the entries of what a logger's record holds, and reports whether e is such a record.
func (s *lineScanner) unwrap(e entry, fields objectFields) bool {
	before := len(s.found)
	if fields.logged != "" && (fields.isRecord || e.hasNamedTime || strings.Contains(fields.logged, "data:")) {
		from := s.from
		s.from = nil // The lines that follow are other records.
		s.scanText(strings.TrimSpace(fields.logged), e.prefix)
		s.from = from
	}
	if inner := s.shapes.findEvent(e.text, fields); inner != "" && len(s.found) == before {
		wrapped := e
		wrapped.text = inner
		s.interpret(wrapped)
	}
	for i := range s.found[before:] {
		s.found[before+i].hasNamedTime = s.found[before+i].hasNamedTime || e.hasNamedTime
	}
	if len(s.found) == before && fields.isRecord {
		s.found = append(s.found, entry{kind: prose, text: e.text, prefix: e.prefix})
	}
	return len(s.found) > before
}

// objectFields is what one pass over an object's fields shows.
type objectFields struct {
	isKnown   bool   // A dialect recognises it.
	isRecord  bool   // It has a logger's message and time.
	mayBePart bool   // It has a field that a part of an event has, or none at all.
	hasObject bool   // A field holds another object.
	logged    string // the logger's message
	time      string
}

// A shapeCache remembers which kinds of object the dialects recognise, since asking them all takes longer than
// reading the line. Objects are of one kind if they have the same fields, of the same types, and name the same type.
type shapeCache struct {
	seed    maphash.Seed
	isKnown map[uint64]bool
}

func (c *shapeCache) survey(object string) (fields objectFields) {
	const maxShapes = 1 << 14
	if c.isKnown == nil || len(c.isKnown) > maxShapes {
		c.seed, c.isKnown = maphash.MakeSeed(), map[uint64]bool{}
	}
	var shape maphash.Hash
	shape.SetSeed(c.seed)
	fields.mayBePart = object == "{}"
	hasMessage := false
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		name := key.Str
		shape.WriteString(key.Raw)
		shape.WriteByte(byte(value.Type))
		if strings.HasSuffix(name, "type") || name == "object" {
			shape.WriteString(value.Str)
		}
		switch name {
		case "msg", "message", "log", "line":
			fields.logged, hasMessage = cmp.Or(fields.logged, value.Str), hasMessage || value.Type == gjson.String
		case "data", "chunk", "raw":
			fields.logged = cmp.Or(value.Str, fields.logged)
		case "t", "t_ms", "ts", "time", "timestamp", "@timestamp", "asctime", "elapsed", "elapsed_ms":
			fields.time = cmp.Or(fields.time, timeText(name, value))
		}
		fields.mayBePart = fields.mayBePart || partFields[name]
		fields.hasObject = fields.hasObject || value.IsObject()
		return true
	})
	isKnown, isCached := c.isKnown[shape.Sum64()]
	if !isCached {
		isKnown = probe.IsKnownMessage(object)
		c.isKnown[shape.Sum64()] = isKnown
	}
	fields.isKnown, fields.isRecord = isKnown, hasMessage && fields.time != ""
	return fields
}

// findEvent returns an event that lies one or two levels inside another program's object, or "".
func (c *shapeCache) findEvent(object string, fields objectFields) string {
	const levels = 2
	return c.findEventWithin(object, fields, levels)
}

func (c *shapeCache) findEventWithin(object string, fields objectFields, levels int) (event string) {
	if !fields.hasObject || levels == 0 {
		return ""
	}
	gjson.Parse(object).ForEach(func(_, value gjson.Result) bool {
		if !value.IsObject() {
			return true
		}
		if inner := c.survey(value.Raw); inner.isKnown || inner.mayBePart && isLangChainChunk(value) {
			event = value.Raw
		} else {
			event = c.findEventWithin(value.Raw, inner, levels-1)
		}
		return event == ""
	})
	return event
}
