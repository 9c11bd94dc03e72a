package curl

import "strings"

// A bodyLine follows the line of the body that is being written, since curl interrupts it at any byte.
type bodyLine struct {
	start             string // its first prefixBytes
	last              byte
	depth             int // of JSON objects
	inString, escaped bool
}

// add takes text that has no newline, or has one as its last byte.
func (l *bodyLine) add(text string) {
	if strings.HasSuffix(text, "\n") {
		*l = bodyLine{}
		return
	}
	l.start, l.last = l.start+text[:min(len(text), prefixBytes-len(l.start))], text[len(text)-1]
	for i := range len(text) {
		switch c := text[i]; {
		case l.escaped:
			l.escaped = false
		case c == '"':
			l.inString = !l.inString
		case l.inString:
			l.escaped = c == '\\'
		case c == '{':
			l.depth++
		case c == '}':
			l.depth--
		}
	}
}

func (l *bodyLine) isEmpty() bool { return l.start == "" }

// holdsJSON reports whether the line is an object, alone or as an event's data.
func (l *bodyLine) holdsJSON() bool {
	return strings.HasPrefix(strings.TrimPrefix(strings.TrimPrefix(l.start, "data:"), " "), "{")
}

// isOpen reports whether an event's line cannot end here.
func (l *bodyLine) isOpen() bool {
	isPartOf := func(field string) bool { return !l.isEmpty() && strings.HasPrefix(field, l.start) }
	return l.depth > 0 || l.inString || isPartOf("data: ") || isPartOf("event: ")
}

// isWhole reports whether the line is an event that lacks only its newline.
func (l *bodyLine) isWhole() bool {
	return !l.isOpen() && (l.last == '}' && l.holdsJSON() || l.last == ']' && l.start == "data: [DONE]"[:prefixBytes])
}
