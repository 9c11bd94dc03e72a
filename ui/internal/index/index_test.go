package index

import (
	"testing"
	"time"

	"tokbeat/probe"
)

const ms = time.Millisecond

// stream has 200 chunks, 10 ms apart from 10 ms on. Chunk 100 has three tokens, and chunk 150 comes 2 s late.
func stream(clock probe.Clock) *EventIndex {
	trace, at := probe.Trace{Header: probe.Header{Clock: clock}}, time.Duration(0)
	for i := range 200 {
		text := " a"
		at += 10 * ms
		switch i {
		case 100:
			text = " a a a"
		case 150:
			at += 2 * time.Second
		}
		data := `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\n"
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: data})
	}
	return New(probe.Inspect(trace).Report())
}

func TestCountsIncludeTheMomentItself(t *testing.T) {
	events := stream(probe.ClockRead)
	for _, c := range []struct {
		at, lastOutput  time.Duration
		arrived, tokens int
	}{
		{at: 9 * ms},
		{at: 10 * ms, lastOutput: 10 * ms, arrived: 1, tokens: 1},
		{at: 3000 * ms, lastOutput: 1500 * ms, arrived: 150, tokens: 152},
	} {
		last, _ := events.LastOutputBy(c.at)
		arrived, tokens := events.ArrivedBy(c.at), events.TokensBy(c.at)
		if last != c.lastOutput || arrived != c.arrived || tokens != c.tokens {
			t.Errorf("got the last output at %v, %d events and %d tokens, want %+v", last, arrived, tokens, c)
		}
	}
}

func TestSummariesAreExactAcrossBlocks(t *testing.T) {
	events := stream(probe.ClockRead)
	answers := func(count int32) [ChannelCount]int32 { return [ChannelCount]int32{AnswerChannel: count} }
	for span, want := range map[[2]int]Summary{
		{0, 0}:     {0, NoGap, answers(0), answers(0)},
		{0, 1}:     {Answer, NoGap, answers(1), answers(0)},
		{0, 100}:   {Answer, 10, answers(100), answers(0)},
		{100, 101}: {MultiTokenAnswer, 10, answers(1), answers(1)},
		{64, 150}:  {Answer | MultiTokenAnswer, 10, answers(86), answers(1)},
		{101, 200}: {Answer, 2010, answers(99), answers(0)},
	} {
		if got := events.Summarise(span[0], span[1]); got != want {
			t.Errorf("events %v: got %v, want %v", span, got, want)
		}
	}
}

func TestNextNotableGoesBothWays(t *testing.T) {
	events := stream(probe.ClockRead)
	for _, c := range []struct{ from, direction, want int }{{0, 1, 100}, {100, 1, 150}, {150, 1, -1}, {150, -1, 100}} {
		if got := events.NextNotable(c.from, c.direction); got != c.want {
			t.Errorf("got %d, want %+v", got, c)
		}
	}
}

func TestEventsWithNoTimesAreAMillisecondApart(t *testing.T) {
	if events := stream(probe.ClockNone); events.At(150) != 151*ms || events.End() != 200*ms {
		t.Errorf("got %v and %v, want 151ms and 200ms", events.At(150), events.End())
	}
}
