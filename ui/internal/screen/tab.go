package screen

import (
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/replay"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/panel"
)

// figuresPeriod is the least time between two analyses. The worker makes it longer for a long stream.
const figuresPeriod = framePeriod - 5*time.Millisecond

// noSelection is the selected event of a tab whose focus follows the playhead.
const noSelection = -1

// A tab is one stream in an inspector, and where its playback stands.
type tab struct {
	player
	name, caption string

	// If one of these is set, the tab is shown by a page of its own, and the fields below are unused.
	loadRun *load.Record
	list    *collectionPage

	entry       *probe.Entry
	continues   *probe.Entry // the earlier stream whose request this one's departs from, or nil
	feed        *feed        // nil unless the App feeds the stream itself
	startsAtEnd bool         // the playhead starts at the end, and the stream is not played
	isDemo      bool         // the stream unfolds as it plays, like a live one, and is not shown whole

	stream *probe.Stream // nil until the entry has been opened
	err    error         // why the stream cannot be shown

	events    *index.EventIndex // of the whole stream so far
	figures   *probe.Report     // of the stream up to figuresAt
	figuresAt time.Duration
	knownUpTo time.Duration // a live stream had no more than events by this moment
	worker    pacedWorker

	selectedEvent, selectedFinding int
	selectedPlace                  panel.Place // within the selected event; it lapses when another is selected
	zoom                           int         // how many times the timeline's span has been halved
	held                           heldView

	search   search
	filter   index.Filter
	selected *selectedRange // nil if there is none
	marks    *markList
	savedAs  string       // the file that the tab was last saved to
	request  *requestPane // nil until the Request view has been wanted
}

// emptyIndex is what a tab shows until its stream has been opened.
var emptyIndex = sync.OnceValue(func() *index.EventIndex { return index.New(probe.Inspect(probe.Trace{}).Report()) })

// newTab makes the tab of one of a collection's entries.
func (a *App) newTab(name, caption string, streams *probe.Collection, entry *probe.Entry) *tab {
	return &tab{
		name: name, caption: caption, entry: entry, player: player{speed: a.config.Speed, paused: a.config.Paused},
		events: emptyIndex(), figures: emptyIndex().Report, selectedEvent: noSelection,
		marks: a.marksOf(streamKey{streams, entry.ID}),
	}
}

// tabOf returns the tab of an input's one stream, or of its whole load run or collection.
func (a *App) tabOf(input replay.Input) *tab {
	streams := input.Streams
	if entries := streams.Entries(); len(entries) == 1 && input.Run == nil && !input.IsCollection {
		t := a.newTab(streams.Name, streams.Caption, streams, entries[0])
		t.isDemo = input.IsDemo
		return t
	}
	t := a.newTab(streams.Name, streams.Caption, streams, &probe.Entry{})
	if t.loadRun = input.Run; t.loadRun == nil {
		t.list = a.newCollectionPage(streams)
	}
	return t
}

// isOneStream is false for the tab of a load run or of a collection.
func (t *tab) isOneStream() bool { return t.loadRun == nil && t.list == nil }

// started is the moment from which a live stream's times count. It is zero until the request has been sent.
func (t *tab) started() time.Time {
	if t.feed != nil {
		return t.feed.started()
	}
	return t.entry.Started
}

// isLive reports whether the stream, as last seen, was still being fed.
func (t *tab) isLive() bool {
	return t.stream != nil && t.err == nil && t.events.Report.Ending.Kind == probe.Streaming
}

// isPlayedOut reports whether the playhead is at the end of a stream that has ended.
func (t *tab) isPlayedOut() bool { return t.stream != nil && !t.isLive() && t.at >= t.events.End() }

// latestMoment is how far the playhead may go. For a live stream it follows the clock only while the index has every
// event, since otherwise the screen would draw its own delay as a gap in the stream.
func (t *tab) latestMoment(now time.Time) time.Duration {
	switch {
	case !t.isLive() || t.started().IsZero():
		t.knownUpTo = 0
	case len(t.stream.Events()) == t.events.Len():
		t.knownUpTo = now.Sub(t.started())
	}
	return max(t.knownUpTo, t.events.End())
}

func (t *tab) moving() bool {
	if t.err != nil {
		return false
	}
	isArriving := t.stream == nil || t.isLive() || t.feed.isRunning()
	return isArriving || t.isPlaying(t.events.End()) || t.figuresAt != t.at
}

// advance moves the playhead, and has the figures for it worked out in the background.
func (t *tab) advance(now time.Time) tea.Cmd {
	if t.stream == nil && t.err == nil {
		return t.worker.start(now, 0, t.open)
	}
	t.player.advance(now, t.latestMoment(now))
	if t.err != nil || !t.isLive() && t.figuresAt == t.at {
		return nil
	}
	if !t.isLive() && !t.isPlaying(t.events.End()) {
		t.worker.skipRest() // a seek is answered at once
	}
	stream, events, at, isLive, following := t.stream, t.events, t.at, t.isLive(), t.following
	query, matches := t.search.query, [index.ScopeCount]index.Matches{}
	return t.worker.start(now, figuresPeriod, func() (apply func()) {
		if isLive {
			events = index.New(stream.Report())
			matches = searchEveryScope(events, query)
		}
		figures := events.Report
		if at < events.End() && !following && figures.Timed() {
			figures = stream.ReportAt(at)
		}
		return func() {
			t.events, t.figures, t.figuresAt = events, figures, at
			if isLive && query == t.search.query {
				t.search.matches = matches
			} else if isLive {
				t.search.matches = searchEveryScope(events, t.search.query)
			}
		}
	})
}

// open runs in the background, so that the first frame does not wait for the parser or the tokenizer.
func (t *tab) open() (apply func()) {
	stream, err := t.entry.Open()
	if err != nil {
		return func() { t.err = err }
	}
	events := index.New(stream.Report())
	return func() {
		t.stream, t.events, t.figuresAt = stream, events, -1 // no playhead is at -1, so the figures are due
		t.following = t.startsAtEnd || t.isLive() || t.speed == maxSpeed && !t.paused || !events.Report.Timed()
		t.marks.load(events.Report.Marks)
		t.search.matches = searchEveryScope(events, t.search.query)
		t.worker.skipRest()
	}
}

// showsAll reports whether what follows the playhead is drawn and judged too. It is unless the stream is a demo.
// A live stream that the user has paused is too, so that the verdict does not miss what has come since.
func (t *tab) showsAll() bool { return t.stream != nil && !t.isDemo && (!t.isLive() || !t.following) }
