package client

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

func linesAt(data ...string) *probe.Report {
	var stream probe.Stream
	feedLines(body.FromReads(readsAt(data)), probe.Header{Started: time.Now(), Unit: probe.UnitEvent}, &stream, nil)
	return stream.Report()
}

func TestEachLineIsAChunkAtTheTimeOfItsEnd(t *testing.T) {
	r := linesAt("The\r\n se", "a\n\n", `{"a":1}`+"\n rose\n", "!")
	got := fmt.Sprintln(r.Answer, r.Metrics.TTFT.Value, r.Gaps.Samples, r.Ending.Kind)
	if got != `The sea{"a":1} rose! 10 [0 10 10 10] unknown`+"\n" {
		t.Error(got)
	}
}

func TestALineHasTheLimitOfAnEvent(t *testing.T) {
	half := strings.Repeat("x", 9<<20)
	if r := linesAt("The\n", half, half, "\n"); r.Answer != "The" || r.Ending.Code != probe.EndOverLimit {
		t.Errorf("%d bytes, %+v", len(r.Answer), r.Ending)
	}
}
