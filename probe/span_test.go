package probe

import (
	"testing"
	"time"
)

// spanTrace has chunks of 1, 1, 3 and 1 tokens at 0.5, 0.6, 2.6 and 2.6 s, and a comment at 1 s.
func spanTrace(header Header) Trace {
	chunk := func(text string) string { return `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\n" }
	return Trace{Header: header, Reads: []Read{
		{At: 500 * time.Millisecond, Data: chunk(" a")},
		{At: 600 * time.Millisecond, Data: chunk(" a")},
		{At: time.Second, Data: ": ping\n\n"},
		{At: 2600 * time.Millisecond, Data: chunk(" a a a") + chunk(" a")},
	}}
}

func positionAt(event int, ms time.Duration) Position { return Position{event, ms * time.Millisecond} }

func TestASpanCountsWhatCameAfterItsStart(t *testing.T) {
	report := Inspect(spanTrace(Header{})).Report()
	for _, c := range []struct {
		from, to         Position
		chunks           int
		ms, tokens, rate float64
	}{
		{from: positionAt(-1, 0), to: positionAt(0, 500), chunks: 1, ms: 500, tokens: 1, rate: 2},
		{from: positionAt(1, 700), to: positionAt(2, 2000), chunks: 0, ms: 1300, tokens: 0, rate: 0},
		{from: positionAt(1, 600), to: positionAt(3, 2600), chunks: 1, ms: 2000, tokens: 3, rate: 1.5},
		{from: positionAt(1, 600), to: positionAt(99, 4600), chunks: 2, ms: 4000, tokens: 4, rate: 1},
	} {
		got := report.Span(c.from, c.to)
		if got.Chunks != c.chunks || got.Time.Value != c.ms || got.Tokens.Value != c.tokens ||
			!got.Rate.Known || got.Rate.Value != c.rate || got.Rate.Estimated != (c.chunks > 0) {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}

func TestASpanSaysWhyItHasNoRate(t *testing.T) {
	bareTimes := Trace{Header: Header{Unit: UnitEvent}, Reads: []Read{{At: 0}, {At: time.Second}}}
	for reason, c := range map[string]struct {
		trace    Trace
		from, to Position
	}{
		"no time passed":    {spanTrace(Header{}), positionAt(3, 2600), positionAt(4, 2600)},
		reasonNoTimes:       {spanTrace(Header{Clock: ClockNone}), positionAt(0, 1), positionAt(1, 2)},
		reasonNoRequestTime: {spanTrace(Header{Origin: OriginUnknown}), positionAt(-1, 0), positionAt(1, 600)},
		reasonNoCounts:      {bareTimes, positionAt(0, 0), positionAt(1, 1000)},
	} {
		if rate := Inspect(c.trace).Report().Span(c.from, c.to).Rate; rate.Known || rate.Reason != reason {
			t.Errorf("got %+v, want the reason %q", rate, reason)
		}
	}
}

func TestASpansRateSaysWhyItMayMislead(t *testing.T) {
	report := *Inspect(spanTrace(Header{})).Report()
	report.Metrics.DecodeRate.Caveat = ""
	caveatUpTo := func(ms time.Duration) string {
		return report.Span(positionAt(0, 500), positionAt(4, ms)).Rate.Caveat
	}
	if got := caveatUpTo(2600); got != "" { // 2 s is a long part of it, but no more than this stream's gaps often are
		t.Errorf("got %q", got)
	}
	if got := caveatUpTo(22600); got != "for 20.0 s of it nothing came" {
		t.Errorf("got %q", got)
	}
	report.Window.Hidden, report.Metrics.DecodeRate.Caveat = true, "it was buffered"
	const want = "it leaves out the reasoning that was not streamed; overall, it was buffered"
	if got := caveatUpTo(2600); got != want {
		t.Errorf("got %q", got)
	}
}
