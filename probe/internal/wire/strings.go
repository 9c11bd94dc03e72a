package wire

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// These bound the work on one event of no known dialect. Text sits near the top of an event, and first in a list.
const (
	maxFieldDepth   = 8
	maxListElements = 4
	maxStrings      = 128
)

// wholeEvent is the gjson path of an event that is a bare string.
const wholeEvent = "@this"

// A Place is where events of one kind have a string.
type Place struct {
	Path string // a gjson path
	// Kind is the SSE event's name and the values of the type fields around the string, with spaces between them.
	// It tells {"type":"token","content":…} from {"type":"status","content":…}.
	Kind string
}

// A placedString is one string of an event.
type placedString struct {
	Place
	value    string
	hasLevel bool // it is in an object that has a logger's level
}

var (
	kindFields  = []string{"event", "type", "kind", "sessionUpdate"}
	levelFields = set(`level levelname level_name lvl loglevel log_level log.level severity @level @l`)
)

// stringsOf lists the strings of an event, in their order. It leaves out those whose path could hold someone's text.
func stringsOf(name string, event gjson.Result) []placedString {
	var w stringWalker
	w.walk(placedString{Place: Place{Kind: withKind("", name)}}, event, 0)
	return w.found
}

// EachString calls visit with the path and the value of each string in a frame that is JSON.
func EachString(frame Frame, visit func(path, value string)) {
	if data := unwrap(frame).Data; !TooDeep(data) && gjson.Valid(data) {
		for _, s := range stringsOf("", gjson.Parse(data)) {
			visit(s.Path, s.value)
		}
	}
}

type stringWalker struct{ found []placedString }

func (w *stringWalker) walk(at placedString, value gjson.Result, depth int) {
	switch {
	case len(w.found) == maxStrings:
	case value.Type == gjson.String:
		if at.value = value.Str; at.Path == "" {
			at.Path = wholeEvent
		}
		w.found = append(w.found, at)
	case depth == maxFieldDepth:
	case value.IsArray():
		value.ForEach(func(index, element gjson.Result) bool {
			w.walk(at.below(strconv.Itoa(int(index.Num))), element, depth+1)
			return index.Num+1 < maxListElements
		})
	case value.IsObject():
		for _, name := range kindFields {
			at.Kind = withKind(at.Kind, value.Get(name).Str)
		}
		eachField(value, func(name string, _ gjson.Result) {
			at.hasLevel = at.hasLevel || levelFields[strings.ToLower(name)]
		})
		eachField(value, func(name string, member gjson.Result) {
			if name != "" && IsProtocolWord(name) {
				w.walk(at.below(gjson.Escape(name)), member, depth+1)
			}
		})
	}
}

func (s placedString) below(step string) placedString {
	s.Path = strings.TrimPrefix(s.Path+"."+step, ".")
	return s
}

// withKind adds a word to a Place's Kind, unless it is there already. Reports show it, so it must not be prose.
func withKind(kind, word string) string {
	if word == "" || !IsProtocolWord(word) || strings.Contains(" "+kind+" ", " "+word+" ") {
		return kind
	}
	return strings.TrimSpace(kind + " " + word)
}
