package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A tally adds up one step's finished requests in constant memory.
type tally struct {
	step       Step
	slo        probe.SLO
	outside    Outside
	start, end time.Time
	requests   Requests
	cut        int // requests of a replayed run whose recordings stop before they ended
	generating int // requests that gave a first token

	outputTokens, inputTokens, windowMs, windowTokens float64
	estimated                                         bool
	sources, findings                                 map[string]int
	failures                                          map[string]Failure

	ttft, firstAnswer, e2e, tpot, gaps, itl, decodeRate, e2eRate sampler
	input, cached, output, warmupTTFT, streamTPOT, lag           sampler
}

func newTally(step Step, slo probe.SLO) *tally {
	return &tally{
		step: step, slo: slo, sources: map[string]int{}, findings: map[string]int{}, failures: map[string]Failure{},
		outside: Outside{unknownServer("the step has not ended"), probe.Unknown("the step has not ended")},
	}
}

func (t *tally) add(r *probe.Report, warmup bool) {
	switch {
	case warmup:
		t.requests.Warmup++
		t.warmupTTFT.addFigure(r.Metrics.TTFT)
		return
	case r.Ending.Detail == probe.CutRecording:
		t.cut++
		return
	case r.Ending.Kind == probe.WasCancelled:
		t.requests.Cancelled++
		return
	}
	started := r.Trace.Header.Started.Round(0) // as a recording has it
	if t.start.IsZero() || started.Before(t.start) {
		t.start = started
	}
	if ended := started.Add(r.Trace.Duration()); ended.After(t.end) {
		t.end = ended
	}
	if r.Tokens.Output.Value > 0 {
		t.generating++
	}
	for _, finding := range r.Findings {
		t.findings[finding.ID]++
	}
	if r.Ending.Kind == probe.Complete {
		t.addSuccess(r)
		return
	}
	t.requests.Failed++
	cause := causeOf(r.Ending)
	t.failures[cause] = Failure{cause, t.failures[cause].Count + 1, min(cmp.Or(t.failures[cause].Example, r.Ending.Detail), r.Ending.Detail)}
}

const outOfFiles = "out of file descriptors"

func causeOf(e probe.Ending) string {
	switch {
	case e.Status >= 300:
		return fmt.Sprintf("HTTP %d", e.Status)
	case e.Kind == probe.UnknownEnding:
		return "unknown format"
	case e.Kind != probe.Failed:
		return e.Kind
	case e.Status != 0:
		return "error in the stream"
	case strings.HasPrefix(e.Detail, outOfFiles):
		return outOfFiles
	}
	return "no response"
}

func (t *tally) addSuccess(r *probe.Report) {
	m := r.Metrics
	t.requests.OK++
	if missed, _ := t.slo.Check(r); len(missed) == 0 {
		t.requests.Good++
	}
	if m.TPOT.Known {
		t.windowMs, t.windowTokens = t.windowMs+r.Window.Span.Value, t.windowTokens+r.Window.Tokens.Value-1
	} else {
		t.requests.WithoutTPOT++
	}
	if output := r.Tokens.Output; output.Known {
		t.outputTokens, t.estimated = t.outputTokens+output.Value, t.estimated || output.Estimated
		t.sources[output.Source]++
	}
	t.inputTokens += r.Tokens.Input.Value
	for into, figure := range map[*sampler]probe.Figure{
		&t.ttft: m.TTFT, &t.firstAnswer: m.FirstAnswer, &t.e2e: m.E2E, &t.tpot: m.TPOT, &t.decodeRate: m.DecodeRate, &t.e2eRate: m.E2ERate,
		&t.input: r.Tokens.Input, &t.cached: r.Tokens.Cached, &t.output: r.Tokens.Output, &t.streamTPOT: r.Server.TPOT,
	} {
		into.addFigure(figure)
	}
	t.gaps.add(r.Gaps.Samples...)
	t.itl.add(r.ITL.Samples...)
	t.lag.add(r.Lag.Samples...)
}

func (t *tally) window() float64 { return t.end.Sub(t.start).Seconds() }

