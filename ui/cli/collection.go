package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

// maxNamed is the most files or streams that standard error names one by one.
const maxNamed = 50

// A visitor is given each stream's report as a collection is read, from several goroutines at once.
type visitor = func(*probe.Entry, *probe.Report)

// presentCollection shows streams on the screen or prints their report, and holds them to --slo and --fail-on.
func (s *session) presentCollection(streams *probe.Collection, play playFlags, show func(*screen.App)) error {
	checks := newStreamChecks(play.outputFlags)
	var form collectionForm
	switch {
	case s.playsOnScreen(play):
		app := s.newPlayer(play)
		show(app)
		if err := app.Run(s.stdout); err != nil {
			return err
		}
		if !play.hasLimits() { // Whatever the screen had not yet read can then stay unread.
			return noStreamError(streams.Report())
		}
	case play.csv:
		form = csvForm()
	case play.json:
		briefs := &spool{}
		defer briefs.close()
		form = jsonForm(briefs)
	default:
		form = textForm(report.Collection)
	}
	r, err := s.readCollection(streams, false, form.visit, checks.add)
	if err != nil {
		return err
	}
	if form.write == nil || play.csv || play.json { // The text report names them itself.
		s.sayUnreadable(r.Unreadable)
	}
	if form.write != nil {
		err = outputError(writeBuffered(s.stdout, func(to io.Writer) error { return form.write(to, r) }))
	}
	return cmp.Or(err, checks.conclude(r))
}

// A collectionForm is one way of writing a collection.
type collectionForm struct {
	visit visitor // keeps what write needs beyond the summaries; may be nil
	write func(io.Writer, *probe.CollectionReport) error
}

func textForm(text func(*probe.CollectionReport) string) collectionForm {
	return collectionForm{write: func(to io.Writer, r *probe.CollectionReport) error { return writeText(to, text(r)) }}
}

func csvForm() collectionForm {
	table := &export.CollectionCSV{}
	return collectionForm{table.Add, table.Write}
}

func jsonForm(briefs *spool) collectionForm {
	return collectionForm{
		visit: func(entry *probe.Entry, r *probe.Report) { briefs.put(entry.ID, r.BriefJSON) },
		write: func(to io.Writer, r *probe.CollectionReport) error {
			brief := func(row probe.Row) ([]byte, error) { return briefs.get(row.Entry.ID) }
			return r.WriteJSON(escapingWriter{to}, brief)
		},
	}
}

// readCollection reads every stream once, for all the visitors that are not nil. It fails if no stream can be read.
func (s *session) readCollection(
	streams *probe.Collection, redact bool, visitors ...visitor,
) (r *probe.CollectionReport, err error) {
	const streamsPerUpdate = 100
	bar := s.newProgress()
	var count atomic.Int64
	visit := func(entry *probe.Entry, r *probe.Report) {
		for _, visit := range visitors {
			if visit != nil {
				visit(entry, r)
			}
		}
		if n := count.Add(1); n%streamsPerUpdate == 0 && bar.inPlace {
			bar.show(fmt.Sprintf("%d streams read", n))
		}
	}
	if redact {
		r, err = streams.RedactedReport(s.ctx, visit)
	} else if err = streams.Load(s.ctx, visit); err == nil {
		r = streams.Report()
	}
	if count.Load() >= streamsPerUpdate {
		bar.close()
	}
	if err != nil {
		return nil, err
	} else if r.Streams == 0 {
		return nil, noStreamError(streams.Report()) // A redacted report lacks the reasons.
	}
	r.Name = format.List(r.Name, streams.Caption) // A demo's caption says that it is synthetic.
	return r, nil
}

// noStreamError is nil unless everything has been read, and no stream was in it.
func noStreamError(r *probe.CollectionReport) error {
	switch {
	case r.Streams > 0 || r.Unread > 0:
		return nil
	case len(r.Unreadable) == 0:
		return fmt.Errorf("%s holds no streams", cmp.Or(r.Name, "the collection"))
	}
	reasons := strings.Join(listUnreadable(r.Unreadable), "\n  ")
	return fmt.Errorf("no stream could be read from %s:\n  %s", r.Name, reasons)
}

func (s *session) sayUnreadable(files []probe.Unreadable) {
	for _, line := range listUnreadable(files) {
		s.say("left out %s", line)
	}
}

func listUnreadable(files []probe.Unreadable) (lines []string) {
	for _, file := range files[:min(len(files), maxNamed)] {
		lines = append(lines, file.Name+": "+file.Reason)
	}
	if more := len(files) - maxNamed; more > 0 {
		lines = append(lines, units.Count(more, "more file")+" that cannot be read")
	}
	return lines
}
