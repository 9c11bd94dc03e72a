package screen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

var collectionViewKeys = bind("1 2 3", "views", "1", "2", "3")

func (p *collectionPage) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.MouseMsg:
		p.handleMouse(msg)
	case tea.KeyMsg:
		switch {
		case p.question != nil:
			p.app.warn(p.typeAnswer(msg))
		case key.Matches(msg, collectionViewKeys):
			p.showView(slices.Index(collectionViewKeys.Keys(), msg.String()))
		default:
			runAction(msg, slices.Concat(p.viewActions(), p.pageActions()))
		}
	}
	return nil
}

func (p *collectionPage) showView(index int) {
	p.viewIndex, p.scrolled = (index+collectionViewCount)%collectionViewCount, 0
}

// pageActions are the keys that work in every view.
func (p *collectionPage) pageActions() []action {
	return []action{
		{keys.cycle, func(by int) { p.showView(p.viewIndex + by) }},
		{keys.problems, func(int) { p.want(func(s *selection) { s.problemsOnly = !s.problemsOnly }) }},
		{keys.search, func(int) { p.askForFilter() }},
		{keys.save, func(int) { p.askWhereToSave() }},
		{keys.copy, func(int) { p.copyView() }},
		{keys.summary, func(int) { p.copySummary() }},
		{keys.switchTab, func(by int) {
			if p.switchTab != nil {
				p.switchTab(by)
			}
		}},
		{keys.edit, func(int) {
			if p.isSessionTab() {
				p.app.Start()
			}
		}},
		{keys.back, func(int) {
			if p.isSessionTab() && p.app.form != nil {
				p.app.Start()
			}
		}},
	}
}

func (p *collectionPage) isSessionTab() bool {
	return len(p.app.session.tabs) > 0 && p.app.session.tab().list == p
}

func (p *collectionPage) viewActions() []action {
	actions := []action{
		{keys.move, p.move},
		{keys.page, func(by int) { p.move(by * p.onScreen().pageRows) }},
		{keys.ends, func(by int) { p.move(by * furthestMove) }},
	}
	if p.viewIndex != streamsView || !p.hasRows() {
		return actions
	}
	return append(actions, []action{
		{keys.open, func(int) { p.openSelected() }},
		{keys.sortBy, func(by int) { p.want(func(s *selection) { s.order = p.list.NextOrder(s.order, by) }) }},
		{keys.reverse, func(int) { p.want(func(s *selection) { s.order = s.order.Reversed() }) }},
		{keys.pick, func(int) { p.togglePick() }},
		{keys.compare, func(int) { p.comparePicked() }},
		{keys.align, func(int) { p.aligned = !p.aligned }},
	}...)
}

// furthestMove is more rows than any list or text has.
const furthestMove = 1 << 30

// move selects another stream, or scrolls a view that is text. Drawing keeps the scrolling within the text.
func (p *collectionPage) move(by int) {
	if p.viewIndex == streamsView {
		p.selectRow(p.selected + by)
	} else {
		p.scrolled = clamp(p.scrolled+by, 0, furthestMove)
	}
}

// openSelected opens all the streams that are shown, so that n and p go through the list.
func (p *collectionPage) openSelected() {
	p.selectedID = p.selectedRow().Entry.ID // so that the same row is selected on return, whatever has come since
	if p.open != nil {
		p.open(p.selectedRow())
	} else {
		p.app.inspectRows(p.streams, p.list.Sorted, p.selected)
	}
}

func (p *collectionPage) isSelected(entry *probe.Entry) bool {
	return entry.ID == p.selectedRow().Entry.ID
}

// togglePick keeps the last two streams that were picked.
func (p *collectionPage) togglePick() {
	if i := slices.IndexFunc(p.picked, p.isSelected); i >= 0 {
		p.picked = slices.Delete(p.picked, i, i+1)
	} else {
		p.picked = append(p.picked[max(0, len(p.picked)-1):], p.selectedRow().Entry)
	}
}

// comparePicked takes the selected stream for a side that has not been picked.
func (p *collectionPage) comparePicked() {
	if len(p.picked) < 2 && !slices.ContainsFunc(p.picked, p.isSelected) {
		p.togglePick()
	}
	if len(p.picked) < 2 {
		p.app.notice = fmt.Sprintf("Picked #%d. Select another stream, and press c to compare them.", p.picked[0].ID)
		return
	}
	a, b := p.picked[0], p.picked[1]
	p.picked = nil
	p.app.compareEntries([2]*probe.Entry{a, b}, [2]string{a.Name, b.Name})
}

