package screen

import (
	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

func newRequestView() view {
	return view{
		name: "Request", draw: (*inspector).drawRequest,
		footer: []key.Binding{
			withHelp(keys.move, "↑↓", "move"), requestKeys.toggle, withHelp(keys.copy, "y", "copy as curl"),
			keys.search, withHelp(requestKeys.toggleAll, "f", "fold, unfold all"),
		},
		copied: (*inspector).requestAsCurl, actions: (*inspector).requestActions,
	}
}

// requestPane is made again until the stream has its header, which a live one gets only as it begins.
// It is also made again if a collection finds which request this one continues.
func (t *tab) requestPane() *requestPane {
	if t.request != nil && t.request.earlier() == t.continues {
		return t.request
	}
	trace := t.events.Report.Trace
	pane := newRequestPane(trace.Header, t.continues)
	if trace.Header.Request.URL != "" || trace.End != nil {
		t.request = pane
	}
	return pane
}

func (in *inspector) drawRequest(_ panel.Scene, width, height int) *layout.Frame {
	return in.tab().requestPane().draw(width, height)
}

func (in *inspector) requestActions() []action { return in.tab().requestPane().actions() }
