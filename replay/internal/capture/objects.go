package capture

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/replay/internal/printed"
)

// scanObject adds the entry for the JSON or the printed object that e's text starts with, and returns the text after
// it. isObject is false if that text is only prose in braces.
func (s *lineScanner) scanObject(e entry) (rest string, isObject bool) {
	// A long text may be many objects in a row, and isJSON would copy all of it for each.
	if e.isWhole = len(e.text) < shortBytes && isJSON(e.text); !e.isWhole {
		value, source := s.parse(e)
		// JSON that a server got wrong is its fault to show, and is not mended.
		isMeantAsJSON := strings.HasPrefix(e.text, `{"`) || e.text == "{"
		switch {
		case value.IsWhole && isJSON(source):
			e.text, rest, e.isWhole = source, value.Rest, true
			if strings.Contains(source, "\n") {
				e.text = gjson.Get(source, "@ugly").Raw
			}
		case value.IsWhole && value.IsAbridged && strings.Contains(source, `":`): // It is JSON with dots typed in.
			e.text, rest, e.isWhole, e.isAbridged = value.JSON, value.Rest, true, true
		case isMeantAsJSON && (e.kind == sseData || !value.IsWhole && !printed.IsOpen(e.text)):
		case value.IsWhole:
			e.text, rest = value.JSON, value.Rest
			e.isWhole, e.isPrinted, e.isAbridged = true, true, value.IsAbridged
		case probe.IsKnownMessage(value.JSON):
			e.text = value.JSON
		case !isMeantAsJSON && !e.isAlone:
			return "", false
		}
	}
	// A time may follow the event, if it surely is one and nothing stands in front.
	if len(rest) <= maxSuffixBytes && strings.ContainsAny(rest, digits) && !strings.ContainsAny(e.prefix, digits) {
		if time := findTimestamp(rest); findPayload(rest, 0) < 0 && (time.isSurelyTime() || time.rank() == rankEpoch) {
			e.prefix += rest
		}
	}
	s.interpret(e)
	return rest, true
}

// eventWords has a part of some field's name from every event, and every part of one, that matters to a stream.
var eventWords = strings.Fields(`delta content text choices candidates type done token message function role metadata
	stop error response data: [DONE]`)

// mayBePrintedEvent takes the rest of a line, from the start of an object.
func mayBePrintedEvent(text string) bool {
	return printed.IsOpen(text) || slices.ContainsFunc(eventWords, func(word string) bool {
		return strings.Contains(text, word)
	})
}

// shortBytes of JSON cannot nest deeply enough to overflow the stack of gjson's recursive check.
const shortBytes = 64 << 10

// isJSON is json.Valid, but quicker for a short text.
func isJSON(text string) bool {
	if len(text) < shortBytes {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// parse reads the object that an entry's text starts with, through any further lines that it takes.
// source is the object as the file has it.
func (s *lineScanner) parse(e entry) (value printed.Value, source string) {
	parse := printed.Parse
	if startsModelFields(e.text) {
		parse = printed.ParseFields
	}
	if s.from != nil && printed.IsOpen(e.text) {
		return (&indentedObject{first: e, from: s.from}).read(parse)
	}
	value = parse(e.text, nil)
	return value, strings.TrimSpace(strings.TrimSuffix(e.text, value.Rest))
}

// interpret adds the entry of an object, or those of the messages that a logger has wrapped in it.
func (s *lineScanner) interpret(e entry) {
	if named := s.namedTime(e.text); named != "" {
		e.prefix, e.hasNamedTime = named, true
	}
	fields := s.kinds.survey(e.text)
	e.tag = cmp.Or(e.tag, fields.tag)
	hasText := s.TextField != "" && gjson.Get(e.text, s.TextField).Exists()
	wrapper := e // Its time is that of whatever it wraps. An event's own field may have the server's time.
	if e.kind == bareJSON && !e.hasNamedTime && fields.time != "" {
		wrapper.prefix = fields.time
	}
	switch {
	case fields.isKnown || hasText:
		if e.isKnown = true; e.isPrinted {
			e.text = withAPINames(e.text)
		}
	case e.kind == sseData && !e.isPrinted:
	case !fields.isRecord && fields.mayBePart && e.completePart():
	case s.unwrap(wrapper, fields):
		return
	}
	if !fields.isKnown && wrapper.prefix != e.prefix && !strings.ContainsAny(e.prefix, digits) {
		e.prefix, e.hasOwnTime = wrapper.prefix, true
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
	if len(s.found) == before {
		const levels = 2
		if inner := s.kinds.findEvent(e.text, fields, levels); inner != "" {
			wrapped := e
			wrapped.isWrapped = true
			// LangChain's astream_events reports each of a model's chunks again as its chain's.
			wrapped.text, wrapped.isRepeat = inner, gjson.Get(e.text, "event").Str == "on_chain_stream"
			s.interpret(wrapped)
		}
	}
	for i := before; i < len(s.found); i++ {
		inner := &s.found[i]
		inner.hasNamedTime, inner.tag = inner.hasNamedTime || e.hasNamedTime, cmp.Or(e.tag, inner.tag)
	}
	if len(s.found) == before && fields.isRecord {
		s.found = append(s.found, entry{kind: prose, text: e.text, prefix: e.prefix})
	}
	return len(s.found) > before
}
