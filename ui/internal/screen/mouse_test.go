package screen

import (
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/layout"
)

// placeOf is the cell in which a text starts on the screen.
func (d *driver) placeOf(t *testing.T, text string) (x, y int) {
	t.Helper()
	screen := ansi.Strip(d.View())
	for y, line := range strings.Split(screen, "\n") {
		if before, _, isThere := strings.Cut(line, text); isThere {
			return layout.Width(before), y
		}
	}
	t.Fatalf("%q is not on:\n%s", text, screen)
	return 0, 0
}

func (d *driver) useMouse(button tea.MouseButton, action tea.MouseAction, x, y int) *driver {
	d.send(tea.MouseMsg{X: x, Y: y, Button: button, Action: action})
	return d.wait(4 * framePeriod)
}

func (d *driver) dragMouse(x1, y1, x2, y2 int) *driver {
	d.useMouse(tea.MouseButtonLeft, tea.MouseActionPress, x1, y1)
	d.useMouse(tea.MouseButtonLeft, tea.MouseActionMotion, x2, y2)
	return d.useMouse(tea.MouseButtonLeft, tea.MouseActionRelease, x2, y2)
}

func (d *driver) clickCell(x, y int) *driver { return d.dragMouse(x, y, x, y) }

func (d *driver) clickText(t *testing.T, text string) *driver {
	t.Helper()
	return d.clickCell(d.placeOf(t, text))
}

func TestClickingAndDraggingOnTheTimeline(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		_, lane := d.placeOf(t, "answer ")
		d.clickCell(11+33, lane).shows(t, "▸1001", "no ├")
		d.clickCell(11+25, lane).shows(t, " 25.50 / 80.00 s", "no ▸")
		d.dragMouse(11+23, lane, 11+30, lane+9).shows(t, "12.020 s · ~1 token")
		// From the last chunk of the second 40, at 40.98 s, to the first of the second 43.
		d.dragMouse(11+43, lane, 11+40, lane).shows(t, "2.020 s · ~101 tokens")
		d.dragMouse(1, lane, 91, lane).shows(t, "80.000 s · ~3000 tokens")
	})
}

func TestTheWheelZoomsAroundThePointerAndScrollsAList(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		_, lane := d.placeOf(t, "answer ")
		for range 6 {
			d.useMouse(tea.MouseButtonWheelUp, tea.MouseActionPress, 11+60, lane)
		}
		if x, _ := d.shows(t, "zoom 64×", "no 12.0 s↑").placeOf(t, "↑\x20"); x != 11+60 {
			t.Errorf("the stall has moved to %d", x)
		}
		x, y := d.keys(":", "#10", "enter").placeOf(t, "▸")
		d.useMouse(tea.MouseButtonWheelDown, tea.MouseActionPress, x, y).shows(t, "▸  13 ")
	})
}

func TestClickingAChunkAWordAFindingAndAView(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		_, row := d.keys(":", "#1500", "enter").placeOf(t, "1502")
		if _, after := d.clickText(t, "1502").placeOf(t, "▸1502"); after != row {
			t.Errorf("the list moved from under the pointer, from row %d to %d", row, after)
		}
		d.clickText(t, "3 Text").shows(t, "[3 Text]").clickText(t, "ref").shows(t, "▸ ref")
		x, y := d.placeOf(t, "ref")
		if got := d.dragMouse(x, y, x+5, y).copies(t); got != " refund" {
			t.Errorf("copied %q", got)
		}
		d.keys("esc").clickText(t, "4 Wire").clickText(t, "1504").shows(t, "Event 1504", `"choices": [`)
		d.clickText(t, "Two stalls").shows(t, "[5 Findings").clickText(t, "event 2001").shows(t, "▸2001", "7.020 s")
		d.clickText(t, "6 Request").shows(t, "parcel").clickText(t, "URL").shows(t, "+ URL")
	})
}

func TestClickingALaneOpensIt(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, demos("load")).wait(time.Minute)
		_, title := d.placeOf(t, "lanes ─")
		d.clickCell(20, title+2).wait(time.Second).shows(t, "[1 Live]").keys("esc").shows(t, "▸   2 ")
	})
}

func TestTheMouseCanBeLeftToTheTerminal(t *testing.T) {
	a := New(t.Context(), Config{})
	if off, on := a.toggleMouse()(), a.toggleMouse()(); off != tea.DisableMouse() || on != tea.EnableMouseCellMotion() {
		t.Errorf("got %T and %T", off, on)
	}
}
