package screen

import (
	"testing"
	"time"

	"tokbeat/probe"
)

func TestABenchmarksOwnSummaryIsShownBesideOurs(t *testing.T) {
	trace := demoTrace(t, "two-rates")
	trace.Header.Benchmark = &probe.BenchmarkRun{
		Tool: "vLLM", Summary: probe.BenchmarkSummary{MeanTTFT: probe.Known(400)}, Notes: []string{"One was empty."},
	}
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, showingFolder(folderOf(trace))).wait(time.Second)
		d.shows(t, "Mean TTFT is 400 ms by vLLM, and 800 ms by tokbeat. Press 2 to compare.")
		d.keys("2").shows(t, "vLLM's own summary", "mean TTFT  400 ms   800 ms", "One was empty.")
	})
}
