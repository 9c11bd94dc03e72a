package load

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"tokbeat/probe"
)

// A Record is a run at rest.
type Record struct {
	Plan    Plan      `json:"plan"`
	Outside []Outside `json:"steps"` // of each step that ended
	Stop    string    `json:"stopped,omitempty"`

	// Streams holds the requests in the order in which they were sent, each with its step and whether it was warm-up.
	// Each is read only when its turn comes, so that a long run need not fit in memory.
	Streams *probe.Collection `json:"-"`
	// Missing counts the requests that were sent, and whose recordings are gone.
	Missing int `json:"-"`

	// Requests takes the place of Streams unless it is nil.
	//
	// Deprecated: Use Streams.
	Requests []Recorded `json:"-"`
}

// A Playback feeds a Record to a Monitor, up to any later moment. It is not safe for concurrent use.
type Playback struct {
	Monitor *Monitor

	record     Record
	runStart   time.Time      // when the first request was sent
	unsent     []*probe.Entry // the record's requests that have not been played
	nextTrace  *probe.Trace   // of unsent[0], once it has been read
	inFlight   []*probe.Entry // the monitor's requests that have not ended, the first to end first
	stepsEnded int
}

// NewPlayback starts before the first request.
func NewPlayback(record Record) (*Playback, error) {
	requests := record.entries()
	isPastPlan := func(request *probe.Entry) bool { return request.InRun.Step >= len(record.Plan.Steps) }
	if len(record.Plan.Steps) == 0 || slices.ContainsFunc(requests, isPastPlan) {
		return nil, errors.New("the run's plan does not match its recordings")
	}
	monitor, err := NewMonitor(record.Plan)
	monitor.missingRecordings = record.Missing
	return &Playback{Monitor: monitor, record: record, unsent: requests}, err
}

// Finish plays all that is left.
func (p *Playback) Finish() error {
	_, err := p.Advance(math.MaxInt64)
	return err
}

// Advance plays up to a moment, and reports whether the run is over.
func (p *Playback) Advance(to time.Duration) (over bool, err error) {
	for len(p.unsent) > 0 {
		if err := p.readNextTrace(); err != nil {
			return true, err
		}
		started := p.nextTrace.Header.Started
		start := startTime{wall: started, inRun: max(0, started.Sub(p.runStart))}
		if start.inRun > to {
			break
		}
		p.finishRequestsUpTo(start.inRun)
		p.startNextRequest(start)
	}
	p.finishRequestsUpTo(to)
	if over = len(p.unsent) == 0 && len(p.inFlight) == 0; over {
		p.endStepsBefore(len(p.record.Plan.Steps))
		p.Monitor.stop(p.record.Stop)
	}
	return over, nil
}

func (p *Playback) readNextTrace() error {
	if p.nextTrace != nil {
		return nil
	}
	trace, err := p.unsent[0].Trace()
	if err != nil {
		return err
	}
	if trace.Header.Started.IsZero() && trace.End != nil && trace.End.Code() == probe.EndRecordingCut {
		trace.Header.Started = p.runStart // the file stops before it says when the request began
	}
	if p.runStart.IsZero() {
		p.runStart = trace.Header.Started
	}
	p.nextTrace = &trace
	return nil
}

func (p *Playback) startNextRequest(start startTime) {
	position, stream := p.unsent[0].InRun, probe.Inspect(*p.nextTrace)
	p.unsent, p.nextTrace = p.unsent[1:], nil
	p.endStepsBefore(position.Step)
	request := p.Monitor.startRequest(position.Step, position.Warmup, stream, func() startTime { return start })
	index, _ := slices.BinarySearchFunc(p.inFlight, request, func(a, b *probe.Entry) int {
		return cmp.Compare(recordedEnd(a), recordedEnd(b))
	})
	p.inFlight = slices.Insert(p.inFlight, index, request)
}

// recordedEnd is when a replayed request will end, from the run's start. Its stream is whole from the outset.
func recordedEnd(request *probe.Entry) time.Duration {
	return request.InRun.Start + request.Stream.Trace().Duration()
}

func (p *Playback) finishRequestsUpTo(moment time.Duration) {
	for len(p.inFlight) > 0 && recordedEnd(p.inFlight[0]) <= moment {
		request := p.inFlight[0]
		p.inFlight = slices.Delete(p.inFlight, 0, 1)
		p.Monitor.freeLane(request)
		p.Monitor.finishRequest(request, request.Stream.Report())
	}
}

func (p *Playback) endStepsBefore(step int) {
	for ; p.stepsEnded < min(step, len(p.record.Outside)); p.stepsEnded++ {
		p.Monitor.endStep(p.stepsEnded, func(float64, int) Outside { return p.record.Outside[p.stepsEnded] })
	}
}
