package capture

import (
	"slices"
	"strings"
	"unicode"
)

// A timeName is what the name of a column or of a field says about the times in it.
type timeName struct {
	isTime bool   // They count from one moment.
	isGap  bool   // Each counts from the one before.
	unit   string // a key of unitsBySuffix, or ""

	mentionsTime bool // It has a word for a time, whatever its other words are.
}

var (
	timeWords  = strings.Fields("t ts time timestamp datetime elapsed at arrival offset latency")
	gapWords   = strings.Fields("gap delta dt itl interval diff")
	otherWords = strings.Fields("chunk token event received recv wall unix epoch rel relative in")
)

// wordsOf parts a name such as "timeMs", "t_ms" or "Time (ms)" into words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// parseTimeName takes a name for one of times only if it knows every word, since "ttft_ms" and "response_time" are
// figures of whole requests.
func parseTimeName(name string) (parsed timeName) {
	isAllKnown := true
	for _, word := range wordsOf(name) {
		switch {
		case unitsBySuffix[word] != 0:
			parsed.unit = word
		case word == "millis" || word == "milliseconds":
			parsed.unit = "ms"
		case slices.Contains(gapWords, word):
			parsed.isGap = true
		case slices.Contains(timeWords, word):
			parsed.isTime = true
		case !slices.Contains(otherWords, word):
			isAllKnown = false
		}
	}
	parsed.mentionsTime = parsed.isTime || parsed.isGap || parsed.unit != ""
	parsed.isGap = parsed.isGap && isAllKnown
	parsed.isTime = (parsed.isTime || parsed.unit != "") && isAllKnown && !parsed.isGap
	return parsed
}