func (p *collectionPage) askForFilter() {
	before := p.wanted.query
	const example = "text in a prompt, a reply, a name, a model or a verdict"
	q := p.ask("/", before, example, "keep the filter", func(string) error { return nil })
	q.changed, q.cancelled = p.filterBy, func() { p.filterBy(before) }
}

func (p *collectionPage) filterBy(text string) {
	p.search = p.search.replace(p.app.ctx, strings.TrimSpace(text))
	p.want(func(s *selection) { s.query, s.searched = strings.TrimSpace(text), 0 })
}

// dismiss closes the question, or else goes back to the streams, or ends the picks or a filter, in that order.
func (p *collectionPage) dismiss() bool {
	switch {
	case p.question != nil:
		p.cancelQuestion()
	case p.viewIndex != streamsView:
		p.showView(streamsView)
	case len(p.picked) > 0:
		p.picked = nil
	case p.wanted.query != "":
		p.filterBy("")
	case p.wanted.problemsOnly:
		p.want(func(s *selection) { s.problemsOnly = false })
	default:
		return false
	}
	return true
}

// copyView copies the whole of the view as text, and not only the part that is on the screen.
func (p *collectionPage) copyView() {
	if p.list == nil {
		return
	}
	what, width := "the list", max(p.app.width, 80)
	var lines []string
	if p.viewIndex == streamsView {
		lines = append([]string{theme.Safe(p.list.Summary), ""}, p.list.Text(width)...)
	} else {
		what, lines = "the "+strings.ToLower(collectionViews[p.viewIndex]), p.viewText(width, 0)
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	p.app.copyText(what, strings.Join(lines, "\n")+"\n")
}

// copySummary copies what export would write of the streams that are shown.
func (p *collectionPage) copySummary() {
	if p.list == nil {
		return
	}
	shown := *p.list.CollectionReport
	if shown.Name = format.List(p.streams.Name, p.streams.Caption); shown.Streams < p.whole.Streams {
		shown.Name = format.List(fmt.Sprintf("filtered from %d streams", p.whole.Streams), shown.Name)
	}
	p.app.copyMarkdown(export.CollectionMarkdown(&shown))
}

func (p *collectionPage) handleMouse(msg tea.MouseMsg) {
	if by := wheelDirection(msg); by != 0 {
		p.move(by * wheelRows)
	}
	if !isClick(msg) || p.list == nil || p.question != nil {
		return
	}
	a := p.onScreen()
	y := msg.Y - len(a.top)
	under, _ := a.body.PanelAt(msg.X, y)
	switch row := p.top + y - under.Y - 1; {
	case msg.Y == a.viewBarRow:
		p.showView(p.viewBar().viewAt(msg.X, p.viewIndex))
	case y < 0 && msg.Y >= a.findingsRow:
		p.showView(findingsOfCollection)
	case under.Name != panel.TablePanel:
	case y == under.Y:
		p.want(func(s *selection) { s.order = s.order.By(p.list.ColumnAt(msg.X-under.X, under.Width)) })
	case msg.X-under.X < panel.GutterWidth:
		p.selectRow(row)
		p.togglePick()
	case row == p.selected:
		p.openSelected()
	default:
		p.selectRow(row)
	}
}

func (p *collectionPage) help() pageHelp {
	choosing := []key.Binding{
		keys.move, keys.page, keys.ends, withHelp(keys.open, "enter", "inspect"), keys.pick, keys.compare,
	}
	arranging := []key.Binding{
		withHelp(keys.problems, "!", "problems only"), withHelp(keys.search, "/", "filter by text"),
		withHelp(keys.sortBy, "←→", "sort by a column"), keys.reverse, keys.align,
	}
	others := []key.Binding{
		collectionViewKeys, keys.cycle, withHelp(keys.copy, "y", "copy the view"), keys.summary,
		withHelp(keys.save, "s", "save what is shown"),
	}
	const mouse = "Click a stream to select it, again to inspect it, and on its glyph to pick it. " +
		"Click a heading to sort. The wheel scrolls."
	return pageHelp{
		name: "streams", keys: [][]key.Binding{choosing, arranging, others}, mouse: mouse,
		terms: slices.Concat(collectionTerms, figureTerms),
	}
}

var collectionTerms = []term{
	{"✓ ≈ ✗ ? ●", "The stream is smooth, is uneven, has a problem, cannot be judged, or is live."},
	{"!", "A finding across streams names it. Problems only shows these too."},
	{"start", "When the request was sent, in UTC. The waterfall counts from the first request of all."},
	{"in, cached", "The prompt's tokens, and those of them that came from a prompt cache, as the server counts."},
	{"ends in", "The tools that the model called, or else its finish reason."},
	{"between", "No request is open: the app is in its own code or tools, or waits for its user."},
	{"┊", "A long time in which none of the streams in view ran. It is left out of the waterfall."},
}
