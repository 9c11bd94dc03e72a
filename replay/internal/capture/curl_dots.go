package capture

import (
	"regexp"
	"strings"

	"tokbeat/probe"
)

// endOfPlainLine finds the dot that ends a line with no JSON, such as "event: response.created".
var endOfPlainLine = regexp.MustCompile(`\r|\.(\.|data:|event:|id:|retry:|: |$)`)

// restoreNewlines turns back the line feeds that curl --trace-ascii wrote as dots. A dot is taken for one wherever SSE
// or JSON could not have a real dot.
func restoreNewlines(reads []probe.Read) {
	var joined strings.Builder
	for _, read := range reads {
		joined.WriteString(read.Data)
	}
	text := []byte(joined.String())
	for i := 0; i < len(text); {
		rest := joined.String()[i:]
		value := strings.TrimLeft(strings.TrimPrefix(rest, "data:"), " ")
		switch {
		case text[i] == '.':
			text[i] = '\n'
			i++
		case strings.IndexByte("\r\n [],", text[i]) >= 0:
			i++
		case strings.HasPrefix(value, "{"):
			i = restoreInObject(text, len(text)-len(value))
		default:
			end := endOfPlainLine.FindStringIndex(rest)
			if end == nil {
				end = []int{len(rest)}
			}
			i += end[0]
		}
	}
	for i := range reads {
		size := len(reads[i].Data)
		reads[i].Data, text = string(text[:size]), text[size:]
	}
}

// restoreInObject restores the line feeds of indented JSON, and returns where the object ends.
func restoreInObject(text []byte, start int) (end int) {
	isDigit := func(i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }
	depth, inString := 0, false
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '.' && (!isDigit(i-1) || !isDigit(i+1)):
			text[i] = '\n'
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
