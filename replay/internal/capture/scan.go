package capture

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
)

// maxPrefixBytes bounds the search for an event's start, so that long prose costs little.
const maxPrefixBytes = 300

// payloadStarts match the start of what a line may hold after its prefix.
var payloadStarts = []string{
	`b['"]`, `'(?:data|event):`, // Python's repr of bytes, and of a string
	`data:`, `event:`, `error: \{`, `id: ?\S*$`, `retry:`, // SSE fields
	`HTTP/[\d.]+ [1-9]\d\d\b`,
	`\{\s*$`, `\{\s*"`,
	regexp.QuoteMeta(probe.DoneMessage),
	`: `, `:$`, // an SSE comment
}

var (
	payloadStart = regexp.MustCompile(`(?:^|[\s\]):=|>])(` + strings.Join(payloadStarts, "|") + `)`)
	endsWithTime = regexp.MustCompile(`[\t ]+(\d{1,2}:\d\d:\d\d(?:[.,]\d+)?(?:\s?[AP]M)?)\s*$`)
	headerField  = regexp.MustCompile(`(?:^|\s)([A-Za-z][\w-]*):(?: (.*))?$`)
	// atMostTime matches a text that has nothing but a time and punctuation, or is empty.
	atMostTime = regexp.MustCompile(`^(?:[\d\s.,:+\-/\[\]()<>|=TZ]|[mnuµ]?s\b|[A-Z][a-z]{2} +\d|[AP]M|t=)*$`)
)

// scanEntries classifies every line, and leaves to resolveEntries whatever needs the whole file.
// lineNumbers has each line's place in the file, from which curl's own lines have been taken out.
func scanEntries(content string, lineNumbers []int) []entry {
	var lines []string
	for _, line := range textfile.Lines(content) {
		lines = append(lines, line)
	}
	entries := make([]entry, 0, len(lines))
	inHeaders := false
	for i := 0; i < len(lines); i++ {
		e := scanLine(lines[i])
		e.line = lineNumbers[min(i, len(lineNumbers)-1)]
		switch {
		case e.kind == statusLine:
			inHeaders = true
		case e.kind == blank || e.hasMessage():
			inHeaders = false
		case inHeaders:
			if field := headerField.FindStringSubmatch(lines[i]); field != nil {
				e.kind, e.name, e.text = headerLine, strings.ToLower(field[1]), strings.TrimSpace(field[2])
			}
		}
		if e.hasMessage() && e.text == "{" {
			if object, used := readIndentedObject(lines[i+1:]); used > 0 {
				e.text, i = object, i+used
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func scanLine(line string) entry {
	// Most lines of a bare body are like this, and are spared the patterns.
	if strings.HasPrefix(line, "data: {") && strings.HasSuffix(line, "}") {
		return entry{kind: sseData, text: line[len("data: "):]}
	}
	if e, ok := scanJSONLogLine(line); ok {
		return e
	}
	head := line[:min(len(line), maxPrefixBytes)]
	for from := 0; ; {
		match := payloadStart.FindStringSubmatchIndex(head[from:])
		if match == nil {
			return scanOtherLine(line, head)
		}
		start := from + match[2]
		if e, ok := scanPayload(line[:start], line[start:]); ok {
			return e
		}
		from = start + 1
	}
}

// scanOtherLine reads a line with no payload. It keeps the line's time, which may be that of an event next to it.
func scanOtherLine(line, head string) entry {
	if atMostTime.MatchString(head) {
		return entry{kind: blank, text: line, time: findTimestamp(head)}
	}
	e := entry{kind: prose, text: line}
	if isFirst := startsWithTime.MatchString(head); isFirst || strings.Contains(head, ":") {
		// Prose is full of numbers, so one counts only at the start, and only if it looks like a time.
		if found := findTimestamp(head); found.isClock() || isFirst && found.rank() > rankWhole {
			e.time = found
		}
	}
	return e
}

// scanJSONLogLine unwraps a line of a JSON logger, or of Docker's log file.
func scanJSONLogLine(line string) (e entry, ok bool) {
	if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}") {
		return e, false
	}
	var logged, when gjson.Result
	gjson.Parse(line).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "msg", "message", "log", "line":
			logged = value
		case "ts", "time", "timestamp", "@timestamp", "asctime":
			when = value
		}
		return true
	})
	if logged.Type != gjson.String || !when.Exists() {
		return e, false
	}
	e = scanLine(strings.TrimSpace(logged.Str))
	e.time = findTimestamp(strings.Trim(when.Raw, `"`))
	return e, true
}

