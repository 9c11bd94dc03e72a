package probe

import (
	"strings"
	"testing"
	"time"
)

func onClock(clock Clock, r *reply) *Report {
	r.Header.Clock = clock
	return r.done()
}

func wholeReply() *Report {
	const body = `{"choices":[{"message":{"content":"The sea rose"},"finish_reason":"stop"}]}`
	return newReply().raw(900, body).end(900, EOF)
}

func TestALimitOnAHiddenFigureIsMissed(t *testing.T) {
	lateStart := newReply().answer(30, 1000, 20)
	lateStart.Header.UntimedReads = 5
	for name, c := range map[string]struct {
		report         *Report
		limits, missed string
	}{
		"even":                {fiftyEven().done(), "gap=250ms,tpot=50ms", ""},
		"buffered":            {newReply().answer(50, 2000, 0).done(), "gap=5s", "the reply was buffered"},
		"buffered, in reads":  {newReply().answer(50, 2000, 0.01).done(), "tpot=50ms", "the reply was buffered"},
		"not streamed":        {wholeReply(), "tpot=5s", "not streamed"},
		"three chunks, held":  {newReply().answer(3, 251, 0).done(), "gap=250ms", "at once"},
		"three chunks, early": {newReply().answer(3, 250, 0).done(), "gap=250ms", ""},
		"one chunk, held":     {newReply().batch(900, 8).done(), "gap=250ms", "at once"},
		"one token":           {newReply().say(900, "Hi").done(), "gap=250ms,tpot=50ms", ""},
		"a whole call":        {newReply().raw(900, firstCall("f", `{"city":"Oslo"}`)).done(), "gap=250ms", ""},
		"no times":            {onClock(ClockNone, fiftyEven()), "gap=5s", "no times"},
		"an untimed start":    {lateStart.done(), "gap=250ms", "lacks the times of the first"},
		"cut, for e2e":        {fiftyEven().end(2000, Reset), "e2e=5s", "stopped before its end"},
		"cut, for ttft":       {fiftyEven().end(2000, Reset), "ttft=5s", ""},
	} {
		slo, _ := ParseSLO(c.limits)
		missed, _ := slo.Check(c.report)
		if got := strings.Join(missed, "\n"); !strings.Contains(got, c.missed) || (got == "") != (c.missed == "") {
			t.Errorf("%s: missed %q, want %q", name, got, c.missed)
		}
	}
}

func TestWhyAFindingCouldNotBeSeen(t *testing.T) {
	ownFormat := untimed(sse(`{"t":"The"}`, `{"t":" sea"}`, `{"t":" rose"}`))
	textless := Trace{Header: Header{Unit: UnitEvent}, Reads: []Read{{At: time.Second}, {At: 2 * time.Second}}}
	cut, withoutRequestTime := fiftyEven(), fiftyEven()
	cut.End = &End{At: cut.Duration(), Cause: EOF, Detail: CutRecording}
	withoutRequestTime.Header.Origin = OriginUnknown
	for name, c := range map[string]struct {
		report               *Report
		seen, unseen, reason string
	}{
		"no request":      {fiftyEven().done(), "stall", PrefixChanged, "lacks the request"},
		"no output":       {newReply().done(), "", "stream-error", "no output"},
		"a cut recording": {Inspect(cut.Trace).Report(), "", "stall", "recording is cut"},
		"no times":        {onClock(ClockNone, fiftyEven()), "repetition", "stall", "no times"},
		"no request time": {withoutRequestTime.done(), "stall", "queued", "time of the request"},
		"server's times":  {onClock(ClockServer, fiftyEven()), "stall", "buffered", "nothing of delivery"},
		"not streamed":    {wholeReply(), "garbled-text", "buffered", "not streamed"},
		"buffered":        {newReply().answer(50, 2000, 0).done(), "bursty", "stall", "buffered"},
		"no text":         {Inspect(textless).Report(), "stall", "repetition", "lacks the text"},
		"its own format":  {ownFormat, "repetition", "truncated", "whether the reply was whole"},
	} {
		if got := c.report.WhyUnseen(c.unseen); !strings.Contains(got, c.reason) {
			t.Errorf("%s: %s is unseen because of %q", name, c.unseen, got)
		}
		if got := c.report.WhyUnseen(c.seen); c.seen != "" && got != "" {
			t.Errorf("%s: %s is unseen because of %q", name, c.seen, got)
		}
	}
}

func TestEveryFindingWithAnAspectExists(t *testing.T) {
	known := " " + strings.Join(append(FindingIDs(), CollectionFindingIDs()...), " ") + " "
	for _, ids := range findingsOf {
		for _, id := range ids {
			if !strings.Contains(known, " "+id+" ") {
				t.Errorf("there is no finding %s", id)
			}
		}
	}
}

func TestAReplyWithNoOutputIsNoSuccess(t *testing.T) {
	for name, c := range map[string]struct {
		report *Report
		want   bool
	}{
		"only a terminator":     {newReply().done(), false},
		"only a finish":         {newReply().finish(10, "stop").usage(1, "").done(), false},
		"hidden reasoning":      {newReply().finish(10, "length").usage(64, reasoningTokens(64)).done(), true},
		"a call with no inputs": {newReply().raw(10, firstCall("now", "")).done(), true},
	} {
		for _, r := range withRedacted(c.report) {
			if r.Ending.Kind != Complete || r.Ending.Succeeded() != c.want {
				t.Errorf("%s: %+v", name, r.Ending)
			}
		}
	}
}

func TestAStallLeadsTheVerdictOverALagThatCannotExplainIt(t *testing.T) {
	r := newReply().answer(30, 100, 20).answer(30, 3180, 20)
	r.Header.Clock = ClockRead
	for i := range r.Reads {
		r.Reads[i].Lag = 37 * time.Millisecond
	}
	report := r.done()
	if ids := findingIDs(report); ids != "stall,observer-lag" || report.Verdict().Text != report.Findings[0].Summary {
		t.Errorf("%s: %s", ids, report.Verdict().Text)
	}
}
