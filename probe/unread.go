package probe

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// A server's count this many times both the estimate and the chunks shows that tokens came in some other form.
const surplusFactor = 1.15

// unreadOutput is the events that may hold generated output, such as audio, that no dialect turned into text.
type unreadOutput struct {
	// likely has the events with no text, and with a kind of content that is not known to be bookkeeping.
	likely eventRange
	// possible adds the events with such content beside their text, and those of a type that the dialect lacks.
	possible eventRange
}

func (u *unreadOutput) add(e *Event) {
	u.likely.addIf(e.hasUnreadOutput && !e.IsOutput(), e)
	u.possible.addIf(e.hasUnreadOutput || e.Kind == string(wire.Unknown) && e.isJSON, e)
}

// suspects returns the events that may hold some of a count's tokens. The further a server's count is above what
// the window's text accounts for, the more events are suspected. Any other count can neither confirm nor clear them.
func (u *unreadOutput) suspects(count Figure, w *decodeWindow) eventRange {
	accountedFor := float64(max(w.estimate, w.chunks))
	switch {
	case count.Source != SourceServer:
		return u.likely
	case count.Value > surplusFactor*accountedFor+countSlack:
		return u.possible
	case count.Value > accountedFor+countSlack:
		return u.likely
	}
	return eventRange{}
}

// unreadInWindow returns the events that are outside the decode window, but may hold tokens that belong to it.
func unreadInWindow(s *survey, w *decodeWindow) eventRange {
	serverCountedThemApart := s.facts.Unstreamed.Value > 0 && w.tokens.Source == SourceServer
	if w.isOneTokenPerChunk || serverCountedThemApart {
		return eventRange{}
	}
	return s.unread.suspects(w.tokens, w)
}

// describeUnread names the kinds of output that were not read.
func (s *survey) describeUnread() string {
	const maxNames = 3
	var names []string
	for _, kind := range s.unreadKinds {
		if len(names) < maxNames && !slices.Contains(names, kind.value) {
			names = append(names, kind.value)
		}
	}
	if names == nil {
		return "output that tokbeat cannot read"
	}
	return "output that tokbeat cannot read (" + strings.Join(names, ", ") + ")"
}

// unreadOutsideText returns a caveat for unread output before the first chunk, which would shorten TTFT, and one
// for unread output after the last chunk, which would lengthen E2E. Each is "" if there is none.
func unreadOutsideText(s *survey, w *decodeWindow) (before, after string) {
	withoutHidden := w.output
	if w.hasHiddenReasoning {
		withoutHidden.Value = w.tokens.Value + float64(s.facts.Unstreamed.Value)
	}
	unread := s.unread.suspects(withoutHidden, w)
	if s.chunks.count == 0 || unread.count == 0 {
		return "", ""
	}
	if at := unread.first.At; at < s.chunks.first.At {
		before = fmt.Sprintf("%s came before the first text, at %s", s.describeUnread(), units.Duration(at))
	}
	if at := unread.last.At; at > s.chunks.last.At {
		after = fmt.Sprintf("%s came after the last text, until %s", s.describeUnread(), units.Duration(at))
	}
	return before, after
}
