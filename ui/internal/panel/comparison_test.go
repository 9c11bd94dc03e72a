package panel

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/study"
)

// comparisonAt has the playhead at a moment of the clock that two streams share.
func comparisonAt(a, b probe.Trace, now time.Duration) ComparisonScene {
	c := study.Compare([]*probe.Report{probe.Inspect(a).Report()}, []*probe.Report{probe.Inspect(b).Report()})
	scene := ComparisonScene{Comparison: &c, Titles: [2]string{"a", "b"}, Now: now}
	for side, trace := range []probe.Trace{a, b} {
		scene.Sides[side] = sceneAt(trace, min(now+c.Alignment.Zeros[side], trace.Duration()))
		scene.Sides[side].ShowsAll = true
	}
	scene.To = scene.End()
	return scene
}

// trackOf is what the timelines have beside a name, on each side.
func trackOf(scene ComparisonScene, name string, columns int) (sides []string) {
	form := timelinesForm{gapRows: 1, headingOf: scene.verdictHeading}
	for _, line := range scene.timelines(form, trackNameWidth+columns) {
		if line = ansi.Strip(line); strings.HasPrefix(line, name) {
			sides = append(sides, line[trackNameWidth:])
		}
	}
	return sides
}

func TestBothSidesHaveOneScale(t *testing.T) {
	const step = 100 * time.Millisecond
	var even, bursts []time.Duration
	for i := range 18 {
		even, bursts = append(even, time.Duration(i)*step/2), append(bursts, time.Duration(i/9)*8*step)
	}
	scene := comparisonAt(tokensAt(even[:17]...), tokensAt(bursts...), time.Hour)
	// A column is 100 ms. The top is B's gap of 800 ms, so A's gaps of 50 ms get the lowest bar.
	checkLines(t, trackOf(scene, "gaps", 8), "▁▁▁▁▁▁▁▁", "▁      █")
	// A has two chunks a column and three in the last. Nine are a burst beside those, though they are all that B has.
	checkLines(t, trackOf(scene, "answer", 8), "▒▒▒▒▒▒▒▒", "▓      ▓")
}

func TestAStreamWithNoRequestTimeIsLinedUpAtItsFirstChunk(t *testing.T) {
	log := tokensAt(0, 400*time.Millisecond)
	log.Header.Origin = probe.OriginUnknown
	scene := comparisonAt(tokensAt(5*time.Second, 5800*time.Millisecond), log, time.Hour)
	checkLines(t, trackOf(scene, "answer", 8), "│      │", "│   │")
}
