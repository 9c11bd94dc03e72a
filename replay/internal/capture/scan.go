package capture

import (
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/replay/internal/printed"
)

// maxPrefixBytes bounds the search for an event's start, so that long prose costs little.
const maxPrefixBytes = 300

var (
	statusStart  = regexp.MustCompile(`^HTTP/[\d.]+ [1-9]\d\d\b`)
	endsWithTime = regexp.MustCompile(`[\t ]+(\d{1,2}:\d\d:\d\d(?:[.,]\d+)?(?:\s?[AP]M)?)\s*$`)
	timeAndMarks = regexp.MustCompile(`^(?:[\d\s.,:+\-/\[\]()<>|=TZ]|[mnuµ]?s\b|[A-Z][a-z]{2} +\d|[AP]M|t=)*$`)
)

// A lineScanner says what single lines hold, and leaves to resolveEntries whatever needs the whole file.
// It runs on every line of logs that are mostly prose, so it tries a pattern only after a quicker test.
type lineScanner struct {
	Options
	from  *section // It has the further lines of an indented object, and may be nil.
	kinds kindCache

	// wantsOnlyKnown says that objects in no known dialect are of no more use, so most printed ones need no parsing.
	wantsOnlyKnown bool
	found          []entry
}

// scan returns the messages on a line, or else one entry for the whole line. The result is valid until the next call.
func (s *lineScanner) scan(line string) []entry {
	s.found = s.found[:0]
	if s.scanText(line, ""); len(s.found) == 0 {
		s.found = append(s.found, otherLine(line))
	}
	// A logger may write objects of its own beside an event.
	if slices.ContainsFunc(s.found, func(e entry) bool { return e.isKnown }) {
		s.found = slices.DeleteFunc(s.found, func(e entry) bool { return !e.isKnown })
	}
	for i := range s.found[1:] {
		s.found[1+i].isGlued = true
	}
	return s.found
}

// scanText adds an entry for each payload in a text. timeText stands for the prefix of each, unless it is "".
func (s *lineScanner) scanText(text, timeText string) {
	prefix, previous := "", blank
	const maxPerLine = 500_001 // This is past the limit on a stream's events.
	for from := 0; len(s.found) < maxPerLine; {
		start := findPayload(text, from)
		if start < 0 {
			return
		}
		e, ok := scanPayload(prefix+text[:start], text[start:])
		if !ok || previous != blank && !e.hasMessage() {
			from = start + 1
			continue
		}
		if previous == sseData && start == 0 {
			e.kind = sseData
		}
		if timeText != "" {
			e.prefix = timeText
		}
		if !e.startsValue() {
			s.found = append(s.found, e)
			return
		}
		if s.wantsOnlyKnown && !strings.HasPrefix(e.text, `{"`) && !mayBePrintedEvent(e.text) {
			return
		}
		if rest, isObject := s.scanObject(e); isObject {
			text, from, prefix, previous = rest, 0, e.prefix, e.kind
			prefix = prefix[:min(len(prefix), maxPrefixBytes)]
		} else {
			from = start + 1
		}
	}
}

// findPayload returns the first index, at or after from, at which a payload may start, or -1.
func findPayload(text string, from int) int {
	for i := from; i < min(len(text), maxPrefixBytes); i++ {
		if i > 0 {
			switch text[i-1] {
			case ' ', '\t', '\n', '[', ']', '(', ')', ':', '=', '|', '>', ',':
			default:
				continue
			}
		}
		if startsPayload(text[i:]) {
			return i
		}
	}
	return -1
}

func startsPayload(text string) bool {
	switch c := text[0]; c {
	case '{':
		return printed.StartsObject(text)
	case '[':
		return strings.HasPrefix(text, probe.DoneMessage)
	case ':': // an SSE comment
		return text == ":" || text[1] == ' '
	case 'b', '\'', '"':
		return startsLiteral(text)
	case 'H':
		return strings.HasPrefix(text, "HTTP/") && statusStart.MatchString(text) || printed.StartsCall(text)
	case 'd':
		return strings.HasPrefix(text, "data:")
	case 'e':
		return strings.HasPrefix(text, "event:") || strings.HasPrefix(text, "error: {")
	case 'r':
		return strings.HasPrefix(text, "retry:")
	case 'i':
		id, isID := strings.CutPrefix(text, "id:")
		return isID && !strings.ContainsAny(strings.TrimPrefix(id, " "), " \t") || startsModelFields(text)
	default:
		return 'A' <= c && c <= 'Z' && printed.StartsCall(text) || startsModelFields(text)
	}
}

