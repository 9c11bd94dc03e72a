package wire

import (
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// An eventTemplate is an openai-chat event with gaps where its text and its random padding were. Nearly every event
// of a stream equals the one before outside those gaps, and so needs neither validating nor parsing.
// BenchmarkChatEvent shows the gain. The zero value matches nothing.
type eventTemplate struct {
	literals    []string // the bytes before, between and after the gaps; the first gap holds the text
	isReasoning bool     // the text is reasoning, and not the answer
	rest        Decoded  // what a matching event says apart from its text
	misses      int      // calls of learn since the last match
}

// Learning costs more than parsing, and is wasted on a stream whose events never match, such as one with a new id in
// each. So after missesBeforeBackoff templates in a row have gone unused, only one event in retryInterval is learned.
const (
	missesBeforeBackoff = 4
	retryInterval       = 64
)

// forget makes the template match nothing until it is learned again.
func (t *eventTemplate) forget() { t.literals = nil }

// learn makes the template from an event that d has just parsed into m, unless the event says more than its text.
// The template holds only as long as d parses no other event, since that could change how d reads this one.
func (t *eventTemplate) learn(d *Decoder, event string, m *Decoded) {
	t.misses++
	if t.misses > missesBeforeBackoff && t.misses%retryInterval != 0 {
		return
	}
	t.isReasoning = m.Reasoning != ""
	t.rest = Decoded{MarksReasoning: m.MarksReasoning, Unread: m.Unread}
	path := "choices.0.delta.content"
	if t.isReasoning {
		path = "choices.0.delta.reasoning_content"
	}
	text := gjson.Get(event, path)
	if text.Index == 0 { // gjson gives this for a value that is missing, or whose place it does not know
		return
	}
	before, after := event[:text.Index], event[text.Index+len(text.Raw):]
	// Two texts are tried because one of them could also stand elsewhere in the event, where the parser reads it.
	if !t.agreesWithParser(d, before, "one", after) || !t.agreesWithParser(d, before, "two", after) {
		return
	}
	t.literals = []string{before, after}
	padding := gjson.Get(event, "obfuscation")
	if start := padding.Index - (len(event) - len(after)); padding.Type == gjson.String && start >= 0 {
		t.literals = []string{before, after[:start], after[start+len(padding.Raw):]}
	}
}

// agreesWithParser reports whether d, given the event with this text in its gap, would read what the template says
// and learn nothing new of the stream. It would not if the event counts its tokens, say, or has a key twice.
func (t *eventTemplate) agreesWithParser(d *Decoder, before, text, after string) bool {
	facts := d.Facts
	facts.ToolCalls = 0 // the trial has none of d's calls, and an event that touches a call never agrees
	trial := Decoder{Facts: facts, choices: d.choices, hadText: true}
	var parsed Decoded
	decodeOpenAI(&trial, "", gjson.Parse(before+`"`+text+`"`+after), &parsed)
	trial.choices.endEvent(parsed.HasText())
	parsed.Kind = "" // noteOutput sets the kind of any event with text
	return reflect.DeepEqual(parsed, t.decoded(text)) && trial.Facts == facts && trial.choices == d.choices
}

// decoded is what a matching event with this text says.
func (t *eventTemplate) decoded(text string) Decoded {
	m := t.rest
	if t.isReasoning {
		m.Reasoning = text
	} else {
		m.Answer = text
	}
	return m
}

// match fills in m, and reports true, if the event is the template with a string in each gap and has some text.
func (t *eventTemplate) match(event string, m *Decoded) bool {
	if t.literals == nil {
		return false
	}
	unread, found := strings.CutPrefix(event, t.literals[0])
	if !found {
		return false
	}
	var quotedText string
	for gap, literal := range t.literals[1:] {
		size := stringLength(unread)
		if gap == 0 {
			quotedText = unread[:size]
		}
		if unread, found = strings.CutPrefix(unread[size:], literal); size == 0 || !found {
			return false
		}
	}
	if unread != "" || quotedText == `""` {
		return false
	}
	*m, t.misses = t.decoded(gjson.Parse(quotedText).Str), 0
	return true
}

// stringLength is the length, with its quotes, of the valid JSON string that text starts with, or 0.
func stringLength(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	hasEscape := false
	for i := 1; i < len(text) && text[i] >= ' '; i++ { // JSON allows no control character in a string
		switch text[i] {
		case '\\':
			hasEscape = true
			i++
		case '"':
			if hasEscape && !gjson.Valid(text[:i+1]) {
				return 0
			}
			return i + 1
		}
	}
	return 0
}
