package wire

import "strings"

// jsonSplitter emits each top-level object of a body, or each element of a
// body that is one array. Objects may be one a line or indented.
type jsonSplitter struct {
	array bool
	open  partial

	depth             int
	stray             bool // inside a line that is no object
	inString, escaped bool
	previous          byte
}

func (s *jsonSplitter) feed(data string, offset int, emit func(Frame)) int {
	from := 0 // where the open frame's bytes begin in data
	for i := range len(data) {
		c := data[i]
		if s.isCutShortAt(c) {
			s.deliver(data[from:i], offset+i, emit)
		}
		s.previous = c
		switch {
		case s.stray:
		case s.depth > 0:
			if s.scan(c); s.depth == 0 {
				s.deliver(data[from:i+1], offset+i+1, emit)
			}
		case c == '{':
			from, s.depth = i, 1
		case c <= ' ', s.array && (c == '[' || c == ',' || c == ']'):
		default:
			from, s.stray = i, true
		}
	}
	if s.stray || s.depth > 0 {
		s.open.WriteString(data[from:])
	}
	return s.open.Len()
}

// isCutShortAt reports whether c shows that the open frame will never close,
// so that one bad line does not swallow the rest of the stream.
func (s *jsonSplitter) isCutShortAt(c byte) bool {
	if c == '\n' {
		return s.stray || s.inString
	}
	return c == '{' && s.previous == '\n' && s.depth > 0 && !s.array
}

func (s *jsonSplitter) scan(c byte) {
	switch {
	case s.escaped:
		s.escaped = false
	case c == '"':
		s.inString = !s.inString
	case s.inString:
		s.escaped = c == '\\'
	case c == '{':
		s.depth++
	case c == '}':
		s.depth--
	}
}

func (s *jsonSplitter) deliver(tail string, end int, emit func(Frame)) {
	text := s.open.finish(tail)
	frame := Frame{Data: strings.TrimRight(text, "\r\n"), Start: end - len(text), End: end}
	if s.stray {
		frame.Shape = Stray
	}
	s.depth, s.stray, s.inString, s.escaped = 0, false, false, false
	emit(frame)
}

func (s *jsonSplitter) close(offset int, emit func(Frame)) {
	if s.open.Len() > 0 {
		s.deliver("", offset, emit)
	}
}
