package probe

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"tokbeat/probe/units"
)

// items builds a stream of messages or events. Times are in milliseconds.
type items struct{ Trace }

func newItems(unit Unit) *items { return &items{Trace{Header: Header{Unit: unit}}} }

func (s *items) add(at float64, data string, item *Item) *items {
	s.Reads = append(s.Reads, Read{At: units.FromMs(at), Data: data, Item: item})
	return s
}

// times adds chunks that have no text.
func (s *items) times(count int, from, gap float64, item *Item) *items {
	for i := range count {
		s.add(from+float64(i)*gap, "", item)
	}
	return s
}

func (s *items) ended() Trace {
	s.End = &End{At: s.Duration(), Cause: EOF}
	return s.Trace
}

func chatMessage(text string) string {
	return `{"choices":[{"index":0,"delta":{"content":"` + text + `"}}]}`
}

func threeMessages() *items {
	return newItems(UnitMessage).add(100, chatMessage(" one"), nil).add(150, chatMessage(" two"), nil).
		add(150, chatMessage(" six"), nil)
}

func threeChunks() *items {
	return newItems(UnitEvent).add(100, " one", &Item{Kind: KindReasoning}).add(150, " two", nil).
		add(300, " three four", &Item{Tokens: 3}).add(310, "stop", &Item{Kind: KindFinish}).
		add(310, "", &Item{Kind: KindUsage, Tokens: 5, InputTokens: 9})
}

func TestMessagesSkipFraming(t *testing.T) {
	r := Inspect(threeMessages().add(160, "[DONE]", nil).ended()).Report()
	m := r.Metrics
	figures{"TTFT": {m.TTFT, 100}, "decode": {m.DecodeRate, 40}, "e2e": {m.E2ERate, 20}}.check(t)
	if r.Answer != " one two six" || r.Dialect != "openai-chat" || r.Ending.Kind != Complete || len(r.Findings) > 0 {
		t.Errorf("answer %q in %s, ending %+v, findings %q", r.Answer, r.Dialect, r.Ending, findingIDs(r))
	}
	if third := r.Event(2); third.IsSameRead || r.Raw(third) != chatMessage(" six") {
		t.Errorf("the third event is %+v, from %q", third, r.Raw(third))
	}
	unknown(t, "how the bytes arrived", r.Reads())
	encoded, _ := json.Marshal(r)
	if text := string(encoded); !strings.Contains(text, `"reads":null`) || strings.Count(text, `"read":null`) != 4 {
		t.Errorf("the JSON counts reads: %s", text)
	}
}

func TestAMessageKeepsItsEventName(t *testing.T) {
	r := Inspect(threeMessages().add(160, "overloaded", &Item{Name: "error"}).ended()).Report()
	if r.Ending.Kind != Failed || r.Ending.Detail != "overloaded" {
		t.Errorf("ending = %+v", r.Ending)
	}
}

func TestItemsAreCutOnlyIfTheSourceSaysSo(t *testing.T) {
	for _, c := range []struct {
		end            End
		kind, findings string
	}{
		{End{Cause: EOF}, UnknownEnding, ""},
		{End{Cause: Reset}, Truncated, "truncated"},
		{End{Cause: EOF, Detail: CutRecording}, Truncated, "truncated"},
	} {
		for _, stream := range []*items{threeMessages(), newItems(UnitEvent).times(3, 100, 25, nil)} {
			c.end.At = time.Second
			stream.End = &c.end
			if r := Inspect(stream.Trace).Report(); r.Ending.Kind != c.kind || findingIDs(r) != c.findings {
				t.Errorf("%s with %+v: ending %+v, findings %q", stream.Header.Unit, c.end, r.Ending, findingIDs(r))
			}
		}
	}
}

func TestEventsSkipTheDialect(t *testing.T) {
	r := Inspect(threeChunks().ended()).Report()
	figures{
		"TTFT": {r.Metrics.TTFT, 100}, "first answer": {r.Metrics.FirstAnswer, 150}, "input": {r.Tokens.Input, 9},
		"output": {r.Tokens.Output, 5}, "estimate": {r.Tokens.Estimate, 4}, "TPOT": {r.Metrics.TPOT, 50},
		"longest ITL": {r.ITL.Largest(), 50},
	}.check(t)
	want := Ending{Kind: Complete, Finish: "stop"}
	if r.Reasoning != " one" || r.Answer != " two three four" || r.Ending != want || len(r.Findings) > 0 {
		t.Errorf("%q then %q, ending %+v, findings %q", r.Reasoning, r.Answer, r.Ending, findingIDs(r))
	}
	failed := Inspect(newItems(UnitEvent).add(5, "no room", &Item{Kind: KindError}).ended()).Report()
	if failed.Ending.Kind != Failed || failed.Ending.Detail != "no room" {
		t.Errorf("ending = %+v", failed.Ending)
	}
}

func TestBareTimesGiveGapsAndNoRates(t *testing.T) {
	r := Inspect(newItems(UnitEvent).times(41, 200, 25, nil).ended()).Report()
	m := r.Metrics
	figures{
		"TTFT": {m.TTFT, 200}, "first answer": {m.FirstAnswer, 200}, "E2E": {m.E2E, 1200}, "gap": {r.Gaps.Median(), 25},
	}.check(t)
	unknown(t, "token counts", r.Tokens.Output, m.DecodeRate, m.E2ERate, m.TPOT, m.SmoothingDelay, r.ITL.Median())
	unknown(t, "lacks the text", r.Tokens.Estimate, r.Tools[0].ITL)
	if verdict := r.Verdict(); len(r.Findings) > 0 || !strings.HasPrefix(verdict.Text, "Smooth: a median gap of 25") {
		t.Errorf("findings %q, verdict %+v", findingIDs(r), verdict)
	}
}

