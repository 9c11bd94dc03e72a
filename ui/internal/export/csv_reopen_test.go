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
	for _, c := range []struct {
		header     probe.Header
		ttft, gaps string
	}{
		{probe.Header{}, "true 140", "[50 70]"},
		{probe.Header{Origin: probe.OriginUnknown}, "false 0", "[50 70]"},
		{probe.Header{UntimedReads: 3}, "false 0", "[70]"},
	} {
		trace.Header = c.header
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
		if ttft != c.ttft || got != "Hm|=1\n\"a\", b"+c.gaps+" 6 complete" {
			t.Errorf("with %+v: TTFT %s, %q", c.header, ttft, got)
		}
	}
}
