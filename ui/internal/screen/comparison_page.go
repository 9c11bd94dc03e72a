package screen

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/panel"
)

// The views of a comparison.
const (
	playView = iota
	figuresView
	comparisonViewCount
)

// A comparisonPage plays two streams on one clock, and has their differences in a second view.
type comparisonPage struct {
	player // on the clock that the sides share

	app        *App
	comparison study.Comparison
	names      [2]string // as the sides were given
	titles     [2]string // what sets them apart
	sides      [2]*tab   // they follow the page's playhead
	viewIndex  int
	zoom       int // how many times the timelines' span has been halved
	scroll     int // the first line of the figures that is in view
}

// Compare plays two streams side by side.
func (a *App) Compare(c study.Comparison, names [2]string) {
	p := &comparisonPage{
		player: player{speed: a.config.Speed, paused: a.config.Paused},
		app:    a, comparison: c, names: names, titles: format.SideTitles(names, c.A, c.B),
	}
	streams := &probe.Collection{}
	for side, r := range [2]*probe.Report{c.A, c.B} {
		entry := streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return r.Trace, nil })
		// The App does not keep these marks, since that would keep both streams after the page has been left.
		p.sides[side] = &tab{
			entry: entry, events: emptyIndex(), figures: emptyIndex().Report,
			selectedEvent: noSelection, marks: &markList{},
		}
	}
	a.push(p)
}

func (p *comparisonPage) isReady() bool { return p.sides[0].stream != nil && p.sides[1].stream != nil }

// end is the last moment that can be played.
func (p *comparisonPage) end() time.Duration { return p.scene().End() }

func (p *comparisonPage) moving() bool {
	return !p.isReady() || p.isPlaying(p.end()) || p.sides[0].moving() || p.sides[1].moving()
}

// advance starts the clock only when both sides have been read, so that neither misses its beginning.
func (p *comparisonPage) advance(now time.Time) tea.Cmd {
	if p.isReady() {
		p.player.advance(now, p.end())
	}
	var work []tea.Cmd
	for side, t := range p.sides {
		// The tab's own clock is stopped, so it stays where it is put. A side with no times is always shown whole.
		t.player = player{
			at: p.at + p.comparison.Alignment.Zeros[side], speed: 1, paused: !p.isPlaying(p.end()),
			following: !t.events.Report.Timed(),
		}
		work = append(work, t.advance(now))
	}
	return tea.Batch(work...)
}

// scene keeps the playhead two thirds of the way across timelines that are zoomed.
func (p *comparisonPage) scene() panel.ComparisonScene {
	c := panel.ComparisonScene{Comparison: &p.comparison, Titles: p.titles, Now: p.at}
	for side, t := range p.sides {
		c.Sides[side] = t.scene()
	}
	span := c.End() >> p.zoom
	c.From = max(0, min(p.at-span*2/3, c.End()-span))
	c.To = c.From + span
	return c
}

func (p *comparisonPage) update(msg tea.Msg) tea.Cmd {
	if mouse, isMouse := msg.(tea.MouseMsg); isMouse {
		p.handleMouse(mouse)
	}
	runAction(msg, slices.Concat(p.viewActions(), p.playbackActions()))
	return nil
}

func (p *comparisonPage) viewActions() []action {
	actions := []action{
		{comparisonViewKeys, func(by int) { p.viewIndex = max(by, 0) }},
		{keys.cycle, func(int) { p.viewIndex = (p.viewIndex + 1) % comparisonViewCount }},
		{keys.summary, func(int) { p.app.copyMarkdown(export.ComparisonMarkdown(p.comparison, p.names)) }},
	}
	if p.viewIndex != figuresView {
		return actions
	}
	return append(actions,
		action{keys.move, p.scrollBy},
		action{keys.page, func(by int) { p.scrollBy(by * p.onScreen().rows) }},
		action{keys.ends, func(by int) { p.scrollBy(by * len(p.figures(p.app.width))) }},
	)
}

func (p *comparisonPage) scrollBy(rows int) {
	last := max(0, len(p.figures(p.app.width))-p.onScreen().rows)
	p.scroll = clamp(min(p.scroll, last)+rows, 0, last)
}

func (p *comparisonPage) playbackActions() []action {
	seekBy := func(stepsAcross time.Duration) func(int) {
		return func(by int) { p.seek(p.at + time.Duration(by)*(p.end()>>p.zoom)/stepsAcross) }
	}
	restart := func(int) {
		p.seek(0)
		p.paused = false
	}
	return []action{
		{keys.pause, func(int) {
			if p.paused = !p.paused; p.at >= p.end() {
				restart(0)
			}
		}},
		{keys.restart, restart},
		{keys.seek, seekBy(seekSteps)},
		{keys.seekFar, seekBy(farSeekSteps)},
		{keys.ends, func(by int) {
			p.seek(time.Duration(by) * p.end())
			p.paused = by < 0
		}},
		{keys.speed, p.changeSpeed},
		{keys.zoom, p.zoomBy},
	}
}

func (p *comparisonPage) zoomBy(steps int) { p.zoom = clamp(p.zoom+steps, 0, maxZoom) }

func (p *comparisonPage) handleMouse(msg tea.MouseMsg) {
	if !isClick(msg) && wheelDirection(msg) == 0 {
		return
	}
	a := p.onScreen()
	under, _ := p.body(p.app.width, a.rows).PanelAt(msg.X, msg.Y-len(a.top))
	switch isOnTimelines := under.Name == panel.TimelinePanel; {
	case isClick(msg) && msg.Y == a.viewBarRow:
		p.viewIndex = p.viewBar().viewAt(msg.X, p.viewIndex)
	case isClick(msg) && isOnTimelines:
		p.seek(p.scene().MomentAt(under, msg.X))
		p.paused = true
	case isOnTimelines:
		p.zoomBy(-wheelDirection(msg))
	case p.viewIndex == figuresView:
		p.scrollBy(wheelDirection(msg) * wheelRows)
	}
}
