package screen

import (
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/outline"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/request"
	"tokbeat/ui/internal/theme"
)

// A requestPane is the Request view of one stream, with what is folded, selected and found in it.
type requestPane struct {
	request   request.Request
	departure *panel.Departure // nil unless the request departs from one that it continues
	parts     *outline.Outline
	frame     *layout.Frame // as it was last drawn
}

var requestKeys = struct{ toggle, fold, toggleAll key.Binding }{
	toggle:    bind("enter", "fold", "enter"),
	fold:      bind("←→", "fold, unfold", "left", "h", "right", "l"),
	toggleAll: bind("f", "fold all", "f"),
}

// newRequestPane reads the whole request, so it is called once for a stream, when the view is first wanted.
// It also reads the earlier stream that the request departs from, unless that is nil.
func newRequestPane(header probe.Header, earlier *probe.Entry) *requestPane {
	p := &requestPane{request: request.Read(header), frame: layout.NewFrame(0, 0)}
	if earlier != nil {
		p.departure = &panel.Departure{Earlier: earlier}
		if trace, err := earlier.Trace(); err != nil {
			p.departure.Err = err
		} else {
			p.departure.Before, p.departure.After, _ = probe.ComparePrompts(trace.Header.Request, header.Request)
		}
	}
	p.parts = panel.RequestOutline(p.request, p.departure)
	return p
}

// earlier returns the stream that the pane sets its request beside, or nil.
func (p *requestPane) earlier() *probe.Entry {
	if p.departure == nil {
		return nil
	}
	return p.departure.Earlier
}

func (p *requestPane) draw(width, height int) *layout.Frame {
	p.frame = panel.RequestView(p.request, p.departure, p.parts, width, height)
	return p.frame
}

func (p *requestPane) actions() []action {
	toggleAll := requestKeys.toggleAll
	if p.parts.AnyFolded() {
		toggleAll = withHelp(toggleAll, "f", "unfold all")
	}
	return []action{
		{withHelp(keys.move, "↑↓", "move"), p.parts.Move},
		{requestKeys.toggle, func(int) { p.parts.Toggle() }},
		{toggleAll, func(int) { p.parts.ToggleAll() }},
		{keys.page, p.parts.Page},
		{keys.ends, p.parts.GoToEnd},
		{requestKeys.fold, func(by int) { p.parts.Fold(by < 0) }},
	}
}

// mouse takes a message whose X and Y count from the corner of the frame.
func (p *requestPane) mouse(msg tea.MouseMsg) {
	switch under, _ := p.frame.PanelAt(msg.X, msg.Y); {
	case wheelDirection(msg) != 0:
		p.parts.Scroll(wheelDirection(msg) * wheelRows)
	case isClick(msg) && under.Name == panel.RequestParts:
		p.parts.Click(msg.Y - under.Y)
	}
}

// find shows the next match, or the previous one if direction is negative. An empty query clears the highlight.
func (p *requestPane) find(query string, direction int) bool {
	return p.parts.Find(theme.Safe(query), direction)
}

func (p *requestPane) curl() (string, error) { return p.request.Curl() }
