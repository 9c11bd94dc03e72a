package study

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/units"
)

var sideNames = [2]string{sideA: "A", sideB: "B"}

// deliveryFaults are the findings about how a stream arrives, by id. Each phrase follows a side's name in a sentence.
var deliveryFaults = map[string]string{
	diagnose.Buffered:      "delivers everything at once",
	diagnose.Bursty:        "delivers in bursts",
	diagnose.Stall:         "stalls and then catches up",
	diagnose.FallingBehind: "falls behind",
	diagnose.NotStreamed:   "does not stream",
}

// faultsThatDelayTheStart are the deliveryFaults that hold back the first token too.
var faultsThatDelayTheStart = []string{diagnose.Buffered, diagnose.Bursty, diagnose.NotStreamed}

// deliveryFault returns the id of the report's first finding that is in deliveryFaults, or "" if it has none.
// A stall that no backlog followed is left out, since it may well be the model's own.
func deliveryFault(r *probe.Report) string {
	for _, finding := range r.Findings {
		if _, ok := deliveryFaults[finding.ID]; ok && (finding.ID != diagnose.Stall || finding.CatchUp) {
			return finding.ID
		}
	}
	return ""
}

// replyFaults are the findings that make a reply unusable, by id. Each phrase follows a side's name.
var replyFaults = map[string]string{
	textcheck.Duplicated:     "sends some text twice",
	textcheck.Dropped:        "drops some text",
	textcheck.BrokenToolCall: "has a broken tool call",
	textcheck.Garbled:        "has garbled text",
	textcheck.Repetition:     "repeats itself",
	textcheck.EmptyAnswer:    "gives no answer",
}

// unfinishedEndings has a phrase for each kind of ending that leaves a reply unfinished. It follows a side's name.
var unfinishedEndings = map[string]string{
	probe.Failed:       "failed",
	probe.Truncated:    "was cut short",
	probe.TimedOut:     "timed out",
	probe.WasCancelled: "was cancelled",
}

// statements writes the conclusions: first what went wrong with each reply, then a difference in delivery, then those
// in timing, then the crossover.
func (c *Comparison) statements() []string {
	var lines []string
	for side, phrases := range [2][]string{troubleOf(c.A, c.B), troubleOf(c.B, c.A)} {
		if len(phrases) > 0 {
			lines = append(lines, sideNames[side]+" "+diagnose.JoinWithAnd(phrases)+".")
		}
	}
	if faults := [2]string{deliveryFault(c.A), deliveryFault(c.B)}; faults[sideA] != faults[sideB] {
		side := sideB
		if faults[sideB] == "" {
			side = sideA
		}
		fault := sideNames[side] + " " + deliveryFaults[faults[side]]
		switch {
		case c.hasSameGenerationTime():
			return append(lines, "Same generation time, but "+fault+": look at its path, not at its model.")
		case slices.Contains(faultsThatDelayTheStart, faults[side]):
			fault += ", which also bends its TTFT and its decode rate"
		}
		lines = append(lines, fault+".")
	}
	lines = append(lines, c.timingStatement())
	if c.Crossover.Known && c.Differences[ttftRow].significant && c.Differences[tpotRow].significant {
		lines = append(lines, c.crossoverStatement())
	}
	return lines
}

// troubleOf has a phrase for each thing other than its delivery that is wrong with a reply.
// It leaves out a fault in the text that the other side has too, since that is no difference.
func troubleOf(r, other *probe.Report) (phrases []string) {
	if paused := pausedTime(r); paused > 0 {
		phrases = append(phrases, "pauses for "+units.Time(paused))
	}
	if phrase, isUnfinished := unfinishedEndings[r.Ending.Kind]; isUnfinished {
		return append(phrases, phrase) // An unfinished reply's text is expected to be faulty.
	}
	for _, finding := range r.Findings {
		_, isShared := other.Finding(finding.ID)
		phrase, isFault := replyFaults[finding.ID]
		if isFault && finding.IsProblem() && !isShared && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// crossoverStatement needs a crossover that is known.
func (c *Comparison) crossoverStatement() string {
	ttft, tpot := c.Differences[ttftRow], c.Differences[tpotRow]
	format := "%s starts later, and finishes first for replies over %.0f tokens."
	if ttft.quickerSide() == tpot.quickerSide() { // Its first token is then a summary of reasoning that is hidden.
		format = "%s starts its answer later, and finishes first for answers over %.0f tokens."
	}
	return fmt.Sprintf(format, tpot.quickerSide(), c.Crossover.Value)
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
	if c.pausesSetAPace() {
		state(tpot, "%s takes %s less a token, pauses included")
	} else {
		state(tpot, "%s takes %s less a token")
	}
	if c.hasComparableEnds() {
		state(c.Differences[e2eRow], "%s ends %s sooner")
	}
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
