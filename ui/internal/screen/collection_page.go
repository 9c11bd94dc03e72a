package screen

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// collectionPeriod is the least time between two updates of the rows.
const collectionPeriod = 200 * time.Millisecond

// The title, a blank line and the table's heading are above the rows, and the footer is below them.
const collectionFirstRow, collectionFixedRows = 3, 4

// followNewest is the selected ID of a page whose selection stays on the newest stream. No entry has it.
const followNewest = 0

// A collectionPage lists a collection's streams, the newest first.
type collectionPage struct {
	title, emptyText string

	app      *App
	streams  *probe.Collection
	problems <-chan error

	rows       []collectionRow
	selectedID int
	worker     pacedWorker
}

// A collectionRow is a stream, and its figures as last worked out.
type collectionRow struct {
	*probe.Entry
	summary probe.Summary
	err     error // why there is no summary
}

// Tap lists a proxy's streams as they come. route says where it listens and forwards.
// An error from problems, such as a recording that failed, is shown as a notice.
func (a *App) Tap(streams *probe.Collection, route string, problems <-chan error) {
	a.push(&collectionPage{
		app: a, streams: streams, problems: problems, title: "tap  " + route,
		emptyText: "Waiting for the app. Set its base URL to the first address above.",
	})
}

// moving is always true, since a stream may come at any time. bubbletea does not draw a frame that has not changed.
func (p *collectionPage) moving() bool { return true }

func (p *collectionPage) advance(now time.Time) tea.Cmd {
	select {
	case err := <-p.problems:
		p.app.warn(err)
	default:
	}
	return p.worker.start(now, collectionPeriod, func() (apply func()) {
		var rows []collectionRow
		for _, entry := range slices.Backward(p.streams.Entries()) {
			summary, err := entry.Summarise()
			rows = append(rows, collectionRow{entry, summary, err})
		}
		return func() { p.rows = rows }
	})
}

// selectedRow is the first row if the selected stream has left the collection.
func (p *collectionPage) selectedRow() int {
	return max(0, slices.IndexFunc(p.rows, func(row collectionRow) bool { return row.ID == p.selectedID }))
}

func (p *collectionPage) update(msg tea.Msg) tea.Cmd {
	if len(p.rows) == 0 {
		return nil
	}
	move := func(by int) {
		row := clamp(p.selectedRow()+by, 0, len(p.rows)-1)
		if p.selectedID = p.rows[row].ID; row == 0 {
			p.selectedID = followNewest
		}
	}
	shown := max(1, p.app.height-collectionFixedRows)
	if mouse, isMouse := msg.(tea.MouseMsg); isMouse {
		move(wheelDirection(mouse))
		line := mouse.Y - collectionFirstRow
		if row := p.firstShown(shown) + line; isClick(mouse) && line >= 0 && line < shown && row < len(p.rows) {
			move(row - p.selectedRow())
			p.inspectSelected()
		}
	}
	runAction(msg, []action{
		{keys.move, move},
		{keys.page, func(by int) { move(by * shown) }},
		{keys.ends, func(by int) { move(by * len(p.rows)) }},
		{keys.open, func(int) { p.inspectSelected() }},
	})
	return nil
}

// inspectSelected opens all the streams, starting with the selected one, so that n and p go through the list.
func (p *collectionPage) inspectSelected() {
	var entries []*probe.Entry
	for _, row := range slices.Concat(p.rows[p.selectedRow():], p.rows[:p.selectedRow()]) {
		entries = append(entries, row.Entry)
	}
	p.app.inspectEntries(entries)
}

func (p *collectionPage) view(width, height int) []string {
	top := []string{titleBar(theme.Safe(p.title), "", width), ""}
	bottom := []string{footer(width, keys.move, withHelp(keys.open, "enter", "inspect"))}
	return pageLines(top, bottom, height, func(rows int) []string {
		if len(p.rows) == 0 {
			return paragraph(theme.Faint, p.emptyText, width)
		}
		return p.table(width, rows)
	})
}

func (p *collectionPage) firstShown(shown int) int { return max(0, p.selectedRow()-shown+1) }

// table has a heading and as many rows as fit, the selected one among them.
func (p *collectionPage) table(width, height int) []string {
	shown, selected := height-1, p.selectedRow()
	first := p.firstShown(shown)
	cells := [][]string{{" ", "#", "started", "model", "TTFT", "N", "decode/s", "e2e/s", ""}}
	for i := first; i < min(len(p.rows), first+shown); i++ {
		cells = append(cells, append([]string{layout.Pointer(i == selected)}, p.rows[i].cells()...))
	}
	// A narrow table goes without the start and the model, because the verdict needs the room more.
	const widthForAllColumns, startedColumn, ttftColumn = 110, 2, 4
	alignments := "lrllrrrrl"
	if width < widthForAllColumns {
		alignments = alignments[:startedColumn] + alignments[ttftColumn:]
		for i := range cells {
			cells[i] = slices.Delete(cells[i], startedColumn, ttftColumn)
		}
	}
	return layout.TableWithin(width)(alignments, cells...)
}

func (r collectionRow) cells() []string {
	const modelWidth = 14
	s := r.summary
	model := layout.Fit(theme.Safe(cmp.Or(s.Model, r.Path)), modelWidth)
	return []string{
		strconv.Itoa(r.ID), r.Started.Format(time.TimeOnly), model,
		format.Time(s.TTFT), format.Count(s.Output), format.Number(s.DecodeRate), format.Number(s.E2ERate), r.state(),
	}
}

// state is the stream's verdict. While the stream is live, only a problem is final enough to show.
func (r collectionRow) state() string {
	switch verdict := r.summary.Verdict; {
	case r.err != nil:
		return theme.Bad.Paint("✗ " + theme.Safe(r.err.Error()))
	case verdict.Problem:
		return theme.Bad.Paint("✗ " + theme.Safe(verdict.Text))
	case r.summary.Ending.Kind == probe.Streaming:
		return theme.Warn.Paint("● live")
	case verdict.Smooth:
		return theme.Good.Paint("✓ " + verdict.Text)
	default:
		return theme.Faint.Paint("? " + theme.Safe(verdict.Text))
	}
}

func (p *collectionPage) help() pageHelp {
	bindings := []key.Binding{keys.move, keys.page, keys.ends, withHelp(keys.open, "enter", "inspect")}
	const mouse = "Click a call to inspect it. The wheel scrolls."
	return pageHelp{name: "calls", keys: [][]key.Binding{bindings}, mouse: mouse, terms: figureTerms}
}
