package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// sseSplitter follows WHATWG HTML 9.2, but also emits what a browser drops:
// comments, stray lines, an unclosed last event, and events with no blank line between them.
type sseSplitter struct {
	line    partial
	afterCR bool // the last line ended in CR, so one LF is still to be skipped

	start   int // the offset of the open event, or -1 if none is open
	name    string
	earlier partial // the open event's data lines before the last
	data    string
	hasData bool

	dataEnd  int  // the offset at which the open event's last data line ends
	unframed bool // a blank line has been missing, so no event waits for one any more
}

func (s *sseSplitter) feed(data string, offset int, emit func(Frame)) int {
	hasCR := strings.IndexByte(data, '\r') >= 0
	for data != "" {
		if s.afterCR && data[0] == '\n' {
			data, offset, s.afterCR = data[1:], offset+1, false
			continue
		}
		end := lineEnd(data, hasCR)
		if end < 0 {
			s.line.WriteString(data)
			s.afterCR = false
			break
		}
		s.afterCR = data[end] == '\r'
		line := s.line.finish(data[:end])
		s.takeLine(line, offset+end-len(line), offset+end+1, emit)
		data, offset = data[end+1:], offset+end+1
	}
	return s.line.Len() + s.earlier.Len() + len(s.data)
}

func lineEnd(data string, hasCR bool) int {
	if hasCR {
		return strings.IndexAny(data, "\r\n")
	}
	return strings.IndexByte(data, '\n')
}

func (s *sseSplitter) takeLine(line string, start, end int, emit func(Frame)) {
	if line == "" {
		s.deliver(end, emit)
		return
	}
	field, value, _ := strings.Cut(line, ":")
	if field == "event" && strings.Contains(value, "data: {") { // The event broke off in its name, and another follows.
		_, value, _ = strings.Cut(value, "data:")
		field = "data"
	}
	value = strings.TrimPrefix(value, " ") // at most one space belongs to the syntax
	if (field == "data" || field == "event" && s.name != "") && s.holdsWholeEvent() {
		s.unframed = true
		s.deliver(s.dataEnd, emit)
	}
	switch field {
	case "":
		emit(Frame{Shape: Comment, Data: value, Start: start, End: end})
		return
	case "data":
		if s.hasData {
			s.earlier.WriteString(s.data)
			s.earlier.WriteByte('\n')
		}
		s.data, s.dataEnd, s.hasData = value, end, true
	case "event":
		s.name = value
	case "id", "retry":
	default:
		frame := Frame{Shape: Stray, Data: line, Start: start, End: end}
		switch {
		case line[0] == '{': // some relays send an error as bare JSON
			frame.Shape = Data
		case line[0] == '"' && gjson.Valid(line): // JSON lines of bare strings do not start as other JSON does
			frame.Shape = Data
		case field == "error" && strings.HasPrefix(value, "{"): // some llama.cpp builds give an error its own field
			frame.Shape, frame.Name, frame.Data = Data, field, value
		}
		emit(frame)
		return
	}
	if s.start < 0 {
		s.start = start
	}
	if s.unframed && field == "data" && s.holdsWholeEvent() {
		s.deliver(end, emit)
	}
}

// holdsWholeEvent reports whether the open event is one data line that no further line could belong to.
func (s *sseSplitter) holdsWholeEvent() bool {
	if !s.hasData || s.earlier.Len() > 0 {
		return false
	}
	return s.data == DoneSentinel || strings.HasPrefix(s.data, "{") && !TooDeep(s.data) && gjson.Valid(s.data)
}

func (s *sseSplitter) deliver(end int, emit func(Frame)) {
	if s.hasData {
		emit(Frame{Name: s.name, Data: s.earlier.finish(s.data), Start: s.start, End: end, Unframed: s.unframed})
	}
	s.start, s.name, s.data, s.hasData = -1, "", "", false
}

func (s *sseSplitter) close(offset int, emit func(Frame)) {
	if line := s.line.finish(""); line != "" {
		s.takeLine(line, offset-len(line), offset, emit)
	}
	s.deliver(offset, emit)
}
