package probe_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// threeTokenTrace has a token at 100, 150 and 300 ms, and ends at 400 ms.
func threeTokenTrace() probe.Trace {
	const token = `data: {"model":"m","choices":[{"delta":{"content":" word"}}]}` + "\n\n"
	return probe.Trace{
		Reads: []probe.Read{
			{At: 100 * time.Millisecond, Data: token},
			{At: 150 * time.Millisecond, Data: token},
			{At: 300 * time.Millisecond, Data: token + "data: [DONE]\n\n"},
		},
		End: &probe.End{At: 400 * time.Millisecond, Cause: probe.EOF},
	}
}

func entryIDs(c *probe.Collection) (ids []int) {
	for _, entry := range c.Entries() {
		ids = append(ids, entry.ID)
	}
	return ids
}

func TestAStoredEntryIsReadWhenWantedAndKeepsItsSummary(t *testing.T) {
	var streams probe.Collection
	timesRead := 0
	entry := streams.AddStored(probe.Entry{}, func() (probe.Trace, error) {
		timesRead++
		return threeTokenTrace(), nil
	})
	if timesRead != 0 || entry.FinalSummary() != nil {
		t.Fatalf("adding read it %d times", timesRead)
	}
	_, _ = entry.Summarise()
	summary, err := entry.Summarise()
	if err != nil || timesRead != 1 {
		t.Fatalf("two summaries read it %d times: %v", timesRead, err)
	}
	got := []float64{
		summary.TTFT.Value, summary.LongestGap.Value, summary.Output.Value,
		summary.DecodeRate.Value, summary.E2ERate.Value, summary.Duration.Seconds(),
	}
	want := []float64{100, 150, 3, 10, 10, 0.4} // the rates are 2 tokens in 0.2 s, and 3 in 0.3 s
	if !slices.Equal(got, want) || summary.Model != "m" || summary.Ending.Kind != probe.Complete {
		t.Errorf("got %v, want %v, in %+v", got, want, summary)
	}
}

func TestAnEntryThatCannotBeReadGivesItsError(t *testing.T) {
	var streams probe.Collection
	gone := errors.New("gone")
	entry := streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return probe.Trace{}, gone })
	if _, err := entry.Summarise(); !errors.Is(err, gone) || entry.FinalSummary() != nil {
		t.Errorf("got %v", err)
	}
	if _, err := new(probe.Entry).Summarise(); err == nil {
		t.Error("an entry of no collection has a summary")
	}
}

func TestALiveEntryHasNoFinalSummaryUntilItFinishes(t *testing.T) {
	var streams probe.Collection
	trace, stream := threeTokenTrace(), &probe.Stream{}
	entry := streams.AddLive(probe.Entry{Stream: stream})
	stream.Begin(trace.Header)
	stream.Read(trace.Reads[0])
	early, _ := entry.Summarise()
	gap := early.LongestGap
	if early.Output.Value != 1 || gap.Known || gap.Reason == "" || entry.FinalSummary() != nil {
		t.Errorf("after one token: %+v", early)
	}
	stream.Read(trace.Reads[1])
	stream.End(*trace.End)
	streams.Finish(entry, stream.Report())
	if final := entry.FinalSummary(); final == nil || final.Output.Value != 2 {
		t.Errorf("at the end: %+v", final)
	}
}

func TestACollectionDropsOnlyTheLiveStreamsThatFinishedEarliest(t *testing.T) {
	var streams probe.Collection
	streams.AddStored(probe.Entry{}, nil)
	streams.AddLive(probe.Entry{Stream: &probe.Stream{}}) // never finishes
	slow := streams.AddLive(probe.Entry{Stream: &probe.Stream{}})
	report := probe.Inspect(probe.Trace{}).Report()
	for range 500 {
		streams.Finish(streams.AddLive(probe.Entry{Stream: &probe.Stream{}}), report)
	}
	streams.Finish(slow, report)
	if ids := entryIDs(&streams); len(ids) != 502 || !slices.Equal(ids[:4], []int{1, 2, 3, 5}) {
		t.Errorf("%d entries, starting %v", len(ids), ids[:4])
	}
}

func TestACollectionKeepsSixteenMiBOfFinishedStreamsAndAlwaysTheLatest(t *testing.T) {
	var streams probe.Collection
	for _, step := range []struct {
		bytes int
		want  []int
	}{
		{8 << 20, []int{1}},
		{8 << 20, []int{1, 2}},
		{1, []int{2, 3}},
		{17 << 20, []int{4}},
	} {
		report := probe.Inspect(probe.Trace{}).Report()
		report.Trace.Header.Request.Body = strings.Repeat("x", step.bytes)
		streams.Finish(streams.AddLive(probe.Entry{Stream: &probe.Stream{}}), report)
		if got := entryIDs(&streams); !slices.Equal(got, step.want) {
			t.Errorf("after %d bytes: got %v, want %v", step.bytes, got, step.want)
		}
	}
}
