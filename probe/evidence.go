package probe

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/hops"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// gatherEvidence puts the results of the earlier stages in the form that the rules of package diagnose judge by.
func gatherEvidence(
	s *survey, ending Ending, w *decodeWindow, timing chunkTiming, metrics Metrics, server ServerTimes,
) diagnose.Evidence {
	evidence := diagnose.Evidence{
		Finished:         s.End != nil || s.serverSaidFinished(),
		NotStreamed:      s.facts.Whole,
		AskedForNoStream: (s.facts.Whole || len(s.events) == 1) && s.askedForNoStream(),
		Clock:            clockEvidence(s),
		Path:             pathEvidence(s),
		Counts:           countEvidence(s, w, timing.multiTokenEvents),
		Wait:             waitEvidence(s, metrics),
		Server:           serverEvidence(s, w, server),
	}
	for _, fault := range findFaults(s, ending) {
		at := units.Ms(s.events[fault.Event-1].At)
		evidence.Faults = append(evidence.Faults, diagnose.Fault{Fault: fault, At: at})
	}
	if s.isTimed() {
		// Only the usage shows whether reasoning is hidden, and it comes last.
		awaitsUsage := w.output.Source != SourceServer && ending.Kind != Complete
		evidence.Arrivals, evidence.Activities = timing.arrivals, listActivities(s, w, awaitsUsage)
		if s.facts.Summarised && awaitsUsage {
			evidence.Arrivals, evidence.Counts = withoutReasoning(evidence.Arrivals, evidence.Counts)
		}
	}
	evidence.Ending = endingEvidence(s, ending, w, evidence.Activities)
	return evidence
}

// withoutReasoning narrows the window as the usage will when it comes, since a summary's pace is not the model's.
func withoutReasoning(arrivals []diagnose.Arrival, counts diagnose.Counts) ([]diagnose.Arrival, diagnose.Counts) {
	isReasoning := func(arrival diagnose.Arrival) bool { return arrival.Channel == KindReasoning }
	arrivals = slices.DeleteFunc(slices.Clone(arrivals), isReasoning)
	counts.WindowEvents, counts.WindowTokens = 0, 0
	for _, arrival := range arrivals {
		counts.WindowEvents += arrival.Events
		counts.WindowTokens += arrival.Tokens
	}
	return arrivals, counts
}

func clockEvidence(s *survey) diagnose.Clock {
	return diagnose.Clock{
		Timed:  s.isTimed(),
		Server: s.Header.Clock == ClockServer,
		Kernel: s.Header.Clock == ClockKernel,
		Tick:   units.Ms(s.Header.Tick),
	}
}

func pathEvidence(s *survey) diagnose.Path {
	request, headers := s.Header.Request, cmp.Or(s.Response, &Response{}).Headers
	accepted := strings.ToLower(request.Headers["accept-encoding"])
	return diagnose.Path{
		Hops:                hops.Seen(request.URL, headers),
		AtVendor:            hops.IsVendor(request.URL) && !s.connection().Proxied,
		Encoding:            s.contentEncoding(),
		AskedForCompression: accepted != "" && accepted != "identity",
		VariesByEncoding:    strings.Contains(strings.ToLower(headers["vary"]), "accept-encoding"),
		ForbidsBuffering:    strings.HasPrefix(strings.ToLower(headers["x-accel-buffering"]), "no"),
	}
}

func countEvidence(s *survey, w *decodeWindow, multiTokenEvents int) diagnose.Counts {
	return diagnose.Counts{
		OutputEvents:       s.chunks.count,
		MultiTokenEvents:   multiTokenEvents,
		Output:             int(w.output.Value),
		Unstreamed:         s.facts.Unstreamed.Value,
		WindowTokens:       int(w.tokens.Value),
		Unseen:             max(0, int(w.tokens.Value)-max(w.estimate, w.chunks)),
		WindowEvents:       w.chunks,
		HasHiddenReasoning: w.hasHiddenReasoning,
		Server:             w.serverCount,
		IsEstimate:         w.tokens.Estimated,
	}
}

