package panel

import (
	"strings"
	"testing"

	"tokbeat/probe"
)

func TestOnlyRatesTimedAtTheClientAreLabelledSo(t *testing.T) {
	for clock, want := range map[probe.Clock]string{
		probe.ClockRead: "at client", probe.ClockServer: "at server", probe.ClockNone: "",
	} {
		trace := tokensAt(100*ms, 200*ms, 300*ms)
		trace.Header.Clock = clock
		s := sceneOf(trace)
		for name, lines := range map[string][]string{
			"cards":      s.Cards(80, CardsHeight),
			"what-if":    RatesView(s, WhatIf{Length: 1}, false, 80, 20).Lines[:CardsHeight],
			"comparison": {s.ratesLine(80)},
		} {
			text := strings.Join(lines, "\n")
			for _, label := range []string{"at client", "at server"} {
				if strings.Contains(text, label) != (label == want) {
					t.Errorf("%s, on the %s clock, is wrong about %q:\n%s", name, clock, label, text)
				}
			}
		}
	}
}

func TestTheTotalsWarnOfStreamsOnTheServersClock(t *testing.T) {
	r := &probe.CollectionReport{Rows: []probe.Row{
		{Summary: &probe.Summary{Clock: probe.ClockServer, Timed: true}},
		{Summary: &probe.Summary{Clock: probe.ClockRead, Timed: true}},
	}}
	checkLines(t, []string{totalsLine(r, true, 80)}, "Totals  ! 1 timed at server")
}
