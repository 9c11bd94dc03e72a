package load

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/internal/recent"
	"tokbeat/probe/units"
)

// worstKept streams stay open to inspection however long ago they ended.
const worstKept = 10

// A Flight is one request, as a screen shows it.
type Flight struct {
	Number int // in the whole run, from 1
	Lane   int
	Warmup bool
	Start  time.Duration // from the run's start
	Stream *probe.Stream

	// The rest is set once it has ended.
	Ended       bool
	End         time.Duration
	Failed      bool
	LongestWait float64 // TTFT or its longest gap, in milliseconds

	step int
}

// A Monitor gathers a run, live or replayed. It is safe for concurrent use.
type Monitor struct {
	plan    Plan
	slo     probe.SLO
	missing int // recordings, of a replayed run

	// Each request takes mu on its way out, so nothing slow is done while it is held.
	mu       sync.Mutex
	tallies  []*tally
	lanes    []*Flight // nil where a lane is free
	finished recent.List[Flight]
	worst    []Flight
	launched int
	stop     string

	stepStart time.Duration // of the current step's first measured request, or -1
}

// NewMonitor fails only if the plan's limits cannot be read.
func NewMonitor(plan Plan) (*Monitor, error) {
	slo, err := probe.ParseSLO(plan.SLO)
	return &Monitor{plan: plan, slo: slo}, err
}

// reach makes sure that a step and those before it have begun. The lock is held.
func (m *Monitor) reach(step int) *tally {
	for len(m.tallies) <= step {
		m.tallies, m.stepStart = append(m.tallies, newTally(m.plan.Steps[len(m.tallies)], m.slo)), -1
	}
	return m.tallies[step]
}

// launch asks for the request's start only once it has the lock, so that a wait for it is outside the request's clock.
func (m *Monitor) launch(step int, warmup bool, begin func() time.Duration, stream *probe.Stream) *Flight {
	m.mu.Lock()
	defer m.mu.Unlock()
	start := begin()
	if m.reach(step); m.stepStart < 0 && !warmup {
		m.stepStart = start
	}
	lane := slices.Index(m.lanes, nil)
	if lane < 0 {
		lane, m.lanes = len(m.lanes), append(m.lanes, nil)
	}
	m.launched++
	m.lanes[lane] = &Flight{Number: m.launched, Lane: lane, Warmup: warmup, Start: start, Stream: stream, step: step}
	return m.lanes[lane]
}

// vacate frees a flight's lane for the next request.
func (m *Monitor) vacate(f *Flight) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lanes[f.Lane] = nil
}

// land counts a flight whose lane has been vacated.
func (m *Monitor) land(f *Flight, report *probe.Report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tallies[f.step].add(report, f.Warmup)
	f.Ended, f.End = true, f.Start+report.Trace.Duration()
	f.Failed = report.Ending.Kind != probe.Complete && report.Ending.Kind != probe.WasCancelled &&
		report.Ending.Detail != probe.CutRecording
	f.LongestWait = max(report.Metrics.TTFT.Value, report.Gaps.Max)
	m.finished.Add(*f, report.Trace)
	if !f.Warmup {
		m.worst = append(m.worst, *f)
		slices.SortStableFunc(m.worst, worseFirst)
		m.worst = slices.Delete(m.worst, min(len(m.worst), worstKept), len(m.worst))
	}
}

func worseFirst(a, b Flight) int {
	switch {
	case a.Failed && !b.Failed:
		return -1
	case b.Failed && !a.Failed:
		return 1
	}
	return cmp.Compare(b.LongestWait, a.LongestWait)
}

func (m *Monitor) endStep(step int, outside func(window float64, requests int) Outside) Outside {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.reach(step)
	t.outside = outside(t.window(), t.generating)
	return t.outside
}

func (m *Monitor) halt(reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stop = cmp.Or(m.stop, reason)
}

// Flights returns the latest requests that have ended, the oldest first, and then those under way.
func (m *Monitor) Flights() []Flight {
	m.mu.Lock()
	defer m.mu.Unlock()
	flights := m.finished.Items()
	for _, f := range m.lanes {
		if f != nil {
			flights = append(flights, *f)
		}
	}
	return flights
}

// CurrentRate is the tokens that all flights received in the second before a moment.
// It rests on each event's own count, since usage comes only at a stream's end.
func CurrentRate(flights []Flight, now time.Duration) probe.Figure {
	tokens := 0
	for _, f := range flights {
		events := f.Stream.Events()
		from := sort.Search(len(events), func(i int) bool { return f.Start+events[i].At > now-time.Second })
		for i := from; i < len(events) && f.Start+events[i].At <= now; i++ {
			tokens += events[i].Tokens
		}
	}
	return probe.Figure{Value: float64(tokens), Known: true, Estimated: true}
}

// Worst returns the failed requests, and then those that kept their user waiting longest.
func (m *Monitor) Worst() []Flight {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.worst)
}

// Progress is the share of the plan that is done at a moment, and the time left if that can be guessed yet.
func (m *Monitor) Progress(now time.Duration) (done float64, left time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.tallies) == 0 || m.stepStart < 0 {
		return float64(max(len(m.tallies)-1, 0)) / float64(len(m.plan.Steps)), 0
	}
	n, elapsed, step := m.tallies[len(m.tallies)-1].requests, now-m.stepStart, 0.0
	if m.plan.Requests > 0 {
		step = float64(n.OK+n.Failed) / float64(m.plan.Requests)
	}
	if m.plan.Seconds > 0 {
		step = min(1, max(step, elapsed.Seconds()/m.plan.Seconds))
	}
	before := float64(len(m.tallies) - 1)
	if step > 0 {
		left = time.Duration(float64(elapsed) / step * (float64(len(m.plan.Steps)) - before - step))
	}
	return (before + step) / float64(len(m.plan.Steps)), left
}

// Result is the report so far.
func (m *Monitor) Result() Result {
	m.mu.Lock()
	result := Result{Schema: probe.Schema, Plan: m.plan, Runs: []Run{}, Stop: m.stop}
	tallies := make([]*tally, len(m.tallies))
	for i, t := range m.tallies {
		tallies[i] = t.snapshot()
	}
	m.mu.Unlock()

	for _, t := range tallies {
		run := t.run()
		if !m.plan.Fills(t.step) {
			run.Warnings = append(run.Warnings, fmt.Sprintf("only %d of the %s ran: raise --requests", m.plan.Requests, t.step))
		}
		if m.missing > 0 {
			run.Warnings = append(run.Warnings, "the run's folder lacks "+units.Count(m.missing, "recording")+", so its figures are not those that were measured")
		}
		if t.cut > 0 {
			run.Warnings = append(run.Warnings, units.Count(t.cut, "recording")+" cut short and left out, as when the disk "+
				"fills up or tokbeat is killed, so the figures are not those that were measured")
		}
		result.Runs = append(result.Runs, run)
	}
	result.markSteps()
	return result
}
