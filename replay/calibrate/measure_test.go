package calibrate

import (
	"fmt"
	"testing"
	"time"

	"tokbeat/probe"
)

const ms = time.Millisecond

var started = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func reportOf(reads []probe.Read) *probe.Report {
	end := probe.End{At: reads[len(reads)-1].At, Cause: probe.EOF}
	return probe.Inspect(probe.Trace{Header: probe.Header{Started: started}, Reads: reads, End: &end}).Report()
}

func TestDelaysAndGapErrors(t *testing.T) {
	// The first chunks are sent at 50, 60, 65, 85 and 95 ms. The path holds the second until the third comes.
	reads := knownStream().Reads[:5]
	var sentAt []time.Time
	for i, delay := range []time.Duration{1 * ms, 6 * ms, 1 * ms, 5 * ms, 2 * ms} {
		sentAt = append(sentAt, started.Add(reads[i].At))
		reads[i].At += delay
	}
	path := comparePath(reportOf(reads), sentAt)
	if path.Events != 5 || path.Merged != 1 || path.Held != 1 {
		t.Errorf("%d events, %d merged and %d held, want 5, 1 and 1", path.Events, path.Merged, path.Held)
	}
	if path.Delay.P50 != 2 || path.Delay.Max != 6 {
		t.Errorf("the delays are 1, 6, 1, 5 and 2 ms, not %+v", path.Delay)
	}
	if path.GapError.Mean != 4.25 || path.GapError.Max != 5 {
		t.Errorf("the gap errors are 5, 5, 4 and 3 ms, not %+v", path.GapError)
	}
}

func TestOnlyTheWholeStreamIsMeasured(t *testing.T) {
	reads := knownStream().Reads
	for _, c := range []struct {
		reads       []probe.Read
		firstSentAt time.Time
		want        string
	}{
		{reads, started.Add(firstWait), "<nil>"},
		{reads, started.Add(-ms), "the request did not arrive (the reply came from another server)"},
		{reads[:7], started, "the stream broke off after 7 of 150 events (" + reportOf(reads[:7]).Ending.Detail + ")"},
		{reads[1:], started, "150 events were sent and 149 arrived, so the path rewrites the stream"},
	} {
		if got := fmt.Sprint(checkArrival(reportOf(c.reads), c.firstSentAt)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
