package textcheck

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A loop is one phrase that comes again and again, over more than half of a channel's text.
const (
	// minLoopRepeats is the number of times that the phrase must come. Prose says a thing a few times for emphasis.
	minLoopRepeats = 5
	// minLoopBytes is the length of the shortest loop. Shorter repetition, such as "ha ha ha ha ha", is ordinary.
	minLoopBytes = 20
	// structuredRepeats takes the place of minLoopRepeats for a phrase of a table, a list, code or a horizontal rule,
	// which repeat by design. Such a phrase must also go on to the end of the text.
	structuredRepeats = 100
	// structuredRepeatsAtLimit takes the place of structuredRepeats if the token limit ended the reply, since the model
	// then showed no sign of stopping.
	structuredRepeatsAtLimit = 20
	// longPhraseBytes is the length from which a phrase is too long to be a table's row or a list's item, whatever
	// punctuation it holds.
	longPhraseBytes = 200
)

// These patterns take a backslash and an n for a line's end too, since that is how a tool call's JSON writes one.
var (
	// rowPattern matches the punctuation of a table's row, a list's item or an indented line.
	rowPattern = regexp.MustCompile(`[|\t]|(\n|\\n)( *([-*+•]|\d+[.)]) |  )`)
	// codePattern matches the punctuation of code, data and forms. A sentence may hold that too.
	codePattern = regexp.MustCompile(`[{}\[\]<>=_]|\w\(|",|\w,\w|(;|[:,] \S*)(\n|\\n)`)
	// sentencePattern matches three words in a row, and later a full stop.
	sentencePattern = regexp.MustCompile(`\pL+,? \pL+,? \pL+[^\n"]*[.!?](\s|\\n)`)
	// sequencePattern matches text with no words, such as DNA or base64.
	sequencePattern = regexp.MustCompile(`^[[:alnum:]]+$`)
)

// A loop is given by its offsets in the text, and by the length of its phrase in bytes, which is its period.
type loop struct{ from, to, period int }

func repetition(r Reply, c Channel) *Fault {
	// A loop over half of the text holds one of these three places, and two whole repeats after it.
	for _, from := range []int{0, len(c.Text) / 4, len(c.Text) / 2} {
		l := loopThrough(c.Text, from)
		size := l.to - l.from
		if size < minLoopBytes || size < minLoopRepeats*l.period || 2*size <= len(c.Text) {
			continue
		}
		repeats, phrase := size/l.period, l.phrase(c.Text)
		if l.isStructured(c.Text) && !l.isEndless(r, c.Text) {
			return nil
		}
		detail := fmt.Sprintf("%s comes %d times in a row, and makes up %d%% of %s.",
			quote(phrase), repeats, 100*size/len(c.Text), c.Name)
		return &Fault{Repetition, c.eventAt(l.from + l.period + 1), detail}
	}
	return nil
}

// loopThrough finds the longest stretch from an offset that has two repeats or more, and follows it both ways.
// It uses the prefix function of Knuth, Morris and Pratt, which gives the period of every prefix in linear time.
func loopThrough(text string, from int) loop {
	longestPeriod := (len(text) + 1) / minLoopRepeats
	window := text[from:min(len(text), from+2*longestPeriod)]
	// For each prefix of the window, border holds the length of its longest start that is also its end.
	border := make([]int32, 1, len(window)+1)
	l := loop{from: from, to: from}
	for i, matched := 1, 0; i < len(window) && i-matched <= longestPeriod; i++ {
		for matched > 0 && window[i] != window[matched] {
			matched = int(border[matched-1])
		}
		if window[i] == window[matched] {
			matched++
		}
		if border = append(border, int32(matched)); 2*matched >= i+1 {
			l.to, l.period = from+i+1, i+1-matched
		}
	}
	for l.period > 0 && l.to < len(text) && text[l.to] == text[l.to-l.period] {
		l.to++
	}
	for l.period > 0 && l.from > 0 && text[l.from-1] == text[l.from-1+l.period] {
		l.from--
	}
	// The last repeat may lack the space that separates the others, and counts as a whole one all the same.
	if l.period > 1 && (l.to-l.from+1)%l.period == 0 && text[l.to-l.period] <= ' ' {
		l.to++
	}
	return l
}

// phrase is one repeat, from the start of a word if it has one and else from the start of a character.
func (l loop) phrase(text string) string {
	from := l.from
	if space := strings.IndexAny(text[from:from+l.period], " \n"); from > 0 && text[from-1] > ' ' && space >= 0 {
		from += space + 1
	}
	for from < l.from+l.period && !utf8.RuneStart(text[from]) {
		from++
	}
	return text[from : from+l.period]
}

// isStructured reports whether the phrase is of a kind that healthy text repeats.
func (l loop) isStructured(text string) bool {
	phrase, before := l.phrase(text), strings.TrimRight(text[:l.from], " \n")
	if !hasLetter(phrase) || utf8.RuneCountInString(phrase) == 1 {
		return true
	}
	if l.period >= longPhraseBytes {
		return false
	}
	inCode := (strings.Count(before, "```")+strings.Count(before, "~~~"))%2 == 1 || strings.HasSuffix(before, "[")
	twice := phrase + phrase // A match may lie across the end of one repeat and the start of the next.
	return inCode || rowPattern.MatchString(twice) || sequencePattern.MatchString(phrase) ||
		codePattern.MatchString(twice) && !sentencePattern.MatchString(twice)
}

// isEndless reports whether a phrase that healthy text may repeat has gone on for too long, up to the end of the text.
// A table or a horizontal rule that the model ended by itself is as long as it was meant to be.
func (l loop) isEndless(r Reply, text string) bool {
	repeats, phrase := (l.to-l.from)/l.period, l.phrase(text)
	mayBeMeant := r.Complete && (!hasLetter(phrase) || strings.Contains(phrase, "|"))
	isTooLong := repeats >= structuredRepeats && !mayBeMeant
	wasCutOff := repeats >= structuredRepeatsAtLimit && r.Finish.hitLimit()
	return l.to >= len(text) && (isTooLong || wasCutOff)
}
