package export

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	files "tokbeat/replay"
)

func TestTheCSVOfAStreamOpensAgain(t *testing.T) {
	trace := probe.Trace{End: &probe.End{At: time.Second, Cause: probe.EOF}}
	for i, delta := range []string{
		`"role":"assistant"`, `"reasoning":""`, `"reasoning":"Hm"`, `"content":"=1"`, `"content":"\n\"a\", b"`,
	} {
		data := `data: {"choices":[{"delta":{` + delta + "}}]}\n\n"
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(100+i*i*10) * time.Millisecond, Data: data})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: time.Second, Data: "data: [DONE]\n\n"})
	ttfts := map[probe.Origin]string{probe.OriginRequest: "true 140", probe.OriginUnknown: "false 0"}
	for origin, wantTTFT := range ttfts {
		trace.Header.Origin = origin
		var file strings.Builder
		if err := EventsCSV(&file, probe.Inspect(trace).Report()); err != nil {
			t.Fatal(err)
		}
		traces, err := files.Read(strings.NewReader(file.String()), "f", files.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r := probe.Inspect(traces[0]).Report()
		ttft := fmt.Sprint(r.Metrics.TTFT.Known, r.Metrics.TTFT.Value)
		got := fmt.Sprint(r.Reasoning, "|", r.Answer, r.Gaps.Samples, r.Counts.Events, " ", r.Ending.Kind)
		if ttft != wantTTFT || got != "Hm|=1\n\"a\", b[50 70] 6 complete" {
			t.Errorf("from the %s origin: TTFT %s, %q", origin, ttft, got)
		}
	}
}
