package screen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// A terminal with fewer rows than these goes without a row that has only the start and the request's id, then without
// any caption, the view bar, and the verdict.
const heightForID, heightForCaption, heightForViewBar, heightForVerdict = 28, 20, 16, 6

// verdictRow is the row of the screen that has the verdict.
const verdictRow = 1

// An arrangement is one drawing of the inspector, in the parts that the mouse tells apart.
type arrangement struct {
	scene       panel.Scene
	top, bottom []string
	body        *layout.Frame // its first line is under top
	viewBarRow  int           // -1 if there is none
}

func (in *inspector) arrange(width, height int) arrangement {
	t := in.tab()
	a := arrangement{scene: in.scene(), viewBarRow: -1}
	name := in.titleOf(t)
	if len(in.tabs) > 1 {
		name = fmt.Sprintf("%s (%d/%d)", name, in.current+1, len(in.tabs))
	}
	a.top = []string{titleBar(format.Title(name, a.scene.Report), t.status(a.scene), width)}
	if height >= heightForVerdict && t.err == nil {
		a.top = append(a.top, layout.Cut(" "+t.verdictLine(a.scene, width-1), width))
	}
	if caption := t.captionText(); caption != "" && height >= heightForCaption || height >= heightForID {
		a.top = append(a.top, t.captionWithID(caption, width)...)
	}
	a.bottom = in.statusLines(width)
	if height >= heightForViewBar {
		bar := inspectorViewBar(a.scene).line(in.viewIndex, in.tabBindings(a.scene), width)
		a.bottom, a.viewBarRow = append(a.bottom, bar), height-2
	}
	a.bottom = append(a.bottom, in.footer(width))

	rows := max(0, height-len(a.top)-len(a.bottom))
	if t.err != nil {
		a.body = &layout.Frame{Lines: paragraph(theme.Bad, "\n"+t.err.Error(), width)}
	} else {
		a.body = views[in.viewIndex].draw(in, a.scene, width, rows)
	}
	return a
}

// onScreen is the arrangement at the terminal's size.
func (in *inspector) onScreen() arrangement { return in.arrange(in.app.width, in.app.height) }

func (in *inspector) view(width, height int) []string {
	a := in.arrange(width, height)
	return pageLines(a.top, a.bottom, height, func(int) []string { return a.body.Lines })
}

func (t *tab) verdictLine(s panel.Scene, width int) string {
	if t.stream == nil {
		return theme.Faint.Paint("… Reading the stream.")
	}
	return s.VerdictLine(width)
}

// statusLines say what the range and the search have found. A question takes the place of the search's line.
func (in *inspector) statusLines(width int) (lines []string) {
	t := in.tab()
	if t.selected != nil && in.viewIndex != requestView && !in.drag.isMakingRangeInList() {
		lines = t.rangeLines(width)
	}
	switch mark, isAtMark := t.marks.at(t.focusMoment()); {
	case in.question != nil:
		lines = append(lines, in.question.line(width))
	case t.search.query != "":
		lines = append(lines, layout.Spread(" /"+theme.Safe(t.search.query), in.searchStatus()+" ", width))
	case isAtMark && t.paused && mark.Note != "" && t.selected == nil && in.viewIndex == liveView:
		note := theme.Safe(format.Shorten(mark.Note, maxNoteLength))
		lines = append(lines, layout.Cut(" "+theme.EndToEnd.Paint(string(panel.MarkGlyph))+" "+note, width))
	}
	return lines
}

// captionWithID is a line with the first of the request's ids at its right end, if both fit whole. With no caption it
// has the stream's start. There is no line if none of them is known.
func (t *tab) captionWithID(caption string, width int) []string {
	if start, isKnown := t.events.Report.WallClock(0); isKnown && caption == "" {
		caption = "started " + start.Format("2006-01-02 15:04:05 MST")
	}
	id := ""
	if ids := format.IDFacts(t.events.Report); len(ids) > 0 && !t.isDemo {
		id = ids[0].Name + " " + ids[0].Value + " "
	}
	switch room := width - layout.Width(id); {
	case id != "" && room > layout.Width(caption)+2:
		return []string{layout.Spread(captionLine(caption, room), theme.Faint.Paint(id), width)}
	case caption != "":
		return []string{captionLine(caption, width)}
	}
	return nil
}

// captionText is a demo's point or the prompt or, failing that, what a reader must know of the source.
func (t *tab) captionText() string {
	switch report := t.events.Report; {
	case t.caption != "" && (t.prompt() == nil || len(report.Remarks) == 0): // The user knows their own prompt.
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
	if wall, isKnown := s.Report.WallClock(t.at); isKnown && !t.isDemo {
		position = theme.Faint.Paint(wall.Format("15:04:05.0 MST")) + "  " + position
	}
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
	}
	return t.stateLabel(s.End()) + position
}

func inspectorViewBar(s panel.Scene) (bar viewBar) {
	for _, view := range views {
		count := 0
		if view.count != nil {
			count = view.count(s)
		}
		bar.add(view.name, count)
	}
	return bar
}

func (in *inspector) tabBindings(s panel.Scene) (bindings []key.Binding) {
	edit := withHelp(keys.edit, "e", "edit")
	_, isCompressible := s.Judged().Finding("compressible")
	switch t := in.tab(); {
	case t.feed != nil && t.isLive():
		bindings = []key.Binding{keys.cancel}
	case t.prompt() != nil && isCompressible: // then asking as a browser is the most useful next step
		bindings = []key.Binding{keys.browser, edit, keys.again}
	case t.prompt() != nil:
		bindings = []key.Binding{edit, keys.again, keys.browser}
	}
	if len(in.tabs) > 1 {
		// It goes second, since at 80 columns there is room for only two.
		bindings = slices.Insert(bindings, min(1, len(bindings)), keys.compare)
		if in.tab().search.query == "" {
			bindings = append(bindings, withHelp(keys.switchTab, "n", "next"))
		}
		if !in.app.canGoBack() {
			bindings = append(bindings, keys.list)
		}
	}
	if in.app.canGoBack() {
		bindings = append(bindings, keys.back)
	}
	return bindings
}

func (in *inspector) footer(width int) string {
	if in.question != nil {
		return in.question.footer(width)
	}
	if t := in.tab(); t.selected != nil && in.drag.isMakingRangeInList() {
		return t.rangeLines(width)[0]
	}
	var first []key.Binding
	switch t := in.tab(); {
	case t.selected != nil && t.selected.isOpen:
		first = []key.Binding{withHelp(keys.span, "v", "end the range"), withHelp(keys.back, "esc", "clear")}
	case t.search.query != "":
		first = []key.Binding{withHelp(keys.match, "n N", "matches"), withHelp(keys.back, "esc", "clear")}
	case t.selected != nil:
		first = []key.Binding{withHelp(keys.back, "esc", "clear")}
	case in.viewIndex == requestView:
	case t.paused || t.isPlayedOut():
		first = []key.Binding{withHelp(keys.pause, "space", "play")}
	default:
		first = []key.Binding{keys.pause}
	}
	isShown := func(binding key.Binding) bool { return len(first) > 0 && binding.Help().Key == first[0].Help().Key }
	return footer(width, append(first, slices.DeleteFunc(slices.Clone(views[in.viewIndex].footer), isShown)...)...)
}
