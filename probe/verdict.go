package probe

import (
	"cmp"
	"fmt"
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// The kinds of verdict.
const (
	VerdictProblem = "problem" // a finding is a problem, or the request timed out
	VerdictUneven  = "uneven"  // there is no problem, but a reader would notice something
	VerdictSmooth  = "smooth"  // a reader would notice nothing once the text had begun
	VerdictUnknown = "unknown" // there are too few chunks, or no times
)

// A Verdict is a report in one sentence.
type Verdict struct {
	Kind string `json:"kind"`
	Text string `json:"text"`

	// Problem and Smooth say whether Kind is VerdictProblem or VerdictSmooth.
	Problem bool `json:"-"`
	Smooth  bool `json:"-"`
}

// Verdict names the first problem, if there is one, and otherwise says how evenly the text came.
func (r *Report) Verdict() Verdict {
	kind, text := VerdictProblem, r.firstProblem()
	if text == "" {
		kind, text = r.judgeSmoothness()
	}
	if r.Trace.Header.MayLackLines {
		text += " Lines may be missing."
	}
	return Verdict{Kind: kind, Text: text, Problem: kind == VerdictProblem, Smooth: kind == VerdictSmooth}
}

func (r *Report) firstProblem() string {
	first := slices.IndexFunc(r.Findings, Finding.IsProblem)
	switch {
	case first < 0 && r.Ending.Kind == TimedOut:
		return "Timed out: " + r.Ending.Detail + "."
	case first < 0:
		return ""
	}
	var stalls []diagnose.Pause // Stalls with a backlog and stalls without one are in separate findings.
	for _, finding := range r.Findings {
		for _, pause := range finding.Pauses {
			if finding.ID == diagnose.Stall {
				stalls = append(stalls, diagnose.Pause(pause))
			}
		}
	}
	if r.Findings[first].ID != diagnose.Stall || len(stalls) < 2 {
		return r.Findings[first].Summary
	}
	slices.SortFunc(stalls, func(a, b diagnose.Pause) int { return cmp.Compare(a.At, b.At) })
	return diagnose.SummariseStalls(stalls)
}

func (r *Report) judgeSmoothness() (kind, text string) {
	rate, longest := r.Metrics.DecodeRate, units.Time(r.Gaps.Max)
	speedup, spedUp := r.Finding(diagnose.Speedup)
	tool, _ := r.Finding(diagnose.ServerTool)
	_, batched := r.Finding(diagnose.Batched)
	switch {
	case spedUp:
		return VerdictUneven, speedup.Summary
	case len(tool.Pauses) > 0:
		return VerdictUneven, tool.Summary
	case r.Ending.Kind == WasCancelled && r.Gaps.N < diagnose.EnoughGaps:
		return VerdictUnknown, "Cancelled before the reply was complete."
	case !rate.Known && !r.lacksOnlyCounts():
		return VerdictUnknown, "Smoothness is unknown: " + rate.Reason + "."
	case r.Gaps.N < diagnose.EnoughGaps:
		return VerdictUnknown, "Too few chunks to judge. The longest gap is " + longest + "."
	}
	speed := units.StreamRate(rate.Value, rate.Estimated) + " tok/s"
	if !rate.Known {
		speed = "a median gap of " + units.Time(r.Gaps.P50)
	}
	kind, text = VerdictSmooth, fmt.Sprintf("Smooth%s: %s, and no gap over %s", r.verdictScope(), speed, longest)
	if diagnose.IsNoticed(r.Gaps.Max, r.Gaps.P75, batched) {
		kind, text = VerdictUneven, fmt.Sprintf("Uneven%s: %s, with gaps of up to %s", r.verdictScope(), speed, longest)
	}
	if wait := r.Metrics.TTFT; wait.Known && wait.Value >= diagnose.LongWait {
		text += ", after a wait of " + units.Time(wait.Value)
	}
	return kind, text + "."
}

// lacksOnlyCounts reports whether the stream has gaps to judge by, though it has no token count to give a rate.
func (r *Report) lacksOnlyCounts() bool { return !r.Window.Tokens.Known && r.Gaps.Max > 0 }

// verdictScope says what a verdict is limited to, if anything.
func (r *Report) verdictScope() string {
	switch {
	case r.Ending.Kind == WasCancelled:
		return " until cancelled"
	case r.Clock == ClockServer:
		return " at the server"
	case r.Window.Untimed > 0:
		return " where timed"
	}
	return ""
}
