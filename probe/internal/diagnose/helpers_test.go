package diagnose

import (
	"strings"
	"testing"
)

// A stream builds evidence, an output event at a time.
type stream struct {
	Evidence
	now           float64
	tokens, bytes int // of each event
}

// after starts a finished stream whose first event will come after a wait.
func after(wait float64) *stream {
	return &stream{Evidence: Evidence{Finished: true, Clock: Clock{Timed: true}, Wait: Wait{TTFT: wait}}, now: wait, tokens: 1, bytes: 200}
}

// even is one event after 500 ms, and then some more at a pace.
func even(gaps int, usualGap float64) *stream { return after(500).gaps(0).repeat(gaps, usualGap) }

func (s *stream) each(tokens, bytes int) *stream {
	s.tokens, s.bytes = tokens, bytes
	return s
}

// gaps adds an event after each gap.
func (s *stream) gaps(gaps ...float64) *stream {
	for _, gap := range gaps {
		s.now += gap
		s.Counts.WindowEvents++
		s.Counts.WindowTokens += s.tokens
		if gap > 0 || len(s.Arrivals) == 0 {
			s.Arrivals = append(s.Arrivals, Arrival{At: s.now, Event: s.Counts.WindowEvents, Channel: "answer"})
		}
		last := s.last()
		last.Events, last.Tokens, last.Bytes = last.Events+1, last.Tokens+s.tokens, last.Bytes+s.bytes
	}
	return s
}

func (s *stream) last() *Arrival { return &s.Arrivals[len(s.Arrivals)-1] }

func (s *stream) repeat(times int, gaps ...float64) *stream {
	for range times {
		s.gaps(gaps...)
	}
	return s
}

// together adds a gap, and then events at one instant.
func (s *stream) together(gap float64, events int) *stream { return s.gaps(gap).repeat(events-1, 0) }

// clumps adds some that take their sizes and their periods in turn, with a gap between the events of each.
func (s *stream) clumps(count int, inner float64, sizes []int, periods ...float64) *stream {
	for i, gap := 0, 0.0; i < count; i++ {
		size := sizes[i%len(sizes)]
		s.gaps(gap).repeat(size-1, inner)
		gap = periods[i%len(periods)] - float64(size-1)*inner
	}
	return s
}

func (s *stream) with(change func(*stream)) *stream {
	change(s)
	return s
}

// expect takes the findings' ids, and after each | a text that they must hold or, after "no ", must lack.
func (s *stream) expect(t *testing.T, name, want string) {
	t.Helper()
	var ids []string
	var words strings.Builder
	for _, f := range Findings(s.Evidence) {
		ids = append(ids, f.ID+map[bool]string{true: "+catch-up"}[f.CatchUp])
		words.WriteString(strings.Join([]string{f.Summary, f.Evidence, f.Advice, f.RateCaveat, ""}, "\n"))
	}
	wanted := strings.Split(want, "|")
	if got := strings.Join(ids, ","); got != wanted[0] {
		t.Errorf("%s: findings %q, want %q\n%s", name, got, wanted[0], &words)
		return
	}
	for _, text := range wanted[1:] {
		if absent, negated := strings.CutPrefix(text, "no "); strings.Contains(words.String(), absent) == negated {
			t.Errorf("%s: want %q in:\n%s", name, text, &words)
		}
	}
}
