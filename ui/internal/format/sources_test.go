package format

import (
	"testing"

	"tokbeat/probe"
)

func TestEachClockSaysWhereItMeasures(t *testing.T) {
	for clock, want := range map[probe.Clock]string{
		probe.ClockKernel: "Rate, at the client|at client",
		probe.ClockRead:   "Rate, at the client|at client",
		probe.ClockLine:   "Rate, at the client|at client",
		probe.ClockServer: "Rate, at the server|at server",
		probe.ClockNone:   "Rate|",
	} {
		if got := WithPlace("Rate", MeasuredAt(clock)) + "|" + ShortMeasuredAt(clock); got != want {
			t.Errorf("%s: got %q, want %q", clock, got, want)
		}
	}
}

func TestPooledFiguresNameEveryPlaceTheyWereMeasuredAt(t *testing.T) {
	const caveat = " · the server's clock shows generation and not delivery"
	for want, clocks := range map[string][]probe.Clock{
		"":                       {probe.ClockNone},
		"at the client":          {probe.ClockKernel, probe.ClockNone, probe.ClockLine},
		"at the server" + caveat: {probe.ClockServer, probe.ClockNone},
		"at the client for 1 stream and at the server for 2 streams" + caveat: {
			probe.ClockServer, probe.ClockRead, probe.ClockNone, probe.ClockServer,
		},
	} {
		var rows []probe.Row
		for _, clock := range clocks {
			rows = append(rows, probe.Row{Summary: &probe.Summary{Clock: clock, Timed: clock != probe.ClockNone}})
		}
		if got := List(PooledMeasuredAt(rows)); got != want {
			t.Errorf("%v: got %q, want %q", clocks, got, want)
		}
	}
}
