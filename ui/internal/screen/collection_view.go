package screen

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// The views of a collection.
const (
	streamsView = iota
	totalsView
	findingsOfCollection
	collectionViewCount
)

var collectionViews = [collectionViewCount]string{"Streams", "Totals", "Findings"}

// A listArrangement is one drawing of a collection's page, in the parts that the mouse tells apart.
type listArrangement struct {
	top, bottom []string
	body        *layout.Frame // its first line is under top
	findingsRow int           // the first of the top lines that has a finding
	viewBarRow  int           // -1 if there is none
	pageRows    int           // how far a page key moves
}

func (p *collectionPage) onScreen() listArrangement { return p.arrange(p.app.width, p.app.height) }

func (p *collectionPage) view(width, height int) []string {
	a := p.arrange(width, height)
	return pageLines(a.top, a.bottom, height, func(int) []string { return a.body.Lines })
}

func (p *collectionPage) arrange(width, height int) listArrangement {
	a := listArrangement{top: []string{p.titleBar(width)}, viewBarRow: -1}
	if p.streams.Caption != "" && height >= heightForCaption {
		a.top = append(a.top, captionLine(p.streams.Caption, width))
	}
	if p.hasRows() && height >= heightForViewBar {
		const mostLines = 3
		sentence := layout.Abridge(layout.Wrap(theme.Plain, p.list.Summary, width-2), width-2, mostLines)
		a.top = slices.Concat(a.top, layout.Indent(" ", sentence), p.benchmarkLine(width))
	}
	if a.findingsRow = len(a.top); p.hasRows() && p.viewIndex == streamsView {
		a.top = append(a.top, p.findingLines(width, height/12)...)
	}

	a.bottom = p.filterLines(width)
	if height >= heightForViewBar {
		a.bottom, a.viewBarRow = append(a.bottom, p.viewBar().line(p.viewIndex, p.tabBindings(), width)), height-2
	}
	a.bottom = append(a.bottom, p.footer(width))
	a.body, a.pageRows = p.drawBody(width, max(0, height-len(a.top)-len(a.bottom)))
	return a
}

// drawBody also scrolls, since only now is it known how much fits.
func (p *collectionPage) drawBody(width, height int) (body *layout.Frame, pageRows int) {
	switch {
	case p.list != nil && p.viewIndex != streamsView:
		lines := layout.CutLines(layout.Indent(" ", p.viewText(max(width-2, 1), height)), width)
		p.scrolled = clamp(p.scrolled, 0, len(lines)-height)
		return &layout.Frame{Lines: layout.Abridge(lines[p.scrolled:], width, height)}, height - 1
	case !p.hasRows():
		return &layout.Frame{Lines: paragraph(theme.Faint, "\n"+p.whyEmpty(), width)}, 0
	}
	pageRows = p.list.RowsInView(height)
	p.top = clamp(clamp(p.top, p.selected-pageRows+1, p.selected), 0, len(p.list.Sorted)-pageRows)
	scene := panel.ListScene{StreamList: p.list, Top: p.top, Selected: p.selected, Aligned: p.aligned, Now: p.now}
	for _, entry := range p.picked {
		scene.Picked = append(scene.Picked, entry.ID)
	}
	return panel.ListView(scene, width, height), pageRows
}

// viewText is all of a view that is text.
func (p *collectionPage) viewText(width, height int) []string {
	const mostListed = 100
	r := p.list.CollectionReport
	if p.viewIndex == totalsView {
		runs := panel.Benchmarks(r, mostListed, width)
		return slices.Concat([]string{""}, runs, panel.CollectionTotals(r, width, height-1))
	}
	findings := panel.CollectionFindings(r, mostListed, width)
	if len(findings) == 0 {
		const none = "Nothing was found across these streams. Each stream's own findings are in its inspector."
		findings = append(layout.Wrap(theme.Faint, none, width), "")
	}
	return slices.Concat([]string{""}, findings, panel.UnreadableFiles(r, mostListed, width))
}

func (p *collectionPage) whyEmpty() string {
	switch {
	case p.list == nil && p.isGrowing != nil:
		return p.emptyText
	case p.list == nil || p.whole.Unread > 0 || p.search.remaining() > 0:
		return "… Reading the streams."
	case p.whole.Streams == 0 && len(p.whole.Unreadable) > 0:
		return "No file could be read. Press 3 for the reasons."
	case p.whole.Streams == 0:
		return p.emptyText
	case p.shown.query == "":
		return "No stream has a problem. Press ! to see them all."
	}
	return "No stream matches. Press esc to end the filter."
}

