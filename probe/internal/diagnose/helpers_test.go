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
	evidence := Evidence{Finished: true, Clock: Clock{Timed: true}, Wait: Wait{TTFT: wait}}
	return &stream{Evidence: evidence, now: wait, tokens: 1, bytes: 200}
}

// even is one event after 500 ms, and then some more at a pace.
func even(gaps int, usualGap float64) *stream { return after(500).gaps(0).repeat(gaps, usualGap) }

// each sets the size of the events that are added from now on.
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

// clumps adds count clumps, which take their sizes and periods from the lists in turn. Inner is the gap within each.
func (s *stream) clumps(count int, inner float64, sizes []int, periods ...float64) *stream {
	for i, gap := 0, 0.0; i < count; i++ {
		size := sizes[i%len(sizes)]
		s.gaps(gap).repeat(size-1, inner)
		gap = periods[i%len(periods)] - float64(size-1)*inner
	}
	return s
}

// sizes lists the numbers of events for clumps.
func sizes(events ...float64) []int {
	whole := make([]int, len(events))
	for i, n := range events {
		whole[i] = int(n)
	}
	return whole
}

// in puts the last arrival in a channel.
func (s *stream) in(channel string) *stream {
	s.last().Channel = channel
	return s
}

// asWholeCall makes the last arrival hold all of a tool call.
func (s *stream) asWholeCall() *stream {
	s.last().WholeCalls = 1
	return s
}

func (s *stream) ranTool(from, to float64) *stream {
	s.Activities = append(s.Activities, Activity{Tool: "web_search", From: from, To: to})
	return s
}

// withHiddenReasoning sets the server's count of all the output, of which the events so far are the visible part.
func (s *stream) withHiddenReasoning(output int) *stream {
	s.Counts.HasHiddenReasoning, s.Counts.Output = true, output
	return s
}

func (s *stream) unfinished() *stream {
	s.Finished = false
	return s
}

func (s *stream) with(change func(*stream)) *stream {
	change(s)
	return s
}

// expect checks the stream's findings against want, whose parts are joined by "|". The first part is the findings' ids,
// joined by commas. Each other part is a text that the findings must hold, or must lack if it starts with "no ".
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
