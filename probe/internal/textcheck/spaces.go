package textcheck

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minBlankChunks is the length from which a run of chunks with only white space is a loop. Layout takes a few.
	minBlankChunks = 20
	// minPaddingChunks takes its place within a line or two that text may follow, since a server that sends one
	// character at a time takes a chunk for each space of an indent or of a table's padding.
	minPaddingChunks = 200

	// A text has lost its spaces if minJoinedWords of its chunks, and at least one in chunksPerJoinedWord, are common
	// words with a letter on each side. Pieces of a long word or of base64 are such words only now and then.
	minJoinedWords      = 3
	chunksPerJoinedWord = 20
)

// commonWords are frequent in languages that part words with spaces, and are seldom a piece of a longer word.
var commonWords = strings.Fields(`the of to and that with for from this you your are was have will can not but by
	into over when which what they we my der die das und ist nicht mit von zu ein eine auf für les des du est une que
	qui pour dans vous los las del por para con una che di il não uma em do het een van не на что как это для по из`)

// blankRun finds a long run of chunks that hold only white space.
func blankRun(r Reply, c Channel) *Fault {
	var first, chunks, lineEnds int
	isLoop := func(mayBePadding bool) bool {
		return chunks >= minPaddingChunks || chunks >= minBlankChunks && (lineEnds > 2 || !mayBePadding)
	}
	for event, chunk := range c.Chunks {
		if strings.TrimSpace(chunk) == "" {
			if chunks++; chunks == 1 {
				first = event
			}
			lineEnds += strings.Count(chunk, "\n")
		} else if isLoop(true) {
			break
		} else {
			chunks, lineEnds = 0, 0
		}
	}
	if !isLoop(!r.Complete) {
		return nil
	}
	return &Fault{Repetition, first, fmt.Sprintf("%d chunks in a row of %s hold only white space.", chunks, c.Name)}
}

// lostSpaces finds words that run together because each chunk was trimmed. A chunk of several words keeps the spaces
// within it, so a few may be left.
func lostSpaces(r Reply, c Channel) *Fault {
	if r.MayBeTrimmed {
		return nil
	}
	var joined []string
	var first, chunks, offset int
	for event, chunk := range c.Chunks {
		before, _ := utf8.DecodeLastRuneInString(c.Text[:offset])
		chunks, offset = chunks+1, offset+len(chunk)
		after, _ := utf8.DecodeRuneInString(c.Text[offset:])
		if hasCase(before) && hasCase(after) && slices.Contains(commonWords, chunk) {
			if joined = append(joined, chunk); len(joined) == 1 {
				first = event
			}
		}
	}
	needed := max(minJoinedWords, chunks/chunksPerJoinedWord, strings.Count(c.Text, " ")+1)
	if len(joined) < needed || len(slices.Compact(joined)) == 1 { // One word may be a piece that a long word repeats.
		return nil
	}
	return &Fault{Garbled, first, fmt.Sprintf("The words of %s have lost their spaces: %s.", c.Name, quote(c.Text))}
}

// hasCase is false for the letters of Chinese, Japanese and Thai, which are written with no spaces.
func hasCase(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
