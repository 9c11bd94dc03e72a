package screen

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/ui/internal/panel"
)

// collectionPeriod is the least time between two updates of a collection that is growing.
const collectionPeriod = 200 * time.Millisecond

// A collectionPage lists several streams on one clock: those of files, of tap, of a load run, or of the session.
type collectionPage struct {
	questioner
	app              *App
	streams          *probe.Collection
	title, emptyText string
	problems         <-chan error

	// These may be nil.
	isGrowing    func() bool               // live streams may still be added
	beforeUpdate func() (isChanged bool)   // adds to the collection
	open         func(probe.Row)           // takes the place of an inspector of the rows
	marksOf      func(probe.Row) *markList // takes the place of those that the App keeps for the collection
	switchTab    func(by int)

	loaded    chan struct{} // closed when the stored streams have been read; nil before that has begun
	whole     *probe.CollectionReport
	added     int  // how many entries the collection had been given when whole was made
	isCurrent bool // no stream was unread or live when whole was made
	worker    pacedWorker
	now       time.Time

	wanted, shown selection
	search        *streamSearch
	list          *panel.StreamList // of the shown selection; nil until the first update

	selectedID    int // 0 follows the newest stream of a growing list, and is the first row of any other
	selected, top int // indexes into the list
	picked        []*probe.Entry
	aligned       bool
	viewIndex     int
	scrolled      int // lines, in the views that are text
}

// A selection is which of a collection's streams are shown, and in what order.
type selection struct {
	query        string
	problemsOnly bool
	order        panel.Order
	searched     int // how far the search for the query had come
}

func (a *App) newCollectionPage(streams *probe.Collection) *collectionPage {
	return &collectionPage{app: a, streams: streams, title: streams.Name, emptyText: "There are no streams."}
}

// ShowCollection lists a collection to which nothing more will be added.
func (a *App) ShowCollection(streams *probe.Collection) { a.push(a.newCollectionPage(streams)) }

// Tap lists a proxy's streams as they come. route says where it listens and forwards.
// An error from problems, such as a recording that failed, is shown as a notice.
func (a *App) Tap(streams *probe.Collection, route string, problems <-chan error) {
	p := a.newCollectionPage(streams)
	p.title, p.emptyText = "tap  "+route, "Waiting for the app. Set its base URL to the first address above."
	p.problems, p.isGrowing = problems, func() bool { return true }
	a.WatchLive(streams)
	a.push(p)
}

func (p *collectionPage) mayGrow() bool { return p.isGrowing != nil && p.isGrowing() }

func (p *collectionPage) moving() bool {
	return p.mayGrow() || !p.isCurrent || p.wanted != p.shown || p.search.hasMoreThan(p.wanted.searched)
}

func (p *collectionPage) advance(now time.Time) tea.Cmd {
	select {
	case err := <-p.problems:
		p.app.warn(err)
	default:
	}
	if p.now = now; p.beforeUpdate != nil && p.beforeUpdate() || p.loaded == nil {
		p.startLoading()
	}
	if p.whole != nil {
		p.wanted.searched = p.search.catchUp(p.whole.Rows)
	}
	added := p.streams.Added()
	if p.isCurrent = p.isCurrent && added == p.added; p.isCurrent && p.wanted == p.shown {
		return nil
	}
	whole, wanted, search := p.whole, p.wanted, p.search
	needsReport, loaded, isLoaded := !p.isCurrent, p.loaded, isClosed(p.loaded)
	return p.worker.start(now, collectionPeriod, func() (apply func()) {
		if whole == nil {
			isLoaded = waitBriefly(loaded)
		}
		if needsReport {
			whole = p.streams.Report()
		}
		list := panel.NewStreamList(whole.Only(func(row probe.Row) bool {
			return (!wanted.problemsOnly || row.NeedsAttention()) && search.matches(row)
		}), wanted.order)
		isLive := func(row probe.Row) bool { return row.Ending.Kind == probe.Streaming }
		return func() {
			p.whole, p.added = whole, added
			p.isCurrent = isLoaded && loaded == p.loaded && !slices.ContainsFunc(whole.Rows, isLive)
			p.show(list, wanted)
		}
	})
}

// startLoading reads the stored streams in the background. Meanwhile the page shows those that have been read.
func (p *collectionPage) startLoading() {
	loaded := make(chan struct{})
	p.loaded, p.isCurrent = loaded, false
	p.app.feeding.Go(func() {
		defer close(loaded)
		_ = p.streams.Load(p.app.ctx, nil) // It fails only if the App has ended.
	})
}

// waitBriefly lets a small collection be shown whole from the start, and reports whether it was read in that time.
func waitBriefly(loaded <-chan struct{}) bool {
	select {
	case <-loaded:
		return true
	case <-time.After(2 * framePeriod):
		return false
	}
}

// show keeps the same stream selected, unless the order is new or the stream is no longer in the list.
func (p *collectionPage) show(list *panel.StreamList, shown selection) {
	if shown.order != p.shown.order {
		p.selectedID, p.top = 0, 0
	}
	if p.list, p.shown = list, shown; p.wanted.differsForUser(shown) {
		p.worker.skipRest()
	}
	p.selected = max(0, slices.IndexFunc(list.Sorted, func(row probe.Row) bool { return row.Entry.ID == p.selectedID }))
	if p.selectedID == 0 && p.followsNewest() {
		p.selected = max(0, len(list.Sorted)-1)
	}
}

func (s selection) differsForUser(other selection) bool {
	s.searched = other.searched
	return s != other
}

// followsNewest reports whether new streams come in at the bottom of the list.
func (p *collectionPage) followsNewest() bool {
	return p.isGrowing != nil && p.shown.order == panel.Order{}
}

// want changes what is shown, without the rest that spaces out other updates.
func (p *collectionPage) want(change func(*selection)) {
	change(&p.wanted)
	p.worker.skipRest()
}

func (p *collectionPage) hasRows() bool { return p.list != nil && len(p.list.Sorted) > 0 }

func (p *collectionPage) selectRow(index int) {
	if !p.hasRows() {
		return
	}
	last := len(p.list.Sorted) - 1
	p.selected = clamp(index, 0, last)
	if p.selectedID = p.selectedRow().Entry.ID; p.selected == last && p.followsNewest() {
		p.selectedID = 0
	}
}

func (p *collectionPage) selectedRow() probe.Row { return p.list.Sorted[p.selected] }