// titleBar cuts a long title, and not the count after it.
func (p *collectionPage) titleBar(width int) string {
	if p.whole == nil || p.whole.Streams == 0 {
		return titleBar(theme.Safe(p.title), p.status(), width)
	}
	count := units.Count(p.whole.Streams, "stream")
	if p.whole.Dropped > 0 {
		count = "the latest " + count
	}
	if p.list.Streams < p.whole.Streams {
		count = fmt.Sprintf("%d of %s", p.list.Streams, count)
	}
	const brandAndSpaces, leastTitle = 15, 12
	room := max(leastTitle, width-brandAndSpaces-layout.Width(count+p.status()))
	return titleBar(format.List(layout.Cut(theme.Safe(p.title), room), count), p.status(), width)
}

// status is the right end of the title bar.
func (p *collectionPage) status() string {
	if p.whole == nil {
		return ""
	}
	var parts []string
	if n := p.whole.Unread; n > 0 {
		parts = append(parts, theme.Faint.Paint(fmt.Sprintf("%d to read", n)))
	}
	if n := len(p.whole.Unreadable); n > 0 {
		parts = append(parts, theme.Warn.Paint(fmt.Sprintf("%d unreadable", n)))
	}
	if n := p.whole.Problems; n > 0 {
		parts = append(parts, theme.Bad.Paint("✗ "+units.Count(n, "problem")))
	}
	return format.List(parts...)
}

// benchmarkLine points from the list to the view that has a benchmark's own summary.
func (p *collectionPage) benchmarkLine(width int) []string {
	runs := p.list.Benchmarks
	if len(runs) == 0 || p.viewIndex != streamsView || !runs[0].Theirs.MeanTTFT.Known {
		return nil
	}
	line := format.BenchmarkLine(runs[0]) + theme.Faint.Paint(" Press 2 to compare.")
	if len(runs) > 1 {
		line = fmt.Sprintf("These are %d runs of a benchmark. Press 2 for the summary of each.", len(runs))
	}
	return []string{layout.Cut(" "+line, width)}
}

// findingLines has the first findings, each in one line. A lone one may take them all.
func (p *collectionPage) findingLines(width, most int) (lines []string) {
	findings := p.list.Findings
	if len(findings) == 1 {
		lines = layout.Hang(theme.Warn.Paint(" ! "), theme.Warn, findings[0].Summary, width)
		return layout.Abridge(lines, width, most)
	}
	for _, finding := range findings[:min(len(findings), most)] {
		lines = append(lines, layout.Cut(" "+panel.MarkCollectionFinding(finding), width))
	}
	return lines
}

// filterLines say what is left out and how the rest is sorted. A question takes their place.
func (p *collectionPage) filterLines(width int) []string {
	remark := theme.Faint.Paint(p.search.describe())
	if p.question != nil {
		p.question.remark = func() string { return remark }
		return []string{p.question.line(width)}
	}
	var parts []string
	if p.wanted.problemsOnly {
		parts = append(parts, "problems only")
	}
	if p.wanted.query != "" {
		parts = append(parts, "/"+theme.Safe(p.wanted.query))
	}
	if order := p.wanted.order.String(); order != "" {
		parts = append(parts, "by "+order)
	}
	if parts == nil {
		return nil
	}
	return []string{layout.Spread(" "+theme.Brand.Paint(format.List(parts...)), remark+" ", width)}
}

func (p *collectionPage) viewBar() (bar viewBar) {
	var counts [collectionViewCount]int
	if p.list != nil {
		counts[findingsOfCollection] = len(p.list.Findings) + len(p.list.Unreadable)
	}
	for i, name := range collectionViews {
		bar.add(name, counts[i])
	}
	return bar
}

func (p *collectionPage) tabBindings() (bindings []key.Binding) {
	if p.viewIndex == streamsView && p.hasRows() {
		bindings = append(bindings, keys.compare, withHelp(keys.align, "a", "align"), keys.save)
	}
	if p.switchTab != nil {
		bindings = append(bindings, withHelp(keys.switchTab, "n", "next"))
	}
	if p.app.canGoBack() {
		bindings = append(bindings, keys.back)
	}
	return bindings
}

func (p *collectionPage) footer(width int) string {
	if p.question != nil {
		return p.question.footer(width)
	}
	filters := []key.Binding{keys.problems, withHelp(keys.search, "/", "filter")}
	if p.wanted.problemsOnly {
		filters[0] = withHelp(keys.problems, "!", "all")
	}
	moving, arranging := []key.Binding{keys.move, keys.open}, []key.Binding{keys.sortBy, keys.reverse, keys.pick}
	if p.viewIndex != streamsView {
		moving, arranging = []key.Binding{withHelp(keys.move, "↑↓", "scroll")}, nil
	}
	return footer(width, slices.Concat(moving, filters, arranging, []key.Binding{keys.summary})...)
}
