package probe

import (
	"errors"
	"sync/atomic"
	"time"
)

// An Entry is one stream of a Collection. Its fields do not change once it has been added.
type Entry struct {
	ID      int       // from 1, given by the collection
	Name    string    // such as "000004.jsonl", "app.log#2" or "call 4"
	Path    string    // of the request's URL, where that is known before the stream begins
	Started time.Time // when the request was sent; zero if that is not known without reading the stream
	Stream  *Stream   // nil if the stream is stored; Open works for both kinds
	InRun   RunPosition

	state *entryState
}

// A RunPosition says where a stream stands in a load run. It is zero for any other stream.
type RunPosition struct {
	Step   int           // from 0
	Warmup bool          // the stream is outside the run's figures
	Lane   int           // from 0; the streams of one lane follow one another
	Start  time.Duration // from the start of the run
}

// entryState is held by a pointer, so that an Entry can be copied and compared.
type entryState struct {
	read    func() (Trace, error) // nil for a live stream
	summary atomic.Pointer[Summary]
	failure atomic.Pointer[error] // why Collection.Load could not read a stored stream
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

// FinalSummary returns the summary that the entry keeps, without any work.
// It is nil until a live entry has finished, or Collection.Load has read a stored one.
func (e *Entry) FinalSummary() *Summary {
	if e.state == nil {
		return nil
	}
	return e.state.summary.Load()
}

// summarySoFar analyses a live stream that has not finished. It is nil for a stored one that has not been read.
func (e *Entry) summarySoFar() *Summary {
	if final := e.FinalSummary(); final != nil || e.Stream == nil {
		return final
	}
	return summaryOf(e, e.Stream.Report())
}
