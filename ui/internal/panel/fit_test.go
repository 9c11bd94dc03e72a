package panel

import (
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tokbeat/probe/load"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
	"tokbeat/ui/internal/tour"
)

var everySize = flag.Bool("every-size", false, "check every pair of width and height, which takes minutes")

const maxWidth, maxHeight = 150, 48

// streamViews lists every view of a stream, once for each of its settings that changes the layout.
var streamViews = map[string]func(s Scene, width, height int) *layout.Frame{
	"live":         LiveView,
	"text":         TextView,
	"wire":         func(s Scene, w, h int) *layout.Frame { return WireView(s, WireState{Query: "a"}, w, h) },
	"headers":      func(s Scene, w, h int) *layout.Frame { return WireView(s, WireState{true, "", 3, 3}, w, h) },
	"rates":        func(s Scene, w, h int) *layout.Frame { return RatesView(s, WhatIf{}, false, w, h) },
	"tools":        func(s Scene, w, h int) *layout.Frame { return RatesView(s, WhatIf{}, true, w, h) },
	"what-if":      func(s Scene, w, h int) *layout.Frame { return RatesView(s, WhatIf{12, 6}, false, w, h) },
	"findings":     func(s Scene, w, h int) *layout.Frame { return FindingsView(s, 0, w, h) },
	"last finding": func(s Scene, w, h int) *layout.Frame { return FindingsView(s, 1000, w, h) },
}

// sizes gives the usual sizes of a terminal, and then a seeded sample that has each height and half of the widths.
// Every test takes a sample of its own, so that together they try each width with many heights.
func sizes(random *rand.Rand) []image.Point {
	all := []image.Point{{-1, -1}, {80, 20}, {120, 36}, {maxWidth, maxHeight}}
	heights := random.Perm(maxHeight + 1)
	for i, width := range random.Perm(maxWidth + 1) {
		if *everySize {
			for _, height := range heights {
				all = append(all, image.Pt(width, height))
			}
		} else if i%2 == 0 {
			all = append(all, image.Pt(width, heights[i%len(heights)]))
		}
	}
	return all
}

// checkView draws a view at many sizes, and checks each panel's lines as the panel returned them.
func checkView(t *testing.T, view func(width, height int) *layout.Frame) {
	t.Helper()
	var seed [32]byte
	copy(seed[:], t.Name()[max(0, len(t.Name())-len(seed)):])
	reported := map[string]bool{}
	for _, size := range sizes(rand.New(rand.NewChaCha8(seed))) {
		for name, fault := range faultsOf(view(size.X, size.Y), max(size.X, 0), max(size.Y, 0)) {
			if !reported[name] {
				reported[name] = true
				t.Errorf("at %d×%d, %s %s", size.X, size.Y, name, fault)
			}
		}
	}
}

// faultsOf says what is wrong with each panel of a frame that has a fault.
func faultsOf(frame *layout.Frame, width, height int) map[string]string {
	faults := map[string]string{}
	var taken []image.Rectangle
	for _, panel := range frame.Panels {
		area := image.Rect(panel.X, panel.Y, panel.X+panel.Width, panel.Y+panel.Height)
		if fault := overflow(panel.Lines, panel.Width, panel.Height); fault != "" {
			faults[panel.Name] = fault
		}
		if !area.In(image.Rect(0, 0, width, height)) {
			faults[panel.Name] = fmt.Sprintf("is outside the frame, at %v", area)
		}
		for _, other := range taken {
			if area.Overlaps(other) {
				faults[panel.Name] = fmt.Sprintf("at %v covers the panel at %v", area, other)
			}
		}
		taken = append(taken, area)
	}
	if fault := overflow(frame.Lines, width, height); fault != "" && len(faults) == 0 {
		faults["the frame"] = fault
	}
	return faults
}

// overflow says why lines would not stay inside a rectangle on a terminal, or is "" if they would.
// Tests draw without colour, so any escape comes from the stream.
func overflow(lines []string, width, height int) string {
	if len(lines) > height {
		return fmt.Sprintf("has %d lines for %d rows", len(lines), height)
	}
	for _, line := range lines {
		if layout.Width(line) > width {
			return fmt.Sprintf("has a line of %d cells for %d columns: %q", layout.Width(line), width, line)
		}
		if strings.ContainsAny(line, "\x1b\a\r\n\b\t\u009b\u202e") {
			return fmt.Sprintf("has a control character in %q", line)
		}
	}
	return ""
}

func TestEveryPanelOfAStreamFitsItsRectangle(t *testing.T) {
	for state, scene := range everyState(t) {
		for name, view := range streamViews {
			t.Run(name+"/"+state, func(t *testing.T) {
				checkView(t, func(width, height int) *layout.Frame { return view(scene, width, height) })
			})
		}
	}
}

func TestEveryStepOfATourFitsItsRectangle(t *testing.T) {
	states := everyState(t)
	for _, state := range []string{"complete", "buffered", "hidden reasoning", "awkward", "very slow"} {
		steps, err := tour.New(awkwardText, states[state].Report)
		if err != nil {
			t.Fatal(err)
		}
		for step := range steps.Steps {
			t.Run(fmt.Sprint(state, step), func(t *testing.T) {
				checkView(t, func(width, height int) *layout.Frame { return TourView(steps, step, width, height) })
				if faults := faultsOf(TourView(steps, step, 200, 53), 200, 53); len(faults) > 0 {
					t.Error(faults)
				}
			})
		}
	}
}

func TestEveryPanelOfALoadRunFitsItsRectangle(t *testing.T) {
	for state, scene := range everyLoadState(t) {
		t.Run(state, func(t *testing.T) {
			checkView(t, func(width, height int) *layout.Frame { return LoadView(scene, width, height) })
		})
	}
}

func TestEveryPanelOfASweepFitsItsRectangle(t *testing.T) {
	awkward := sweep(30)
	awkward.Plan.SLO = strings.Repeat(awkwardText, 6)
	for state, result := range map[string]load.Result{"not begun": {}, "short": sweep(3), "awkward": awkward} {
		t.Run(state, func(t *testing.T) {
			checkView(t, func(width, height int) *layout.Frame { return SweepView(result, width, height) })
		})
	}
}

func TestEveryPanelOfAComparisonFitsItsRectangle(t *testing.T) {
	states := everyState(t)
	for _, pair := range [][2]string{{"complete", "server's times"}, {"awkward", "untimed"}, {"refused", "very slow"}} {
		t.Run(pair[0], func(t *testing.T) {
			scene := comparisonAt(states[pair[0]].Report.Trace, states[pair[1]].Report.Trace, time.Second/2)
			scene.Titles[0], scene.Runs[0] = theme.Safe(strings.Repeat(awkwardText, 6)), 2
			checkView(t, func(width, height int) *layout.Frame { return ComparisonView(scene, width, height) })
		})
	}
}

func TestAPanelThatOverflowsIsFound(t *testing.T) {
	for name, lines := range map[string][]string{"wide": {"漢字漢"}, "tall": {"a", "b", "c"}, "unsafe": {"\a"}} {
		frame := layout.NewFrame(5, 2)
		frame.Add(name, func(_, _ int) []string { return lines })
		if faults := faultsOf(frame, 5, 2); faults[name] == "" {
			t.Errorf("%q passed as 5×2", lines)
		}
	}
}
