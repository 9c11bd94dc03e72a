package prefix

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tokbeat/probe/internal/secrets"
)

// The limits on an excerpt, in bytes.
const contextBytes, changedBytes, wordBytes = 60, 80, 40

// An Excerpt is a few words of one part of a request. It is empty if the request has no part at that place.
type Excerpt struct {
	Path string // of the part in the body, such as "messages.0"
	Tool string // its name, if the part is a tool, a call or a result
	// Changed is the whole words that differ, between Lead and Trail. It is empty where the other side adds words.
	Lead, Changed, Trail string
}

// Compare quotes the first place where a body departs from an earlier one. It returns false if the later only adds to
// the earlier, or if either cannot be read. It overwrites what looks like a key in a prompt's text, and the caller
// removes the credentials that a request's own fields show.
func Compare(earlierBody, laterBody string) (was, is Excerpt, differ bool) {
	before, after := readPrompt(earlierBody), readPrompt(laterBody)
	earlier, later := before.fingerprint("", Reply{}), after.fingerprint("", Reply{})
	if earlier == nil || later == nil {
		return was, is, false
	}
	change := departure(earlier, later)
	if change.Kind == Unchanged {
		return was, is, false
	}
	old, changed := before.at(change), after.at(change)
	start, oldEnd, changedEnd := 0, len(old.text), len(changed.text)
	// With the other kinds these are two different parts, and not two versions of one.
	if change.Kind == SystemEdited || change.Kind == ToolEdited || change.Kind == MessageEdited {
		start, oldEnd, changedEnd = changedWords(old.text, changed.text)
	}
	return old.excerpt(start, oldEnd), changed.excerpt(start, changedEnd), true
}

func (p prompt) at(change Change) content {
	list := p.system
	if change.isInTools() {
		list = p.tools
	} else if change.isInConversation() {
		list = p.conversation
	}
	if change.index >= len(list) {
		return content{}
	}
	return list[change.index]
}

// changedWords returns where two texts first differ, and where each is like the other again, without parting a word.
func changedWords(a, b string) (start, endA, endB int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	endA, endB = rejoin(a, b, start)
	for limit := start - wordBytes; splits(a, start, start > limit) || splits(b, start, start > limit); {
		start--
	}
	for limit := endA + wordBytes; splits(a, endA, endA < limit) || splits(b, endB, endA < limit); {
		endA, endB = min(endA+1, len(a)), min(endB+1, len(b))
	}
	return start, endA, endB
}

// rejoin finds the nearest offsets from which two texts go on alike for some words, or to their ends.
// If there are none within the length of a quotation, it returns the ends.
func rejoin(a, b string, start int) (endA, endB int) {
	const alikeBytes = 16
	next := func(text string, at int) string { return text[at:min(len(text), at+alikeBytes)] }
	for skipped := range 2*changedBytes + 1 {
		for inA := range skipped + 1 {
			endA, endB = start+inA, start+skipped-inA
			if endA <= len(a) && endB <= len(b) && next(a, endA) == next(b, endB) {
				return endA, endB
			}
		}
	}
	return len(a), len(b)
}

// splits reports whether an offset is inside a character or, if words count, inside a word.
func splits(text string, at int, wordsCount bool) bool {
	if at <= 0 || at >= len(text) {
		return false
	}
	if !utf8.RuneStart(text[at]) {
		return true
	}
	return wordsCount && isInWord(text, at-1) && isInWord(text, at)
}

// isInWord takes a mark between two letters or digits for part of a word, as in a clock, a date or a UUID.
// Scripts that put no spaces between words have none.
func isInWord(text string, at int) bool {
	isLetter := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		for at > 0 && !utf8.RuneStart(text[at]) {
			at--
		}
		r, _ := utf8.DecodeRuneInString(text[at:])
		return unicode.IsDigit(r) ||
			unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
	}
	return isLetter(at) || strings.IndexByte(":.-_/+", text[at]) >= 0 && isLetter(at-1) && isLetter(at+1)
}

func (c content) excerpt(start, end int) Excerpt {
	if c.Part == nil {
		return Excerpt{}
	}
	if end-start > changedBytes {
		end = boundary(c.text, start+changedBytes/2, 1)
	}
	from, to := boundary(c.text, start-contextBytes, -1), boundary(c.text, end+contextBytes, 1)
	// A key is recognised by its start or by the name before it, which may lie well before the excerpt.
	const longestKey = 4096
	offset := max(0, from-longestKey)
	text := secrets.MaskKeysInText(c.text[offset:min(len(c.text), to+wordBytes)])
	// The pieces are copied, since a substring would keep the whole body in memory.
	piece := func(from, to int) string { return strings.Clone(text[from-offset : to-offset]) }
	e := Excerpt{Lead: piece(from, start), Changed: piece(start, end), Trail: piece(end, to)}
	e.Path, e.Tool = strings.Clone(c.Path), strings.Clone(c.Name[:boundary(c.Name, changedBytes, -1)])
	if from > 0 {
		e.Lead = "…" + e.Lead
	}
	if to < len(c.text) {
		e.Trail += "…"
	}
	return e
}

// boundary moves an offset by steps until it is within the text and parts no character, and no word of usual length.
func boundary(text string, at, step int) int {
	at = max(0, min(at, len(text)))
	for moved := 0; splits(text, at, moved < wordBytes); moved++ {
		at += step
	}
	return at
}