func waitEvidence(s *survey, metrics Metrics) diagnose.Wait {
	wait := diagnose.Wait{TTFT: metrics.TTFT.Value, Headers: metrics.Headers.Value}
	if s.Header.Origin == OriginUnknown && len(s.events) > 0 {
		wait.Start = units.Ms(s.events[0].At)
		if s.Response != nil && !s.Response.Untimed {
			wait.Start = units.Ms(s.Response.At)
		}
	}
	if firstEmpty := s.emptyReasoning.first; firstEmpty != nil && s.chunks.count > 0 {
		wait.FirstEmpty, wait.EmptyLead = units.Ms(firstEmpty.At), units.Ms(s.chunks.first.At-firstEmpty.At)
	}
	connection := s.connection()
	wait.DNS, wait.Connect, wait.TLS = units.Ms(connection.DNS), units.Ms(connection.Connect), units.Ms(connection.TLS)
	return wait
}

func serverEvidence(s *survey, w *decodeWindow, server ServerTimes) diagnose.Server {
	return diagnose.Server{
		Load:        server.Load.Value,
		Queue:       server.Queue.Value,
		Prefill:     server.Prefill.Value,
		Decode:      server.TPOT.Value * max(0, w.tokens.Value-1, float64(w.serverCount.Tokens-1)),
		StampedSpan: spanByServerTimestamps(s, w),
	}
}

// spanByServerTimestamps is the decode window's length by the times that the server wrote into its events.
// It is 0 if there are none, or if they are too coarse to serve as a clock.
func spanByServerTimestamps(s *survey, w *decodeWindow) float64 {
	if s.chunks.count == 0 || s.chunks.first.createdAt == 0 {
		return 0
	}
	var first, last int64
	advances := 0
	for i := range s.events {
		if e := &s.events[i]; w.contains(e) && e.createdAt > last {
			first, last, advances = cmp.Or(first, e.createdAt), e.createdAt, advances+1
		}
	}
	if 2*advances <= w.chunks { // Some relays give every event the same time, or whole seconds.
		return 0
	}
	return units.Ms(time.Duration(last - first))
}

func endingEvidence(s *survey, ending Ending, w *decodeWindow, activities []diagnose.Activity) diagnose.Ending {
	evidence := diagnose.Ending{
		Truncated:    ending.Kind == Truncated,
		Failed:       ending.Kind == Failed,
		RecordingCut: ending.Code == EndRecordingCut,
		OverLimit:    ending.Code == EndOverLimit,
		HTMLPage:     ending.Code == EndHTMLPage,
		Unprocessed:  ending.Code == EndUnprocessed,
		Status:       ending.Status,
		Detail:       ending.Detail,
		Idle:         -1,
	}
	if !s.isTimed() {
		return evidence
	}
	evidence.At = units.Ms(s.Duration())
	if len(s.Reads) > 0 {
		evidence.Idle = evidence.At - units.Ms(s.Reads[len(s.Reads)-1].At)
	}
	switch kind := ending.Kind; {
	case s.chunks.count == 0:
	case kind == Complete || kind == Streaming && s.serverSaidFinished():
		evidence.BeforeFinish = pauseBeforeFinish(s, w, activities)
	case kind == TimedOut || kind == WasCancelled: // Any other ending has its own finding, which gives this time.
		evidence.Abandoned = finalSilence(s, ending)
	}
	return evidence
}

// pauseBeforeFinish runs from the last sign of output to the terminator or, if there is none, to the body's end.
func pauseBeforeFinish(s *survey, w *decodeWindow, activities []diagnose.Activity) diagnose.Pause {
	lastChunk := s.chunks.last
	pause := diagnose.Pause{At: units.Ms(s.Duration()), Channel: lastChunk.Kind, Event: len(s.events)}
	if seq, found := s.firstEventWhere(func(facts wire.Facts) bool { return facts.Terminated }); found {
		pause.At, pause.Event = units.Ms(s.events[seq-1].At), seq
	}
	// Finish events often carry fields that no dialect reads. They count as output only if the reply had such output.
	finishMayBeOutput := s.facts.Unstreamed.Value > 0 || unreadInWindow(s, w).count > 0
	from := lastChunk.At
	for _, e := range s.events[lastChunk.Seq:] {
		if e.hasUnreadOutput && (finishMayBeOutput || e.Kind != KindFinish) {
			from = e.At
		}
	}
	pause.Length = pause.At - units.Ms(from)
	if len(activities) > 0 {
		pause.Length = min(pause.Length, pause.At-activities[len(activities)-1].To)
	}
	if s.Header.Clock != ClockKernel { // Any other clock's time includes how late the read was collected.
		pause.Length -= units.Ms(s.Reads[s.events[pause.Event-1].Read-1].Lag)
	}
	return pause
}
