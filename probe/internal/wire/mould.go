package wire

import (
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
	if (m.Answer == "") == (m.Reasoning == "") || m.MarksTool || m.Detail != "" || m.Tokens > 0 || m.running.Known {
		return
	}
	o.reasoning, o.marks = m.Reasoning != "", m.MarksReasoning
	field := "content"
	if o.reasoning {
		field = "reasoning_content"
	}
	text, padding := gjson.Get(event, "choices.0.delta."+field), gjson.Get(event, "obfuscation")
	if text.Index == 0 || text.Str != m.Answer+m.Reasoning || strings.Count(event, text.Raw) > 1 { // a mirror would have to change too
		return
	}
	rest := text.Index + len(text.Raw)
	o.around = []string{event[:text.Index], event[rest:]}
	if padding.Type == gjson.String && padding.Index >= rest {
		o.around = []string{event[:text.Index], event[rest:padding.Index], event[padding.Index+len(padding.Raw):]}
	}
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
	*m, o.misses = Message{MarksReasoning: o.marks}, 0
	if o.reasoning {
		m.Reasoning = gjson.Parse(text).Str
	} else {
		m.Answer = gjson.Parse(text).Str
	}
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
