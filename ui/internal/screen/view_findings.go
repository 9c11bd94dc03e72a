package screen

import (
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
)

func newFindingsView() view {
	return view{
		name: "Findings", draw: (*inspector).drawFindings,
		footer: []key.Binding{keys.move, goToFinding, keys.copy, keys.mark, keys.save, keys.search},
		copied: (*inspector).findingsText, actions: (*inspector).findingsActions,
		count: func(s panel.Scene) int { return len(s.Judged().Findings) },
		terms: slices.Concat(timelineTerms, figureTerms),
	}
}

var goToFinding = withHelp(keys.open, "enter", "go to it")

func (in *inspector) drawFindings(s panel.Scene, width, height int) *layout.Frame {
	return panel.FindingsView(s, in.tab().selectedFinding, width, height)
}

func (in *inspector) moveFinding(by int) {
	t := in.tab()
	last := len(t.scene().FindingRows()) - 1
	t.selectedFinding = clamp(min(t.selectedFinding, last)+by, 0, last) // there may be fewer rows after a seek
}

// selectedFindingRow returns false if there is no row at all.
func (t *tab) selectedFindingRow() (panel.FindingRow, bool) {
	rows := t.scene().FindingRows()
	if len(rows) == 0 {
		return panel.FindingRow{}, false
	}
	return rows[min(t.selectedFinding, len(rows)-1)], true
}

func (in *inspector) openFinding() {
	t := in.tab()
	if row, exists := t.selectedFindingRow(); exists && t.selectFinding(row) {
		in.viewIndex, t.filter = liveView, index.AllEvents
	}
}

func (in *inspector) findingsActions() []action {
	page := func(by int) {
		a := in.onScreen()
		if list, isShown := a.body.PanelNamed(panel.FindingsPanel); isShown {
			in.moveFinding(by * a.scene.FindingsInView(list, in.tab().selectedFinding))
		}
	}
	return []action{
		{keys.move, in.moveFinding}, {keys.page, page}, {goToFinding, func(int) { in.openFinding() }},
		{withHelp(keys.mark, "m", "mark this row"), func(int) { in.askForNote(in.momentOfFinding()) }},
	}
}

// momentOfFinding is when the selected row's pause began, or what else it points to. Failing that it is the focus.
func (in *inspector) momentOfFinding() time.Duration {
	t := in.tab()
	switch row, exists := t.selectedFindingRow(); {
	case !exists:
	case row.Mark != nil:
		return row.Mark.At
	case row.Pause != nil:
		return units.FromMs(row.Pause.At - row.Pause.Length)
	case len(row.Finding.Moments) > 0:
		return units.FromMs(row.Finding.Moments[0])
	}
	return t.focusMoment()
}
