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

func TestASpanCountsWhatCameAfterItsFirstEvent(t *testing.T) {
	report := Inspect(spanTrace(Header{})).Report()
	for _, c := range []struct {
		first, last, chunks int
		ms, tokens, rate    float64
	}{
		{first: -1, last: 0, chunks: 1, ms: 500, tokens: 1, rate: 2},
		{first: 1, last: 2, chunks: 0, ms: 400, tokens: 0, rate: 0},
		{first: 1, last: 3, chunks: 1, ms: 2000, tokens: 3, rate: 1.5},
		{first: 1, last: 99, chunks: 2, ms: 2000, tokens: 4, rate: 2},
	} {
		got := report.Span(c.first, c.last)
		if got.Chunks != c.chunks || got.Time.Value != c.ms || got.Tokens.Value != c.tokens ||
			!got.Rate.Known || got.Rate.Value != c.rate || got.Rate.Estimated != (c.chunks > 0) {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}

func TestASpanSaysWhyItHasNoRate(t *testing.T) {
	bareTimes := Trace{Header: Header{Unit: UnitEvent}, Reads: []Read{{At: 1}, {At: time.Second}}}
	for reason, span := range map[string]Span{
		"no time passed":    Inspect(spanTrace(Header{})).Report().Span(3, 4),
		reasonNoTimes:       Inspect(spanTrace(Header{Clock: ClockNone})).Report().Span(0, 1),
		reasonNoRequestTime: Inspect(spanTrace(Header{Origin: OriginUnknown})).Report().Span(-1, 1),
		reasonNoCounts:      Inspect(bareTimes).Report().Span(0, 1),
	} {
		if span.Rate.Known || span.Rate.Reason != reason {
			t.Errorf("got %+v, want the reason %q", span.Rate, reason)
		}
	}
}
