package report

import (
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/study"
	"tokbeat/replay/calibrate"
)

func samples(values ...float64) probe.Distribution { return probe.Summarise(values) }

// checkHas ignores how many spaces line the columns up.
func checkHas(t *testing.T, report string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(report), " "), text) {
			t.Errorf("%q is not in\n%s", text, report)
		}
	}
}

// evenStream has a one-token chunk every 20 ms from 1 s on, with a stall of 5 s after the 30th, and then a tool call.
func evenStream(connect time.Duration) *probe.Report {
	trace := probe.Trace{
		Header: probe.Header{
			Started: time.Date(2026, time.January, 5, 10, 0, 0, 0, time.FixedZone("CET", 3600)),
			Marks:   []probe.Mark{{At: 2 * time.Second, Note: "deploy\x1b began"}},
		},
		Response: &probe.Response{
			Status: 200, Connection: &probe.Connection{Connect: connect},
			Headers: map[string]string{"cf-ray": "8a-AMS", "x-request-id": "req_1"},
		},
	}
	add := func(ms int, delta string) {
		data := `data: {"choices":[{"delta":` + delta + "}]}\n\n"
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(ms) * time.Millisecond, Data: data})
	}
	for i := range 60 {
		add(1000+20*i+i/30*4980, `{"content":"`+string(rune('a'+i%26))+`"}`)
	}
	add(7180, `{"tool_calls":[{"id":"c1","function":{"name":"read_file","arguments":"{}"}}]}`)
	return probe.Inspect(trace).Report()
}

func TestAStreamsReportsHaveWhatALogIsSearchedBy(t *testing.T) {
	r := evenStream(0)
	for _, report := range []string{Text("", r), Summary(r)} {
		checkHas(t, report, "request id req_1 (x-request-id) request id 8a-AMS (cf-ray)")
		checkHas(t, report, "2.00 s (09:00:02.000 UTC) deploy␛ began")
	}
	checkHas(t, Line(r), "req_1 (x-request-id)")
	checkHas(t, Text("", r), "5.00 s from 1.58 s (09:00:01.580 UTC)")
	checkHas(t, Text("", r), "read_file · c1 whole at 7.18 s (09:00:07.180 UTC) {}")
}

func TestAComparisonHasEachSidesIDsAndMarks(t *testing.T) {
	side := strings.Join(aboutSide("A", evenStream(0)), "\n")
	checkHas(t, side, "started 2026-01-05T09:00:00Z request id req_1", "mark 2.00 s (09:00:02.000 UTC) · deploy␛ began")
	if lines := aboutSide("B", new(probe.Stream).Report()); lines != nil {
		t.Errorf("got %q", lines)
	}
}

func TestATextReportDrawsNothingThatSaysNothing(t *testing.T) {
	report := Text("", evenStream(time.Millisecond))
	checkHas(t, report, "per token ≈ per chunk", "within TTFT connect 1.00 ms")
	if strings.Contains(report, "Wait for the first token") {
		t.Errorf("a thousandth of the wait is explained, and it is drawn:\n%s", report)
	}
	checkHas(t, Text("", evenStream(100*time.Millisecond)), "Wait for the first token")
}

func TestBlocksAreOneBlankLineApartAndHaveNoColour(t *testing.T) {
	if got := joinBlocks(nil, []string{"\x1b[1ma\x1b[0m  ", ""}, []string{""}, []string{"b"}); got != "a\n\nb\n" {
		t.Errorf("got %q", got)
	}
}

func TestAColdStartIsGivenOnlyBeyondTheNoise(t *testing.T) {
	checkHas(t, Waits(study.WaitStudy{ColdStart: samples(20, 25, 30)}), "cold start 25.0 ms (20.0 ms to 30.0 ms, n=3)")
	checkHas(t, Waits(study.WaitStudy{ColdStart: samples(5, 30)}), "cold start none beyond the noise (n=2)")
	checkHas(t, Waits(study.WaitStudy{}), "cold start unknown")
}

func TestALoadReportSaysWhatIsEstimatedOrLeftOut(t *testing.T) {
	step := load.StepResult{TTFT: samples(100), DecodeRate: samples(40)}
	step.TTFT.LeftOut, step.DecodeRate.Estimated = 1, true
	report := Load(load.Result{Runs: []load.StepResult{step}})
	checkHas(t, report, "Left out as unknown: TTFT 1.", "~decode, tok/s 1 40.0")
}

func TestACalibrationIsInMicroseconds(t *testing.T) {
	checkHas(t, Calibration(calibrate.Result{Direct: calibrate.Path{Delay: samples(0.25)}}), "delay, µs 1 250")
}
