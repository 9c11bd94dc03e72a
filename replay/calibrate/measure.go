package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/units"
)

const (
	chunkCount = 150
	firstWait  = 50 * time.Millisecond
	// heldAfterMs is the shortest of gapsMs. A chunk that is delayed for longer was held, and not just forwarded.
	heldAfterMs = 5

	chunkFormat = `data: {"id":"calibrate","object":"chat.completion.chunk","model":"calibrate",` +
		`"choices":[{"index":0,"delta":{"content":"%03d"},"finish_reason":null}]}` + "\n\n"
	lastEvents = `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
)

// gapsMs repeat through the stream. They are uneven, so that a path which evens them out is noticed too.
var gapsMs = []time.Duration{10, 5, 20, 10, 15, 10, 30, 10}

// knownStream has one read for each chunk, and then one that ends the stream.
func knownStream() probe.Trace {
	var trace probe.Trace
	at := firstWait
	for i := range chunkCount {
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: fmt.Sprintf(chunkFormat, i)})
		at += gapsMs[i%len(gapsMs)] * time.Millisecond
	}
	trace.Reads = append(trace.Reads, probe.Read{At: at, Data: lastEvents})
	return trace
}

// A sendLog holds when each read of knownStream really left the server, which its timer only approximates.
type sendLog struct {
	mu     sync.Mutex
	sentAt [chunkCount + 1]time.Time
}

func (l *sendLog) record(read int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sentAt[read] = time.Now()
}

var errNotReached = errors.New("the request did not arrive")

// measure asks for the stream through a client.
func (l *sendLog) measure(ctx context.Context, c *client.Client) (Path, error) {
	var stream probe.Stream
	c.Send(ctx, client.Call{Prompt: "calibrate"}, &stream, nil)
	report := stream.Report()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := checkArrival(report, l.sentAt[0]); err != nil {
		return Path{}, err
	}
	return comparePath(report, l.sentAt[:]), nil
}

// checkArrival fails unless a report is of the whole of knownStream, sent in answer to the report's own request.
func checkArrival(report *probe.Report, firstSentAt time.Time) error {
	arrived, detail := report.Counts.OutputEvents, report.Ending.Detail
	switch {
	case firstSentAt.Before(report.Trace.Header.Started):
		return fmt.Errorf("%w (%s)", errNotReached, cmp.Or(detail, "the reply came from another server"))
	case report.Ending.Kind != probe.Complete:
		return fmt.Errorf("the stream broke off after %d of %d events (%s)", arrived, chunkCount, detail)
	case arrived != chunkCount:
		return fmt.Errorf("%d events were sent and %d arrived, so the path rewrites the stream", chunkCount, arrived)
	}
	return nil
}

// comparePath sets the time at which each chunk arrived against the time at which it was sent.
func comparePath(report *probe.Report, sentAt []time.Time) Path {
	path := Path{URL: report.Request.URL, Clock: report.Clock, Findings: report.Findings, Report: report}
	var delays, gapErrors []float64
	for i := range report.Counts.Events {
		event := report.Event(i)
		if !event.IsOutput() {
			continue
		}
		arrivedAt := report.Trace.Header.Started.Add(event.At)
		delay := units.Ms(arrivedAt.Sub(sentAt[len(delays)]))
		if event.HasGap {
			gapErrors = append(gapErrors, math.Abs(delay-delays[len(delays)-1]))
		}
		if event.HasGap && event.Gap == 0 {
			path.Merged++
		}
		if delay > heldAfterMs {
			path.Held++
		}
		delays = append(delays, max(0, delay))
	}
	path.Events, path.GapError, path.Delay = len(delays), probe.Summarise(gapErrors), probe.Summarise(delays)
	return path
}
