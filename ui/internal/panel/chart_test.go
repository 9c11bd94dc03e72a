package panel

import (
	"math"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

// Of the round steps, 100 every 12 columns is the shortest that reaches 295, and 40 every 2 rows that reaches 87.
func TestAChartLabelsRoundValues(t *testing.T) {
	peak := marker{at: point{X: 0, Y: 87}, glyph: '●', text: "peak"}
	drawing := chart{limit: point{X: 295, Y: 87}, xLabel: format.Compact, markers: []marker{peak}}
	checkLines(t, drawing.draw(yAxisWidth+36, 6),
		"    80┤● peak",
		"      │",
		"    40┤",
		"      │",
		"     0┤",
		"       ╵0          ╵100        ╵200")
}

func TestTicksAreEvenlySpacedAtEverySize(t *testing.T) {
	for width := 40; width <= 200; width++ {
		lines := chart{limit: point{X: 2830, Y: 81}, xLabel: secondsLabel}.draw(width, width/4)
		var across, up []int
		for column, glyph := range []rune(lines[len(lines)-1]) {
			if glyph == '╵' {
				across = append(across, column)
			}
		}
		for row, line := range lines {
			if strings.Contains(line, "┤") {
				up = append(up, row)
			}
		}
		for _, ticks := range [][]int{across, up} {
			var distances []int
			for i := 1; i < len(ticks); i++ {
				distances = append(distances, ticks[i]-ticks[i-1])
			}
			if len(slices.Compact(distances)) != 1 {
				t.Fatalf("at a width of %d, the ticks are at %v", width, ticks)
			}
		}
	}
}

// drawnSlope measures the decode line on the screen, in rows a column. The shading under it has its shape.
func drawnSlope(t *testing.T, whatIf WhatIf) float64 {
	t.Helper()
	frame := RatesView(sceneOf(demo(t, "two-rates")), whatIf, false, 200, 55)
	var firstShaded []int // for each row, the column from which the shading runs to the end of the window
	for _, panel := range frame.Panels {
		if panel.Name != "chart" {
			continue
		}
		windowEnd := len([]rune(panel.Lines[1][:strings.LastIndex(panel.Lines[1], "┫")]))
		for _, line := range panel.Lines[2:] {
			cells, column := []rune(line), windowEnd
			for column < len(cells) && cells[column] == '░' {
				column--
			}
			if column < windowEnd {
				firstShaded = append(firstShaded, column)
			}
		}
	}
	if len(firstShaded) < 5 {
		t.Fatalf("%+v: the window is not shaded in\n%s", whatIf, strings.Join(frame.Lines, "\n"))
	}
	// The bottom row also has the lines that run along the axis.
	rows := len(firstShaded) - 2
	return float64(rows) / float64(firstShaded[0]-firstShaded[rows])
}

func TestAWhatIfKeepsTheSlopeOfTheDecodeRate(t *testing.T) {
	measured := drawnSlope(t, WhatIf{})
	for _, whatIf := range []WhatIf{{Wait: 1}, {Wait: 2}, {Wait: -2}, {Length: 1}, {Length: 3, Wait: 2}} {
		if got := drawnSlope(t, whatIf); math.Abs(got/measured-1) > 0.1 {
			t.Errorf("%+v: the slope is %.3f, and was %.3f", whatIf, got, measured)
		}
	}
}

func TestABandIsNamedBesideItselfOrMoreBrieflyIfItLacksRoom(t *testing.T) {
	axis := chartAxis{cells: 50, cellsPerTick: 10, step: 1000, dotsPerCell: 1}
	wait := band{Span: plot.Span{Name: "wait and hidden reasoning", Length: probe.Known(4700)}}
	window := band{Span: plot.Span{Name: "decode window", From: 4700, Length: probe.Known(200)}}
	checkLines(t, []string{bandRow(axis, []band{wait, window})}, "┣━━━━━━━━━━ wait 4.70 s  decode window 200 ms ▸┣━┫")
}

func TestLargeDigits(t *testing.T) {
	checkLines(t, largeFigure(theme.Plain, "4.0 tok/s", 1, 30),
		"▄ ▄   ▄▄▄",
		"█▄█   █ █",
		"  █ ▄ █▄█ tok/s")
	checkLines(t, largeFigure(theme.Plain, "4.0 tok/s", 1, 14), "", "", "4.0 tok/s")
}

func TestChunksWithNoCountAreNotDrawnAsTokens(t *testing.T) {
	scenes := everyState(t)
	for state, hasChart := range map[string]bool{"bare times": false, "not begun": true, "complete": true} {
		text := strings.Join(RatesView(scenes[state], WhatIf{}, false, 80, 20).Lines, "\n")
		if strings.Contains(text, "Tokens received") != hasChart || strings.Contains(text, "no count") == hasChart {
			t.Errorf("%s: want a chart = %v, or else the reason, and got:\n%s", state, hasChart, text)
		}
	}
}
