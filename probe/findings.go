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
		Tick: units.Ms(a.log.Header.Tick), Encoding: a.log.encoding(), Whole: a.facts.Whole,

		OutputEvents: a.output.count, MultiTokenEvents: a.Counts.MultiTokenEvents, ToolCalls: a.facts.ToolCalls,
		Hidden: w.Hidden, Output: int(a.Tokens.Output.Value), WindowTokens: int(w.Tokens.Value),
		WindowEstimate: w.estimate, WindowEvents: w.events,
		CountIsServers: w.Tokens.Source == SourceServer && !a.oneToOne,

		TTFT: a.Metrics.TTFT.Value, Load: a.Server.Load.Value, Queue: a.Server.Queue.Value,
		Truncated: a.Ending.Kind == Truncated && !a.unrecognised(), Failed: a.Ending.Kind == Failed,
		RecordingCut: a.Ending.Detail == CutRecording, Status: a.Ending.Status, Detail: a.Ending.Detail, Idle: -1,
	}
	if a.Timed() {
		evidence.Arrivals = a.arrivals
		evidence.End = units.Ms(a.log.Duration())
		if a.log.End != nil && a.Ending.Kind != Complete && a.output.last != nil {
			a.silence = evidence.End - units.Ms(a.output.last.At)
		}
		if a.Ending.Kind == TimedOut || a.Ending.Kind == WasCancelled { // any other ending has a finding that tells of it
			evidence.Abandoned = a.silence
		}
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

// A Verdict is a report in one sentence. One that is neither a problem nor smooth says why it cannot tell.
type Verdict struct {
	Text            string
	Problem, Smooth bool
}

// Verdict names the first problem, if there is one.
func (r *Report) Verdict() Verdict {
	for _, finding := range r.Findings {
		if finding.IsProblem() {
			return Verdict{Text: finding.Summary, Problem: true}
		}
	}
	switch delay := r.Metrics.SmoothingDelay; {
	case r.Ending.Kind == TimedOut:
		return Verdict{Text: "Timed out: " + r.Ending.Detail + ".", Problem: true}
	case r.Ending.Kind == WasCancelled:
		return Verdict{Text: "Cancelled before the reply was complete."}
	case !delay.Known:
		return Verdict{Text: "Smoothness is unknown: " + delay.Reason + "."}
	case r.Gaps.N < diagnose.EnoughGaps:
		return Verdict{Text: "Too few chunks to judge. The longest gap is " + units.Time(r.Gaps.Max) + "."}
	case delay.Value < 1:
		return Verdict{Text: "Smooth. The tokens came at an even pace.", Smooth: true}
	default:
		return Verdict{Text: "Smooth. A " + units.Time(delay.Value) + " buffer would hide every gap.", Smooth: true}
	}
}
