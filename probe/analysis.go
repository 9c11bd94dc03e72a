package probe

import (
	"slices"

	"tokbeat/probe/internal/diagnose"
)

// analyse makes a report in stages. Each stage is a function of its arguments and changes none of them,
// so the calls below show all that a stage depends on.
func analyse(state *streamState) *Report {
	s := surveyEvents(state)
	ending := findEnding(s)
	ledger := countTokens(s)
	window := withoutUntimedChunks(s, *chooseWindow(s, ledger.Output))
	timing := timeChunks(s, window)
	decoding := measureDecoding(s, window, timing)
	metrics := measureMetrics(s, window, decoding)
	server := serverTimes(s.facts)
	evidence := gatherEvidence(s, ending, window, timing, metrics, server)
	findings := diagnose.Findings(evidence)
	calls, callEvents := joinToolCalls(s)

	for _, finding := range findings {
		metrics = metrics.withRateCaveat(finding.RateCaveat)
	}
	ledger.Explanation = explainLedger(s, window, timing.multiTokenEvents)
	gaps := timing.gaps
	if gaps.N == 0 {
		gaps.Reason = decoding.span.Reason
	}
	return creditBenchmark(&Report{
		Schema:    Schema,
		Dialect:   s.dialect(),
		Clock:     s.Header.Clock,
		Origin:    s.Header.Origin,
		Remarks:   listRemarks(s),
		Request:   summariseRequest(s.Header, s.facts.Model),
		Hops:      publicHops(evidence.Path.Hops),
		Ending:    ending,
		Answer:    s.texts[answerChannel],
		Reasoning: s.texts[reasoningChannel],
		Counts:    s.counts(timing.multiTokenEvents),
		Tokens:    ledger,
		Window:    window.public(decoding),
		Metrics:   metrics,
		Why:       explainRates(s, window, decoding.start, metrics),
		Gaps:      gaps,
		ITL:       decoding.itl,
		Lag:       measureLag(s.Reads),
		Server:    server,
		Wait:      waitPhases(metrics.TTFT, s.connection(), server),
		Tools:     toolRows(s, ledger.Output, window.hasHiddenReasoning),
		Findings:  publicFindings(findings),

		TextField:  s.facts.Fields.Path(),
		RequestIDs: findRequestIDs(s.Response),
		ResponseID: s.facts.ResponseID,
		ToolCalls:  calls,
		Marks:      sortedMarks(s.Header.Marks),
		IsWhole:    s.facts.Whole,
		Trace:      s.Trace,

		callEvents:   callEvents,
		started:      s.Header.Started,
		events:       slices.Clip(s.events),
		scope:        window.windowScope,
		lacksText:    s.textlessChunks > 0,
		finalSilence: finalSilence(s, ending),
	})
}
