package probe

import (
	"errors"
	"sync/atomic"
	"time"
)

// entryState is held by a pointer, so that an Entry can be copied and compared.
type entryState struct {
	read    func() (Trace, error) // nil for a live stream
	summary atomic.Pointer[Summary]
}

var errNoStream = errors.New("the entry has no stream")

// Trace returns the stream's data without analysing it. Of a live stream it returns what has come so far.
func (e *Entry) Trace() (Trace, error) {
	switch {
	case e.Stream != nil:
		return e.Stream.Trace(), nil
	case e.state == nil || e.state.read == nil:
		return Trace{}, errNoStream
	}
	return e.state.read()
}

// Open returns the stream. A stored one is read and inspected anew each time, and the entry does not keep it.
func (e *Entry) Open() (*Stream, error) {
	if e.Stream != nil {
		return e.Stream, nil
	}
	trace, err := e.Trace()
	if err != nil {
		return nil, err
	}
	return Inspect(trace), nil
}

// A Summary is the part of a report that a list of streams shows. It is small enough to keep for every stream.
type Summary struct {
	Model      string
	Ending     Ending
	Verdict    Verdict
	Duration   time.Duration // from the request to the last thing that happened
	TTFT       Figure        // in milliseconds
	LongestGap Figure        // in milliseconds
	Output     Figure        // in tokens
	DecodeRate Figure        // in tokens a second
	E2ERate    Figure        // in tokens a second
}

// FinalSummary returns the summary that the entry keeps, without any work.
// It is nil until a live entry has finished, or a stored one has been summarised.
func (e *Entry) FinalSummary() *Summary {
	if e.state == nil {
		return nil
	}
	return e.state.summary.Load()
}

// Summarise returns the final summary if there is one, and otherwise analyses the stream as it now stands.
func (e *Entry) Summarise() (Summary, error) {
	if final := e.FinalSummary(); final != nil {
		return *final, nil
	}
	stream, err := e.Open()
	if err != nil {
		return Summary{}, err
	}
	summary := summaryOf(stream.Report())
	if e.Stream == nil {
		e.state.summary.Store(&summary)
	}
	return summary, nil
}

func summaryOf(r *Report) Summary {
	longestGap := Unknown(r.Gaps.Reason)
	if r.Gaps.N > 0 {
		longestGap = Known(r.Gaps.Max)
	}
	return Summary{
		Model:      r.Request.Model,
		Ending:     r.Ending,
		Verdict:    r.Verdict(),
		Duration:   r.Trace.Duration(),
		TTFT:       r.Metrics.TTFT,
		LongestGap: longestGap,
		Output:     r.Tokens.Output,
		DecodeRate: r.Metrics.DecodeRate,
		E2ERate:    r.Metrics.E2ERate,
	}
}
