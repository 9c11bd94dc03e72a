package panel

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/smithy-go/eventstream"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

// checkLines ignores spaces at the ends of lines.
func checkLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	for i := range got {
		got[i] = strings.TrimRight(got[i], " ")
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// A panel could always fit by drawing nothing, so this pins the panels that the usual sizes have.
func TestTheUsualSizesShowTheirPanels(t *testing.T) {
	complete, refused := everyState(t)["complete"], everyState(t)["refused"]
	running := everyLoadState(t)["running"]
	for want, frame := range map[string]*layout.Frame{
		"cards explanation timeline chunks":                LiveView(complete, 60, 20),
		"cards explanation timeline chunks itl":            LiveView(complete, 80, 20),
		"cards explanation wait timeline chunks itl reply": LiveView(complete, 140, 36),
		"cards explanation timeline failure":               LiveView(refused, 80, 20),
		"cards explanation chart":                          RatesView(complete, WhatIf{}, false, 80, 33),
		"cards explanation chart tools":                    RatesView(complete, WhatIf{}, false, 80, 34),
		"tokens reply":                                     TextView(complete, 80, 20),
		"wait connection reads event":                      WireView(complete, WireState{}, 80, 20),
		"timeline findings":                                FindingsView(complete, 0, 80, 20),
		"cards lanes ttft itl":                             LoadView(running, 80, 20),
		"curve steps":                                      SweepView(sweep(3), 80, 20),
	} {
		var names []string
		for _, panel := range frame.Panels {
			if strings.TrimSpace(strings.Join(panel.Lines, "")) != "" {
				names = append(names, panel.Name)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got the panels %q, want %q", got, want)
		}
	}
}

func TestEachMomentBelongsToOneColumn(t *testing.T) {
	axis := newTimeAxis(100*ms, 200*ms, 10)
	columns := map[time.Duration]int{99 * ms: -1, 100 * ms: 0, 110*ms - 1: 0, 110 * ms: 1, 200 * ms: 9, 201 * ms: 10}
	for at, want := range columns {
		if got := axis.column(at); got != want {
			t.Errorf("%v is in column %d, want %d", at, got, want)
		}
	}
	if first, last := axis.lastMoment(0), axis.lastMoment(9); first != 110*ms-1 || last != 200*ms {
		t.Errorf("the first column ends at %v, and the last at %v", first, last)
	}
}

// A column is 10 ms. The top of the gaps is 2.5 times their median of 15 ms, so each eighth of the one row is 4.7 ms.
func TestTheTimelinePutsChunksAndGapsInTheirColumns(t *testing.T) {
	scene := sceneOf(tokensAt(35*ms, 45*ms, 55*ms, 75*ms, 155*ms))
	scene.To = 160 * ms
	tracks, _ := scene.tracks(trackNameWidth+16, 1)
	checkLines(t, tracks[:2],
		"answer    ···│││ │       │",
		"gaps          ▂▂ ▄80.0 ms↑")
}

func TestTheTimelineShowsAGapWhileItGrows(t *testing.T) {
	scene := sceneAt(tokensAt(35*ms, 45*ms, 55*ms, 160*ms), 135*ms)
	tracks, _ := scene.tracks(trackNameWidth+16, 1)
	checkLines(t, tracks[:2], // the top is 2.5 × 10 ms
		"answer    ···│││",
		"gaps          ▃▃80.0 ms↑")
}

// A column is 100 ms. The second request is cut short, and is sent while the first still has the first lane.
func TestLanesShowWaitsTokensAndFailures(t *testing.T) {
	failed := tokensAt(150*ms, 450*ms)
	failed.Reads, failed.End.Cause = failed.Reads[:1], probe.Reset
	scene := loadSceneAt(t, loadRunOf(200*ms, tokensAt(350*ms, 550*ms), failed), time.Second)
	scene.Span, scene.Lane = time.Second, 1
	checkLines(t, scene.lanes(16, 4)[1:3],
		"    1 ╷··│ │",
		"▸   2   ╷│  ✗")
	checkLines(t, scene.lanes(16, 3)[:2],
		"2–2 of 2 lanes ─",
		"▸   2   ╷│  ✗")
}

func TestABarShowsEvenOneSampleInAThousand(t *testing.T) {
	checkLines(t, bars([]float64{1000, 500, 1, 0}, 1000, 4), "████", "██", "▏", "")
}

func TestACountUnderTwentyIsMarkedAsFew(t *testing.T) {
	for n, want := range map[int]string{0: "0", 19: "19 (few)", 20: "20"} {
		if got := (Series{Distribution: probe.Distribution{N: n}}).writeCount(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALabelNeverTouchesAnother(t *testing.T) {
	line := newStrip(12)
	line.tick(0, "0 s")
	line.tick(4, "1 s")
	line.tick(11, "2 s")
	checkLines(t, []string{line.String()}, "╵0 s    2 s╵")
}

func TestTheWaitBarSharesItsWidthAmongThePhases(t *testing.T) {
	phases := []probe.Phase{{Name: "DNS", Ms: 100}, {Name: "queue", Ms: 300, Clock: "server"}}
	checkLines(t, WaitBar(&probe.Report{Wait: phases}, 8)[1:], "▒▒▄▄▄▄▄▄", "▒ DNS 100 ms", "▄ server's queue 300 ms")
}

func TestTheVerdictLineTellsOfSilence(t *testing.T) {
	trace := tokensAt(80*ms, 90*ms, 100*ms, 110*ms, 120*ms, 130*ms, 9*time.Second) // the mean gap is 1.49 s
	for now, want := range map[time.Duration]string{
		50 * ms:         "… Waiting for the first token.",
		135 * ms:        "",
		7130 * ms:       "… Nothing for 7.00 s.",
		9 * time.Second: "",
	} {
		if got := sceneAt(trace, now).describeSilence(); got != want {
			t.Errorf("at %v: got %q, want %q", now, got, want)
		}
	}
}

func TestTheSweepTableMarksStepsAndSaysWhy(t *testing.T) {
	lines := SweepTable(sweep(3), layout.Table)
	for row, mark := range []string{"failed", "0  ✓", "0  ◆", "0"} {
		if !strings.HasSuffix(lines[row], mark) {
			t.Errorf("%q does not end in %q", lines[row], mark)
		}
	}
	checkLines(t, lines[4:],
		"◆ Throughput stops growing here: no later step adds 10%.",
		"✓ The highest step at which 95% of requests meet ttft<1s.")
}

func TestATextEventIsShownAsTextEvenWithANul(t *testing.T) {
	trace := probe.Trace{Reads: []probe.Read{{At: ms, Data: "data: a\x00b\r\n\r\n"}}, End: &probe.End{At: ms}}
	if lines, _ := sceneOf(trace).eventLines("", 40); !strings.HasPrefix(lines[1], "data: a·b␍↵") {
		t.Errorf("got %q", lines)
	}
}

func TestABinaryEventIsShownAsItsHeadersAndPayload(t *testing.T) {
	var body strings.Builder
	message := eventstream.Message{Payload: []byte(`{"delta":{"text":"Hi"}}`)}
	message.Headers.Set(":event-type", eventstream.StringValue("contentBlockDelta"))
	if err := eventstream.NewEncoder().Encode(&body, message); err != nil {
		t.Fatal(err)
	}
	trace := probe.Trace{Reads: []probe.Read{{At: ms, Data: body.String()}}, End: &probe.End{At: ms}}
	lines, match := sceneOf(trace).eventLines(`"text":"Hi"`, 22)
	checkLines(t, lines[1:], ":event-type: contentBl", "ockDelta", "{", `  "delta": {`, `    "text": "Hi"`, "  }", "}")
	if damaged := DescribeFrame(body.String()[:20]); match != 5 || !strings.HasPrefix(damaged, "00000000  00 00 00 ") {
		t.Errorf("the match is on line %d, and a damaged frame reads %q", match, damaged)
	}
}

func TestAShortGapDiffersFromNone(t *testing.T) {
	scene := sceneOf(tokensAt(0, ms, 2500*ms, 5000*ms))
	tracks, _ := scene.tracks(trackNameWidth+5, 1) // the top is 2.5 times the median of 2499 ms
	checkLines(t, tracks[1:2], "gaps      ▁ ▃ ▃")
}
