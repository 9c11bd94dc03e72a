package probe_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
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

func entryIDs(entries []*probe.Entry) (ids []int) {
	for _, entry := range entries {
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
	if unread := streams.Report().Unread; unread != 1 {
		t.Errorf("%d unread before loading", unread)
	}
	err := errors.Join(streams.Load(t.Context(), nil), streams.Load(t.Context(), nil))
	if err != nil || timesRead != 1 {
		t.Fatalf("loading twice read it %d times: %v", timesRead, err)
	}
	summary := entry.FinalSummary()
	got := []float64{
		summary.TTFT.Value, summary.LongestGap.Value, summary.Output.Value,
		summary.DecodeRate.Value, summary.E2ERate.Value, summary.Duration.Seconds(),
	}
	want := []float64{100, 150, 3, 10, 10, 0.4} // the rates are 2 tokens in 0.2 s, and 3 in 0.3 s
	if !slices.Equal(got, want) || summary.Model != "m" || summary.Ending.Kind != probe.Complete {
		t.Errorf("got %v, want %v, in %+v", got, want, summary)
	}
}

func TestFilesBecomeEntriesInTheirOrderAndWhatCannotBeReadIsNamed(t *testing.T) {
	var streams probe.Collection
	fileOf := func(count int) func() ([]probe.Trace, error) {
		return func() ([]probe.Trace, error) { return slices.Repeat([]probe.Trace{threeTokenTrace()}, count), nil }
	}
	gone := errors.New("gone")
	streams.AddStored(probe.Entry{Name: "lost"}, func() (probe.Trace, error) { return probe.Trace{}, gone })
	streams.AddFile("a", fileOf(1))
	streams.AddFile("notes", func() ([]probe.Trace, error) { return nil, errors.New("no stream") })
	streams.AddFile("log", fileOf(2))
	streams.AddFile("z", fileOf(1))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := streams.Load(ended, nil); !errors.Is(err, context.Canceled) || streams.Report().Unread != 5 {
		t.Errorf("after a cancelled load: %v, and %d unread", err, streams.Report().Unread)
	}
	for range 2 { // The second time, every stream has a summary and is read again for the visit.
		var events atomic.Int64
		err := streams.Load(t.Context(), func(_ *probe.Entry, r *probe.Report) { events.Add(int64(r.Counts.Events)) })
		if err != nil || events.Load() != 4*4 {
			t.Errorf("visited %d events: %v", events.Load(), err)
		}
	}
	report, names := streams.Report(), ""
	for _, row := range report.Rows {
		names += fmt.Sprintf("%d:%s ", row.Entry.ID, row.Entry.Name)
	}
	unreadable := []probe.Unreadable{{Name: "notes", Reason: "no stream"}, {Name: "lost", Reason: "gone"}}
	if names != "2:a 3:log#1 4:log#2 5:z " || report.Unread != 0 || !slices.Equal(report.Unreadable, unreadable) {
		t.Errorf("rows %s, %d unread, unreadable %v", names, report.Unread, report.Unreadable)
	}
}

func TestAFileOfSeveralStreamsIsReadOnceMoreToOpenThemAll(t *testing.T) {
	var streams probe.Collection
	timesRead := 0
	streams.AddFile("log", func() ([]probe.Trace, error) {
		timesRead++
		return slices.Repeat([]probe.Trace{threeTokenTrace()}, 5-timesRead), nil // It loses a stream meanwhile.
	})
	_ = streams.Load(t.Context(), nil)
	var failed []int
	for _, entry := range streams.Entries() {
		if _, err := entry.Open(); err != nil {
			failed = append(failed, entry.ID)
		}
	}
	if timesRead != 2 || !slices.Equal(failed, []int{4}) {
		t.Errorf("read %d times, and %v failed", timesRead, failed)
	}
}

func TestTheStreamsOfTwoFilesCanBeOpenedInTurnWithoutReadingEachAgain(t *testing.T) {
	var streams probe.Collection
	var timesRead atomic.Int64
	for _, name := range []string{"a", "b"} {
		streams.AddFile(name, func() ([]probe.Trace, error) {
			timesRead.Add(1)
			return slices.Repeat([]probe.Trace{threeTokenTrace()}, 3), nil
		})
	}
	_ = streams.Load(t.Context(), nil)
	for _, index := range []int{0, 3, 1, 4, 2, 5} {
		_, _ = streams.Entries()[index].Trace()
	}
	if timesRead.Load() != 4 { // Each is read once to load it, and once to reopen it.
		t.Errorf("read %d times", timesRead.Load())
	}
}

func TestALiveEntryHasNoFinalSummaryUntilItFinishes(t *testing.T) {
	var streams probe.Collection
	trace, stream := threeTokenTrace(), &probe.Stream{}
	entry := streams.AddLive(probe.Entry{Stream: stream})
	stream.Begin(trace.Header)
	stream.Read(trace.Reads[0])
	early := streams.Report().Rows[0].Summary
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
	if ids := entryIDs(streams.InMemory()); len(ids) != 501 || !slices.Equal(ids[:3], []int{2, 3, 5}) {
		t.Errorf("%d entries, starting %v", len(ids), ids[:3])
	}
	left := streams.Entries()[3]
	if _, err := left.Open(); left.ID != 4 || left.FinalSummary() == nil || err == nil {
		t.Errorf("the one that left memory: %+v opens with %v", left, err)
	}
	streams.Reload = func(*probe.Entry) (probe.Trace, error) { return threeTokenTrace(), nil }
	if trace, err := left.Trace(); err != nil || len(trace.Reads) != 3 {
		t.Errorf("reloaded %d reads: %v", len(trace.Reads), err)
	}
}

func TestACollectionKeepsTheLatestTenThousandSummaries(t *testing.T) {
	var streams probe.Collection
	report := probe.Inspect(probe.Trace{}).Report()
	for range 10_003 {
		streams.Finish(streams.AddLive(probe.Entry{Name: "call", Stream: &probe.Stream{}}), report)
	}
	if r := streams.Report(); r.Streams != 10_000 || r.Dropped != 3 || r.Rows[0].Entry.Name != "call 4" {
		t.Errorf("%d streams from %s, and %d dropped", r.Streams, r.Rows[0].Entry.Name, r.Dropped)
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
		if got := entryIDs(streams.InMemory()); !slices.Equal(got, step.want) {
			t.Errorf("after %d bytes: got %v, want %v", step.bytes, got, step.want)
		}
	}
}
