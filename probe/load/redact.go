package load

import (
	"slices"
	"strings"

	"tokbeat/probe"
)

// Redacted returns the result without any text that may quote a server or name a host other than the run's own.
// Its figures, the causes of its failures, its model and its note stay.
func (r Result) Redacted() Result {
	const redacted = "the reason has been redacted"
	r.Plan.URL, _, _ = strings.Cut(r.Plan.URL, "?")
	if r.Stop != "" && r.Stop != Interrupted {
		r.Stop = redacted
	}
	r.Runs = slices.Clone(r.Runs)
	for i := range r.Runs {
		step := &r.Runs[i]
		step.Failures = slices.Clone(step.Failures)
		for j := range step.Failures {
			step.Failures[j].Example = ""
		}
		server := &step.Server
		for _, figure := range []*probe.Figure{&server.TTFT, &server.TPOT, &server.OutputRate, &server.OutputTokens} {
			if !slices.Contains([]string{"", noMetricsURL, noCounter}, figure.Reason) {
				figure.Reason = redacted
			}
		}
	}
	return r
}
