package screen

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/scale"
)

// figuresPeriod is the least time between two analyses. The pacer makes it longer for a long stream.
const figuresPeriod = framePeriod - 5*time.Millisecond

// A Source is a stream to show. It has exactly one of Open, Feed and Load.
type Source struct {
	Name, Caption string

	// Open returns a stream that is whole, or that something else is feeding since Started.
	Open    func() (*probe.Stream, error)
	Started time.Time
	AtEnd   bool // show it whole, and do not play it

	// Feed obtains a stream, and says what its times count from as soon as it knows.
	Feed func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error

	// SharesTerminal says that another program may write over the screen meanwhile, as curl does without -s.
	SharesTerminal bool

	// Load is a run of many streams.
	Load func() (load.Record, error)

	prompt *sentPrompt // nil unless Feed sends one
}

// A run is a source, and where its playback stands.
type run struct {
	Source
	player

	stream  *probe.Stream // nil until it is opened
	t0      atomic.Pointer[time.Time]
	cancel  context.CancelFunc
	outcome chan error // of Feed
	err     error

	digest    *index.EventIndex
	figures   *probe.Report
	figuresAt time.Duration
	horizon   time.Duration // up to when a live stream is known to have had no more events
	work      pacer
	repainted time.Time

	selected, findingRow, zoom int

	compareWith *run // when this one has ended
}

func newRun(source Source, config Config) *run {
	empty := probe.Inspect(probe.Trace{}).Report()
	r := &run{Source: source, digest: index.New(empty), figures: empty, selected: -1}
	r.player = player{speed: config.Speed, paused: config.Paused}
	if !source.Started.IsZero() {
		r.t0.Store(&source.Started)
	}
	return r
}

// feed starts a live source on a goroutine of its own.
func (r *run) feed(a *App) {
	ctx, cancel := context.WithCancel(a.ctx)
	r.stream, r.cancel, r.outcome, r.player = &probe.Stream{}, cancel, make(chan error, 1), player{speed: 1, following: true}
	a.lastLive = r
	a.feeding.Go(func() {
		defer cancel()
		defer func() {
			if fault := recover(); fault != nil { // unrecovered, it would leave the terminal raw
				r.outcome <- fmt.Errorf("internal error: %v\n%s", fault, debug.Stack())
			}
		}()
		r.outcome <- r.Feed(ctx, r.stream, func(t0 time.Time) { r.t0.Store(&t0) })
	})
}

// live reports whether the stream, as last seen, was still being fed.
func (r *run) live() bool {
	return r.stream != nil && r.err == nil && r.digest.Report.Ending.Kind == probe.Streaming
}

// played reports whether the playhead is at the end of a stream that has ended.
func (r *run) played() bool { return r.stream != nil && !r.live() && r.at >= r.digest.End() }

// edge is the latest moment that can be shown. It follows the clock only while the
// digest has every event, or the screen would draw its own delay as a gap.
func (r *run) edge(now time.Time) time.Duration {
	switch t0 := r.t0.Load(); {
	case t0 == nil || !r.live():
		r.horizon = 0
	case len(r.stream.Events()) == r.digest.Len():
		r.horizon = now.Sub(*t0)
	}
	return max(r.horizon, r.digest.End())
}

func (r *run) moving() bool {
	if r.err != nil {
		return false
	}
	return r.stream == nil || r.live() || r.outcome != nil || r.playing(r.digest.End()) || r.figuresAt != r.at
}

func (r *run) advance(now time.Time) tea.Cmd {
	if r.stream == nil && r.err == nil {
		return r.work.start(now, 0, r.open)
	}
	r.player.advance(now, r.edge(now))
	if r.err != nil || !r.live() && r.figuresAt == r.at {
		return nil
	}
	if !r.live() && !r.playing(r.digest.End()) {
		r.work.hurry() // a seek is answered at once
	}
	stream, digest, at, live, following := r.stream, r.digest, r.at, r.live(), r.following
	return r.work.start(now, figuresPeriod, func() func() {
		if live {
			digest = index.New(stream.Report())
		}
		figures := digest.Report
		if at < digest.End() && !following && figures.Timed() {
			figures = stream.ReportAt(at)
		}
		return func() { r.digest, r.figures, r.figuresAt = digest, figures, at }
	})
}

// repaint has every line drawn again, now and then and at the end, since only those that change otherwise are.
func (r *run) repaint(now time.Time, ended bool) tea.Cmd {
	const period = 250 * time.Millisecond
	if !r.SharesTerminal || !ended && (r.outcome == nil || now.Sub(r.repainted) < period) {
		return nil
	}
	r.repainted = now
	return tea.WindowSize()
}

func (r *run) open() (apply func()) {
	stream, err := r.Open()
	if err != nil {
		return func() { r.err = err }
	}
	digest := index.New(stream.Report())
	return func() {
		r.stream, r.digest, r.figuresAt = stream, digest, -1
		r.following = r.AtEnd || r.live() || r.speed == 0 && !r.paused || !digest.Report.Timed()
		r.work.hurry()
	}
}

func (r *run) scene() panel.Scene {
	s := panel.Scene{EventIndex: r.digest, Figures: r.figures, Now: r.at, Selected: r.selected}
	whole := max(r.digest.End(), r.at)
	if r.live() || whole == 0 { // the axis grows in steps, so that the marks hold still
		whole = units.FromMs(scale.RoundStep(max(1000, 1.05*units.Ms(whole))))
	}
	centre, span := r.at, whole>>r.zoom
	if r.selected >= 0 && s.Focus() >= 0 {
		centre = s.At(s.Focus())
	}
	s.From = max(0, min(centre-span*2/3, whole-span))
	s.To = s.From + span
	return s
}

// show selects an event, and moves the playhead to it.
func (r *run) show(index int) {
	if index >= 0 && index < r.digest.Len() {
		r.seek(r.digest.At(index))
		r.selected, r.paused = index, true
	}
}

// moveSelection moves the playhead too only if the event has not come yet.
func (r *run) moveSelection(by int) {
	s := r.scene()
	index := max(0, min(s.Focus()+by, s.Len()-1))
	if r.selected < 0 && by == -1 && s.Focus() >= 0 {
		index = s.Focus()
	}
	if index >= s.Shown() {
		r.show(index)
	} else {
		r.selected, r.paused, r.following = index, true, false
	}
}
