package screen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// views is in the order of their keys.
var views = []struct {
	name string
	draw func(in *inspector, s panel.Scene, width, height int) *layout.Frame
	keys []key.Binding
}{
	{"Live", func(_ *inspector, s panel.Scene, w, h int) *layout.Frame { return panel.LiveView(s, w, h) },
		[]key.Binding{keys.seek, keys.move, keys.label, keys.save, keys.speed, keys.zoom, keys.restart}},
	{"Rates", func(in *inspector, s panel.Scene, w, h int) *layout.Frame {
		return panel.RatesView(s, in.whatIf, in.tools, w, h)
	},
		[]key.Binding{saying(keys.length, "l L", "length"), saying(keys.wait, "w W", "wait"), keys.tools, keys.asWas, keys.seek}},
	{"Text", func(_ *inspector, s panel.Scene, w, h int) *layout.Frame { return panel.TextView(s, w, h) },
		[]key.Binding{keys.move, keys.label, keys.seek, keys.page}},
	{"Wire", func(_ *inspector, s panel.Scene, w, h int) *layout.Frame { return panel.WireView(s, w, h) },
		[]key.Binding{keys.move, keys.label, keys.seek, keys.step}},
	{"Findings", func(in *inspector, s panel.Scene, w, h int) *layout.Frame {
		return panel.FindingsView(s, in.run().findingRow, w, h)
	},
		[]key.Binding{keys.move, saying(keys.open, "enter", "go to it"), keys.save}},
}

// The places in views that keys depend on.
const liveView, ratesView, findingsView = 0, 1, 4

// Views lists the values of Config.View.
func Views() []string {
	names := make([]string, len(views))
	for i, view := range views {
		names[i] = strings.ToLower(view.name)
	}
	return names
}

// An inspector is the page that shows one stream at a time, out of its runs.
type inspector struct {
	app               *App
	runs              []*run
	current, previous int

	viewIndex int
	whatIf    panel.WhatIf
	tools     bool
}

func newInspector(a *App) *inspector {
	return &inspector{app: a, viewIndex: max(0, slices.Index(Views(), a.config.View))}
}

// Inspect adds sources to the session's runs, and shows one of them.
func (a *App) Inspect(sources []Source, first int) {
	a.pages = []page{a.runs}
	a.runs.add(sources, first)
}

func (in *inspector) add(sources []Source, first int) {
	first += len(in.runs)
	for _, source := range sources {
		in.runs = append(in.runs, newRun(source, in.app.config))
	}
	in.turnTo(first)
}

func (in *inspector) run() *run { return in.runs[in.current] }

func (in *inspector) turnTo(index int) {
	index = (index + len(in.runs)) % len(in.runs)
	if index != in.current {
		in.previous, in.current, in.whatIf = in.current, index, panel.WhatIf{}
	}
	r := in.run()
	r.last = time.Time{}
	switch {
	case r.Load != nil:
		in.openLoad(r)
	case r.Feed != nil && r.stream == nil:
		r.feed(in.app)
	}
}

// openLoad shows a run of many streams on its own page, which stands in for this one.
func (in *inspector) openLoad(r *run) {
	record, err := r.Load()
	var b *board
	if err == nil {
		b, err = newReplayBoard(in.app, r.Source, record)
	}
	if r.err = err; err != nil {
		return
	}
	if in.app.pages = []page{b}; len(in.runs) > 1 {
		b.turn = func(by int) {
			in.app.pages = []page{in}
			in.turnTo(in.current + by)
		}
	}
}

func (in *inspector) moving() bool { return in.run().moving() }

func (in *inspector) advance(now time.Time) tea.Cmd {
	r, ended := in.run(), false
	select {
	case err := <-r.outcome:
		r.outcome, ended = nil, true
		if r.stream.Trace().End == nil {
			in.abandon(r, err)
			return nil
		}
		in.app.warn(err)
		if other := r.compareWith; other != nil && r.stream.Trace().End.Cause != probe.Cancelled {
			in.compareRuns(other, r)
		}
	default:
	}
	return tea.Batch(r.advance(now), r.repaint(now, ended))
}

