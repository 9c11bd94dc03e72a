package screen

import (
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// An openingComparison stands in for the comparison of two entries until both have ended and have been read.
type openingComparison struct {
	*documentPage
	entries [2]*probe.Entry
	names   [2]string
	worker  pacedWorker
}

func (a *App) compareEntries(entries [2]*probe.Entry, names [2]string) {
	p, text := &openingComparison{entries: entries, names: names}, readingBoth
	if p.moving() {
		text = "… Waiting for both streams to end."
	}
	p.documentPage = a.newDocument("compare", func(width int) []string { return layout.Wrap(theme.Faint, text, width) })
	a.push(p)
}

// moving reports whether a stream is still arriving. Half of a reply would make every conclusion wrong.
func (p *openingComparison) moving() bool {
	isArriving := func(entry *probe.Entry) bool { return entry.Stream != nil && entry.Stream.Trace().End == nil }
	return isArriving(p.entries[0]) || isArriving(p.entries[1])
}

func (p *openingComparison) advance(now time.Time) tea.Cmd {
	if p.moving() {
		return nil
	}
	return p.worker.start(now, 0, func() (apply func()) {
		comparison, err := p.compare()
		return func() {
			if p.worker.skipRest(); p.app.top() != p { // The user has left, or has opened the help.
				return
			}
			if p.app.goBack(); err == nil {
				p.app.Compare(comparison, p.names)
			}
			p.app.warn(err)
		}
	})
}

func (p *openingComparison) compare() (study.Comparison, error) {
	var sides [2][]*probe.Report
	for side, entry := range p.entries {
		stream, err := entry.Open()
		if err != nil {
			return study.Comparison{}, fmt.Errorf("%s: %w", p.names[side], err)
		}
		sides[side] = []*probe.Report{stream.Report()}
	}
	return study.Compare(sides[0], sides[1]), nil
}

// compareWithPrevious sets the tab against the one that was shown before it. The earlier of the two is side A.
// A stream that was opened from a list has its neighbour there, until another has been shown.
func (in *inspector) compareWithPrevious() {
	other := in.previous
	if other == in.current && in != in.app.session {
		if other--; other < 0 {
			other = min(1, len(in.tabs)-1)
		}
	}
	a, b := in.tabs[min(other, in.current)], in.tabs[max(other, in.current)]
	if a == b || in == in.app.session && (a.stream == nil || b.stream == nil) {
		in.app.notice = theme.Warn.Paint("Comparing needs a second run: press e to send a prompt or open a file.")
		return
	}
	in.compareTabs(a, b)
}

func (in *inspector) compareTabs(a, b *tab) {
	in.app.compareEntries([2]*probe.Entry{a.entry, b.entry}, [2]string{in.titleOf(a), in.titleOf(b)})
}
