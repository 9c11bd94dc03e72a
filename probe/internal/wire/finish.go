package wire

import (
	"slices"
	"strings"
	"unicode"
)

// failureWords are the words by which a finish reason says that the reply failed. Each vendor keeps adding reasons
// of its own, but builds them from these: abort, insufficient_system_resource, MALFORMED_FUNCTION_CALL and so on.
var failureWords = set(`abort aborted canceled cancelled err error exception failed failure insufficient interrupted
	malformed missing overloaded timed timeout unexpected`)

// GaveUp reports whether a finish reason means that the reply failed. A limit or a filter is no failure.
func GaveUp(finish string) bool {
	words := strings.FieldsFunc(strings.ToLower(finish), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return failureWords[word] })
}

// finish notes a finish reason, if there is one. A later reason does not hide a failure.
func (d *Decoder) finish(m *Decoded, reason string) {
	if reason == "" {
		return
	}
	m.Kind, m.Detail = Finish, reason
	if !GaveUp(d.Facts.Finish) {
		d.Facts.Finish = reason
	}
}
