package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// List joins the parts that are not empty with " · ".
func List(parts ...string) string { return strings.Join(withoutEmpty(parts), " · ") }

func withoutEmpty(parts []string) []string {
	return slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
}

// Counts writes named counts in the order of their names: "estimate 2, server 48".
func Counts(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}

// Shorten cuts text to at most maxBytes, between characters, and adds "…" if it cut anything.
func Shorten(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// LowerCase is unicode.ToLower, except that it keeps the few letters whose lower case has another length. An offset
// that a search finds in a text of such letters therefore holds in the original too.
func LowerCase(r rune) rune {
	if lower := unicode.ToLower(r); lower == r || utf8.RuneLen(lower) == utf8.RuneLen(r) {
		return lower
	}
	return r
}

// Progress says how far a load run has come. done is from 0 to 1, and left is 0 while it cannot be estimated.
func Progress(done float64, left time.Duration) string {
	text := fmt.Sprintf("%.0f%% done", 100*done)
	if left > 0 {
		roundedUp := (left + time.Second/2).Round(time.Second)
		text += ", about " + roundedUp.String() + " left"
	}
	return text
}
