package panel

import (
	"iter"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/theme"
)

// kindsOf lists the kinds of text that a chunk has, in the order in which they were written. It has at least one.
func kindsOf(event *probe.Event) (kinds []string) {
	for _, kind := range index.TextKinds {
		if event.TextOf(kind) != "" || kind == event.Kind {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// characterStart moves an offset back to the start of the character that it is in.
func characterStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// pieces parts some bytes of a chunk's Text into what the search has matched, and the rest, which gets an ink.
func (s Scene) pieces(event *probe.Event, from, to int, ink theme.Ink) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		done, to := characterStart(event.Text, from), characterStart(event.Text, to)
		upTo := func(end int, ink theme.Ink) bool {
			start := done
			done = max(done, min(end, to))
			return start == done || yield(piece{event.Text[start:done], ink, Place{event.Seq - 1, start}})
		}
		for _, match := range s.Matches.Touching(event.Seq - 1) {
			if start, end := s.Matched(match, event); start < end && end > done && start < to {
				if !upTo(start, ink) || !upTo(end, theme.Match) {
					return
				}
			}
		}
		upTo(to, ink)
	}
}
