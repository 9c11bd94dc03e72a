package capture

import (
	"strings"

	"tokbeat/replay/internal/printed"
)

// maxUnread is the most lines that are scanned again after an object has broken off. Of a longer object only the last
// line is, so that a long one that never ends is read once.
const maxUnread = 3

// An indentedObject is one whose first line leaves it open.
type indentedObject struct {
	first entry
	from  *section

	further strings.Builder // its lines after the first, each after a line end
	latest  []numberedLine  // as the file has them
	isLong  bool
}

// A parseFunc is printed.Parse or printed.ParseFields.
type parseFunc func(line string, nextLine func() (string, bool)) printed.Value

// read is lineScanner.parse for such an object.
func (o *indentedObject) read(parse parseFunc) (value printed.Value, source string) {
	if value = parse(o.first.text, o.nextLine); !value.IsWhole {
		o.from.unread(o.latest)
	}
	return value, strings.TrimSpace(strings.TrimSuffix(o.first.text+o.further.String(), value.Rest))
}

func (o *indentedObject) nextLine() (text string, ok bool) {
	if o.further.Len() > maxLineBytes {
		return "", false
	}
	line, ok := o.from.nextLine()
	if !ok {
		return "", false
	}
	if o.isLong = o.isLong || len(o.latest) == maxUnread; o.isLong {
		o.latest = o.latest[:0]
	}
	o.latest, text = append(o.latest, line), withoutRepeatedPrefix(line.text, o.first.prefix)
	if o.first.kind == sseData && strings.HasPrefix(text, "data:") {
		return "", false // joinDataLines puts such lines together.
	}
	o.further.WriteString("\n" + text)
	return text, true
}

// withoutRepeatedPrefix removes the time that a tool such as ts has put on every line of an indented object.
func withoutRepeatedPrefix(line, prefix string) string {
	if prefix == "" || strings.HasPrefix(line, " ") {
		return line
	}
	if rest, _ := cutShape(line, shapeOf(prefix)); strings.ContainsAny(line[:len(line)-len(rest)], digits) {
		return rest
	}
	return line
}
