package screen

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/progress"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

const (
	// The figures of many streams are dear, and the run needs the processor more than the screen does.
	boardPeriod = 200 * time.Millisecond
	lanesSpan   = 10 * time.Second
	forever     = time.Duration(math.MaxInt64 / 2)
)

// A board is the page of a load run, live or replayed.
type board struct {
	player
	app     *App
	source  Source
	monitor *load.Monitor
	turn    func(by int) // to another of the session's runs, if there is one

	playback *load.Playback // of a replay
	record   load.Record
	epoch    time.Time // of a live run
	ended    <-chan struct{}
	stop     context.CancelFunc

	result       load.Result
	flights      []load.Flight
	fed          time.Duration // how far the playback has been taken
	over         bool
	work         pacer
	lane         int
	zoom         int
	showingSweep bool
}

// Load runs a plan, and shows it.
func (a *App) Load(runner *load.Runner) {
	ctx, stop := context.WithCancel(a.ctx)
	ended := make(chan struct{})
	a.feeding.Go(func() {
		defer close(ended)
		defer stop()
		runner.Run(ctx)
	})
	a.push(&board{
		app: a, source: Source{Name: "load"}, monitor: runner.Monitor, result: runner.Monitor.Result(),
		epoch: runner.Epoch, ended: ended, stop: stop, player: player{speed: 1, following: true},
	})
}

func newReplayBoard(a *App, source Source, record load.Record) (*board, error) {
	playback, err := load.NewPlayback(record)
	if err != nil {
		return nil, err
	}
	return &board{
		app: a, source: source, record: record, playback: playback, monitor: playback.Monitor, result: playback.Monitor.Result(),
		player: player{speed: a.config.Speed, paused: a.config.Paused}, fed: -1,
	}, nil
}

func (b *board) moving() bool { return !b.over && (b.playback == nil || !b.paused || b.fed < b.at) }

func (b *board) advance(now time.Time) tea.Cmd {
	if !b.moving() {
		b.last = time.Time{}
		return nil
	}
	edge := forever
	if b.playback == nil {
		edge = now.Sub(b.epoch)
	} else if b.speed > 0 { // a clock that outran the playback would draw a hole in every lane
		edge = max(b.at, b.fed+time.Duration(b.speed*float64(boardPeriod)))
	}
	b.player.advance(now, edge)
	if b.playback == nil && !b.paused {
		b.flights = b.monitor.Flights()
	}
	monitor, playback, at := b.monitor, b.playback, b.at
	if playback != nil {
		b.work.hurry() // no measurement needs the processor
	}
	return b.work.start(now, boardPeriod, func() func() {
		var over bool
		var err error
		select {
		case <-b.ended:
			over = true
		default:
		}
		if playback != nil {
			over, err = playback.Advance(at)
		}
		result, flights := monitor.Result(), monitor.Flights()
		return func() {
			if monitor == b.monitor { // or the replay has been restarted
				b.take(result, flights, at, over)
				b.app.warn(err)
			}
		}
	})
}

func (b *board) take(result load.Result, flights []load.Flight, at time.Duration, over bool) {
	if b.fed, b.over = at, over; b.playback == nil && b.paused && !over {
		return
	}
	b.result, b.flights = result, flights
	if over {
		b.at, b.showingSweep = 0, len(result.Runs) > 1
		for _, flight := range flights {
			b.at = max(b.at, flight.End)
		}
	}
}

func (b *board) press(msg tea.KeyMsg) tea.Cmd {
	lanes := max(1, panel.LaneCount(b.flights))
	act(msg, []action{
		{keys.pause, func(int) {
			b.paused = !b.paused
			b.following = b.playback == nil && !b.paused
		}},
		{keys.move, func(by int) { b.lane = max(0, min(b.lane+by, lanes-1)) }},
		{keys.page, func(by int) { b.lane = max(0, min(b.lane+by*pageEvents, lanes-1)) }},
		{keys.ends, func(by int) { b.lane = max(0, by*(lanes-1)) }},
		{keys.zoom, func(by int) { b.zoom = max(-3, min(b.zoom+by, 6)) }},
		{keys.speed, b.changeSpeed},
		{keys.cycle, func(int) { b.showingSweep = !b.showingSweep && len(b.result.Plan.Steps) > 1 }},
		{keys.open, func(int) { b.inspect(b.latestInLane()) }},
		{keys.worst, func(int) { b.inspect(b.monitor.Worst()) }},
		{keys.restart, func(int) { b.restart() }},
		{keys.seek, func(by int) { b.seekBy(time.Duration(by) * b.span() / seekSteps) }},
		{keys.leap, func(by int) { b.seekBy(time.Duration(by) * b.span() / leapSteps) }},
		{keys.cancel, func(int) {
			if b.stop != nil {
				b.stop()
			}
		}},
		{keys.run, func(by int) {
			if b.turn != nil {
				b.turn(by)
			}
		}},
	})
	return nil
}

