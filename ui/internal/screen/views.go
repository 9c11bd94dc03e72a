package screen

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

// A view is one of the inspector's ways of showing a stream.
type view struct {
	name string
	draw drawFunc
	// footer has the keys to show at the bottom, the most useful first, since those that do not fit are left out.
	footer []key.Binding
	// copied names what y copies, and gives it.
	copied func(*inspector) (what, text string, err error)

	// list is the panel that the keys page through. It may be "".
	list string
	// actions are the keys that work only in this view. It may be nil.
	actions func(*inspector) []action
	// count is a number to show beside the name unless it is 0. It may be nil.
	count func(panel.Scene) int
	// terms are the words and marks that the help explains for this view.
	terms []term
}

type drawFunc func(in *inspector, s panel.Scene, width, height int) *layout.Frame

// The indexes of the views.
const (
	liveView = iota
	ratesView
	textView
	wireView
	findingsView
	requestView
	viewCount
)

// views is the table of views. The keys 1, 2, 3 and so on, the view bar and --view all come from it.
// It is filled by init because some of its functions draw the current view, and so refer back to it.
var views [viewCount]view

func init() {
	views = [viewCount]view{
		liveView: newLiveView(), ratesView: newRatesView(), textView: newTextView(),
		wireView: newWireView(), findingsView: newFindingsView(), requestView: newRequestView(),
	}
}

// fromScene adapts a view that needs nothing but the scene.
func fromScene(draw func(s panel.Scene, width, height int) *layout.Frame) drawFunc {
	return func(_ *inspector, s panel.Scene, width, height int) *layout.Frame { return draw(s, width, height) }
}

// Views lists the values of Config.View.
func Views() []string {
	names := make([]string, len(views))
	for i, view := range views {
		names[i] = strings.ToLower(view.name)
	}
	return names
}

// viewKeys binds a digit to each view.
func viewKeys() key.Binding {
	digits := make([]string, len(views))
	for i := range views {
		digits[i] = strconv.Itoa(i + 1)
	}
	return bind("1-"+digits[len(digits)-1], "view", digits...)
}
