package screen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/theme"
)

// maxNoteLength is in characters.
const maxNoteLength = 500

// A markList has the marks of one stream, with the earliest first.
type markList struct {
	marks     []probe.Mark
	isEdited  bool // they differ from those that the stream came with
	isUnsaved bool
	entry     *probe.Entry // nil until they are edited, and then it keeps the stream in memory for them

	isStreamSaved bool // the whole stream is in a file, with or without these marks
}

// A streamKey stands for an entry without holding it, so that a live stream can still leave memory.
type streamKey struct {
	streams *probe.Collection
	id      int
}

func (a *App) marksOf(stream streamKey) *markList {
	if a.marks[stream] == nil {
		a.marks[stream] = &markList{}
	}
	return a.marks[stream]
}

// load takes the marks that a stream came with, unless the user has changed them since it was first opened.
func (l *markList) load(marks []probe.Mark) {
	if !l.isEdited {
		l.marks = slices.Clone(marks)
	}
}

// find allows for the rounding of a mark's time in a recording.
func (l *markList) find(at time.Duration) (index int, isFound bool) {
	return slices.BinarySearchFunc(l.marks, at, func(mark probe.Mark, at time.Duration) int {
		if (mark.At - at).Abs() <= time.Microsecond {
			return 0
		}
		return cmp.Compare(mark.At, at)
	})
}

func (l *markList) at(moment time.Duration) (probe.Mark, bool) {
	if index, isFound := l.find(moment); isFound {
		return l.marks[index], true
	}
	return probe.Mark{}, false
}

// set adds a mark, or changes the note of the one that is there. An empty note removes that one.
func (l *markList) set(mark probe.Mark) error {
	switch index, isFound := l.find(mark.At); {
	case isFound && mark.Note == "":
		l.marks = slices.Delete(l.marks, index, index+1)
	case isFound:
		l.marks[index].Note = mark.Note
	case len(l.marks) >= probe.MaxMarks:
		return fmt.Errorf("a recording holds at most %d marks", probe.MaxMarks)
	default:
		l.marks = slices.Insert(l.marks, index, mark)
	}
	l.isEdited, l.isUnsaved = true, true
	return nil
}

// askForNote marks a moment. Playback goes on while the user types.
func (in *inspector) askForNote(at time.Duration) {
	t := in.tab()
	if t.stream == nil {
		return
	}
	if !t.events.Report.Timed() {
		in.app.warn(errors.New("a mark is a moment, and the source has no times"))
		return
	}
	existing, exists := t.marks.at(at)
	example, does := "a note, if you like", "mark it"
	if exists {
		example, does = "with no note, enter removes the mark", "change it"
	}
	label := fmt.Sprintf("Mark at %.2f s: ", at.Seconds())
	q := in.ask(label, existing.Note, example, does, func(note string) error {
		t.marks.entry = t.entry
		err := t.marks.set(probe.Mark{At: at, Note: strings.TrimSpace(note)})
		in.app.notice = theme.Faint.Paint("Press s to save the marks in a new recording.")
		return err
	})
	q.input.CharLimit = max(maxNoteLength, len(existing.Note))
}
