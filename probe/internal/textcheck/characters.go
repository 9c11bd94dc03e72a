package textcheck

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const replacement = string(utf8.RuneError)

// garbled checks each chunk alone, because a client decodes each alone.
func garbled(_ Reply, c Channel) *Fault {
	offset := 0
	for event, chunk := range c.Chunks {
		if !utf8.ValidString(chunk) {
			return &Fault{Garbled, event, fmt.Sprintf("A chunk of %s is not UTF-8: %s.", c.Name, quote(chunk))}
		}
		if at := strings.Index(chunk, replacement); at >= 0 {
			before, after := c.Text[:offset+at], c.Text[offset+at+len(replacement):]
			if !isQuoted(before, after) {
				const contextBytes = 24
				excerpt := strings.ToValidUTF8(before[max(0, len(before)-contextBytes):], "") + replacement
				detail := fmt.Sprintf("U+FFFD stands in %s where a character was lost: %s.", c.Name, quote(excerpt))
				return &Fault{Garbled, event, detail}
			}
		}
		offset += len(chunk)
	}
	return nil
}

// isQuoted reports whether a character stands alone between quotes or brackets, as in text that is about it.
func isQuoted(before, after string) bool {
	for _, marks := range []string{"``", "''", "()", `(""`, `= ""`} {
		last := len(marks) - 1
		if strings.HasSuffix(before, marks[:last]) && (after == "" || after[0] == marks[last]) {
			return true
		}
	}
	return false
}
