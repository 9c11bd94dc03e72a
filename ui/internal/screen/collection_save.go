package screen

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/replay"
	"tokbeat/ui/internal/theme"
)

func (p *collectionPage) askWhereToSave() {
	if !p.hasRows() || p.app.saving != nil {
		return
	}
	label := "Save " + units.Count(len(p.list.Sorted), "stream") + " in: "
	p.ask(label, "tokbeat-"+time.Now().Format("20060102-150405"), "a folder's name", "save recordings", p.startSaving)
}

// startSaving writes a recording of each stream that is shown, with its marks, in the background. It replaces no file.
func (p *collectionPage) startSaving(typed string) error {
	folder := expandHome(strings.TrimSpace(typed))
	if folder == "" {
		return errors.New("give the folder a name")
	}
	isWhole, marks := map[*markList]bool{}, map[int][]probe.Mark{}
	for _, row := range p.list.Sorted {
		list := p.app.marksOf(streamKey{p.streams, row.Entry.ID})
		if p.marksOf != nil {
			list = p.marksOf(row)
		}
		if isWhole[list] = row.Ending.Kind != probe.Streaming; list.isEdited {
			marks[row.Entry.ID] = slices.Clone(list.marks)
		}
	}
	return p.app.saveRows(folder, p.list.Sorted, marks, isWhole)
}

// saveRows starts to save some streams. finishSaving has the outcome.
func (a *App) saveRows(folder string, rows []probe.Row, marks map[int][]probe.Mark, isWhole map[*markList]bool) error {
	batch, err := replay.Destination{Path: folder}.OpenBatch()
	if err != nil {
		return err
	}
	done := make(chan savedList, 1)
	a.saving, a.notice = done, theme.Faint.Paint("… Saving.")
	a.feeding.Go(func() { // Quitting waits for it, so that a save that was asked for is not lost.
		defer batch.Close()
		lost := addRecordings(batch, rows, marks, a.config.Version)
		done <- savedList{folder, len(rows) - lost, lost, isWhole, batch.Commit()}
	})
	return nil
}

// A savedList is the outcome of saving a list's streams.
type savedList struct {
	folder      string
	saved, lost int
	isWhole     map[*markList]bool // by each stream's marks: whether the stream had ended
	err         error
}

// finishSaving tells of a save that has ended, whichever page is shown by then, and returns its error. It never waits.
func (a *App) finishSaving() error {
	if len(a.saving) == 0 {
		return nil
	}
	outcome := <-a.saving
	if a.saving = nil; outcome.err != nil {
		return fmt.Errorf("nothing was saved: %w", outcome.err)
	}
	for list, isWhole := range outcome.isWhole {
		list.isUnsaved, list.isStreamSaved = false, isWhole
	}
	saved := units.Count(outcome.saved, "recording") + " in " + theme.Safe(outcome.folder)
	if a.notice = theme.Good.Paint("✓ Saved " + saved); outcome.lost > 0 {
		a.notice += theme.Warn.Paint(fmt.Sprintf("; %d had not begun or could not be opened", outcome.lost))
	}
	return nil
}

// addRecordings returns the number of streams that it leaves out. marks has those that the user has changed, by ID.
func addRecordings(batch *replay.Batch, rows []probe.Row, marks map[int][]probe.Mark, version string) (lost int) {
	for _, row := range rows {
		trace, err := row.Entry.Trace()
		if hasBegun := trace.Header.Clock != "" || trace.End != nil; err != nil || !hasBegun {
			lost++
			continue
		}
		if edited, isEdited := marks[row.Entry.ID]; isEdited {
			trace.Header.Marks = edited
		}
		trace.End = endToSave(trace, 0)
		batch.Add(row.Entry, func(to io.Writer) error { return replay.Write(to, trace, version) })
	}
	return lost
}