// scanPayload reads a line that is split at a match of payloadStart. ok is false if the match was only prose.
func scanPayload(prefix, payload string) (e entry, ok bool) {
	if row, isRow := scanBrowserRow(prefix, payload); isRow {
		return row, true
	}
	e.time, e.prefix = findFinestTimestamp(prefix), prefix
	if literal, isLiteral := unquotePython(payload); isLiteral {
		e.kind, e.text = rawBytes, literal
		return e, true
	}
	field, value, _ := strings.Cut(payload, ":")
	value = strings.TrimSpace(value)
	isObject := strings.HasPrefix(value, "{")
	isDone := strings.TrimSpace(payload) == probe.DoneMessage ||
		field == "data" && strings.HasPrefix(value, probe.DoneMessage)
	// After other words, a field's name is more likely a word of their sentence.
	isAlone := atMostTime.MatchString(prefix)
	// A colon that touches the time, or that an event follows, is a logger's separator.
	isSeparator := prefix != "" && !strings.HasSuffix(prefix, " ") || isObject || strings.HasPrefix(value, "data:")
	switch {
	case payload[0] == '{':
		e.kind, e.text = bareJSON, leadingObject(strings.TrimSpace(payload))
	case isDone:
		e.kind, e.text = sseData, probe.DoneMessage
	case strings.HasPrefix(payload, "HTTP/") && isAlone:
		e.kind, e.text = statusLine, payload
	case field == "data" && (isAlone || isObject):
		e.kind, e.text = sseData, leadingObject(value)
	case field == "error" && isAlone:
		e.kind, e.name, e.text = sseData, field, leadingObject(value)
	case field == "event" && value != "" && !strings.Contains(value, " "):
		e.kind, e.text = eventName, value
	case field == "" && isAlone && !isSeparator:
		e.kind, e.text = comment, value
	case (field == "id" || field == "retry") && isAlone:
		e.kind = headerLine // With no name it is neither used nor counted as skipped.
	default:
		return e, false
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
	e = entry{kind: sseData, prefix: prefix, text: dataColumn, time: findTimestamp(timeColumn)}
	// A browser shows "message" for an event that has no name.
	if columns := strings.Fields(prefix); len(columns) > 0 && columns[len(columns)-1] != "message" {
		e.name = columns[len(columns)-1]
	}
	return e, true
}

// leadingObject drops whatever a logger wrote after an event's JSON.
func leadingObject(text string) string {
	if !strings.HasPrefix(text, "{") || strings.HasSuffix(text, "}") {
		return text
	}
	return leadingJSON(text)
}

// leadingJSON returns the JSON value that a text starts with, or the whole text if there is none.
func leadingJSON(text string) string {
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&value) != nil {
		return text
	}
	return string(value)
}

// readIndentedObject reads an object whose opening brace ended the line before. used is 0 if it is not valid JSON.
func readIndentedObject(lines []string) (compact string, used int) {
	source := &lineReader{lines: lines, rest: "{"}
	var object json.RawMessage
	if json.NewDecoder(source).Decode(&object) != nil {
		return "", 0
	}
	return gjson.GetBytes(object, "@ugly").Raw, source.used
}

// A lineReader returns at most one line from each Read, so that it knows how many a decoder needed.
type lineReader struct {
	lines []string
	used  int
	rest  string
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.rest == "" && r.used < len(r.lines) {
		r.rest, r.used = r.lines[r.used]+"\n", r.used+1
	}
	n, err := strings.NewReader(r.rest).Read(p)
	r.rest = r.rest[n:]
	return n, err
}

// unquotePython undoes the repr of bytes or of a string. If the literal is clipped, it returns the part that is there.
func unquotePython(repr string) (string, bool) {
	repr, isBytes := strings.CutPrefix(strings.TrimSpace(repr), "b")
	if repr == "" || repr[0] != '\'' && repr[0] != '"' {
		return "", false
	}
	var out strings.Builder
	for quote, rest := repr[0], repr[1:]; rest != "" && rest[0] != quote; {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			break
		}
		if rest = tail; multibyte || !isBytes {
			out.WriteRune(r)
		} else {
			out.WriteByte(byte(r))
		}
	}
	return out.String(), true
}
