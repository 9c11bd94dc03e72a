package report

import (
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/load"
)

// replyOf is a stream with no times that has these deltas. It has a problem unless it is complete.
func replyOf(isComplete bool, deltas ...string) *probe.Report {
	var body strings.Builder
	for _, delta := range deltas {
		body.WriteString(`data: {"choices":[{"delta":` + delta + "}]}\n\n")
	}
	if isComplete {
		body.WriteString("data: [DONE]\n\n")
	}
	return probe.Inspect(probe.Trace{
		Header: probe.Header{Clock: probe.ClockNone},
		Reads:  []probe.Read{{Data: body.String()}},
		End:    &probe.End{Cause: probe.EOF},
	}).Report()
}

func numberedLines(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `line %d\n`, i+1)
	}
	return `{"content":"` + text.String() + `"}`
}

func TestEachReportStartsWithItsAnswer(t *testing.T) {
	step := load.StepResult{
		Step: load.Step{Concurrency: 10}, Requests: load.Requests{OK: 9, Failed: 1},
		OutputRate: probe.Known(12_000), DecodeRate: samples(40),
	}
	for start, report := range map[string]string{
		"✗ Stall: 5.00 s of silence":     Text("name", evenStream(0)),
		"0 streams · 0 with a problem\n": Collection(new(probe.Collection).Report()),
		"At 10 streams, all users together got 12000 tok/s, and the median user's decode\n" +
			"rate was 40.0 tok/s. 1 of 10 requests failed.\n": Load(load.Result{Runs: []load.StepResult{step}}),
	} {
		if !strings.HasPrefix(report, start) {
			t.Errorf("%q does not start\n%s", start, report)
		}
	}
}

func TestAnAnswerIsCutShorterWhereThereIsAProblem(t *testing.T) {
	const whereAllIs = "For the whole reply, use --json, or export a recording as HTML."
	checkHas(t, Text("", replyOf(false, numberedLines(99))), "the start of 783 B", "line 8 … "+whereAllIs)
	checkHas(t, Text("", replyOf(true, numberedLines(99))), "line 24 … "+whereAllIs)
	if report := Text("", replyOf(true, numberedLines(24))); !strings.HasSuffix(report, "\nline 24\n") {
		t.Errorf("an answer that fits is not the end of\n%s", report)
	}
}

func TestExcerptsAreBoundedInLinesAndInBytes(t *testing.T) {
	breaks, noWidth := strings.Repeat(`\n`, 3000), strings.Repeat(`\u0301`, 50_000)
	deltas := []string{`{"reasoning_content":"` + breaks + `a"}`, `{"content":"a` + noWidth + `"}`}
	for i := range 200 {
		const call = `{"tool_calls":[{"index":%d,"id":"c%[1]d","function":{"name":"f","arguments":"%s"}}]}`
		deltas = append(deltas, fmt.Sprintf(call, i, breaks))
	}
	text := joinBlocks(replyExcerpts(replyOf(false, deltas...))...)
	checkHas(t, text, "the start of 2.9 KB", "the first 4 of 200", "4 f · c3", "the start of 97.7 KB")
	// Three headings, three blank lines and the last sentence; 4 lines of reasoning, 3 for each call, and the answer.
	if lines := strings.Count(text, "\n"); lines > 7+4+4*3+8 || len(text) > 6000 {
		t.Errorf("%d lines and %d bytes:\n%s", lines, len(text), text)
	}
}
