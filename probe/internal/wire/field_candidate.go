package wire

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These are words in the names of fields, and in the kinds of events.
var (
	// textWords end the name of a field that holds a model's text, whatever its values look like.
	textWords = set(`answer chunk completion content delta generation piece reply response text this token`)
	// labelWords end the name of a field that does not, whatever its values look like.
	labelWords = set(`at author date event id ids input key kind level model name node object path prompt query question
		reason role signature stage state status step time timestamp title ts type url user uuid version`)
	reasoningWords = set(`reasoning think thinking thought thoughts`)
	// asideWords, anywhere in a path or a kind, show something that an app sends beside the model's text.
	asideWords = set(`args arguments citation citations debug document documents error log progress source sources
		status tool tools`)
)

var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// wordsOf parts names such as outputText and data.text_chunk into their words, in lower case.
func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord.FindAllString(name, -1), " ")))
}

func lastWord(name string) string {
	if words := wordsOf(name); len(words) > 0 {
		return words[len(words)-1]
	}
	return ""
}

// isLogged reports whether a string is what a logger wrote. Only a field that is named as text is not.
func (s placedString) isLogged() bool { return s.hasLevel && !textWords[lastWord(s.Path)] }

// A candidate is what the values in one place have shown so far.
type candidate struct {
	Place
	isNamedAsText, isRuledOut, isReasoning bool

	previous   string
	values     int
	changes    int // values that differ from the one before
	extensions int // changes that start with the value before
	pieces     int // values that look cut out of running text
	labels     int // values that look like an id or a time
}

func newCandidate(place Place) *candidate {
	words, last := wordsOf(place.Kind+" "+place.Path), lastWord(place.Path)
	hasAny := func(among map[string]bool) bool {
		return slices.ContainsFunc(words, func(word string) bool { return among[word] })
	}
	return &candidate{
		Place:         place,
		isNamedAsText: textWords[last] || reasoningWords[last],
		isRuledOut:    labelWords[last] || hasAny(asideWords),
		isReasoning:   hasAny(reasoningWords),
	}
}

func (c *candidate) add(value string) {
	if c.values++; value == c.previous {
		return
	}
	isLabel := looksLikeLabel(value)
	extends := c.previous != "" && len(value) > len(c.previous) && continues(c.previous, value)
	c.changes += count(c.previous != "")
	c.extensions += count(extends)
	c.pieces += count(extends && !isLabel && strings.Contains(value, " ") || looksLikePiece(value))
	c.labels += count(isLabel)
	c.previous = value
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// mayBeText reports whether the values vary, and are shown to be text by their looks or by the field's name.
func (c *candidate) mayBeText() bool {
	return !c.isRuledOut && c.changes > 0 && (c.comesInPieces() || c.isNamedAsText && 2*c.labels < c.values)
}

// comesInPieces needs only a small share of pieces, because code and single letters seldom have a space at an end.
func (c *candidate) comesInPieces() bool {
	const valuesForEachPiece = 8
	return c.pieces*valuesForEachPiece >= c.values
}

func (c *candidate) outranks(other *candidate) bool {
	switch {
	case c.comesInPieces() != other.comesInPieces():
		return c.comesInPieces()
	case c.changes != other.changes:
		return c.changes > other.changes
	}
	return c.isNamedAsText && !other.isNamedAsText
}

// field returns the zero TextField for a nil candidate.
func (c *candidate) field() TextField {
	if c == nil {
		return TextField{}
	}
	return TextField{c.Place, 2*c.extensions > c.changes}
}

// looksLikePiece reports whether a value has a space at an end, or is a few characters of a script without spaces.
func looksLikePiece(value string) bool {
	const longestUnspaced = 4
	if strings.HasPrefix(value, " ") || strings.HasSuffix(value, " ") {
		return true
	}
	first, _ := utf8.DecodeRuneInString(value)
	isUnspaced := unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	return isUnspaced && utf8.RuneCountInString(value) <= longestUnspaced
}

// label matches a date, a time of day, and a long word such as an id or base64.
var label = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|[\w+/=.:-]{16,}$)`)

func looksLikeLabel(value string) bool {
	const examinedBytes = 64
	return label.MatchString(value[:min(len(value), examinedBytes)])
}
