package wire

import (
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// A mould is an openai-chat event with holes where its text and its random padding were.
// Nearly every event of a stream fits the one before, and then says the same but for its
// text, so it need be neither validated nor parsed.
type mould struct {
	around    []string // the bytes around the holes; nil if there is no mould
	reasoning bool     // the text is reasoning
	marks     bool     // Message.MarksReasoning
	unread    string   // Message.Unread
	misses    int
}

// A stream whose events never fit, such as one with a new id in each, is rarely tried again.
const patience, retryEvery = 4, 64

// cast makes a mould of an event that was decoded in full, if it said nothing but its text.
func (o *mould) cast(event string, m *Message) {
	o.around = nil
	if o.misses++; o.misses > patience && o.misses%retryEvery != 0 {
		return
	}
	if m.Tokens > 0 || m.running.Known {
		return
	}
	o.reasoning, o.marks, o.unread = m.Reasoning != "", m.MarksReasoning, m.Unread
	field := "content"
	if o.reasoning {
		field = "reasoning_content"
	}
	text, padding := gjson.Get(event, "choices.0.delta."+field), gjson.Get(event, "obfuscation")
	if text.Index == 0 {
		return
	}
	before, rest := event[:text.Index], text.Index+len(text.Raw)
	if !o.agreesWithParser(before, event[rest:]) {
		return
	}
	o.around = []string{before, event[rest:]}
	if padding.Type == gjson.String && padding.Index >= rest {
		o.around = []string{before, event[rest:padding.Index], event[padding.Index+len(padding.Raw):]}
	}
}

// agreesWithParser puts other text in the hole, and checks that the full parser then reads that text and nothing else.
// It does not if the event says more than its text, or has a key twice so that the parser reads the other one.
func (o *mould) agreesWithParser(before, after string) bool {
	for _, text := range []string{"one", "two"} { // the event's own text may be either, but not both
		var parsed Message
		parser := Decoder{dialect: &openAIChat, settled: true, spoke: true}
		parser.decodeJSON("", gjson.Parse(before+`"`+text+`"`+after), SSE, &parsed)
		expected := o.message(text)
		if expected.Kind = parsed.Kind; !reflect.DeepEqual(parsed, expected) {
			return false
		}
	}
	return true
}

// message is what an event says that fits the mould with this text.
func (o *mould) message(text string) Message {
	if o.reasoning {
		return Message{Reasoning: text, MarksReasoning: o.marks, Unread: o.unread}
	}
	return Message{Answer: text, MarksReasoning: o.marks, Unread: o.unread}
}

// fit fills in m, and reports true, if the event is the mould with other strings in its holes.
func (o *mould) fit(event string, m *Message) bool {
	var text string
	for i, literal := range o.around {
		if i > 0 {
			size := stringLength(event)
			if size == 0 {
				return false
			} else if i == 1 {
				text = event[:size]
			}
			event = event[size:]
		}
		var same bool
		if event, same = strings.CutPrefix(event, literal); !same {
			return false
		}
	}
	if event != "" || len(text) <= len(`""`) {
		return false
	}
	*m, o.misses = o.message(gjson.Parse(text).Str), 0
	return true
}

// stringLength is the length of the valid JSON string that text starts with, or 0.
func stringLength(text string) int {
	escaped := false
	for i := 1; i < len(text) && text[0] == '"' && text[i] >= ' '; i++ {
		switch {
		case text[i] == '\\':
			escaped = true
			i++
		case text[i] != '"':
		case escaped && !gjson.Valid(text[:i+1]):
			return 0
		default:
			return i + 1
		}
	}
	return 0
}
