package screen

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// A terminal with fewer rows than these goes without the caption, and then without the view bar.
const heightForCaption, heightForViewBar = 20, 16

func (in *inspector) view(width, height int) []string {
	t := in.tab()
	scene, name := t.scene(), in.titleOf(t)
	if len(in.tabs) > 1 {
		name = fmt.Sprintf("%s (%d/%d)", name, in.current+1, len(in.tabs))
	}
	top := []string{titleBar(format.Title(name, scene.Report), t.status(scene), width)}
	if caption := t.captionText(); caption != "" && height >= heightForCaption {
		top = append(top, captionLine(caption, width))
	}
	var bottom []string
	if height >= heightForViewBar {
		bottom = append(bottom, in.viewBar(scene, width))
	}
	return pageLines(top, append(bottom, in.footer(width)), height, func(rows int) []string {
		if t.err != nil {
			return paragraph(theme.Bad, "\n"+t.err.Error(), width)
		}
		return views[in.viewIndex].draw(in, scene, width, rows).Lines
	})
}

// captionText is a demo's point or the prompt or, failing that, what a reader must know of the source.
func (t *tab) captionText() string {
	switch report := t.events.Report; {
	case t.caption != "":
		return t.caption
	case len(report.Remarks) > 0:
		return strings.Join(report.Remarks, " · ")
	default:
		return report.Trace.Header.Note
	}
}

// status is the right end of the title bar: the state of playback, and the playhead.
func (t *tab) status(s panel.Scene) string {
	position := fmt.Sprintf("%.2f / %.2f s", t.at.Seconds(), max(t.at, s.End()).Seconds())
	if t.zoom > 0 {
		position += fmt.Sprintf("  zoom %d×", 1<<t.zoom)
	}
	switch {
	case t.stream == nil || t.isLive() && t.started().IsZero():
		return theme.Faint.Paint("starting…")
	case !s.Report.Timed():
		return theme.Faint.Paint("no times")
	case t.isLive() && t.following:
		return theme.Bad.Paint("● live") + fmt.Sprintf("  %.2f s", t.at.Seconds())
	case t.isLive():
		return theme.Warn.Paint("‖ still capturing") + "  " + position
	case t.at >= s.End():
		return "■ " + position
	case t.paused:
		return theme.Warn.Paint("‖ "+t.speedName()) + "  " + position
	}
	return theme.Good.Paint("▶ "+t.speedName()) + "  " + position
}

// viewBar has the names of the views, and beside them the keys that act on the tab as a whole.
func (in *inspector) viewBar(s panel.Scene, width int) string {
	var names strings.Builder
	for i, view := range views {
		name := fmt.Sprintf("%d %s", i+1, view.name)
		if view.count != nil && view.count(s) > 0 {
			name += fmt.Sprintf(" (%d)", view.count(s))
		}
		if i == in.viewIndex {
			names.WriteString(theme.Brand.Paint("[" + name + "]"))
		} else {
			names.WriteString(theme.Faint.Paint(" " + name + " "))
		}
	}
	const spacing = 3
	room := width - layout.Width(names.String()) - spacing
	return layout.Spread(names.String(), keyLine(room, in.tabBindings(s))+" ", width)
}

func (in *inspector) tabBindings(s panel.Scene) (bindings []key.Binding) {
	edit := withHelp(keys.edit, "e", "edit")
	_, isCompressible := s.SoFar.Finding("compressible")
	switch t := in.tab(); {
	case t.feed != nil && t.isLive():
		bindings = []key.Binding{keys.cancel}
	case t.prompt() != nil && isCompressible: // then asking as a browser is the most useful next step
		bindings = []key.Binding{keys.browser, keys.again, edit}
	case t.prompt() != nil:
		bindings = []key.Binding{keys.again, edit, keys.browser}
	}
	if len(in.tabs) > 1 {
		bindings = append(bindings, withHelp(keys.switchTab, "n", "next"), keys.compare)
	}
	if in.app.canGoBack() {
		bindings = append(bindings, keys.back)
	}
	return bindings
}

func (in *inspector) footer(width int) string {
	t, pause := in.tab(), keys.pause
	if t.paused || t.isPlayedOut() {
		pause = withHelp(pause, "space", "play")
	}
	return footer(width, append([]key.Binding{pause}, views[in.viewIndex].footer...)...)
}

func (in *inspector) help() pageHelp {
	playback := []key.Binding{keys.pause, keys.seek, keys.seekFar, keys.step, keys.ends, keys.speed, keys.zoom}
	return pageHelp{name: views[in.viewIndex].name, keys: [][]key.Binding{playback}, terms: figureTerms}
}
