package screen

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

const readingBoth = "… Reading the two streams."

var comparisonViewKeys = bind("1 2", "view", "1", "2")

// A comparisonArrangement is what surrounds a comparison's view.
type comparisonArrangement struct {
	top, bottom []string
	rows        int // between those
	viewBarRow  int // -1 if there is none
}

func (p *comparisonPage) arrange(width, height int) comparisonArrangement {
	a := comparisonArrangement{top: []string{titleBar("compare", p.status(), width)}, viewBarRow: -1}
	bindings := p.footerBindings()
	var back []key.Binding
	if p.app.canGoBack() {
		back = []key.Binding{keys.back}
	}
	if height >= heightForViewBar {
		a.bottom, a.viewBarRow = []string{p.viewBar().line(p.viewIndex, back, width)}, height-2
	} else {
		bindings = slices.Insert(bindings, min(1, len(bindings)), keys.cycle)
	}
	a.bottom = append(a.bottom, footer(width, bindings...))
	a.rows = max(0, height-len(a.top)-len(a.bottom))
	return a
}

// onScreen is the arrangement at the terminal's size.
func (p *comparisonPage) onScreen() comparisonArrangement {
	return p.arrange(p.app.width, p.app.height)
}

func (p *comparisonPage) view(width, height int) []string {
	a := p.arrange(width, height)
	return pageLines(a.top, a.bottom, height, func(rows int) []string { return p.body(width, rows).Lines })
}

func (p *comparisonPage) body(width, rows int) *layout.Frame {
	switch {
	case p.viewIndex == figuresView:
		lines := p.figures(width)
		lines = lines[clamp(p.scroll, 0, max(0, len(lines)-rows)):]
		if below := len(lines) - rows; below > 0 && rows > 1 {
			lines[rows-1] = captionLine(fmt.Sprintf("↓ %d more lines", below+1), width)
		}
		return &layout.Frame{Lines: lines}
	case !p.isReady():
		return &layout.Frame{Lines: paragraph(theme.Faint, readingBoth, width)}
	}
	return panel.ComparisonView(p.scene(), width, rows)
}

// figures has all the lines of the view that scrolls.
func (p *comparisonPage) figures(width int) []string {
	c, inner := &p.comparison, max(1, width-2)
	lines := slices.Concat(
		panel.ComparisonStatements(c, inner), []string{""},
		panel.ComparisonSources(c, p.names, p.titles, inner), []string{""},
		panel.ComparisonFigures(c, inner, layout.TableWithin(inner)),
	)
	return layout.CutLines(layout.Indent(" ", layout.CutLines(lines, inner)), width)
}

// status is the right end of the title bar: the state of playback, and the playhead.
func (p *comparisonPage) status() string {
	switch {
	case !p.comparison.A.Timed() && !p.comparison.B.Timed():
		return theme.Faint.Paint("no times")
	case !p.isReady():
		return ""
	}
	status := p.stateLabel(p.end()) + fmt.Sprintf("%.2f / %.2f s", p.at.Seconds(), p.end().Seconds())
	if p.zoom > 0 {
		status += fmt.Sprintf("  zoom %d×", 1<<p.zoom)
	}
	return status
}

func (p *comparisonPage) viewBar() (bar viewBar) {
	bar.add("Play", 0)
	bar.add("Figures and warnings", len(format.ComparisonWarnings(&p.comparison)))
	return bar
}

func (p *comparisonPage) footerBindings() []key.Binding {
	pause := keys.pause
	switch {
	case p.viewIndex == figuresView:
		return []key.Binding{withHelp(keys.move, "↑↓", "scroll"), keys.page, keys.ends, keys.summary}
	case p.end() == 0:
		return nil
	case !p.isPlaying(p.end()):
		pause = withHelp(pause, "space", "play")
	}
	return []key.Binding{pause, keys.seek, keys.speed, keys.restart, withHelp(keys.zoom, "z Z", "zoom"), keys.summary}
}

var comparisonTerms = []term{
	{"A, B", "The two sides, each titled by what sets it apart. Of several runs, the one with the median E2E plays."},
	{"! decode", "The rate has a caveat, which view 2 gives. The rates are those so far; a verdict is for all."},
	{"│ ░ ▒ ▓", "More and more chunks in one column, on one scale for both sides. The legend has the numbers."},
	{"gaps", "The longest gap that ended in each column, on one scale for both sides. ↑ is off that scale."},
	{"┊ ▲", "The playhead. What follows it is dimmed."},
}

func (p *comparisonPage) help() pageHelp {
	return pageHelp{
		name: "compare",
		keys: [][]key.Binding{
			{keys.pause, keys.restart, keys.seek, keys.seekFar, keys.ends, keys.speed, keys.zoom},
			{comparisonViewKeys, keys.cycle, withHelp(keys.move, "↑↓", "scroll the figures"), keys.page, keys.summary},
		},
		mouse: "Click a timeline or a view's name. The wheel zooms the timelines, and scrolls the figures.",
		terms: slices.Concat(comparisonTerms, figureTerms),
	}
}
