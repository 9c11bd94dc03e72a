package screen

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

func checkCopiedSummary(t *testing.T, d *driver, wants ...string) {
	t.Helper()
	summary := d.copiesWith(t, "Y")
	for _, want := range wants {
		if !strings.Contains(summary, want) {
			t.Errorf("%q is not in\n%s", want, summary)
		}
	}
}

func TestASummaryIsOfTheWholeStreamAndHasTheMarksJustMade(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys("}", "m", "deploy", "enter")
		checkCopiedSummary(t, d, "**✗ Two stalls", "−1) / 78.980 s`", "◆ 33.00 s (14:00:33.000 UTC): deploy", "`req_1")
	})
}

func TestEveryPageWithFiguresCopiesASummary(t *testing.T) {
	for want, open := range map[string]func(*App){
		"**A starts 9.00 s sooner":      starterAndGenerator(),
		"`prefix-changed`":              demos("agent"),
		"**300 tok/s** = `Σ tokens / w": demos("load"),
	} {
		withFakeClock(t, func(t *testing.T) {
			d := drive(t.Context(), Config{}, open).wait(time.Minute)
			d.terminal = &bytes.Buffer{}
			checkCopiedSummary(t, d, want)
		})
	}
}
