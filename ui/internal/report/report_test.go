package report

import (
	"strings"
	"testing"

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
