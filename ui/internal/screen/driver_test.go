package screen

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/replay"
)

// A driver stands in for bubbletea. Under withFakeClock, its frames take no real time.
type driver struct {
	*App
	pending []tea.Cmd
	frames  int
}

func drive(ctx context.Context, config Config, open func(*App)) *driver {
	d := &driver{App: New(ctx, config)}
	open(d.App)
	return d.resize(80, 24)
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		d.pending = append(d.pending, msg...)
		return
	case frameMsg:
		d.frames++
	}
	if _, cmd := d.Update(msg); cmd != nil {
		d.pending = append(d.pending, cmd)
	}
}

// wait runs the program for a time, or until it has nothing more to do.
func (d *driver) wait(limit time.Duration) *driver {
	for end := time.Now().Add(limit); len(d.pending) > 0 && !time.Now().After(end); {
		cmd := d.pending[0]
		d.pending = d.pending[1:]
		d.send(cmd())
	}
	return d
}

var namedKeys = map[string]tea.KeyType{
	"space": tea.KeySpace, "enter": tea.KeyEnter, "esc": tea.KeyEsc, "tab": tea.KeyTab,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight,
	"pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "ctrl+u": tea.KeyCtrlU,
}

func (d *driver) resize(width, height int) *driver {
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *driver) keys(names ...string) *driver {
	for _, name := range names {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
		if kind, ok := namedKeys[name]; ok {
			msg = tea.KeyMsg{Type: kind}
		}
		d.send(msg)
		d.wait(4 * framePeriod)
	}
	return d
}

// shows checks that each text is on the screen, or, if it starts with "no ", that the rest of it is not.
func (d *driver) shows(t *testing.T, texts ...string) *driver {
	t.Helper()
	screen := ansi.Strip(d.View())
	for _, text := range texts {
		if absent, negated := strings.CutPrefix(text, "no "); strings.Contains(screen, absent) == negated {
			t.Errorf("want %q on:\n%s", text, screen)
		}
	}
	return d
}

// showing opens one stream, as if from a file.
func showing(trace probe.Trace) func(*App) {
	streams := &probe.Collection{Name: "file"}
	streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return trace, nil })
	return func(a *App) { a.Inspect([]replay.Input{{Streams: streams}}, 0) }
}

// demos opens demos, and shows the first.
func demos(names ...string) func(*App) {
	return func(a *App) {
		var inputs []replay.Input
		for _, name := range names {
			input := fixtures.Demo{Name: name, IsLoad: name == "load"}.Input()
			input.Streams.Caption = ""
			inputs = append(inputs, input)
		}
		a.Inspect(inputs, 0)
	}
}

// chatEvent is a chat completion's event that carries some text, which must be escaped for JSON already.
func chatEvent(text string) string {
	return `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\n"
}

const doneEvent = "data: [DONE]\n\n"

// withFakeClock runs a test in which waiting takes no real time.
func withFakeClock(t *testing.T, test func(*testing.T)) {
	probe.LoadTokenizer("") // it is shared between tests, so it must be loaded outside the fake clock's reach
	synctest.Test(t, test)
}

func longStream(events int) probe.Trace {
	demo, _ := fixtures.Demo{Name: "two-rates"}.Trace()
	tokens, trace, at := demo.Reads[4:len(demo.Reads)-3], demo, time.Second
	trace.Reads = nil
	for i := range events {
		at += 15*time.Millisecond + time.Duration(i*i*7919%20_011)*time.Microsecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: tokens[i%len(tokens)].Data})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: at, Data: doneEvent})
	trace.End = &probe.End{At: at, Cause: probe.EOF}
	return trace
}
