package load

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// worstKept is how many of the worst streams can still be opened, however long ago they ended.
const worstKept = 10

// A Monitor gathers the streams and the figures of a run, live or replayed. It is safe for concurrent use.
type Monitor struct {
	plan              Plan
	slo               probe.SLO
	missingRecordings int // of a replayed run
	streams           probe.Collection

	// Each request takes mu just before it is sent, so nothing slow is done while it is held.
	mu         sync.Mutex
	steps      []*stepTotals // of each step that has begun
	laneIsBusy []bool
	worst      []*probe.Entry
	stopReason string

	// stepStart is when the current step's first measured request was sent, from the run's start, or -1 before that.
	stepStart time.Duration
}

// NewMonitor fails only if the plan's limits cannot be read.
func NewMonitor(plan Plan) (*Monitor, error) {
	slo, err := probe.ParseSLO(plan.SLO)
	return &Monitor{plan: plan, slo: slo}, err
}

// Streams returns the requests that are under way and the latest that have ended. The monitor goes on adding to it.
func (m *Monitor) Streams() *probe.Collection { return &m.streams }

// totalsOf returns a step's totals, and begins the step and those before it if need be. The caller holds the lock.
func (m *Monitor) totalsOf(step int) *stepTotals {
	for len(m.steps) <= step {
		m.steps = append(m.steps, newStepTotals(m.plan.Steps[len(m.steps)], m.slo))
		m.stepStart = -1
	}
	return m.steps[step]
}

// A startTime is when a request was sent, by the wall clock and from the run's start.
type startTime struct {
	wall  time.Time
	inRun time.Duration
}

// startRequest gives a request the first free lane. It calls startClock only once it has the lock,
// so that a wait for the lock does not count as the server's latency.
func (m *Monitor) startRequest(step int, warmup bool, stream *probe.Stream, startClock func() startTime) *probe.Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	start := startClock()
	m.totalsOf(step)
	if m.stepStart < 0 && !warmup {
		m.stepStart = start.inRun
	}
	lane := slices.Index(m.laneIsBusy, false)
	if lane < 0 {
		lane, m.laneIsBusy = len(m.laneIsBusy), append(m.laneIsBusy, false)
	}
	m.laneIsBusy[lane] = true
	position := probe.RunPosition{Step: step, Warmup: warmup, Lane: lane, Start: start.inRun}
	return m.streams.AddLive(probe.Entry{Name: "request", Started: start.wall, Stream: stream, InRun: position})
}

// freeLane lets the next request take the lane of one that has ended. Its report may come later.
func (m *Monitor) freeLane(entry *probe.Entry) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.laneIsBusy[entry.InRun.Lane] = false
}

// finishRequest adds a request's report to the figures.
func (m *Monitor) finishRequest(entry *probe.Entry, report *probe.Report) {
	m.streams.Finish(entry, report)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps[entry.InRun.Step].add(report, entry.InRun.Warmup)
	if !entry.InRun.Warmup {
		m.worst = append(m.worst, entry)
		slices.SortStableFunc(m.worst, worseFirst)
		m.worst = slices.Delete(m.worst, min(len(m.worst), worstKept), len(m.worst))
	}
}

// endStep stores what was measured outside a step's streams. measure is given the step's window in seconds,
// and the number of requests that gave a first token.
func (m *Monitor) endStep(step int, measure func(window float64, requests int) Outside) Outside {
	m.mu.Lock()
	defer m.mu.Unlock()
	totals := m.totalsOf(step)
	totals.outside = measure(totals.window(), totals.withOutput)
	return totals.outside
}

// stop notes why the run ended before its plan did. The first reason stands.
func (m *Monitor) stop(reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopReason = cmp.Or(m.stopReason, reason)
}

// InFlight is the number of requests that have been sent and have not ended.
func (m *Monitor) InFlight() (count int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, busy := range m.laneIsBusy {
		if busy {
			count++
		}
	}
	return count
}

// WorstStreams returns the failed requests, and then those that kept their user waiting longest: ten at most.
func (m *Monitor) WorstStreams() []*probe.Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.worst)
}

// Progress is the share of the plan that is done at a moment, and the time left, which is 0 until it can be guessed.
func (m *Monitor) Progress(now time.Duration) (done float64, left time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stepsPlanned, stepsDone := float64(len(m.plan.Steps)), float64(max(len(m.steps)-1, 0))
	if len(m.steps) == 0 || m.stepStart < 0 {
		return stepsDone / stepsPlanned, 0
	}
	requests, elapsed := m.steps[len(m.steps)-1].requests, now-m.stepStart
	shareOfStep := 0.0
	if m.plan.Requests > 0 {
		shareOfStep = float64(requests.OK+requests.Failed) / float64(m.plan.Requests)
	}
	if m.plan.Seconds > 0 {
		shareOfStep = min(1, max(shareOfStep, elapsed.Seconds()/m.plan.Seconds))
	}
	if shareOfStep > 0 {
		left = time.Duration(float64(elapsed) / shareOfStep * (stepsPlanned - stepsDone - shareOfStep))
	}
	return (stepsDone + shareOfStep) / stepsPlanned, left
}

// Result is the report so far.
func (m *Monitor) Result() Result {
	m.mu.Lock()
	result := Result{Schema: probe.Schema, Plan: m.plan, Runs: []StepResult{}, Stop: m.stopReason}
	snapshots := make([]*stepTotals, len(m.steps))
	for i, totals := range m.steps {
		snapshots[i] = totals.snapshot()
	}
	m.mu.Unlock()

	result.LostRecordings = m.missingRecordings
	for _, totals := range snapshots {
		result.LostRecordings += totals.cutRecordings
		step := totals.result()
		step.Warnings = append(step.Warnings, m.incompleteStepWarnings(totals)...)
		result.Runs = append(result.Runs, step)
	}
	result.markSteps()
	return result
}

// incompleteStepWarnings say why a step's figures do not cover all that the plan asked for.
func (m *Monitor) incompleteStepWarnings(totals *stepTotals) (warnings []string) {
	if !m.plan.Fills(totals.step) {
		const tooFew = "only %d of the %s ran: raise --requests"
		warnings = append(warnings, fmt.Sprintf(tooFew, m.plan.Requests, totals.step))
	}
	if m.missingRecordings > 0 {
		warnings = append(warnings, "the run's folder lacks "+units.Count(m.missingRecordings, "recording")+
			", so its figures are not those that were measured")
	}
	if totals.cutRecordings > 0 {
		warnings = append(warnings, units.Count(totals.cutRecordings, "recording")+" cut short and left out, as when "+
			"the disk fills up or tokbeat is killed, so the figures are not those that were measured")
	}
	return warnings
}
