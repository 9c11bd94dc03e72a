package probe

import (
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// diagnose hands the rules what they may judge by.
func (a *analysis) diagnose() {
	w := a.Window
	evidence := diagnose.Evidence{
		Finished:    a.log.End != nil || a.facts.Finish != "" || a.facts.Terminated,
		FromRequest: a.Timed() && a.Origin != OriginUnknown,
		ServerClock: a.Clock == ClockServer, KernelClock: a.Clock == ClockKernel,
		Encoding: a.log.encoding(), Whole: a.facts.Whole,

		OutputEvents: a.output.count, MultiTokenEvents: a.Counts.MultiTokenEvents, ToolCalls: a.facts.ToolCalls,
		Hidden: w.Hidden, Output: int(a.Tokens.Output.Value), WindowTokens: int(w.Tokens.Value),
		WindowEstimate: w.estimate, WindowEvents: w.events,
		CountIsServers: w.Tokens.Source == SourceServer && !a.oneToOne,

		TTFT: a.Metrics.TTFT.Value, Load: a.Server.Load.Value, Queue: a.Server.Queue.Value,
		Truncated: a.Ending.Kind == Truncated && !a.unrecognised(), Failed: a.Ending.Kind == Failed,
		Status: a.Ending.Status, Detail: a.Ending.Detail, Idle: -1,
	}
	if a.Timed() {
		evidence.Arrivals = a.arrivals
		evidence.End = units.Ms(a.log.Duration())
		if reads := a.log.Reads; len(reads) > 0 {
			evidence.Idle = evidence.End - units.Ms(reads[len(reads)-1].At)
		}
	}
	if first := a.emptyReasoning.first; first != nil && a.output.first != nil {
		evidence.FirstEmpty, evidence.EmptyLead = units.Ms(first.At), units.Ms(a.output.first.At-first.At)
	}
	if c := a.connection(); c != nil {
		evidence.DNS, evidence.Connect, evidence.TLS = units.Ms(c.DNS), units.Ms(c.Connect), units.Ms(c.TLS)
	}

	a.Findings = []Finding{}
	for _, finding := range diagnose.Findings(evidence) {
		a.Findings = append(a.Findings, Finding(finding))
		if finding.ID == diagnose.Buffered {
			a.addRateCaveat("the stream was buffered, so this is the speed of delivery and not of generation")
		}
	}
}

// Verdict is the report in one sentence, and whether it names a problem.
func (r *Report) Verdict() (sentence string, problem bool) {
	for _, finding := range r.Findings {
		if finding.IsProblem() {
			return finding.Summary, true
		}
	}
	delay := r.Metrics.SmoothingDelay
	switch {
	case r.Ending.Kind == TimedOut:
		return "Timed out: " + r.Ending.Detail + ".", true
	case r.Ending.Kind == WasCancelled:
		return "Cancelled before the reply was complete.", false
	case !delay.Known:
		return "Smoothness is unknown: " + delay.Reason + ".", false
	case delay.Value < 1:
		return "Smooth. The tokens came at an even pace.", false
	}
	return "Smooth. A " + units.Time(delay.Value) + " buffer would hide every gap.", false
}
