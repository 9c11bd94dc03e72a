package load

import (
	"errors"
	"math"
	"slices"
	"time"

	"tokbeat/probe"
)

// A Record is a run at rest.
type Record struct {
	Plan     Plan       `json:"plan"`
	Outside  []Outside  `json:"steps"` // of each step that ended
	Stop     string     `json:"stopped,omitempty"`
	Requests []Recorded `json:"-"` // in the order they were sent
	Missing  int        `json:"-"` // requests that were sent, and whose recordings are gone
}

// A Recorded request is opened only when its turn comes, so that a long run need not fit in memory.
type Recorded struct {
	Step   int
	Warmup bool
	Open   func() (probe.Trace, error)
}

// A Playback feeds a Record to a Monitor, up to any later moment. It is not safe for concurrent use.
type Playback struct {
	Monitor *Monitor
	record  Record
	epoch   time.Time
	next    *probe.Trace // of record.Requests[0], once opened
	flying  []*Flight    // by when they end
	steps   int          // that have been given their Outside
}

// NewPlayback starts before the first request.
func NewPlayback(record Record) (*Playback, error) {
	if len(record.Plan.Steps) == 0 || slices.ContainsFunc(record.Requests, func(r Recorded) bool { return r.Step >= len(record.Plan.Steps) }) {
		return nil, errors.New("the run's plan does not match its recordings")
	}
	monitor, err := NewMonitor(record.Plan)
	monitor.missing = record.Missing
	return &Playback{Monitor: monitor, record: record}, err
}

// Finish plays all that is left.
func (p *Playback) Finish() error {
	_, err := p.Advance(math.MaxInt64)
	return err
}

// Advance plays up to a moment, and reports whether the run is over.
func (p *Playback) Advance(to time.Duration) (over bool, err error) {
	for len(p.record.Requests) > 0 {
		request := p.record.Requests[0]
		if p.next == nil {
			trace, err := request.Open()
			if err != nil {
				return true, err
			}
			if trace.Header.Started.IsZero() && trace.End != nil && trace.End.Detail == probe.CutRecording {
				trace.Header.Started = p.epoch // the file stops before it says when the request began
			}
			if p.next = &trace; p.epoch.IsZero() {
				p.epoch = trace.Header.Started
			}
		}
		start := max(0, p.next.Header.Started.Sub(p.epoch))
		if start > to {
			break
		}
		p.landUpTo(start)
		p.endSteps(request.Step)
		flight := p.Monitor.launch(request.Step, request.Warmup, func() time.Duration { return start }, probe.Inspect(*p.next))
		at, _ := slices.BinarySearchFunc(p.flying, endOf(flight), func(f *Flight, end time.Duration) int { return int(endOf(f) - end) })
		p.flying, p.next, p.record.Requests = slices.Insert(p.flying, at, flight), nil, p.record.Requests[1:]
	}
	p.landUpTo(to)
	if over = len(p.record.Requests) == 0 && len(p.flying) == 0; over {
		p.endSteps(len(p.record.Plan.Steps))
		p.Monitor.halt(p.record.Stop)
	}
	return over, nil
}

func endOf(f *Flight) time.Duration { return f.Start + f.Stream.Trace().Duration() }

func (p *Playback) landUpTo(moment time.Duration) {
	for len(p.flying) > 0 && endOf(p.flying[0]) <= moment {
		p.Monitor.vacate(p.flying[0])
		p.Monitor.land(p.flying[0], p.flying[0].Stream.Report())
		p.flying = slices.Delete(p.flying, 0, 1)
	}
}

func (p *Playback) endSteps(before int) {
	for ; p.steps < min(before, len(p.record.Outside)); p.steps++ {
		p.Monitor.endStep(p.steps, func(float64, int) Outside { return p.record.Outside[p.steps] })
	}
}
