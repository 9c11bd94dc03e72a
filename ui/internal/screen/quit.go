package screen

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// quitState keeps the end of the program from dropping marks, several runs or a problem that is in no file.
type quitState struct {
	live         []*probe.Collection // those whose streams exist only in memory, unless Config.IsRecorded
	isAsking     bool                // the last key would have quit, and the notice says what that would drop
	dropsUnsaved bool                // the user has quit, knowing what is not saved
	interrupted  bool
}

// WatchLive names streams that came from no file, so that a problem among them is not dropped without a word.
func (a *App) WatchLive(streams *probe.Collection) { a.live = append(a.live, streams) }

// AddRun counts a reply that ended before the screen opened among the runs that it would be a loss to drop.
func (a *App) AddRun(name string, r *probe.Report) {
	read := func() (probe.Trace, error) { return r.Trace, nil }
	a.liveStreams.Finish(a.liveStreams.AddStored(probe.Entry{Name: name}, read), r)
}

// quit ends the program, or else asks about what is not saved.
func (a *App) quit() tea.Cmd {
	if _, what := a.unsaved(); what != "" {
		a.isAsking = true
		a.notice = theme.Warn.Paint("Not saved: "+what+".") + "  s save and quit  q quit  esc stay"
		return nil
	}
	a.dropsUnsaved = true
	return tea.Quit
}

// quitsAfterAsking takes the answer to that question. Any other key than these stays.
func (a *App) quitsAfterAsking(pressed tea.KeyMsg) bool {
	a.dropsUnsaved = pressed.Type == tea.KeyCtrlC || key.Matches(pressed, keys.quit)
	return a.dropsUnsaved || key.Matches(pressed, keys.save)
}

// unsaved returns the streams that quitting would drop and that are worth keeping, and says what they hold.
// The streams beside a problem are kept with it, since they show what is usual.
func (a *App) unsaved() (entries map[streamKey]*probe.Entry, what string) {
	entries = map[streamKey]*probe.Entry{}
	var losses []string
	for _, streams := range a.live {
		report := streams.Report().Only(func(row probe.Row) bool {
			list := a.marks[streamKey{streams, row.Entry.ID}]
			hasBegun := row.Clock != "" || row.Ending.Kind != probe.Streaming
			return !a.config.IsRecorded && hasBegun && (list == nil || !list.isStreamSaved)
		})
		switch {
		case streams == &a.liveStreams && len(report.Rows) > 1:
			losses = append(losses, units.Count(len(report.Rows), "run"))
		case slices.ContainsFunc(report.Rows, probe.Row.NeedsAttention):
			losses = append(losses, "a stream with a problem")
		default:
			continue
		}
		for _, row := range report.Rows {
			entries[streamKey{streams, row.Entry.ID}] = row.Entry
		}
	}
	for stream, list := range a.marks {
		if list.isUnsaved {
			entries[stream], losses = list.entry, append(losses, "marks")
		}
	}
	return entries, strings.Join(slices.Compact(losses), ", ")
}

// saveUnsaved writes what is unsaved to a new folder in the working one or, failing that, among the temporary files.
func (a *App) saveUnsaved() error {
	entries, what := a.unsaved()
	if what == "" {
		return nil
	}
	rows, marks := []probe.Row{}, map[int][]probe.Mark{}
	for stream, original := range entries {
		entry := *original
		entry.ID = len(rows) // The entries come from several collections, each with IDs of its own.
		if list := a.marks[stream]; list != nil && list.isEdited {
			marks[entry.ID] = list.marks
		}
		rows = append(rows, probe.Row{Entry: &entry})
	}
	const pattern = "tokbeat-unsaved-"
	folder, err := os.MkdirTemp(".", pattern)
	if err != nil {
		folder, err = os.MkdirTemp("", pattern)
	}
	if err == nil {
		err = a.saveRows(folder, rows, marks, nil)
	}
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	a.feeding.Wait()
	if err = a.finishSaving(); err == nil {
		_, _ = fmt.Fprintln(a.terminal, a.notice) // After a hangup there is no terminal, and the folder must tell.
	}
	return err
}
