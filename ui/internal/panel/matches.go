package panel

import (
	"iter"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/ui/internal/theme"
)

// kindsOf lists the kinds of text that a chunk has, in the order in which they were written. It has at least one.
func kindsOf(event *probe.Event) (kinds []string) {
	for _, kind := range []string{probe.KindReasoning, probe.KindAnswer, probe.KindTool} {
		if event.TextOf(kind) != "" || kind == event.Kind {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// segments parts one kind of a chunk's text, or the start of that text, into what the search has matched and the rest.
func (s Scene) segments(event *probe.Event, kind, text string) iter.Seq2[string, bool] {
	return func(yield func(segment string, isMatch bool) bool) {
		done := 0
		for _, match := range s.Matches.Touching(event.Seq - 1) {
			start, end := match.Within(event, kind)
			if start >= len(text) {
				break
			}
			if end = min(end, len(text)); start == end || end < len(text) && !utf8.RuneStart(text[end]) {
				continue
			}
			if !yield(text[done:start], false) || !yield(text[start:end], true) {
				return
			}
			done = end
		}
		yield(text[done:], false)
	}
}

func matchOr(isMatch bool, ink theme.Ink) theme.Ink {
	if isMatch {
		return theme.Match
	}
	return ink
}
