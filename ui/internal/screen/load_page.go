package screen

import (
	"cmp"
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
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

const (
	// loadFiguresPeriod is long, because a run's figures take much work, and its streams need the processor more.
	loadFiguresPeriod = 200 * time.Millisecond

	// The lanes show defaultLanesSpan, halved for each step of zoom.
	defaultLanesSpan           = 10 * time.Second
	minLanesZoom, maxLanesZoom = -3, 6

	// forever is later than any moment of a run, and can still be added to.
	forever = time.Duration(math.MaxInt64 / 2)
)

// A loadPage shows a load run, live or replayed.
type loadPage struct {
	player
	app           *App
	name, caption string
	monitor       *load.Monitor
	switchTab     func(by int) // nil if the session has no other tab

	// These are set for a replay.
	playback *load.Playback
	record   load.Record

	// These are set for a live run.
	started time.Time
	ended   <-chan struct{}
	stop    context.CancelFunc

	result       load.Result
	requests     []*probe.Entry
	inFlight     int
	playedTo     time.Duration // the moment that result describes, or -1 before the first result
	over         bool
	worker       pacedWorker
	lane, zoom   int
	showingSweep bool
	drawn        drawnLanes
}

// RunLoad sends a runner's plan, and shows it.
func (a *App) RunLoad(runner *load.Runner) {
	ctx, stop := context.WithCancel(a.ctx)
	ended := make(chan struct{})
	a.feeding.Go(func() {
		defer close(ended)
		defer stop()
		runner.Run(ctx)
	})
	a.WatchLive(runner.Monitor.Streams())
	a.push(&loadPage{
		app: a, name: "load", monitor: runner.Monitor, result: runner.Monitor.Result(),
		started: runner.Epoch, ended: ended, stop: stop, player: player{speed: 1, following: true},
	})
}

func newLoadReplayPage(a *App, name, caption string, record load.Record) (*loadPage, error) {
	playback, err := load.NewPlayback(record)
	if err != nil {
		return nil, err
	}
	return &loadPage{
		app: a, name: name, caption: caption, record: record, playback: playback,
		monitor: playback.Monitor, result: playback.Monitor.Result(), playedTo: -1,
		player: player{speed: a.config.Speed, paused: a.config.Paused},
	}, nil
}

func (p *loadPage) isLive() bool { return p.playback == nil }

func (p *loadPage) moving() bool { return !p.over && (p.isLive() || !p.paused || p.playedTo < p.at) }

// latestMoment is how far the playhead may go.
func (p *loadPage) latestMoment(now time.Time) time.Duration {
	switch {
	case p.isLive():
		return now.Sub(p.started)
	case p.speed == maxSpeed:
		return forever
	}
	// A playhead that ran ahead of the playback would draw a hole in every lane.
	return max(p.at, p.playedTo+time.Duration(p.speed*float64(loadFiguresPeriod)))
}

func (p *loadPage) advance(now time.Time) tea.Cmd {
	if !p.moving() {
		p.stopClock()
		return nil
	}
	p.player.advance(now, p.latestMoment(now))
	if !p.isLive() {
		p.worker.skipRest() // a replay measures nothing, so it may have the processor
	} else if !p.paused {
		p.requests, p.inFlight = p.monitor.Streams().InMemory(), p.monitor.InFlight()
	}
	monitor, playback, at := p.monitor, p.playback, p.at
	return p.worker.start(now, loadFiguresPeriod, func() (apply func()) {
		var over bool
		var err error
		if playback != nil {
			over, err = playback.Advance(at)
		} else {
			over = isClosed(p.ended)
		}
		result, requests, inFlight := monitor.Result(), monitor.Streams().InMemory(), monitor.InFlight()
		return func() {
			if monitor != p.monitor { // the replay has been restarted meanwhile
				return
			}
			p.playedTo, p.over = at, over
			if isFrozen := p.isLive() && p.paused && !over; !isFrozen {
				p.result, p.requests, p.inFlight = result, requests, inFlight
			}
			if over {
				p.showEnd()
			}
			p.app.warn(err)
		}
	})
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// showEnd puts the playhead where the last request ended, and shows the curve if the run had several steps.
func (p *loadPage) showEnd() {
	p.at, p.showingSweep = 0, len(p.result.Runs) > 1
	for _, request := range p.requests {
		end, _ := load.EndOf(request)
		p.at = max(p.at, end)
	}
}

// drawnLanes is where the lanes were in the last frame, for the mouse and for paging.
type drawnLanes struct {
	scene   panel.LoadScene
	lanes   layout.Panel
	topRows int
}

func (p *loadPage) isSweep() bool { return len(p.result.Plan.Steps) > 1 }

func (p *loadPage) update(msg tea.Msg) tea.Cmd {
	lastLane := max(0, panel.LaneCount(p.requests)-1)
	moveLane := func(by int) { p.lane = clamp(p.lane+by, 0, lastLane) }
	if mouse, isMouse := msg.(tea.MouseMsg); isMouse {
		moveLane(wheelDirection(mouse))
		if lane := p.drawn.scene.LaneAt(p.drawn.lanes, mouse.Y-p.drawn.topRows); isClick(mouse) && lane >= 0 {
			p.lane = lane
			p.inspect(p.latestInLane())
		}
	}
	runAction(msg, []action{
		{keys.pause, func(int) {
			p.paused = !p.paused
			p.following = p.isLive() && !p.paused
		}},
		{keys.move, moveLane},
		{keys.page, func(by int) { moveLane(by * panel.LanesIn(p.drawn.lanes)) }},
		{keys.ends, func(by int) { p.lane = max(0, by*lastLane) }},
		{keys.zoom, func(by int) { p.zoom = clamp(p.zoom+by, minLanesZoom, maxLanesZoom) }},
		{keys.speed, p.changeSpeed},
		{keys.cycle, func(int) { p.showingSweep = !p.showingSweep && p.isSweep() }},
		{keys.open, func(int) { p.inspect(p.latestInLane()) }},
		{keys.worst, func(int) { p.inspect(p.monitor.WorstStreams()) }},
		{keys.list, func(int) { p.showList() }},
		{keys.summary, func(int) { p.copySummary() }},
		{keys.restart, func(int) { p.restart() }},
		{keys.seek, func(by int) { p.seekBy(time.Duration(by) * p.span() / seekSteps) }},
		{keys.seekFar, func(by int) { p.seekBy(time.Duration(by) * p.span() / farSeekSteps) }},
		{keys.cancel, func(int) {
			if p.isLive() {
				p.stop()
			}
		}},
		{keys.switchTab, func(by int) {
			if p.switchTab != nil {
				p.switchTab(by)
			}
		}},
	})
	return nil
}

// copySummary copies what export would write of the figures that are shown. It says so if the run is not over.
func (p *loadPage) copySummary() {
	result := p.result
	if !p.over {
		result.Stop = cmp.Or(result.Stop, "this summary was taken while the run was under way")
	}
	p.app.copyMarkdown(export.LoadMarkdown(p.name, result))
}

func (p *loadPage) restart() {
	if !p.isLive() {
		p.rewind()
		p.player = player{speed: p.speed}
	}
}

func (p *loadPage) rewind() {
	p.playback, _ = load.NewPlayback(p.record) // the same record was accepted when the page was made
	p.monitor, p.playedTo, p.over, p.showingSweep = p.playback.Monitor, -1, false, false
}

// seekBy goes back by playing again from the start, since nothing can be taken out of a monitor.
func (p *loadPage) seekBy(step time.Duration) {
	if p.isLive() || p.over && step > 0 {
		return
	}
	if step < 0 {
		p.rewind()
	}
	p.seek(p.at + step)
}

// span is how much time the lanes show.
func (p *loadPage) span() time.Duration {
	return time.Duration(float64(defaultLanesSpan) / math.Exp2(float64(p.zoom)))
}

// latestInLane lists the selected lane's requests, the newest first.
func (p *loadPage) latestInLane() (requests []*probe.Entry) {
	for _, request := range slices.Backward(p.requests) {
		if request.InRun.Lane == p.lane {
			requests = append(requests, request)
		}
	}
	return requests
}

func (p *loadPage) inspect(requests []*probe.Entry) {
	p.stopClock() // a replay waits until the user comes back
	rows := make([]probe.Row, len(requests))
	for i, request := range requests {
		rows[i].Entry = request
	}
	p.app.inspectRows(p.streams(), rows, 0)
}

// streams has every request of a replayed run, and those so far of a live one. The IDs are the same as the monitor's.
func (p *loadPage) streams() *probe.Collection { return cmp.Or(p.record.Streams, p.monitor.Streams()) }

func (p *loadPage) showList() {
	p.stopClock()
	list := p.app.newCollectionPage(p.streams())
	if list.title = p.name; p.isLive() {
		list.isGrowing = func() bool { return !isClosed(p.ended) }
	}
	p.app.push(list)
}

func (p *loadPage) view(width, height int) []string {
	step := load.StepResult{Step: p.result.Plan.Steps[0]}
	if n := len(p.result.Runs); n > 0 {
		step = p.result.Runs[n-1]
	}
	title := theme.Safe(p.name+" · "+p.result.Plan.Model+" · ") + step.Step.String()
	top := []string{titleBar(title, p.status(), width)}
	if p.caption != "" {
		top = append(top, captionLine(p.caption, width))
	}
	const maxTroubleLines = 3
	var bottom []string
	for _, line := range format.LoadTrouble(step) {
		bottom = append(bottom, layout.Cut(" "+theme.Bad.Paint(theme.Safe(line)), width))
	}
	bottom = bottom[:min(len(bottom), maxTroubleLines)]
	bottom = append(bottom, layout.Cut(p.progressBar(width), width), p.footer(width))
	return pageLines(top, bottom, height, func(rows int) []string {
		if p.drawn = (drawnLanes{}); p.showingSweep {
			return panel.SweepView(p.result, width, rows).Lines
		}
		scene := panel.LoadScene{
			Step: step, Requests: p.requests, InFlight: p.inFlight, Now: p.at, Span: p.span(), Lane: p.lane,
		}
		frame := panel.LoadView(scene, width, rows)
		lanes, _ := frame.PanelNamed(panel.LanesPanel)
		p.drawn = drawnLanes{scene, lanes, len(top)}
		return frame.Lines
	})
}

func (p *loadPage) status() string {
	switch clock := fmt.Sprintf("  %.1f s", min(p.at, 24*time.Hour).Seconds()); {
	case p.over:
		return "■" + clock
	case p.paused:
		return theme.Warn.Paint("‖") + clock
	case p.isLive():
		return theme.Bad.Paint("● live") + clock
	default:
		return theme.Good.Paint("▶ "+p.speedName()) + clock
	}
}

func (p *loadPage) progressBar(width int) string {
	done, left := p.monitor.Progress(p.at)
	text := format.Progress(done, left)
	switch {
	case p.over && p.result.Stop != "":
		return " " + theme.Warn.Paint("Stopped: "+theme.Safe(p.result.Stop))
	case p.over:
		done, text = 1, "done"
	}
	const textWidth, blue, grey = 32, "32", "244"
	bar := progress.New(
		progress.WithSolidFill(blue), progress.WithFillCharacters('━', '╌'), progress.WithoutPercentage(),
		progress.WithWidth(max(1, width-textWidth)), progress.WithColorProfile(lipgloss.ColorProfile()),
	)
	bar.EmptyColor = grey
	return " " + bar.ViewAs(done) + " " + text
}

func (p *loadPage) footer(width int) string {
	bindings := []key.Binding{withHelp(keys.move, "↑↓", "lane"), keys.open, keys.worst, keys.list}
	if p.isSweep() {
		bindings = append(bindings, withHelp(keys.cycle, "tab", "curve, lanes"))
	}
	if p.isLive() && !p.over {
		bindings = append(bindings, withHelp(keys.cancel, "x", "stop"))
	}
	if p.switchTab != nil {
		bindings = append(bindings, withHelp(keys.switchTab, "n", "next"))
	}
	bindings = append(bindings, keys.pause)
	if !p.isLive() {
		bindings = append(bindings, keys.seek, keys.restart)
	}
	return footer(width, append(bindings, keys.zoom, keys.summary)...)
}

func (p *loadPage) help() pageHelp {
	playback := []key.Binding{keys.pause, keys.seek, keys.seekFar, keys.speed, keys.zoom, keys.restart}
	lanes := []key.Binding{
		withHelp(keys.move, "↑↓", "select a lane"), keys.page, withHelp(keys.open, "enter", "open the lane"),
		withHelp(keys.worst, "w", "open the worst"), withHelp(keys.cycle, "tab", "curve, lanes"),
		withHelp(keys.list, "o", "list the requests"), withHelp(keys.cancel, "x", "stop the run"), keys.summary,
	}
	lane := term{"lane", "One user's requests, one after another."}
	return pageHelp{
		name: "load", keys: [][]key.Binding{playback, lanes}, terms: append([]term{lane}, figureTerms...),
		mouse: "Click a lane to open it. The wheel scrolls.",
	}
}
