package capture

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// commonStart returns the longest start that most of the texts share.
func commonStart(texts []string) (start string) {
	for isLonger := true; isLonger; {
		var votes [256]int
		isLonger = false
		for _, text := range texts {
			if rest, agrees := strings.CutPrefix(text, start); agrees && rest != "" {
				if votes[rest[0]]++; isMost(votes[rest[0]], len(texts)) {
					start, isLonger = start+rest[:1], true
					break
				}
			}
		}
	}
	return start
}

// mayBeText is true of the letters that many chunks share by chance, and of the first bytes of such letters.
func mayBeText(r rune) bool { return unicode.IsLetter(r) || r == utf8.RuneError }

// commonPrefix returns the shape that most lines start with, without any of it that may be the start of their text.
func commonPrefix(lines []string) string {
	shapes := make([]string, len(lines))
	for i, line := range lines {
		shapes[i] = shapeOf(line[:min(len(line), maxPrefixBytes)]) + "\n"
	}
	prefix, isWholeLine := strings.CutSuffix(commonStart(shapes), "\n")
	if !isWholeLine {
		opening := strings.TrimRight(prefix, " \t")
		if strings.HasSuffix(opening, "'") || strings.HasSuffix(opening, `"`) {
			prefix = opening[:len(opening)-1]
		}
		prefix = strings.TrimRightFunc(prefix, mayBeText)
	}
	// Most tokens start with a space, so blank space belongs to the prefix only if every line has it.
	for prefix = strings.TrimRight(prefix, " \t"); ; {
		blank := commonBlank(lines, prefix)
		if blank == "" || len(prefix) > maxPrefixBytes || blank == " " && isSpaceOfCell(lines, prefix) {
			return prefix
		}
		prefix += blank
	}
}

// isSpaceOfCell reports whether the space after a prefix is the start of a table's last cell, and no padding. It is if
// the cells are words, none of which has a second space to part it from the word before.
func isSpaceOfCell(lines []string, prefix string) bool {
	words := 0
	for _, line := range lines {
		if cell, fits := cutShape(line, prefix+" "); fits && strings.HasPrefix(cell, " ") {
			return false
		} else if fits && bareWord.MatchString(cell) {
			words++
		}
	}
	endsWithDelimiter := prefix != strings.TrimRight(prefix, ",;\t")
	return endsWithDelimiter && isMost(words, len(lines))
}

var bareWord = regexp.MustCompile(`^[\p{Latin}\p{Cyrillic}\p{Greek}]+\pP?$`)

// commonBlank returns the space or the tab that follows the prefix in all the lines that go on after it, or "".
func commonBlank(lines []string, prefix string) (blank string) {
	for _, line := range lines {
		if rest, fits := cutShape(line, prefix); fits && rest != "" {
			if rest[0] != ' ' && rest[0] != '\t' || blank != "" && rest[:1] != blank {
				return ""
			}
			blank = rest[:1]
		}
	}
	return blank
}

const maxSuffixBytes = 100

// commonSuffix is commonPrefix for the end of what follows the prefix. A suffix must have a number or a closing mark,
// since chunks often share a last space or full stop.
func commonSuffix(lines []string, prefix string) string {
	reversed := func(text string) string {
		bytes := []byte(text)
		slices.Reverse(bytes)
		return string(bytes)
	}
	shapes, rests := make([]string, len(lines)), make([]string, len(lines))
	for i, line := range lines {
		rest, _ := cutShape(line, prefix)
		rests[i] = rest
		shapes[i] = reversed(shapeOf(rest[max(0, len(rest)-maxSuffixBytes):]))
	}
	suffix := strings.TrimLeftFunc(reversed(commonStart(shapes)), mayBeText)
	if strings.HasPrefix(suffix, "'") || strings.HasPrefix(suffix, `"`) {
		suffix = suffix[1:]
	}
	if unquoteAll(rests) || !strings.ContainsAny(suffix, "])>|"+string(rune(numberMark))) {
		return ""
	}
	return suffix
}

// cutSuffixShape removes the longest end of a text that has a shape, and reports whether there was one.
func cutSuffixShape(text, shape string) (before string, found bool) {
	for i := max(0, len(text)-maxSuffixBytes); i < len(text) && shape != ""; i++ {
		if rest, fits := cutShape(text[i:], shape); fits && rest == "" {
			return text[:i], true
		}
	}
	return text, shape == ""
}