// startsLiteral reports whether a text starts with a quoted part of a body: Python's bytes, or a string of SSE.
func startsLiteral(text string) bool {
	if text[0] == 'b' {
		return strings.HasPrefix(text, "b'") || strings.HasPrefix(text, `b"`)
	}
	isQuoted := text[0] == '\'' || text[0] == '"'
	return isQuoted && (strings.HasPrefix(text[1:], "data:") || strings.HasPrefix(text[1:], "event:"))
}

// startsModelFields reports whether a text starts as Python's print of a chunk from LangChain, Ollama or Google does,
// which has the fields and no class's name.
func startsModelFields(text string) bool {
	switch text[0] {
	case 'c':
		return strings.HasPrefix(text, "content=") || strings.HasPrefix(text, "candidates=[")
	case 'm':
		return strings.HasPrefix(text, "model='")
	}
	return strings.HasPrefix(text, "id='")
}

// atMostTime reports whether a text has nothing but a time and punctuation, or is empty.
func atMostTime(text string) bool {
	const longestWord = len("Jan")
	letters := 0
	for i := range len(text) {
		if lower := text[i] | 0x20; lower < 'a' || lower > 'z' {
			letters = 0
		} else if letters++; letters > longestWord {
			return false
		}
	}
	return text == "" || timeAndMarks.MatchString(text)
}

// otherLine is the entry of a line with no payload.
func otherLine(line string) entry {
	e := entry{kind: prose, text: line}
	if isOmission(line) {
		e.kind = omission
	} else if atMostTime(e.head()) {
		e.kind = blank
	}
	return e
}

// scanPayload reads a line that is split where findPayload said. ok is false if that was only prose.
// The text of an entry with an object runs to the end of the line, until scanObject has cut it.
func scanPayload(prefix, payload string) (e entry, ok bool) {
	if row, isRow := scanBrowserRow(prefix, payload); isRow {
		return row, true
	}
	e.prefix = prefix
	if payload[0] == '{' {
		e.kind, e.text = bareJSON, strings.TrimSpace(payload)
		return e, true
	}
	field, value, _ := strings.Cut(payload, ":")
	plainText := strings.TrimPrefix(value, " ")
	value = strings.TrimSpace(value)
	isObject := strings.HasPrefix(value, "{") || printed.StartsCall(value)
	// A colon that touches the time, or that an event follows, is a logger's separator.
	isSeparator := prefix != "" && !strings.HasSuffix(prefix, " ") || isObject || strings.HasPrefix(value, "data:")
	// After other words, a field's name is more likely a word of their sentence. So most cases ask for atMostTime.
	switch {
	case field == "":
		e.kind, e.text, e.isAlone = comment, value, !isSeparator && atMostTime(prefix)
		return e, e.isAlone
	case startsLiteral(payload):
		e.kind = rawBytes
		e.text, _, _ = printed.Unquote(payload)
		e.isKnown = strings.Contains(e.text, "data:") || probe.IsKnownMessage(e.text)
	case strings.TrimSpace(payload) == probe.DoneMessage,
		field == "data" && strings.HasPrefix(value, probe.DoneMessage):
		e.kind, e.text, e.isKnown = sseData, probe.DoneMessage, true
	case strings.HasPrefix(payload, "HTTP/"):
		e.kind, e.text = statusLine, payload
		return e, atMostTime(prefix)
	case field == "data":
		if e.kind, e.text, e.isAlone = sseData, value, atMostTime(prefix); !isObject {
			e.text = plainText
		}
		return e, e.isAlone || isObject
	case field == "error":
		e.kind, e.name, e.text, e.isAlone = sseData, field, value, atMostTime(prefix)
		return e, e.isAlone
	case field == "event":
		e.kind, e.text = eventName, value
		return e, value != "" && !strings.Contains(value, " ")
	case field == "id" || field == "retry":
		e.kind = headerLine // With no name it is neither used nor counted as skipped.
		return e, atMostTime(prefix)
	default:
		e.kind, e.text = bareJSON, strings.TrimSpace(payload)
		return e, payload[0] != '['
	}
	return e, true
}

// scanBrowserRow reads a row of a browser's EventStream tab, whose columns are the id, type, data and time.
func scanBrowserRow(prefix, payload string) (e entry, ok bool) {
	if payload[0] != '{' && payload[0] != '[' || strings.HasSuffix(payload, "}") {
		return e, false
	}
	const maxTimeBytes = 40
	from := max(0, len(payload)-maxTimeBytes)
	match := endsWithTime.FindStringSubmatchIndex(payload[from:])
	if match == nil {
		return e, false
	}
	dataColumn, timeColumn := payload[:from+match[0]], payload[from+match[2]:]
	e = entry{kind: sseData, prefix: timeColumn, text: dataColumn, isAlone: true}
	// A browser shows "message" for an event that has no name.
	if columns := strings.Fields(prefix); len(columns) > 0 && columns[len(columns)-1] != "message" {
		e.name = columns[len(columns)-1]
	}
	return e, true
}
