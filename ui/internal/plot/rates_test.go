package plot

import (
	"testing"

	"tokbeat/probe"
)

func TestEachLinesSlopeIsItsRate(t *testing.T) {
	report := probe.Report{
		Metrics: probe.Metrics{TTFT: probe.Known(800), TPOT: probe.Known(25)},
		Window:  probe.Window{Start: 800, Tokens: probe.Known(81), Total: probe.Known(81)},
	}
	whatIf, _ := report.WhatIf(1, 4)
	chart, end := Projected(whatIf), Point{X: 5200, Y: 81}
	first := Point{X: 3200, Y: 1}
	if line := chart.Decode; line.From != first || line.To != end || line.Label() != "decode 40.0 tok/s" {
		t.Errorf("got %+v", line)
	}
	if line := chart.EndToEnd; line.From != (Point{}) || line.To != end || line.Label() != "end-to-end 15.6 tok/s" {
		t.Errorf("got %+v", line)
	}
	if got := chart.Wait.Label() + ", " + chart.Window.Label(); got != "wait 3.20 s, decode window 2.00 s" {
		t.Errorf("got %q", got)
	}
}

func TestTheDecodeLineStartsAboveASummaryOfHiddenReasoning(t *testing.T) {
	metrics := probe.Metrics{TTFT: probe.Known(100), DecodeRate: probe.Known(190)}
	window := probe.Window{Hidden: true, Start: 500, Span: probe.Known(100), Tokens: probe.Known(20)}
	chart := newRates(metrics, window, []Point{{X: 600, Y: 50}})
	if line := chart.Decode; line.From != (Point{X: 500, Y: 31}) || line.To != (Point{X: 600, Y: 50}) {
		t.Errorf("got %+v", line)
	}
	if got := chart.Wait.Label(); got != "wait and hidden reasoning 500 ms" {
		t.Errorf("got %q", got)
	}
}
