package document_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
)

// fuzz holds a reader to what every source promises: times that never go back, and a report that can be written.
func fuzz(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		traces, _ := read(file)
		var streams probe.Collection
		for _, trace := range traces {
			previous := probe.Read{}
			for _, read := range trace.Reads {
				if read.At < previous.At || trace.End != nil && read.At > trace.End.At {
					t.Fatalf("a read at %v follows one at %v, and the end is %+v", read.At, previous.At, trace.End)
				}
				previous = read
			}
			streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return trace, nil })
		}
		_ = streams.Load(t.Context(), func(_ *probe.Entry, r *probe.Report) {
			if _, err := json.Marshal(r); err != nil {
				t.Error(err)
			}
		})
		if _, err := json.Marshal(streams.Report()); err != nil {
			t.Error(err)
		}
	})
}

func FuzzHAR(f *testing.F) {
	paired := timedCall(untimed(2), every(25, 2, 300))
	textless, onlyData, atOnce := paired, paired, call(threeWords)
	textless.body, onlyData.body, onlyData.data = "", "", chatEvents(4)
	atOnce.wait, atOnce.receive = 900, 0.1
	fuzz(f, har(paired), har(textless), har(onlyData), har(atOnce))
}

func FuzzCassette(f *testing.F) {
	var seeds []string
	for _, file := range cassettes() {
		seeds = append(seeds, file)
	}
	fuzz(f, slices.AppendSeq(seeds, maps.Values(shapes()))...)
}

func FuzzBenchmarkResults(f *testing.F) {
	f.Add(strings.Replace(vllmResult, "200.0", "1e999", 1))
	fuzz(f, vllmResult, aiperfResult, aiperfRaw(), genAIPerfExport("response", threeWords[:90], threeWords[90:]))
}
