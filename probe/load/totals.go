package load

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/secrets"
	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

// stepTotals adds up one step's finished requests in constant memory.
type stepTotals struct {
	step          Step
	slo           probe.SLO
	outside       Outside
	start, end    time.Time // of the step's window
	requests      Requests
	cutRecordings int // requests of a replayed run whose recordings stop before they ended
	withOutput    int // requests that gave a first token

	outputTokens, inputTokens float64
	outputIsEstimated         bool
	decodeMs, decodeTokens    float64 // the sums behind the pooled TPOT, which leave out each request's first token

	countSources map[string]int     // requests, by where their count of output tokens came from
	findings     map[string]int     // requests, by finding
	notes        map[string]int     // those of them in which the finding was only a note
	failures     map[string]Failure // by cause
	unseen       map[UnseenFinding]int

	ttft, firstAnswer, e2e, tpot, gaps, itl, decodeRate, e2eRate sampler
	input, cached, output, warmupTTFT, serverTPOT, readerLag     sampler
}

func newStepTotals(step Step, slo probe.SLO) *stepTotals {
	const notYet = "the step has not ended"
	return &stepTotals{
		step:         step,
		slo:          slo,
		outside:      Outside{Server: unknownServer(notYet), SendLate: probe.Unknown(notYet)},
		countSources: map[string]int{},
		findings:     map[string]int{},
		notes:        map[string]int{},
		failures:     map[string]Failure{},
		unseen:       map[UnseenFinding]int{},
	}
}

func (t *stepTotals) add(r *probe.Report, warmup bool) {
	if warmup {
		t.requests.Warmup++
		t.warmupTTFT.addFigure(r.Metrics.TTFT)
		return
	}
	switch outcomeOf(r.Ending) {
	case recordingCut:
		t.cutRecordings++
	case cancelled:
		t.requests.Cancelled++
	case succeeded:
		t.addMeasured(r)
		t.addSuccess(r)
	case failed:
		t.addMeasured(r)
		t.addFailure(r.Ending)
	}
}

// addMeasured does what successes and failures have in common: both widen the window, and both have findings.
func (t *stepTotals) addMeasured(r *probe.Report) {
	started := r.Trace.Header.Started.Round(0) // without the monotonic reading, which a recording lacks
	if t.start.IsZero() || started.Before(t.start) {
		t.start = started
	}
	if ended := started.Add(r.Trace.Duration()); ended.After(t.end) {
		t.end = ended
	}
	if r.Tokens.Output.Value > 0 {
		t.withOutput++
	}
	t.readerLag.Add(r.Lag.Samples...)
	for _, finding := range r.Findings {
		if t.findings[finding.ID]++; !finding.IsProblem() {
			t.notes[finding.ID]++
		}
	}
	for _, id := range probe.FindingIDs() {
		if reason := r.WhyUnseen(id); reason != "" {
			t.unseen[UnseenFinding{id, reason}]++
		}
	}
}

func (t *stepTotals) addFailure(ending probe.Ending) {
	t.requests.Failed++
	cause := failureCause(ending)
	// A stream that discards its bytes is searched only for its request's credentials, and an error may show others.
	ending.Detail = new(secrets.Set).Link(ending.Detail)
	if ending.Code == probe.EndAfterFoundField {
		ending.Detail += ". To count that as a success, name the field with --text-field"
	}
	earlier := t.failures[cause]
	// The example is the first in sort order, so that it does not depend on which request ended first.
	example := min(cmp.Or(earlier.Example, ending.Detail), ending.Detail)
	t.failures[cause] = Failure{Cause: cause, Count: earlier.Count + 1, Example: example}
}

func (t *stepTotals) addSuccess(r *probe.Report) {
	t.requests.OK++
	if missed, _ := t.slo.Check(r); len(missed) == 0 {
		t.requests.Good++
	}
	if r.Metrics.TPOT.Known {
		t.decodeMs += r.Window.Span.Value
		t.decodeTokens += r.Window.Tokens.Value - 1
	} else {
		t.requests.WithoutTPOT++
	}
	if output := r.TrustedOutput(); output.Known {
		t.outputTokens += output.Value
		t.outputIsEstimated = t.outputIsEstimated || output.Estimated
		t.countSources[output.Source]++
	}
	t.inputTokens += r.Tokens.Input.Value

	t.ttft.addFigure(r.Metrics.TTFT)
	t.firstAnswer.addFigure(r.Metrics.FirstAnswer)
	t.e2e.addFigure(r.Metrics.E2E)
	t.tpot.addFigure(r.Metrics.TPOT)
	t.decodeRate.addFigure(r.Metrics.DecodeRate)
	t.e2eRate.addFigure(r.Metrics.E2ERate)
	t.input.addFigure(r.Tokens.Input)
	t.cached.addFigure(r.Tokens.Cached)
	t.output.addFigure(r.TrustedOutput())
	t.serverTPOT.addFigure(r.Server.TPOT)
	t.gaps.Add(r.Gaps.Samples...)
	t.itl.Add(r.ITL.Samples...)
}

// window is the seconds from the step's first request to the end of its last.
func (t *stepTotals) window() float64 { return t.end.Sub(t.start).Seconds() }

func (t *stepTotals) perSecond(count float64, estimated bool) probe.Figure {
	if t.window() <= 0 {
		return probe.Unknown("no request has ended")
	}
	return probe.Figure{Value: count / t.window(), Known: true, Estimated: estimated}
}

