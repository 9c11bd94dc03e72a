package load

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/units"
)

// Interrupted is the Result.Stop of a run whose context ended.
const Interrupted = "interrupted"

// maxUnanswered is how many requests in a row may get no response at all before the run gives the server up.
const maxUnanswered = 20

// maxAwaitingReport bounds the memory of ended streams. Past it, a user waits before asking again.
const maxAwaitingReport = 2048

// A Runner sends a Monitor's plan.
type Runner struct {
	Client   *client.Client
	Monitor  *Monitor
	Prompts  []Prompt // taken in turn
	Repeat   bool     // send them as they are, without a fresh prefix
	Counters *Counters
	Epoch    time.Time // what the monitor's times count from

	// DiscardBytes is given to each stream. It suits a run whose streams nobody will open.
	DiscardBytes bool

	// All three are optional. The first two run for several requests at once.
	Record    func(step, number int, warmup bool) probe.Sink
	Finished  func(*probe.Report)
	StepEnded func(Outside)

	sent        atomic.Int64
	unanswered  atomic.Int64 // requests in a row that got no response
	stopSending context.CancelFunc

	latenessMu sync.Mutex
	lateness   sampler // how long after they were due the current step's requests went, in milliseconds
}

// A phase is the warm-up or one step.
type phase struct {
	step   int
	warmup bool
	limits Plan

	// ended queues the requests that wait for their reports.
	ended chan *probe.Entry
}

// Run returns when the plan is done, the server is dead, or the context ends.
func (r *Runner) Run(ctx context.Context) {
	// The end of sending stops new requests only, while the end of ctx also cancels those under way.
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	r.stopSending = stopSending
	plan := r.Monitor.plan
	if plan.Warmup > 0 {
		limits := Plan{Requests: plan.Warmup, Constant: plan.Constant, Seed: plan.Seed}
		r.sendPhase(ctx, sending, phase{warmup: true, limits: limits})
	}
	for step := 0; step < len(plan.Steps) && (step == 0 || sending.Err() == nil); step++ {
		r.measureStep(ctx, sending, step)
	}
	if ctx.Err() != nil {
		r.Monitor.stop(Interrupted)
	}
}

// measureStep sends a step's requests between two scrapes of the server's counters.
func (r *Runner) measureStep(ctx, sending context.Context, step int) {
	r.lateness = sampler{reason: "requests in a closed loop are never due"}
	before := r.Counters.scrape(ctx)
	r.sendPhase(ctx, sending, phase{step: step, limits: r.Monitor.plan})
	after := r.Counters.scrape(context.WithoutCancel(ctx))
	lateness := r.lateness.distribution()
	outside := r.Monitor.endStep(step, func(window float64, requests int) Outside {
		return Outside{
			Server:   after.since(before, window, requests),
			SendLate: probe.Figure{Value: lateness.P99, Known: lateness.N > 0, Reason: lateness.Reason},
		}
	})
	if r.StepEnded != nil {
		r.StepEnded(outside)
	}
}

// now returns a wall time that moves with the monotonic clock, so that recorded start times stay in order
// when the system's clock is set.
func (r *Runner) now() time.Time { return r.Epoch.Add(time.Since(r.Epoch).Round(time.Microsecond)) }

// sendPhase returns when all of a phase's requests have ended and have been reported.
func (r *Runner) sendPhase(ctx, sending context.Context, p phase) {
	step, began := r.Monitor.plan.Steps[p.step], r.now()
	var started atomic.Int64
	mayStart := func(at time.Duration) bool {
		if sending.Err() != nil || p.limits.Seconds != 0 && at >= p.limits.duration() {
			return false
		}
		return p.limits.Requests == 0 || started.Add(1) <= int64(p.limits.Requests)
	}

	// One goroutine makes all the reports, so that users who finish together ask again at once,
	// and reports never take every processor from the goroutines that read sockets.
	p.ended = make(chan *probe.Entry, maxAwaitingReport)
	var requests, reporter sync.WaitGroup
	reporter.Go(func() {
		for request := range p.ended {
			r.report(request)
		}
	})
	defer reporter.Wait()
	defer close(p.ended)
	defer requests.Wait()

	for range step.Concurrency {
		requests.Go(func() {
			for mayStart(time.Since(began)) {
				r.send(ctx, p, time.Time{})
			}
		})
	}
	if step.Rate == 0 {
		return
	}
	nextDue := p.limits.arrivals(step)
	for due := nextDue(); mayStart(due); due = nextDue() {
		select {
		case <-sending.Done():
		case <-time.After(time.Until(began.Add(due))):
			requests.Go(func() { r.send(ctx, p, began.Add(due)) })
		}
	}
}

// send makes one request. due is when an open loop meant it to go, and zero in a closed loop.
func (r *Runner) send(ctx context.Context, p phase, due time.Time) {
	number := int(r.sent.Add(1))
	call := r.Prompts[(number-1)%len(r.Prompts)].call(number, !r.Repeat)
	var record probe.Sink
	if r.Record != nil {
		record = r.Record(p.step, number, p.warmup)
	}
	stream := &probe.Stream{DiscardBytes: r.DiscardBytes}
	request := r.Monitor.startRequest(p.step, p.warmup, stream, func() startTime {
		call.Due = cmp.Or(due, r.now())
		return startTime{wall: call.Due, inRun: call.Due.Sub(r.Epoch)}
	})
	if !due.IsZero() {
		r.latenessMu.Lock()
		r.lateness.Add(max(0, units.Ms(time.Since(due))))
		r.latenessMu.Unlock()
	}
	r.Client.Send(ctx, call, stream, record)
	r.Monitor.freeLane(request)
	if stream.Trace().Response != nil {
		r.unanswered.Store(0)
		p.ended <- request
		return
	}
	// With no response the report is cheap, and making it here notices a dead server before the next request.
	if ending := r.report(request).Ending; ending.Kind != probe.Failed {
		r.unanswered.Store(0)
	} else if r.unanswered.Add(1) >= maxUnanswered {
		r.Monitor.stop("request after request got no response: " + ending.Detail)
		r.stopSending()
	}
}

func (r *Runner) report(request *probe.Entry) *probe.Report {
	report := request.Stream.Report()
	r.Monitor.finishRequest(request, report)
	if r.Finished != nil {
		r.Finished(report)
	}
	return report
}
