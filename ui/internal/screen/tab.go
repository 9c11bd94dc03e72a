package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/replay"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/scale"
)

// figuresPeriod is the least time between two analyses. The worker makes it longer for a long stream.
const figuresPeriod = framePeriod - 5*time.Millisecond

// noSelection is the selected event of a tab whose focus follows the playhead.
const noSelection = -1

// A tab is one stream in an inspector, and where its playback stands.
type tab struct {
	player
	name, caption string

	entry       *probe.Entry // nil for a load run
	loadRun     *load.Record // if set, the tab is shown by a loadPage, and the fields below are unused
	feed        *feed        // nil unless the App feeds the stream itself
	startsAtEnd bool         // the stream is shown whole, and is not played from its start

	stream *probe.Stream // nil until the entry has been opened
	err    error         // why the stream cannot be shown

	events    *index.EventIndex // of the whole stream so far
	figures   *probe.Report     // of the stream up to figuresAt
	figuresAt time.Duration
	knownUpTo time.Duration // a live stream had no more than events by this moment
	worker    pacedWorker

	selectedEvent, selectedFinding int
	zoom                           int // how many times the timeline's span has been halved
}

func (a *App) newTab(name, caption string, entry *probe.Entry) *tab {
	empty := probe.Inspect(probe.Trace{}).Report()
	return &tab{
		name: name, caption: caption, entry: entry, player: player{speed: a.config.Speed, paused: a.config.Paused},
		events: index.New(empty), figures: empty, selectedEvent: noSelection,
	}
}

// tabsOf returns a tab for each of an input's streams, or one tab for a whole load run.
func (a *App) tabsOf(input replay.Input) (tabs []*tab) {
	name, caption := input.Streams.Name, input.Streams.Caption
	if input.Run != nil {
		t := a.newTab(name, caption, nil)
		t.loadRun = input.Run
		return []*tab{t}
	}
	for _, entry := range input.Streams.Entries() {
		tabs = append(tabs, a.newTab(name, caption, entry))
	}
	return tabs
}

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
	return t.worker.start(now, figuresPeriod, func() (apply func()) {
		if isLive {
			events = index.New(stream.Report())
		}
		figures := events.Report
		if at < events.End() && !following && figures.Timed() {
			figures = stream.ReportAt(at)
		}
		return func() { t.events, t.figures, t.figuresAt = events, figures, at }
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
		t.worker.skipRest()
	}
}

// scene is what the panels draw. Its window of time keeps the focus two thirds of the way across.
func (t *tab) scene() panel.Scene {
	s := panel.Scene{EventIndex: t.events, SoFar: t.figures, Now: t.at, Selected: t.selectedEvent}
	whole := max(t.events.End(), t.at)
	if t.isLive() || whole == 0 {
		// The axis of a live stream grows in steps, so that the marks hold still between them.
		const shortestMs, headroom = 1000, 1.05
		whole = units.FromMs(scale.RoundStep(max(shortestMs, headroom*units.Ms(whole))))
	}
	focus, span := t.at, whole>>t.zoom
	if t.selectedEvent != noSelection && s.Focus() >= 0 {
		focus = s.At(s.Focus())
	}
	s.From = max(0, min(focus-span*2/3, whole-span))
	s.To = s.From + span
	return s
}

// goToEvent selects an event, and moves the playhead to it.
func (t *tab) goToEvent(event int) {
	if event >= 0 && event < t.events.Len() {
		t.seek(t.events.At(event))
		t.selectedEvent, t.paused = event, true
	}
}

// selectEvent pauses, and leaves the playhead where it is.
func (t *tab) selectEvent(event int) { t.selectedEvent, t.paused, t.following = event, true, false }

// moveSelection moves the playhead too only if the event has not been played yet.
func (t *tab) moveSelection(by int) {
	s := t.scene()
	event := clamp(s.Focus()+by, 0, s.Len()-1)
	if t.selectedEvent == noSelection && by == -1 && s.Focus() >= 0 {
		event = s.Focus() // the first press of up selects the latest event, and does not skip it
	}
	if event >= s.Shown() {
		t.goToEvent(event)
	} else {
		t.selectEvent(event)
	}
}

// selectFinding selects the event that a row of the findings points to, and reports whether there is one.
// It leaves the playhead, because at an earlier moment the finding might not have been made yet.
func (t *tab) selectFinding(row panel.FindingRow) bool {
	switch finding := row.Finding; {
	case row.Pause != nil:
		t.selectEvent(row.Pause.Event - 1)
	case finding.Event > 0:
		t.selectEvent(finding.Event - 1)
	case len(finding.Moments) > 0 && t.events.Len() > 0:
		eventsBefore := t.events.ArrivedBy(units.FromMs(finding.Moments[0]) - time.Nanosecond)
		t.selectEvent(min(eventsBefore, t.events.Len()-1))
	default:
		return false
	}
	return true
}
