package screen

import (
	"fmt"
	"strconv"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
	"tokbeat/ui/internal/tour"
)

// A tourPage shows one step of a tour, and moves only when the presenter does.
type tourPage struct {
	staticPage
	app  *App
	tour *tour.Tour
	step int
}

// Tour shows a tour above the page that is open, to which esc goes back.
func (a *App) Tour(t *tour.Tour) { a.push(&tourPage{app: a, tour: t}) }

// startTour gives the tour of the stream that is shown.
func (in *inspector) startTour() {
	t := in.tab()
	if t.stream == nil || t.isLive() {
		in.app.notice = theme.Warn.Paint("The tour needs a stream that has ended.")
		return
	}
	steps, err := tour.New(in.titleOf(t), t.events.Report)
	if in.app.warn(err); err == nil {
		t.stopClock()
		in.app.Tour(steps)
	}
}

// A presenter's remote control sends page up and page down, or the arrows.
var tourKeys = struct{ next, previous, ends key.Binding }{
	next:     bind("→ space", "next", "right", " ", "enter", "pgdown", "down", "n", "j", "l"),
	previous: bind("←", "back", "left", "backspace", "pgup", "up", "p", "k", "h"),
	ends:     withHelp(keys.ends, "g G", "first, last"),
}

func (p *tourPage) stepKeys() key.Binding {
	digits := make([]string, len(p.tour.Steps))
	for i := range digits {
		digits[i] = strconv.Itoa(i + 1)
	}
	return bind("1-"+digits[len(digits)-1], "go to a step", digits...)
}

func (p *tourPage) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.MouseMsg:
		if p.step += wheelDirection(msg); isClick(msg) {
			p.step++
		}
	case tea.KeyMsg:
		runAction(msg, []action{
			{tourKeys.next, func(int) { p.step++ }},
			{tourKeys.previous, func(int) { p.step-- }},
			{tourKeys.ends, func(by int) { p.step = by * len(p.tour.Steps) }},
			{p.stepKeys(), func(int) { p.step = int(msg.Runes[0] - '1') }},
		})
	}
	p.step = clamp(p.step, 0, len(p.tour.Steps)-1)
	return nil
}

func (p *tourPage) view(width, height int) []string {
	left := len(p.tour.Steps) - 1 - p.step
	progress := theme.Brand.Paint(layout.Repeat("● ", p.step+1)) + theme.Faint.Paint(layout.Repeat("○ ", left))
	top := titleBar(p.tour.Title, fmt.Sprintf("%s %d/%d", progress, p.step+1, len(p.tour.Steps)), width)

	var bindings []key.Binding
	if left > 0 {
		bindings = append(bindings, tourKeys.next)
	}
	if p.step > 0 {
		bindings = append(bindings, tourKeys.previous)
	}
	bottom := footer(width, append(bindings, withHelp(keys.back, "esc", "explore this stream"))...)
	return pageLines([]string{top}, []string{bottom}, height, func(rows int) []string {
		return panel.TourView(p.tour, p.step, width, rows).Lines
	})
}

func (p *tourPage) help() pageHelp {
	moves := []key.Binding{
		withHelp(tourKeys.next, "→ space pgdn", "next step"), withHelp(tourKeys.previous, "← pgup", "previous step"),
		p.stepKeys(), tourKeys.ends,
	}
	return pageHelp{name: "tour", keys: [][]key.Binding{moves}, mouse: "A click goes on.", terms: figureTerms}
}
