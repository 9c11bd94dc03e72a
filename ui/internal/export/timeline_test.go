package export

import (
	"slices"
	"testing"
	"time"

	"tokbeat/probe"
)

func timelineOf(r *probe.Report) *timeline { return newTimelines([2]time.Duration{}, r)[0] }

func labelsOf(shapes []shape) (texts []string) {
	for _, s := range shapes {
		texts = append(texts, s.Text)
	}
	return texts
}

// A pixel is a millisecond. Two events in a pixel get a third of the 14 pixels that eight would add.
func TestTheTimelineKeepsOneColumnForEachPixel(t *testing.T) {
	want := []shape{
		{X: 140, Y: 9, Height: 17, Class: "answer", Tip: "#1 answer, and 1 more"},
		{X: 920, Y: 14, Height: 12, Class: "answer", Tip: "#3 answer"},
	}
	if got := timelineOf(reportOf("a", 49.9, 50, 830)).Events; !slices.Equal(got, want) {
		t.Errorf("got the events %v", got)
	}
}

func TestAnUntimedChunkIsNotDrawnAsAnArrival(t *testing.T) {
	trace := reportOf("a", 50, 830).Trace
	trace.Header.UntimedReads = 1
	got := timelineOf(probe.Inspect(trace).Report()).Events
	if got[0].Class != "other" || got[0].Tip != "#1 answer · untimed" || got[1].Class != "answer" {
		t.Errorf("got the events %v", got)
	}
}

// The usual gap is 100 ms, so the scale runs over three decades from 10 ms to 10 s.
func TestAStallLeavesTheOtherGapsReadable(t *testing.T) {
	drawing := timelineOf(reportOf("a", 0, 100, 200, 300, 500, 10_500))
	var heights []float64
	for _, gap := range drawing.Gaps {
		heights = append(heights, gap.Height)
	}
	if !slices.Equal(heights, []float64{33, 33, 33, 43, 100}) {
		t.Errorf("got the heights %v", heights)
	}
	if levels := labelsOf(drawing.GapLevels); !slices.Equal(levels, []string{"10 ms", "100 ms", "1 s", "10 s"}) {
		t.Errorf("got the levels %v", levels)
	}
}

func TestOnlyTheKindsOfTextThatCameHaveALane(t *testing.T) {
	if got := labelsOf(timelineOf(reportOf("a")).Labels); !slices.Equal(got, []string{"answer"}) {
		t.Errorf("an empty stream has the rows %v", got)
	}
	if got := labelsOf(timelineOf(incident()).Labels); !slices.Equal(got, []string{"tool", "answer", "gaps"}) {
		t.Errorf("got the rows %v", got)
	}
}

func TestCallsThatStartTogetherAreNamedOneUnderTheOther(t *testing.T) {
	want := []shape{{X: 490, Y: 32, Text: "=f<u>"}, {X: 490, Y: 48, Text: "g"}}
	if got := timelineOf(incident()).CallNames; !slices.Equal(got, want) {
		t.Errorf("got the names %v", got)
	}
}

func TestAMarkPastTheEndIsDrawnAtTheEnd(t *testing.T) {
	if marks := timelineOf(incident()).Marks; len(marks) != 3 || marks[0].X != 290 || marks[2].X != 920 {
		t.Errorf("got the marks %v", marks)
	}
}