func TestTimesWithCountsGiveRates(t *testing.T) {
	withUsage := func(tokens int) *Report {
		stream := newItems(UnitEvent).times(41, 200, 25, nil).add(1200, "", &Item{Kind: KindUsage, Tokens: tokens})
		return Inspect(stream.add(1200, "", &Item{Kind: KindDone}).ended()).Report()
	}
	one, several := withUsage(41), withUsage(201)
	counted := Inspect(newItems(UnitEvent).times(3, 200, 100, &Item{Tokens: 2}).ended()).Report()
	figures{
		"one a chunk": {one.Metrics.DecodeRate, 40}, "its ITL": {one.ITL.Median(), 25},
		"several a chunk": {several.Metrics.DecodeRate, 200},
		"counted":         {counted.Metrics.DecodeRate, 25}, "counted ITL": {counted.ITL.Median(), 50},
	}.check(t)
	unknown(t, "token counts", several.ITL.Median())
	hasFindings := len(one.Findings)+len(several.Findings) > 0
	if hasFindings || several.Metrics.DecodeRate.Caveat != "" || one.Ending.Kind != Complete {
		t.Errorf("findings %q and %q, rate %+v", findingIDs(one), findingIDs(several), several.Metrics.DecodeRate)
	}
}

func TestBurstsOfItemsNameNoSizeInBytes(t *testing.T) {
	stream := newItems(UnitEvent)
	for burst := range 8 {
		stream.times(10, 500*float64(burst+1), 0, nil)
	}
	r := Inspect(stream.ended()).Report()
	if findingIDs(r) != "bursty" || r.Findings[0].Summary != "Bursty: 10 events arrive together every 500 ms." {
		t.Errorf("findings = %+v", r.Findings)
	}
}

func TestTextlessChunksHaveALimitOnTokens(t *testing.T) {
	r := Inspect(newItems(UnitEvent).times(1, 5, 0, nil).times(1, 9, 0, &Item{Tokens: 10_000_001}).ended()).Report()
	if r.Counts.Events != 1 || !strings.Contains(r.Ending.Detail, "more tokens than the limit") {
		t.Errorf("%d events, ending %+v", r.Counts.Events, r.Ending)
	}
}

func itemTraces() []Trace {
	return []Trace{
		threeMessages().add(160, "[DONE]", nil).ended(), threeChunks().ended(),
		newItems(UnitEvent).times(3, 100, 50, nil).times(2, 300, 50, &Item{Kind: KindTool, Tokens: 4}).ended(),
	}
}

func TestSeekingInItemsEqualsPlayingUpToThere(t *testing.T) {
	const moment = 150 * time.Millisecond
	for i, trace := range itemTraces() {
		played := Trace{Header: trace.Header, Reads: trace.Reads[:[]int{3, 2, 2}[i]]}
		got, _ := json.Marshal(Inspect(trace).ReportAt(moment))
		if want, _ := json.Marshal(Inspect(played).Report()); string(got) != string(want) {
			t.Errorf("trace %d:\n got %s\nwant %s", i, got, want)
		}
	}
}

func TestRedactedItemsKeepTheirFigures(t *testing.T) {
	for i, trace := range itemTraces() {
		stream := Inspect(trace)
		before, after := stream.Report(), Inspect(stream.Redacted()).Report()
		kept := func(r *Report) []any { return []any{r.Metrics, r.Counts, r.Tokens, r.Ending, r.ITL, r.Tools} }
		if !reflect.DeepEqual(kept(before), kept(after)) || strings.Contains(everything(after), "two") {
			t.Errorf("trace %d:\nbefore %s\n after %s", i, everything(before), everything(after))
		}
		if size := after.Trace.Reads[0].WireBytes; size != 0 {
			t.Errorf("trace %d: redaction made up a size of %d bytes", i, size)
		}
	}
}

func TestAKeyIsMaskedInItems(t *testing.T) {
	first, second := testKey[:12], testKey[12:]
	namedByKey := &Item{Name: testKey}
	for i, stream := range []*items{
		newItems(UnitMessage).add(1, chatMessage("is "+first), nil).add(2, chatMessage(second+"."), namedByKey),
		newItems(UnitEvent).add(1, "is "+first, nil).add(2, second+".", nil),
		newItems(UnitEvent).add(1, "is "+first, nil).add(2, "hm", &Item{Kind: KindReasoning}).add(3, second+".", nil),
	} {
		stream.Header.Request.Headers = map[string]string{"authorization": "Bearer " + testKey}
		r := withoutKeys(stream.ended())
		want := "is " + strings.Repeat("*", len(testKey)) + "."
		if r.Answer != want || leaks(everything(r)) || leaks(r.Trace.Reads[1].item().Name) {
			t.Errorf("stream %d: %s", i, everything(r))
		}
	}
}

func TestImpossibleCountsOfItemsAreIgnored(t *testing.T) {
	stream := newItems(UnitEvent).add(1, " word", &Item{Tokens: 5}).add(2, " word", &Item{Tokens: 6}).
		add(2, "", &Item{Kind: KindUsage, Tokens: 1 << 30, InputTokens: 1<<30 + 1})
	r := Inspect(stream.ended()).Report()
	if fits, tooMany := r.Event(0), r.Event(1); fits.Tokens != 5 || tooMany.Tokens != 1 || !tooMany.Estimated {
		t.Errorf("%+v, %+v", fits, tooMany)
	}
	figures{"output": {r.Tokens.Output, 1 << 30}}.check(t)
	unknown(t, "not reported", r.Tokens.Input)
}
