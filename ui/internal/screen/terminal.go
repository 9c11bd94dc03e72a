package screen

import (
	"context"
	"io"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
)

// Run returns when the user quits and every stream that the App started has ended.
// The error is context.Canceled after ctrl+c or a signal.
func (a *App) Run(output io.Writer) error {
	options := []tea.ProgramOption{
		tea.WithOutput(output), tea.WithAltScreen(), tea.WithContext(a.ctx), tea.WithoutSignalHandler(),
		tea.WithMouseCellMotion(),
	}
	a.terminal = output
	_, err := tea.NewProgram(a, options...).Run()
	if a.interrupted || a.ctx.Err() != nil {
		err = context.Canceled
	}
	a.cancel()
	a.feeding.Wait()
	return err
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
			lines[i] = layout.Fit(line, a.width)
		}
	}
	return strings.Join(lines, "\n")
}