func (b *board) restart() {
	if b.playback != nil {
		b.rewind()
		b.player = player{speed: b.speed}
	}
}

func (b *board) rewind() {
	b.playback, _ = load.NewPlayback(b.record) // it was accepted before
	b.monitor, b.fed, b.over, b.showingSweep = b.playback.Monitor, -1, false, false
}

// seekBy goes back by playing again from the start, since a monitor only adds.
func (b *board) seekBy(step time.Duration) {
	if b.playback == nil || b.over && step > 0 {
		return
	}
	if step < 0 {
		b.rewind()
	}
	b.seek(b.at + step)
}

// span is how much time the lanes show.
func (b *board) span() time.Duration {
	return time.Duration(float64(lanesSpan) / math.Exp2(float64(b.zoom)))
}

// latestInLane lists the selected lane's requests, the newest first.
func (b *board) latestInLane() []load.Flight {
	flights := slices.DeleteFunc(slices.Clone(b.flights), func(f load.Flight) bool { return f.Lane != b.lane })
	slices.Reverse(flights)
	return flights
}

func (b *board) inspect(flights []load.Flight) {
	sources := make([]Source, len(flights))
	for i, flight := range flights {
		sources[i] = streamSource(fmt.Sprintf("request %d", flight.Number), flight.Stream, b.epoch.Add(flight.Start))
	}
	b.last = time.Time{} // a replay waits meanwhile
	b.app.drillInto(sources)
}

func streamSource(name string, stream *probe.Stream, started time.Time) Source {
	return Source{Name: name, Started: started, AtEnd: true, Open: func() (*probe.Stream, error) { return stream, nil }}
}

// drillInto opens some of a page's streams in an inspector above it.
func (a *App) drillInto(sources []Source) {
	if len(sources) > 0 {
		in := newInspector(a)
		in.add(sources, 0)
		a.push(in)
	}
}

func (b *board) view(width, height int) []string {
	var run load.Run
	if n := len(b.result.Runs); n > 0 {
		run = b.result.Runs[n-1]
	} else {
		run.Step = b.result.Plan.Steps[0]
	}
	top := []string{titleBar(theme.Safe(b.source.Name+" · "+b.result.Plan.Model+" · ")+run.Step.String(), b.status(), width)}
	if b.source.Caption != "" {
		top = append(top, " "+theme.Faint.Paint(b.source.Caption))
	}
	var bottom []string
	for _, line := range panel.LoadTrouble(run) {
		bottom = append(bottom, " "+theme.Bad.Paint(theme.Safe(line)))
	}
	bottom = append(bottom[:min(len(bottom), 3)], b.progress(width), b.footer(width))
	room := height - len(top) - len(bottom)
	if b.showingSweep {
		return framed(top, panel.SweepView(b.result, width, room).Lines, bottom, height)
	}
	scene := panel.LoadScene{Step: run, Flights: b.flights, Now: b.at, Span: b.span(), Lane: b.lane}
	return framed(top, panel.LoadView(scene, width, room).Lines, bottom, height)
}

func (b *board) status() string {
	switch clock := fmt.Sprintf("  %.1f s", min(b.at, 24*time.Hour).Seconds()); {
	case b.over:
		return "■" + clock
	case b.paused:
		return theme.Warn.Paint("‖") + clock
	case b.playback == nil:
		return theme.Bad.Paint("● live") + clock
	default:
		return theme.Good.Paint("▶ "+b.speedName()) + clock
	}
}

func (b *board) progress(width int) string {
	done, left := b.monitor.Progress(b.at)
	text := format.Progress(done, left)
	switch {
	case b.over && b.result.Stop != "":
		return " " + theme.Warn.Paint("Stopped: "+theme.Safe(b.result.Stop))
	case b.over:
		done, text = 1, "done"
	}
	const textWidth = 32
	bar := progress.New(progress.WithSolidFill("32"), progress.WithFillCharacters('━', '╌'), progress.WithoutPercentage(),
		progress.WithWidth(max(1, width-textWidth)), progress.WithColorProfile(lipgloss.ColorProfile()))
	bar.EmptyColor = "244"
	return " " + bar.ViewAs(done) + " " + text
}

func (b *board) footer(width int) string {
	bindings := []key.Binding{saying(keys.move, "↑↓", "lane"), keys.open, keys.worst}
	if len(b.result.Plan.Steps) > 1 {
		bindings = append(bindings, saying(keys.cycle, "tab", "curve, lanes"))
	}
	if b.playback == nil && !b.over {
		bindings = append(bindings, saying(keys.cancel, "x", "stop"))
	}
	if b.turn != nil {
		bindings = append(bindings, saying(keys.run, "n", "next"))
	}
	bindings = append(bindings, keys.pause)
	if b.playback != nil {
		bindings = append(bindings, keys.seek, keys.restart)
	}
	return footer(width, append(bindings, keys.zoom)...)
}
