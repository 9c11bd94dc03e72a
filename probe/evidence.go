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

// evidence gathers what the rules may judge by.
func (a *analysis) evidence() diagnose.Evidence {
	w := a.Window
	evidence := diagnose.Evidence{
		Finished:    a.log.End != nil || a.facts.Finish != "" || a.facts.Terminated,
		NotStreamed: a.facts.Whole,
		Clock: diagnose.Clock{
			Timed: a.Timed(), Server: a.Clock == ClockServer, Kernel: a.Clock == ClockKernel, Tick: units.Ms(a.log.Header.Tick),
		},
		Counts: diagnose.Counts{
			OutputEvents: a.output.count, MultiTokenEvents: a.Counts.MultiTokenEvents, ToolCalls: a.facts.ToolCalls,
			Output: int(a.Tokens.Output.Value), Unstreamed: a.facts.Unstreamed.Value,
			WindowTokens: int(w.Tokens.Value), WindowEstimate: w.estimate, WindowEvents: w.events,
			HasHiddenReasoning: w.Hidden, HasUncheckedServerCount: a.hasUncheckedCount(), IsEstimate: w.Tokens.Estimated,
		},
		Server: diagnose.Server{
			Load: a.Server.Load.Value, Queue: a.Server.Queue.Value, Prefill: a.Server.Prefill.Value,
			Decode: a.Server.TPOT.Value * max(0, w.Tokens.Value-1), StampedSpan: a.stampedSpan(),
		},
		Ending: diagnose.Ending{
			Truncated: a.Ending.Kind == Truncated, Failed: a.Ending.Kind == Failed,
			RecordingCut: a.Ending.Detail == CutRecording, Status: a.Ending.Status, Detail: a.Ending.Detail, Idle: -1,
		},
		Path: a.path(), Wait: a.wait(),
	}
	for _, fault := range a.faults() {
		evidence.Faults = append(evidence.Faults, diagnose.Fault{Fault: fault, At: units.Ms(a.events[fault.Event-1].At)})
	}
	if a.Timed() {
		evidence.Arrivals, evidence.Activities = a.arrivals, a.activities()
		if a.facts.Summarised && a.awaitsUsage() {
			leaveOutReasoning(&evidence)
		}
		a.timeEnding(&evidence.Ending, evidence.Activities)
	}
	return evidence
}

// awaitsUsage reports whether the stream has not come to the count that would show hidden reasoning.
func (a *analysis) awaitsUsage() bool {
	return !a.Window.Hidden && a.Tokens.Output.Source != SourceServer && a.Ending.Kind != Complete
}

// leaveOutReasoning narrows the evidence as the usage will, since a summary's pace is not the model's.
func leaveOutReasoning(e *diagnose.Evidence) {
	e.Arrivals = slices.DeleteFunc(slices.Clone(e.Arrivals), func(a diagnose.Arrival) bool { return a.Channel == KindReasoning })
	e.Counts.WindowEvents, e.Counts.WindowTokens = 0, 0
	for _, arrival := range e.Arrivals {
		e.Counts.WindowEvents += arrival.Events
		e.Counts.WindowTokens += arrival.Tokens
	}
}

func (a *analysis) path() diagnose.Path {
	headers, connection := cmp.Or(a.log.Response, &Response{}).Headers, cmp.Or(a.connection(), &Connection{})
	asked := strings.ToLower(a.Request.AcceptEncoding)
	return diagnose.Path{
		Hops: hops.Seen(headers), AtVendor: hops.IsVendor(a.Request.URL) && !connection.Proxied,
		Encoding: a.log.encoding(), AskedForCompression: asked != "" && asked != "identity",
		VariesByEncoding: strings.Contains(strings.ToLower(headers["vary"]), "accept-encoding"),
		ForbidsBuffering: strings.HasPrefix(strings.ToLower(headers["x-accel-buffering"]), "no"),
	}
}

func (a *analysis) wait() diagnose.Wait {
	wait := diagnose.Wait{TTFT: a.Metrics.TTFT.Value, Headers: a.Metrics.Headers.Value}
	if a.Origin == OriginUnknown && len(a.events) > 0 {
		wait.Start = units.Ms(a.events[0].At)
		if response := a.log.Response; response != nil && !response.Untimed {
			wait.Start = units.Ms(response.At)
		}
	}
	if first := a.emptyReasoning.first; first != nil && a.output.first != nil {
		wait.FirstEmpty, wait.EmptyLead = units.Ms(first.At), units.Ms(a.output.first.At-first.At)
	}
	if c := a.connection(); c != nil {
		wait.DNS, wait.Connect, wait.TLS = units.Ms(c.DNS), units.Ms(c.Connect), units.Ms(c.TLS)
	}
	return wait
}

