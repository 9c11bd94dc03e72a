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

// An entry is one line of a log, or the several that one indented object takes.
type entry struct {
	line   int
	stamp  stamp
	kind   entryKind
	name   string // an SSE event's, or a header's
	text   string
	prefix string // what stands before an event on its line
}

type entryKind uint8

const (
	blank entryKind = iota
	prose
	statusLine
	headerLine
	eventName
	comment
	sseData
	bareJSON
	rawBytes // a Python literal that holds a read, line ends and all
)

func (e entry) isEvent() bool { return e.kind >= comment }

// longestPrefix bounds the search for an event's start, so that long prose costs little.
const longestPrefix = 300

var (
	payloadStart = regexp.MustCompile(`(?:^|[\s\]):=|>])(b['"]|'(?:data|event):|data:|event:|error: \{|id: ?\S*$|retry:|HTTP/[\d.]+ [1-9]\d\d\b|\{\s*$|\{\s*"|` + regexp.QuoteMeta(probe.DoneMessage) + `|: |:$)`)
	timeAtEnd    = regexp.MustCompile(`[\t ]+(\d{1,2}:\d\d:\d\d(?:[.,]\d+)?(?:\s?[AP]M)?)\s*$`)
	headerField  = regexp.MustCompile(`(?:^|\s)([A-Za-z][\w-]*):(?: (.*))?$`)
	onlyStamp    = regexp.MustCompile(`^(?:[\d\s.,:+\-/\[\]()<>|=TZ]|[mnuµ]?s\b|[A-Z][a-z]{2} +\d|[AP]M|t=)*$`)
)

// scanEntries classifies every line. It decides nothing that needs the whole file.
// numbers has each line's place in the file.
func scanEntries(content string, numbers []int) []entry {
	var lines []string
	for _, line := range textfile.Lines(content) {
		lines = append(lines, line)
	}
	entries := make([]entry, 0, len(lines))
	inHeaders := false
	for i := 0; i < len(lines); i++ {
		e := scanLine(lines[i])
		e.line = numbers[min(i, len(numbers)-1)]
		if inHeaders = e.kind == statusLine || inHeaders && e.kind != blank && !isData(e); inHeaders && e.kind != statusLine {
			if field := headerField.FindStringSubmatch(lines[i]); field != nil {
				e.kind, e.name, e.text = headerLine, strings.ToLower(field[1]), strings.TrimSpace(field[2])
			}
		}
		if isData(e) && e.text == "{" {
			if object, used := indentedObject(lines[i+1:]); used > 0 {
				e.text, i = object, i+used
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func isData(e entry) bool { return e.kind >= sseData }

func scanLine(line string) entry {
	if strings.HasPrefix(line, "data: {") && strings.HasSuffix(line, "}") { // most lines of a bare body
		return entry{kind: sseData, text: line[len("data: "):]}
	}
	if e, ok := scanStructuredLine(line); ok {
		return e
	}
	head := line[:min(len(line), longestPrefix)]
	for from := 0; ; {
		at := payloadStart.FindStringSubmatchIndex(head[from:])
		if at == nil {
			break
		}
		prefix, payload := line[:from+at[2]], line[from+at[2]:]
		if e, ok := scanPayload(prefix, payload); ok {
			return e
		}
		from += at[2] + 1
	}
	e := entry{kind: prose, text: line}
	if onlyStamp.MatchString(head) {
		e.kind = blank
	}
	if e.kind == blank || stampFirst.MatchString(head) || strings.Contains(head, ":") {
		if found, ok := findStamp(head); ok && (found.shape != number || e.kind == blank || found.rank() > 1 && stampFirst.MatchString(head)) {
			e.stamp = found
		}
	}
	return e
}

// scanStructuredLine unwraps a line of a JSON logger, or of Docker's log file.
func scanStructuredLine(line string) (e entry, ok bool) {
	if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}") {
		return e, false
	}
	var message, when gjson.Result
	gjson.Parse(line).ForEach(func(name, value gjson.Result) bool {
		switch name.Str {
		case "msg", "message", "log", "line":
			message = value
		case "ts", "time", "timestamp", "@timestamp", "asctime":
			when = value
		}
		return true
	})
	if message.Type != gjson.String || !when.Exists() {
		return e, false
	}
	e = scanLine(strings.TrimSpace(message.Str))
	e.stamp, _ = findStamp(strings.Trim(when.Raw, `"`))
	return e, true
}

// leadingObject drops whatever a logger wrote after an event's JSON.
func leadingObject(text string) string {
	var object json.RawMessage
	if strings.HasPrefix(text, "{") && !strings.HasSuffix(text, "}") && json.NewDecoder(strings.NewReader(text)).Decode(&object) == nil {
		return string(object)
	}
	return text
}

func scanPayload(prefix, payload string) (e entry, ok bool) {
	e.stamp, e.prefix = findFinestStamp(prefix), prefix
	if tail := max(0, len(payload)-40); !strings.HasSuffix(payload, "}") { // a row from a browser: id, type, data, time
		if at := timeAtEnd.FindStringSubmatchIndex(payload[tail:]); at != nil && (payload[0] == '{' || payload[0] == '[') {
			e.stamp, _ = findStamp(payload[tail+at[2]:])
			e.kind, e.text = sseData, payload[:tail+at[0]]
			if words := strings.Fields(prefix); len(words) > 0 && words[len(words)-1] != "message" {
				e.name = words[len(words)-1]
			}
			return e, true
		}
	}
	if literal, isLiteral := unquotePython(payload); isLiteral {
		e.kind, e.text = rawBytes, literal
		return e, true
	}
	field, value, _ := strings.Cut(payload, ":")
	value, alone := strings.TrimSpace(value), onlyStamp.MatchString(prefix)
	switch {
	case payload[0] == '{':
		e.kind, e.text = bareJSON, leadingObject(strings.TrimSpace(payload))
	case strings.TrimSpace(payload) == probe.DoneMessage, field == "data" && strings.HasPrefix(value, probe.DoneMessage):
		e.kind, e.text = sseData, probe.DoneMessage
	case strings.HasPrefix(payload, "HTTP/") && alone:
		e.kind, e.text = statusLine, payload
	case field == "data" && (alone || strings.HasPrefix(value, "{")):
		e.kind, e.text = sseData, leadingObject(value)
	case field == "error" && alone:
		e.kind, e.name, e.text = sseData, field, leadingObject(value)
	case field == "event" && !strings.Contains(value, " ") && value != "":
		e.kind, e.text = eventName, value
	case field == "" && alone && (prefix == "" || strings.HasSuffix(prefix, " ")) && !strings.HasPrefix(value, "data:") && !strings.HasPrefix(value, "{"):
		e.kind, e.text = comment, value
	case (field == "id" || field == "retry") && alone:
		e.kind = headerLine // understood, and of no use
	default:
		return e, false
	}
	return e, true
}

// indentedObject reads an object whose opening brace ended the line before.
func indentedObject(lines []string) (compact string, used int) {
	source := &lineReader{lines: lines, rest: "{"}
	var object json.RawMessage
	if json.NewDecoder(source).Decode(&object) != nil {
		return "", 0
	}
	return gjson.GetBytes(object, "@ugly").Raw, source.used
}

// A lineReader gives out one line a read, so that it knows how many were needed.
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

// unquotePython undoes the repr of bytes or of a string. A clipped one gives what it has.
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
