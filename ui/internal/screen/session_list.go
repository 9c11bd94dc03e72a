package screen

import (
	"slices"

	"tokbeat/probe"
)

// showList goes back to the list that the inspector was opened from, or else lists the session's own streams.
func (in *inspector) showList() {
	if in.app.canGoBack() {
		in.app.goBack()
		return
	}
	runs := &probe.Collection{Name: "runs"}
	page := in.app.newCollectionPage(runs)
	var listed []*tab // by ID, less one
	page.beforeUpdate = func() (isChanged bool) {
		for _, t := range in.tabs {
			if t.isOneStream() && !slices.Contains(listed, t) {
				listed, isChanged = append(listed, t), true
				t.addTo(runs, in.titleOf(t))
			}
		}
		return isChanged
	}
	page.marksOf = func(row probe.Row) *markList { return listed[row.Entry.ID-1].marks }
	page.open = func(row probe.Row) {
		if index := slices.Index(in.tabs, listed[row.Entry.ID-1]); index >= 0 {
			in.tabs[index].continues = row.Continues
			in.app.push(in)
			in.switchTo(index)
		}
	}
	page.beforeUpdate()
	page.selectedID = slices.Index(listed, in.tab()) + 1
	in.app.push(page)
}

// addTo adds the tab's stream to another collection than its own.
func (t *tab) addTo(streams *probe.Collection, name string) {
	entry := probe.Entry{Name: name, Started: t.started(), Stream: t.entry.Stream}
	if entry.Stream != nil && entry.Stream.Trace().End == nil {
		streams.AddLive(entry)
	} else {
		streams.AddStored(entry, t.entry.Trace)
	}
}
