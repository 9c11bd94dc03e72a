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

// deadAfter requests in a row with no response at all, the server is taken for dead.
const deadAfter = 20

// mostAwaitingReport bounds the memory of ended streams. Past it, a user waits before asking again.
const mostAwaitingReport = 2048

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

	sent       atomic.Int64
	unanswered atomic.Int64
	giveUp     context.CancelFunc
	lateMu     sync.Mutex
	late       sampler
}

// Run returns when the plan is done, the server is dead, or the context ends.
func (r *Runner) Run(ctx context.Context) {
	// Giving up stops new requests only. The context also cancels those under way.
	sending, giveUp := context.WithCancel(ctx)
	defer giveUp()
	r.giveUp = giveUp
	plan := r.Monitor.plan
	if plan.Warmup > 0 {
		r.phase(ctx, sending, 0, Plan{Requests: plan.Warmup, Constant: plan.Constant, Seed: plan.Seed}, true)
	}
	for step := 0; step < len(plan.Steps) && (step == 0 || sending.Err() == nil); step++ {
		r.late = sampler{reason: "requests in a closed loop are never due"}
		before := r.Counters.scrape(ctx)
		r.phase(ctx, sending, step, plan, false)
		after := r.Counters.scrape(context.WithoutCancel(ctx))
		outside := r.Monitor.endStep(step, func(window float64, requests int) Outside {
			late := r.late.distribution()
			return Outside{after.since(before, window, requests), probe.Figure{Value: late.P99, Known: late.N > 0, Reason: late.Reason}}
		})
		if r.StepEnded != nil {
			r.StepEnded(outside)
		}
	}
	if ctx.Err() != nil {
		r.Monitor.halt(Interrupted)
	}
}

// now has a wall time that moves with the monotonic clock, so that recorded start times survive a step of the wall clock.
func (r *Runner) now() time.Time { return r.Epoch.Add(time.Since(r.Epoch).Round(time.Microsecond)) }

func (r *Runner) phase(ctx, sending context.Context, index int, limits Plan, warmup bool) {
	step, began := r.Monitor.plan.Steps[index], r.now()
	var taken atomic.Int64
	mayStart := func(at time.Duration) bool {
		return sending.Err() == nil && (limits.Seconds == 0 || at < limits.duration()) &&
			(limits.Requests == 0 || taken.Add(1) <= int64(limits.Requests))
	}
	// One goroutine makes the reports. Users who finish together then ask again at once, and readers keep a processor.
	ended := make(chan *Flight, mostAwaitingReport)
	var flying, reporting sync.WaitGroup
	reporting.Go(func() {
		for flight := range ended {
			r.report(flight)
		}
	})
	defer reporting.Wait()
	defer close(ended)
	defer flying.Wait()
	for range step.Concurrency {
		flying.Go(func() {
			for mayStart(time.Since(began)) {
				r.send(ctx, index, warmup, time.Time{}, ended)
			}
		})
	}
	if step.Rate == 0 {
		return
	}
	nextDue := limits.arrivals(step)
	for due := nextDue(); mayStart(due); due = nextDue() {
		select {
		case <-sending.Done():
		case <-time.After(time.Until(began.Add(due))):
			flying.Go(func() { r.send(ctx, index, warmup, began.Add(due), ended) })
		}
	}
}

func (r *Runner) send(ctx context.Context, step int, warmup bool, due time.Time, ended chan<- *Flight) {
	number := int(r.sent.Add(1))
	call := r.Prompts[(number-1)%len(r.Prompts)].call(number, !r.Repeat)
	var record probe.Sink
	if r.Record != nil {
		record = r.Record(step, number, warmup)
	}
	flight := r.Monitor.launch(step, warmup, func() time.Duration {
		call.Due = cmp.Or(due, r.now())
		return call.Due.Sub(r.Epoch)
	}, &probe.Stream{DiscardBytes: r.DiscardBytes})
	if !due.IsZero() {
		r.lateMu.Lock()
		r.late.add(max(0, units.Ms(time.Since(due))))
		r.lateMu.Unlock()
	}
	r.Client.Send(ctx, call, flight.Stream, record)
	r.Monitor.vacate(flight)
	if flight.Stream.Trace().Response != nil {
		r.unanswered.Store(0)
		ended <- flight
		return
	}
	// This report costs nothing, and a dead server must be noticed before the next request.
	if ending := r.report(flight).Ending; ending.Kind != probe.Failed {
		r.unanswered.Store(0)
	} else if r.unanswered.Add(1) >= deadAfter {
		r.Monitor.halt("request after request got no response: " + ending.Detail)
		r.giveUp()
	}
}

func (r *Runner) report(flight *Flight) *probe.Report {
	report := flight.Stream.Report()
	r.Monitor.land(flight, report)
	if r.Finished != nil {
		r.Finished(report)
	}
	return report
}