// snapshot returns a copy that later requests do not change.
// It is quick, so that the monitor need not hold its lock while the slow result is worked out.
func (t *stepTotals) snapshot() *stepTotals {
	c := *t
	c.countSources, c.findings, c.failures = maps.Clone(t.countSources), maps.Clone(t.findings), maps.Clone(t.failures)
	c.unseen = maps.Clone(t.unseen)
	c.notes = maps.Clone(t.notes)
	for _, s := range []*sampler{
		&c.ttft, &c.firstAnswer, &c.e2e, &c.tpot, &c.gaps, &c.itl, &c.decodeRate, &c.e2eRate,
		&c.input, &c.cached, &c.output, &c.warmupTTFT, &c.serverTPOT, &c.readerLag,
	} {
		s.Sampler = s.Snapshot()
	}
	return &c
}

// ofSuccesses is the distribution of a figure that is taken from each successful request.
func (t *stepTotals) ofSuccesses(s *sampler) probe.Distribution {
	d := s.distribution()
	if t.requests.OK == 0 {
		d.Reason = "no request has succeeded"
	}
	return d
}

// result works out the step's figures. Call it on a snapshot.
func (t *stepTotals) result() StepResult {
	noTPOT := probe.Unknown("no request has a TPOT")
	r := StepResult{
		Step:     t.step,
		Window:   t.window(),
		Requests: t.requests,
		Outside:  t.outside,

		OutputRate:  t.perSecond(t.outputTokens, t.outputIsEstimated),
		TotalRate:   t.perSecond(t.outputTokens+t.inputTokens, t.outputIsEstimated),
		RequestRate: t.perSecond(float64(t.requests.OK), false),
		Goodput:     t.perSecond(float64(t.requests.Good), false),
		MeanTPOT:    noTPOT,
		PooledTPOT:  noTPOT,
		OutputTotal: probe.Figure{Value: t.outputTokens, Known: true, Estimated: t.outputIsEstimated},

		TTFT:        t.ofSuccesses(&t.ttft),
		FirstAnswer: t.ofSuccesses(&t.firstAnswer),
		E2E:         t.ofSuccesses(&t.e2e),
		TPOT:        t.ofSuccesses(&t.tpot),
		Gaps:        t.ofSuccesses(&t.gaps),
		ITL:         t.ofSuccesses(&t.itl),
		DecodeRate:  t.ofSuccesses(&t.decodeRate),
		E2ERate:     t.ofSuccesses(&t.e2eRate),
		Input:       t.ofSuccesses(&t.input),
		Cached:      t.ofSuccesses(&t.cached),
		Output:      t.ofSuccesses(&t.output),
		WarmupTTFT:  t.warmupTTFT.distribution(),
		StreamTPOT:  t.serverTPOT.distribution(),

		CountSources: t.countSources,
		Findings:     t.findings,
		Unseen:       t.unseen,
		notes:        t.notes,
		Failures:     t.commonestFailuresFirst(),
	}
	if t.slo == nil {
		r.Goodput = probe.Unknown("no --slo was given")
	}
	if t.input.leftOut > 0 {
		r.TotalRate = probe.Unknown("no input count for " + units.Count(t.input.leftOut, "request"))
	}
	if r.TPOT.N > 0 {
		r.MeanTPOT = probe.Figure{Value: r.TPOT.Mean, Known: true, Estimated: r.TPOT.Estimated}
		r.PooledTPOT = probe.Figure{Value: t.decodeMs / t.decodeTokens, Known: true, Estimated: r.TPOT.Estimated}
	}
	if max(r.ITL.N, r.Gaps.N, t.requests.OK) > stats.ExactSamples {
		r.PercentileError = stats.SketchError
	}
	r.Warnings = t.warnings(r.TPOT.P50, r.Gaps.Max)
	return r
}

func (t *stepTotals) commonestFailuresFirst() []Failure {
	failures := slices.AppendSeq([]Failure{}, maps.Values(t.failures))
	slices.SortFunc(failures, func(a, b Failure) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	return failures
}

// maxSchedulingDelayMs is the longest that an ordinary wait for a processor makes tokbeat late.
const maxSchedulingDelayMs = 20

// lagWarning claims no more for tokbeat's own lag than it can explain.
// A stream has a stall only if its own lag is too short to explain the pause, whatever the lag of the others.
func (t *stepTotals) lagWarning(lag, longestGap float64) string {
	late := "read up to " + units.Time(lag) + " late"
	switch {
	case t.findings[diagnose.Stall] > 0:
		return "tokbeat " + late + ", which does not explain the stalls"
	case !diagnose.LagExplains(lag, longestGap):
		return "tokbeat " + late + ", which does not explain the longest gap, of " + units.Time(longestGap)
	}
	return "tokbeat fell behind: it " + late + ", so the longer gaps may be its own"
}

// warnings say where tokbeat itself, and not the server, may have shaped the figures.
func (t *stepTotals) warnings(medianTPOT, longestGap float64) []string {
	warnings := []string{}
	if late := t.outside.SendLate.Value; late > maxSchedulingDelayMs {
		warnings = append(warnings,
			"tokbeat fell behind: it sent requests up to "+units.Time(late)+" late (p99), and that wait is inside TTFT")
	}
	// If one read in a hundred is a whole token's time late, that alone moves the p99 of the gaps.
	lag := t.readerLag.distribution()
	if t.findings["observer-lag"] > 0 || lag.P99 > max(maxSchedulingDelayMs, medianTPOT) {
		warnings = append(warnings, t.lagWarning(lag.Max, longestGap))
	}
	if n := t.requests.Cancelled; n > 0 {
		warnings = append(warnings,
			units.Count(n, "request")+" in flight at the interrupt left out, so throughput is understated")
	}
	return warnings
}