func (t *tally) perSecond(count float64, estimated bool) probe.Figure {
	if t.window() <= 0 {
		return probe.Unknown("no request has ended")
	}
	return probe.Figure{Value: count / t.window(), Known: true, Estimated: estimated}
}

// snapshot returns a copy that later requests do not change. It is quick, so that the slow summary can be made unlocked.
func (t *tally) snapshot() *tally {
	c := *t
	c.sources, c.findings, c.failures = maps.Clone(t.sources), maps.Clone(t.findings), maps.Clone(t.failures)
	for _, s := range []*sampler{
		&c.ttft, &c.firstAnswer, &c.e2e, &c.tpot, &c.gaps, &c.itl, &c.decodeRate, &c.e2eRate,
		&c.input, &c.cached, &c.output, &c.warmupTTFT, &c.streamTPOT, &c.lag,
	} {
		if s.sketch != nil { // the exact samples only grow, and so can be shared
			s.sketch = s.sketch.Copy()
		}
	}
	return &c
}

// run summarises a snapshot.
func (t *tally) run() Run {
	r := Run{
		Step: t.step, Window: t.window(), Requests: t.requests, Outside: t.outside,
		OutputRate: t.perSecond(t.outputTokens, t.estimated), TotalRate: t.perSecond(t.outputTokens+t.inputTokens, t.estimated),
		RequestRate: t.perSecond(float64(t.requests.OK), false), Goodput: t.perSecond(float64(t.requests.Good), false),
		OutputTotal: probe.Figure{Value: t.outputTokens, Known: true, Estimated: t.estimated},
		TTFT:        t.ttft.distribution(), FirstAnswer: t.firstAnswer.distribution(), E2E: t.e2e.distribution(),
		TPOT: t.tpot.distribution(), Gaps: t.gaps.distribution(), ITL: t.itl.distribution(),
		DecodeRate: t.decodeRate.distribution(), E2ERate: t.e2eRate.distribution(),
		Input: t.input.distribution(), Cached: t.cached.distribution(), Output: t.output.distribution(),
		WarmupTTFT: t.warmupTTFT.distribution(), StreamTPOT: t.streamTPOT.distribution(),
		CountSources: t.sources, Findings: t.findings,
		Failures: slices.AppendSeq([]Failure{}, maps.Values(t.failures)),
	}
	slices.SortFunc(r.Failures, func(a, b Failure) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	if t.slo == nil {
		r.Goodput = probe.Unknown("no --slo was given")
	}
	if t.input.leftOut > 0 {
		r.TotalRate = probe.Unknown("no input count for " + units.Count(t.input.leftOut, "request"))
	}
	r.MeanTPOT, r.PooledTPOT = probe.Unknown("no request has a TPOT"), probe.Unknown("no request has a TPOT")
	if r.TPOT.N > 0 {
		r.MeanTPOT = probe.Figure{Value: r.TPOT.Mean, Known: true, Estimated: r.TPOT.Estimated}
		r.PooledTPOT = probe.Figure{Value: t.windowMs / t.windowTokens, Known: true, Estimated: r.TPOT.Estimated}
	}
	if max(r.ITL.N, r.Gaps.N, t.requests.OK) > exactSamples {
		r.PercentileError = sketchError
	}
	r.Warnings = t.warnings(r.TPOT.P50)
	return r
}

// tooLate is more than scheduling explains, in milliseconds.
const tooLate = 20

func (t *tally) warnings(tpot float64) []string {
	warnings := []string{}
	if late := t.outside.SendLate; late.Value > tooLate {
		warnings = append(warnings, "tokbeat fell behind: it sent requests up to "+units.Time(late.Value)+" late (p99), and that wait is inside TTFT")
	}
	// One read in a hundred that is a whole token late moves the gaps' p99.
	if lag := t.lag.distribution(); t.findings["observer-lag"] > 0 || lag.P99 > max(tooLate, tpot) {
		warnings = append(warnings, "tokbeat fell behind: it read up to "+units.Time(lag.Max)+" late, so the longer gaps may be its own")
	}
	if n := t.requests.Cancelled; n > 0 {
		warnings = append(warnings, units.Count(n, "request")+" in flight at the interrupt left out, so throughput is understated")
	}
	return warnings
}
