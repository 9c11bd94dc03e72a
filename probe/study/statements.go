package study

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

var sideNames = [2]string{sideA: "A", sideB: "B"}

// deliveryFaults are the findings about how a stream arrives, by id. Each phrase follows a side's name in a sentence.
var deliveryFaults = map[string]string{
	diagnose.Buffered:      "delivers everything at once",
	diagnose.Bursty:        "delivers in bursts",
	diagnose.Stall:         "stalls",
	diagnose.FallingBehind: "falls behind",
	diagnose.NotStreamed:   "does not stream",
}

// deliveryFault returns the id of the report's first finding that is in deliveryFaults, or "" if it has none.
func deliveryFault(r *probe.Report) string {
	for _, finding := range r.Findings {
		if _, ok := deliveryFaults[finding.ID]; ok {
			return finding.ID
		}
	}
	return ""
}

// statements writes the conclusions: first a difference in delivery, then those in timing, then the crossover.
func (c *Comparison) statements() []string {
	var lines []string
	if faults := [2]string{deliveryFault(c.A), deliveryFault(c.B)}; faults[sideA] != faults[sideB] {
		side := sideB
		if faults[sideB] == "" {
			side = sideA
		}
		fault := sideNames[side] + " " + deliveryFaults[faults[side]]
		if c.hasSameGenerationTime() {
			return []string{"Same generation time, but " + fault + ": look at its path, not at its model."}
		}
		lines = append(lines, fault+", which also bends its TTFT and its decode rate.")
	}
	lines = append(lines, c.timingStatement())
	if tpot := c.Differences[tpotRow]; c.Crossover.Known && c.Differences[ttftRow].significant && tpot.significant {
		const format = "%s starts later, and finishes first for replies over %.0f tokens."
		lines = append(lines, fmt.Sprintf(format, tpot.quickerSide(), c.Crossover.Value))
	}
	return lines
}

// timingStatement lists the significant differences in TTFT, TPOT and E2E, or says why there are none.
func (c *Comparison) timingStatement() string {
	var clauses []string
	state := func(d Difference, format string) {
		if d.significant {
			clauses = append(clauses, fmt.Sprintf(format, d.quickerSide(), units.Time(d.size())))
		}
	}
	ttft, tpot := c.Differences[ttftRow], c.Differences[tpotRow]
	state(ttft, "%s starts %s sooner")
	state(tpot, "%s takes %s less a token")
	state(c.Differences[e2eRow], "%s ends %s sooner")
	switch {
	case len(clauses) > 0:
		return strings.Join(clauses, "; ") + "."
	case c.held[sideA] || c.held[sideB]:
		return "Held output says nothing of the pace, and no difference in the wait stands out from the noise."
	case ttft.Change.Known || tpot.Change.Known:
		return "No difference in the wait or the pace stands out from the noise."
	}
	return "The sides have no timing figure in common."
}

// quickerSide names the side with the smaller median.
func (d Difference) quickerSide() string { return sideNames[d.betterSide(lowerIsBetter)] }

// warnings lists what makes the comparison unfair. It is never nil, so that JSON has an empty list.
func (c *Comparison) warnings() []string {
	warnings := []string{}
	warnIfDifferent := func(what, a, b string) {
		if a != b && a != "" && b != "" {
			warnings = append(warnings, fmt.Sprintf("The %s differ: %s and %s.", what, a, b))
		}
	}
	warnIfDifferent("endings", c.A.Ending.Kind, c.B.Ending.Kind)
	warnIfDifferent("models", c.A.Request.Model, c.B.Request.Model)
	warnIfDifferent("sources of the token counts", c.A.Tokens.Output.Source, c.B.Tokens.Output.Source)
	warnIfDifferent("encodings asked for", c.A.Request.AcceptEncoding, c.B.Request.AcceptEncoding)
	if tokens := c.Differences[tokensRow]; c.lengthsDiffer() {
		const format = "The reply lengths differ: %.0f and %.0f tokens, so E2E is not comparable."
		warnings = append(warnings, fmt.Sprintf(format, tokens.A.P50, tokens.B.P50))
	}
	if settings := differentSettings(c.A, c.B); len(settings) > 0 {
		warnings = append(warnings, "The settings differ: "+strings.Join(settings, ", ")+".")
	}
	if min(c.Runs[sideA], c.Runs[sideB]) < minStreamsForSpread {
		warnings = append(warnings,
			"One run is a case and not a distribution: it takes three of each to tell a difference from noise.")
	}
	return warnings
}

// settingFields are the fields of a request's body, in any dialect, that change a reply's length or pace.
var settingFields = []string{
	"max_tokens", "max_completion_tokens", "max_output_tokens", "temperature", "top_p", "n",
	"reasoning", "reasoning_effort", "thinking", "think",
	"chat_template_kwargs", "options", "generationConfig", "inferenceConfig",
}

// differentSettings returns the settingFields in which two requests differ. It returns none if a body was not
// recorded, or if the dialects differ and so name the same setting differently.
func differentSettings(a, b *probe.Report) (fields []string) {
	bodyA, bodyB := a.Trace.Header.Request.Body, b.Trace.Header.Request.Body
	if bodyA == "" || bodyB == "" || a.Dialect != b.Dialect {
		return nil
	}
	for _, field := range settingFields {
		if gjson.Get(bodyA, field).Raw != gjson.Get(bodyB, field).Raw {
			fields = append(fields, field)
		}
	}
	return fields
}