// abandon deals with a run that never began.
func (in *inspector) abandon(r *run, err error) {
	if r.err = err; r.prompt == nil {
		return
	}
	in.runs = slices.Delete(in.runs, in.current, in.current+1)
	in.current, in.previous = max(0, len(in.runs)-1), 0
	if in.app.pages = nil; len(in.runs) > 0 {
		in.app.push(in)
	}
	in.app.Start()
	if choice := (*client.ModelChoiceError)(nil); errors.As(err, &choice) {
		in.app.push(newPicker(in.app, choice.Models))
	} else {
		in.app.warn(err)
	}
}

func (in *inspector) view(width, height int) []string {
	r := in.run()
	scene := r.scene()
	name := r.Name
	if len(in.runs) > 1 {
		name = fmt.Sprintf("%s (%d/%d)", name, in.current+1, len(in.runs))
	}
	top := []string{titleBar(format.Title(name, scene.Report), r.status(scene), width)}
	const heightForCaption = 20
	if caption := r.caption(); caption != "" && height >= heightForCaption {
		top = append(top, " "+caption)
	}
	bottom := []string{in.tabs(scene, width), in.footer(width)}
	if height < heightForCaption-4 {
		bottom = bottom[1:]
	}
	if r.err != nil {
		return framed(top, layout.Indent(" ", layout.Wrap(theme.Bad, "\n"+r.err.Error(), width-2)), bottom, height)
	}
	return framed(top, views[in.viewIndex].draw(in, scene, width, height-len(top)-len(bottom)).Lines, bottom, height)
}

// caption is a demo's point or, failing that, what a reader must know of the source.
func (r *run) caption() string {
	header := r.digest.Report.Trace.Header
	switch remarks := r.digest.Report.Remarks; {
	case r.Caption != "":
		return theme.Faint.Paint(theme.Safe(r.Caption))
	case len(remarks) > 0:
		return theme.Faint.Paint(theme.Safe(strings.Join(remarks, " · ")))
	}
	return theme.Faint.Paint(theme.Safe(header.Note))
}

func (r *run) status(s panel.Scene) string {
	position := fmt.Sprintf("%.2f / %.2f s", r.at.Seconds(), max(r.at, s.End()).Seconds())
	if r.zoom > 0 {
		position += fmt.Sprintf("  zoom %d×", 1<<r.zoom)
	}
	switch {
	case r.stream == nil || r.live() && r.t0.Load() == nil:
		return theme.Faint.Paint("starting…")
	case !s.Report.Timed():
		return theme.Faint.Paint("no times")
	case r.live() && r.following:
		return theme.Bad.Paint("● live") + fmt.Sprintf("  %.2f s", r.at.Seconds())
	case r.live():
		return theme.Warn.Paint("‖ still capturing") + "  " + position
	case r.at >= s.End():
		return "■ " + position
	case r.paused:
		return theme.Warn.Paint("‖ "+r.speedName()) + "  " + position
	}
	return theme.Good.Paint("▶ "+r.speedName()) + "  " + position
}

func (in *inspector) tabs(s panel.Scene, width int) string {
	var line strings.Builder
	for i, view := range views {
		name := fmt.Sprintf("%d %s", i+1, view.name)
		if n := len(s.Figures.Findings); i == findingsView && n > 0 {
			name += fmt.Sprintf(" (%d)", n)
		}
		if i == in.viewIndex {
			line.WriteString(theme.Brand.Paint("[" + name + "]"))
		} else {
			line.WriteString(theme.Faint.Paint(" " + name + " "))
		}
	}
	var session []key.Binding
	switch r := in.run(); {
	case r.cancel != nil && r.live():
		session = append(session, keys.cancel)
	case r.prompt != nil && isCompressible(s.Figures):
		session = append(session, keys.browser, keys.again, saying(keys.edit, "e", "edit"))
	case r.prompt != nil:
		session = append(session, keys.again, saying(keys.edit, "e", "edit"), keys.browser)
	}
	if len(in.runs) > 1 {
		session = append(session, saying(keys.run, "n", "next"), keys.compare)
	}
	if len(in.app.pages) > 1 {
		session = append(session, keys.back)
	}
	return layout.Spread(line.String(), keyLine(width-layout.Width(line.String())-3, session)+" ", width)
}

func (in *inspector) footer(width int) string {
	r, pause := in.run(), keys.pause
	if r.paused || r.played() {
		pause = saying(pause, "space", "play")
	}
	return footer(width, append([]key.Binding{pause}, views[in.viewIndex].keys...)...)
}
