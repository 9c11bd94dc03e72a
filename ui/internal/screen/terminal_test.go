package screen

import (
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
)

func TestNoRowOfAnyViewCanWrap(t *testing.T) {
	trace := probe.Trace{End: &probe.End{At: time.Second, Cause: probe.EOF}}
	for i := range 100 {
		text := []string{" किताबें", "ि", "น้ำขึ้น", "👩\u200d", "💻❤\ufe0f"}[i%5]
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(i) * time.Millisecond, Data: chatEvent(text)})
	}
	for _, view := range Views() {
		withFakeClock(t, func(t *testing.T) {
			d := drive(t.Context(), Config{View: view}, showing(trace)).wait(time.Minute)
			model, _ := onTerminal{d.App}.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
			for row := range strings.SplitSeq(model.View(), "\n") {
				isGuarded := strings.HasPrefix(row, "\x1b[?7l") && strings.HasSuffix(row, "\x1b[?7h")
				if !isGuarded || ansi.StringWidth(row) > 80 {
					t.Errorf("%s has the row %q", view, row)
				}
			}
		})
	}
}

func TestTheMouseComesBackAfterASuspension(t *testing.T) {
	app := New(t.Context(), Config{})
	app.push(app.newDocument("", nil))
	_, command := onTerminal{app}.Update(tea.ResumeMsg{})
	if command == nil || command() != tea.EnableMouseCellMotion() {
		t.Error("the mouse stays off")
	}
	app.toggleMouse()
	if _, command := (onTerminal{app}).Update(tea.ResumeMsg{}); command != nil {
		t.Error("the mouse is taken from a user who had turned it off")
	}
}