// stampedSpan is the decode window by the times that the server wrote into its events, or 0 if they make no clock.
func (a *analysis) stampedSpan() float64 {
	if a.output.first == nil || a.output.first.createdAt == 0 {
		return 0
	}
	var first, last int64
	advances := 0
	for i := range a.events {
		if e := &a.events[i]; a.inWindow(e) && e.createdAt > last {
			first, last, advances = cmp.Or(first, e.createdAt), e.createdAt, advances+1
		}
	}
	if 2*advances <= a.Window.events { // some relays give every event the same time, or whole seconds
		return 0
	}
	return units.Ms(time.Duration(last - first))
}

// activities lists the server's tool runs, hidden reasoning and unread output, in the order of their ends.
func (a *analysis) activities() []diagnose.Activity {
	activities := slices.Concat(a.toolRuns(), a.hiddenReasoningRuns(), a.unreadRuns())
	slices.SortStableFunc(activities, func(a, b diagnose.Activity) int { return cmp.Compare(a.To, b.To) })
	return activities
}

// toolRuns pairs each end with its start. A run that has not ended lasts as long as the stream.
func (a *analysis) toolRuns() (runs []diagnose.Activity) {
	const mostOpen, longestName = 64, 60
	var open []atEvent[wire.ServerTool]
	finish := func(start atEvent[wire.ServerTool], at time.Duration) {
		name := cmp.Or(shorten(start.value.Name, longestName), "a tool")
		runs = append(runs, diagnose.Activity{Tool: name, From: units.Ms(a.events[start.seq-1].At), To: units.Ms(at)})
	}
	for _, mark := range a.log.serverTools {
		if !mark.value.Ends {
			open = append(open[max(0, len(open)-mostOpen):], mark)
			continue
		}
		if i := slices.IndexFunc(open, func(start atEvent[wire.ServerTool]) bool {
			return start.value.ID == mark.value.ID || start.value.ID == "" || mark.value.ID == ""
		}); i >= 0 {
			finish(open[i], a.events[mark.seq-1].At)
			open = slices.Delete(open, i, i+1)
		}
	}
	if a.facts.Finish != "" { // those still open have ended, in a form that is not known
		return runs
	}
	for _, start := range open {
		finish(start, a.log.Duration())
	}
	return runs
}

// hiddenReasoningRuns gives one activity for the reasoning events between any two events that show the model's pace.
// Until the usage says whether reasoning was hidden, it takes two such events to mark some.
func (a *analysis) hiddenReasoningRuns() (runs []diagnose.Activity) {
	if !a.Window.Hidden && !a.awaitsUsage() {
		return nil
	}
	running := false
	for i := range a.events {
		switch e := &a.events[i]; {
		case a.inWindow(e) && (e.isVisible() || !a.facts.Summarised):
			running = false
		case e.Kind == KindReasoning && running:
			runs[len(runs)-1].To = units.Ms(e.At)
		case e.Kind == KindReasoning:
			runs, running = append(runs, diagnose.Activity{From: units.Ms(e.At), To: units.Ms(e.At)}), true
		}
	}
	return slices.DeleteFunc(runs, func(run diagnose.Activity) bool { return !a.Window.Hidden && run.From == run.To })
}

// timeEnding measures what came after the last output.
func (a *analysis) timeEnding(ending *diagnose.Ending, activities []diagnose.Activity) {
	ending.At = units.Ms(a.log.Duration())
	if reads := a.log.Reads; len(reads) > 0 {
		ending.Idle = ending.At - units.Ms(reads[len(reads)-1].At)
	}
	switch kind := a.Ending.Kind; {
	case a.output.last == nil:
	case kind == Complete || kind == Streaming && (a.facts.Finish != "" || a.facts.Terminated):
		ending.BeforeFinish = a.finishPause(activities)
	case kind == TimedOut || kind == WasCancelled: // any other ending has a finding that tells of it
		ending.Abandoned = a.silence
	}
}

// finishPause runs from the last sign of output to the terminator or, if there is none, to the end of the body.
func (a *analysis) finishPause(activities []diagnose.Activity) diagnose.Pause {
	last := a.events[len(a.events)-1].Seq
	pause := diagnose.Pause{At: units.Ms(a.log.Duration()), Channel: a.output.last.Kind, Event: last}
	if i := slices.IndexFunc(a.log.facts, func(f atEvent[wire.Facts]) bool { return f.value.Terminated }); i >= 0 {
		terminator := a.events[a.log.facts[i].seq-1]
		pause.At, pause.Event = units.Ms(terminator.At), terminator.Seq
	}
	from := a.output.last.At
	hadOtherOutput := a.facts.Unstreamed.Value > 0 || a.unreadInWindow().count > 0
	for _, e := range a.events[a.output.last.Seq:] {
		if e.hasUnreadOutput && (hadOtherOutput || e.Kind != string(wire.Finish)) {
			from = e.At
		}
	}
	pause.Length = pause.At - units.Ms(from)
	if len(activities) > 0 {
		pause.Length = min(pause.Length, pause.At-activities[len(activities)-1].To)
	}
	if a.Clock != ClockKernel { // only the kernel's stamp is right however late it is read
		pause.Length -= units.Ms(a.log.Reads[a.events[pause.Event-1].Read-1].Lag)
	}
	return pause
}
