package screen

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/replay"
	"tokbeat/ui/internal/theme"
)

func (in *inspector) askWhereToSave() {
	if t := in.tab(); t.stream != nil {
		save := func(path string) error { return in.save(t, path) }
		q := in.ask("Save as: ", t.suggestedPath(), "a file's name", "save a recording", save)
		q.keys = append(q.keys, withHelp(keys.cycle, "tab", "complete"))
		q.tabbed = func() {
			q.input.SetValue(cmp.Or(commonStart(pathChoices(q.input.Value())), q.input.Value()))
			q.input.CursorEnd()
		}
	}
}

// suggestedPath is in the working folder. A file that has gained marks lends its name to the copy.
func (t *tab) suggestedPath() string {
	const marked = "-marked"
	extension := filepath.Ext(t.name)
	switch {
	case t.savedAs != "":
		return t.savedAs
	case t.marks.isEdited && t.feed == nil && extension != "":
		return strings.TrimSuffix(strings.TrimSuffix(t.name, extension), marked) + marked + ".jsonl"
	}
	return "tokbeat-" + time.Now().Format("20060102-150405") + ".jsonl"
}

// save writes the whole stream so far with its marks, wherever the playhead is. The only file that it replaces is the
// one that this tab saved last. If any other has the name, the new file gets a number.
func (in *inspector) save(t *tab, typed string) error {
	path := expandHome(strings.TrimSpace(typed))
	if slices.Contains([]string{".md", ".html", ".csv", ".svg", ".txt"}, strings.ToLower(filepath.Ext(path))) {
		return errors.New("this saves a recording (.jsonl), of which tokbeat export makes reports")
	}
	if info, err := os.Stat(path); path == "" || err == nil && info.IsDir() {
		return errors.New("give the file a name")
	}
	trace := t.stream.Trace()
	isPart := trace.End == nil
	trace.Header.Marks, trace.End = t.marks.marks, endToSave(trace, t.at)
	destination := replay.Destination{Path: path, Overwrite: true, Version: in.app.config.Version}
	saved, err := path, error(nil)
	if path == t.savedAs {
		err = destination.WriteFile(func(w io.Writer) error { return replay.Write(w, trace, destination.Version) })
	} else {
		saved, err = destination.SaveAsNew(trace)
	}
	if err != nil {
		return err
	}
	t.savedAs, t.marks.isUnsaved, t.marks.isStreamSaved = saved, false, !isPart
	if in.app.notice = theme.Good.Paint("✓ Saved " + theme.Safe(saved)); saved != path {
		in.app.notice += theme.Faint.Paint(", since that name was taken")
	}
	if isPart {
		in.app.notice += theme.Warn.Paint(" up to " + units.Duration(trace.End.At) + "; it is still streaming")
	}
	return nil
}

// endToSave ends a live stream at a moment, since its file would otherwise read as a recording that was cut off.
func endToSave(trace probe.Trace, at time.Duration) *probe.End {
	const detail = "saved while it was still streaming"
	return cmp.Or(trace.End, &probe.End{At: max(trace.Duration(), at), Cause: probe.Cancelled, Detail: detail})
}
