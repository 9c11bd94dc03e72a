package wire

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A redacted event has its text in these fields, as the chunk that was read from it, wherever the original had it.
const (
	redactedAnswer    = "text"
	redactedReasoning = "reasoning"
)

// FindText makes the decoder read JSON in no known dialect too: from the field that a gjson path names or, for "",
// from the one that the events show. It also makes it take only what is new from events that hold all the text so far.
func (d *Decoder) FindText(path string) {
	d.findsIncrements = true
	if d.named == nil || path != "" {
		d.search = &fieldSearch{named: path, dialect: d.named, candidates: map[Place]*candidate{}}
	}
}

// ReadRedacted takes the place of FindText for a redacted stream. path is the one that the original was read by, or "".
func (d *Decoder) ReadRedacted(path string) {
	d.isRedacted, d.Facts.Fields.Answer.Path = true, path
}

// chooseFields shows an event to the search, and follows its choice.
func (d *Decoder) chooseFields(name string, event gjson.Result) {
	d.events++
	if d.search.observe(d.events, name, event); d.search.chosen != d.Facts.Fields {
		d.Facts.Fields, d.mustReread = d.search.chosen, true
	}
}

// decodeFields does for a stream that is read by its TextFields what a dialect's decode does.
func (d *Decoder) decodeFields(name string, event gjson.Result, m *Decoded) {
	fields := d.Facts.Fields
	switch {
	case isError(event):
		d.fail(m, errorText(event.Raw))
	case d.isRedacted:
		if text, ok := textAt(event, redactedAnswer); ok {
			m.Kind, m.Answer, m.Reasoning = Meta, text, event.Get(redactedReasoning).Str
		}
	case d.search.named != "":
		if text, ok := textAt(event, d.search.named); ok {
			m.Kind = Meta
			m.Answer, m.Recap.Answer = d.answer.next(text, fields.Answer.Cumulative)
		}
	default:
		for _, s := range stringsOf(name, event) {
			d.decodeString(s, m)
		}
	}
	m.NoChoices = !m.HasText()
}

func (d *Decoder) decodeString(s placedString, m *Decoded) {
	switch fields := d.Facts.Fields; {
	case s.Place == fields.Answer.Place:
		m.Kind = Meta
		m.Answer, m.Recap.Answer = d.answer.next(s.value, fields.Answer.Cumulative)
	case s.Place == fields.Reasoning.Place:
		m.Kind = Meta
		m.Reasoning, m.Recap.Reasoning = d.reasoning.next(s.value, fields.Reasoning.Cumulative)
	case s.Path != fields.Answer.Path || s.value == "" || s.value == DoneSentinel:
	case d.answer.isRepeatedBy(s.value):
		m.Kind, m.Recap.Answer = Meta, s.value
	default: // An event of another kind has the same field, so the choice of kind may have left text out.
		m.noteUnread(s.Kind[strings.LastIndex(s.Kind, " ")+1:])
	}
}

// growingStep matches the parts of gjson's syntax that can make a value larger: lists of paths, and modifiers.
// A path may come from someone else's recording, where a chain of them would fill the memory.
var growingStep = regexp.MustCompile(`,|(^|[.|\[{:(])@`)

// textAt returns the string at a path, or the strings of a list there, joined.
func textAt(event gjson.Result, path string) (text string, found bool) {
	if growingStep.MatchString(strings.Replace(path, wholeEvent, "", 1)) {
		return "", false
	}
	var joined strings.Builder
	for _, value := range event.Get(path).Array() {
		found = found || value.Type == gjson.String
		joined.WriteString(value.Str)
	}
	return joined.String(), found
}

// A channelText turns the values of one field into chunks.
type channelText struct {
	soFar    []byte // the chunks, joined; it is not kept if the values are cumulative
	previous string // the latest cumulative value
	chunks   int
}

// next returns the new text in a value or, if the value only closes the stream by repeating its text, that recap.
func (t *channelText) next(value string, isCumulative bool) (chunk, recap string) {
	switch {
	case value == DoneSentinel:
	case isCumulative:
		chunk = t.increment(value)
	case t.isRepeatedBy(value):
		return "", value
	default:
		chunk, t.soFar = value, append(t.soFar, value...)
	}
	t.chunks += count(chunk != "")
	return chunk, ""
}

// increment returns what a cumulative value adds. One that does not continue the value before starts a new message.
func (t *channelText) increment(value string) string {
	previous := t.previous
	if strings.HasPrefix(previous, value) { // A server may cut a stop string off its last value.
		return ""
	}
	if t.previous = value; continues(previous, value) {
		return value[commonPrefix(previous, value):]
	}
	return value
}

// isRepeatedBy reports whether a value holds all the text so far, apart from white space at its ends.
func (t *channelText) isRepeatedBy(value string) bool {
	// Less text than this can come again by chance: as a whole, and as the start of a longer chunk.
	const shortestRepeated, shortestContinued = 4, 16
	if t.chunks < 2 || 2*len(value) < len(t.soFar) { // Copying the text for every chunk would take quadratic time.
		return false
	}
	text, value := strings.TrimSpace(cmp.Or(t.previous, string(t.soFar))), strings.TrimSpace(value)
	return value == text && len(text) >= shortestRepeated ||
		strings.HasPrefix(value, text) && len(text) >= shortestContinued
}

// continues reports whether a value starts with an earlier one, but for the last few bytes of a long one.
// Servers mend half a character there, or move a cursor along.
func continues(earlier, value string) bool {
	const mendedBytes, shortestMended = 4, 12
	differing := len(earlier) - commonPrefix(earlier, value)
	return differing == 0 || differing <= mendedBytes && len(earlier) >= shortestMended
}

// commonPrefix is the length in bytes of the whole characters that two texts both start with.
func commonPrefix(a, b string) int {
	if strings.HasPrefix(b, a) {
		return len(a)
	}
	size := 0
	for size < min(len(a), len(b)) && a[size] == b[size] {
		size++
	}
	for size > 0 && !utf8.RuneStart(a[size]) {
		size--
	}
	return size
}
