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

	// A text has lost its spaces if minJoinedWords different common words are joined to the word before them, in at
	// least one of every chunksPerJoinedWord chunks. Pieces of a long word or of base64 are such words less often.
	minJoinedWords      = 3
	chunksPerJoinedWord = 20
	// minLettersInARow is the mean length that its runs of letters must also have. Those of data and code are shorter.
	minLettersInARow = 10
)

// These words are frequent in languages that part words with spaces. The short ones are also pieces of longer words,
// so they are no evidence without one of the others.
var (
	commonWords = strings.Fields(`the of to and that with for from this you your was have will by into over when which
		what they about und nicht von auf für que pour dans vous não uma een не что как это для`)
	shortWords = strings.Fields(`a an are as at be but can if in is it not on or so we my me der die das ist mit zu de
		la le les des du et est qui une el los las en del por para con una y che di il per em do het van и в на с по`)
)

// blankRun finds a long run of chunks that hold only white space.
func blankRun(r Reply, c Channel) *Fault {
	var first, chunks, lineEnds int
	isLoop := func(mayBePadding bool) bool {
		return chunks >= minPaddingChunks || chunks >= minBlankChunks && (lineEnds > 2 || !mayBePadding)
	}
	for event, chunk := range c.Chunks {
		if strings.TrimSpace(chunk) != "" {
			if isLoop(true) {
				break
			}
			chunks, lineEnds = 0, 0
			continue
		}
		if chunks++; chunks == 1 {
			first = event
		}
		lineEnds += strings.Count(chunk, "\n")
	}
	if !isLoop(!r.Complete) {
		return nil
	}
	return &Fault{Repetition, first, fmt.Sprintf("%d chunks in a row of %s hold only white space.", chunks, c.Name)}
}

// lostSpaces finds words that run together because each chunk was trimmed. A chunk of several words keeps the spaces
// within it, so a few may be left.
func lostSpaces(r Reply, c Channel) *Fault {
	if r.MayBeTrimmed || strings.Count(c.Text, " ")*minLettersInARow > len(c.Text) {
		return nil
	}
	var joined []string
	var first, chunks, offset int
	for event, chunk := range c.Chunks {
		before, _ := utf8.DecodeLastRuneInString(c.Text[:offset])
		chunks, offset = chunks+1, offset+len(chunk)
		if hasCase(before) && (isCommonWord(chunk) || slices.Contains(shortWords, chunk)) {
			if joined = append(joined, chunk); len(joined) == 1 {
				first = event
			}
		}
	}
	areMany := len(joined) >= chunks/chunksPerJoinedWord && len(joined) > strings.Count(c.Text, " ")
	slices.Sort(joined)
	words := slices.Compact(joined)
	if !areMany || len(words) < minJoinedWords || !slices.ContainsFunc(words, isCommonWord) || !hasLongRuns(c.Text) {
		return nil
	}
	return &Fault{Garbled, first, fmt.Sprintf("The words of %s have lost their spaces: %s.", c.Name, quote(c.Text))}
}

func isCommonWord(chunk string) bool { return slices.Contains(commonWords, chunk) }

func hasLongRuns(text string) bool {
	runs := strings.FieldsFunc(text, func(r rune) bool { return !hasCase(r) })
	return utf8.RuneCountInString(strings.Join(runs, "")) >= minLettersInARow*len(runs)
}

// hasCase is false for the letters of Chinese, Japanese and Thai, which are written with no spaces.
func hasCase(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
