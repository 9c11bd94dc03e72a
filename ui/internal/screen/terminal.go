package screen

import (
	"cmp"
	"context"
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
)

// Run returns when the user quits and every stream that the App started has ended.
// Unless the user chose to drop it, it saves what is unsaved and says where.
// The error is context.Canceled after ctrl+c or a signal.
func (a *App) Run(output io.Writer) error {
	options := []tea.ProgramOption{
		tea.WithOutput(output), tea.WithAltScreen(), tea.WithContext(a.ctx), tea.WithoutSignalHandler(),
		tea.WithMouseCellMotion(),
	}
	a.terminal = output
	_, err := tea.NewProgram(onTerminal{a}, options...).Run()
	if a.interrupted || a.ctx.Err() != nil {
		err = context.Canceled
	}
	a.cancel()
	a.feeding.Wait()
	if err = cmp.Or(a.finishSaving(), err); a.dropsUnsaved {
		return err
	}
	return cmp.Or(a.saveUnsaved(), err)
}

// onTerminal is the App with the escapes that keep each row of its view in place on a real terminal.
type onTerminal struct{ *App }

func (t onTerminal) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	_, command := t.App.Update(msg)
	// bubbletea turns the mouse off to suspend the program, and does not turn it on again.
	if _, resumed := msg.(tea.ResumeMsg); resumed && !t.mouseIsOff {
		command = tea.Batch(command, tea.EnableMouseCellMotion)
	}
	return t, command
}

func (t onTerminal) View() string {
	lines := strings.Split(t.App.View(), "\n")
	for i, line := range lines {
		lines[i] = layout.ForTerminal(line)
	}
	return strings.Join(lines, "\n")
}

// View implements tea.Model. It cuts the page to the terminal's size, since bubbletea would drop the top lines.
func (a *App) View() string {
	if a.width < 1 || a.height < 1 {
		return ""
	}
	lines := layout.Fill(a.top().view(a.width, a.height), a.height)
	if a.notice != "" {
		lines[a.height-1] = " " + a.notice
	}
	for i, line := range lines {
		// A line has at least as many bytes as cells, and counting bytes is far cheaper.
		if len(line) > a.width && layout.Width(line) > a.width {
			// Bubbles pads a line by its own measure, and that padding is no reason for a "…".
			lines[i] = layout.Fit(strings.TrimRight(line, " "), a.width)
		}
	}
	return strings.Join(lines, "\n")
}
