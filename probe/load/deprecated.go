package load

import (
	"cmp"
	"slices"
	"time"

	"tokbeat/probe"
)

// Run is the figures of one step.
//
// Deprecated: Use StepResult.
type Run = StepResult

// A Flight is one request of a run.
//
// Deprecated: Use the entries of Monitor.Streams, with EndOf and HasFailed.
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
}

func flightsOf(entries []*probe.Entry) (flights []Flight) {
	for _, entry := range entries {
		position := entry.InRun
		flight := Flight{
			Number: entry.ID, Lane: position.Lane, Warmup: position.Warmup, Start: position.Start, Stream: entry.Stream,
		}
		if flight.End, flight.Ended = EndOf(entry); flight.Ended {
			flight.Failed, flight.LongestWait = HasFailed(entry), longestWait(entry)
		}
		flights = append(flights, flight)
	}
	return flights
}

// Flights returns the latest requests that have ended, the oldest first, and then those under way.
//
// Deprecated: Use Streams.
func (m *Monitor) Flights() []Flight {
	flights := flightsOf(m.streams.InMemory())
	slices.SortStableFunc(flights, func(a, b Flight) int {
		switch {
		case a.Ended == b.Ended:
			return cmp.Compare(a.End, b.End)
		case a.Ended:
			return -1
		}
		return 1
	})
	return flights
}

// Worst returns the failed requests, and then those that kept their user waiting longest.
//
// Deprecated: Use WorstStreams.
func (m *Monitor) Worst() []Flight { return flightsOf(m.WorstStreams()) }

// CurrentRate is the tokens that all flights received in the second before a moment.
//
// Deprecated: Use TokensInLastSecond.
func CurrentRate(flights []Flight, now time.Duration) probe.Figure {
	var entries []*probe.Entry
	for _, flight := range flights {
		entries = append(entries, &probe.Entry{Stream: flight.Stream, InRun: probe.RunPosition{Start: flight.Start}})
	}
	return TokensInLastSecond(entries, now)
}

// Recorded is one request of a Record.
//
// Deprecated: Use the entries of Record.Streams.
type Recorded struct {
	Step   int
	Warmup bool
	Open   func() (probe.Trace, error)
}

// entries returns the record's requests. Requests comes first, since a program that changes it does not know Streams.
func (r Record) entries() []*probe.Entry {
	if r.Requests == nil {
		return r.Streams.Entries()
	}
	var streams probe.Collection
	for _, request := range r.Requests {
		position := probe.RunPosition{Step: request.Step, Warmup: request.Warmup}
		streams.AddStored(probe.Entry{InRun: position}, request.Open)
	}
	return streams.Entries()
}
