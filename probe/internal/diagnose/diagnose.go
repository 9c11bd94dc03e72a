// Package diagnose says what is wrong with a stream, from what a client can see.
//
// [Findings] first works out the stream's timing: whether the output was held, came in clumps, paused or changed its
// pace. Each rule then describes one part of that timing or of the [Evidence]. Because the rules share one timing, one
// cause gives one finding. All times are in milliseconds, and the thresholds are in thresholds.go.
package diagnose

import (
	"cmp"
	"slices"

	"tokbeat/probe/internal/textcheck"
)

// The severities. A note is normal at some vendors, and only changes how the figures read.
const (
	Problem = "problem"
	Note    = "note"
)

// The findings that other packages need to know of.
const (
	NotStreamed     = "not-streamed"
	Buffered        = "buffered"
	Bursty          = "bursty"
	FallingBehind   = "falling-behind"
	Stall           = "stall"
	Speedup         = "speedup"
	ServerTool      = "server-tool"
	Batched         = "batched"
	Unframed        = "unframed"
	HiddenReasoning = "hidden-reasoning"
)

// A Finding is one cause, with its evidence in the stream's own numbers.
type Finding struct {
	ID       string
	Severity string
	Summary  string
	Evidence string
	Advice   string
	CatchUp  bool      // a backlog followed the pauses, so they were in delivery and not in generation
	Moments  []float64 // the times to look at
	Event    int       // the Seq of the event at fault, or 0
	Pauses   []Pause

	// RateCaveat says how the cause distorts the decode rate. It is empty if the rate stands.
	RateCaveat string
}

// A Pause is a time without output.
type Pause struct {
	At, Length float64 // At is its end
	Channel    string
	Event      int  // the Seq of the event that ended it, or of the last output if none did
	CatchUp    bool // a backlog followed it
}

// A ruleInput is the evidence, and the timing that was found in it.
type ruleInput struct {
	Evidence
	timing
}

// A rule gives the findings with one id. Its find returns nothing if the rule does not apply.
type rule struct {
	id, severity string
	find         func(*ruleInput) []Finding
}

// rules is in the order of a report: what ended the stream, delivery, the text, the pace, the wait, and the counts.
var rules = []rule{
	{"stream-error", Problem, streamError},
	{"truncated", Problem, truncated},
	{NotStreamed, Problem, notStreamed},
	faultRule(Unframed, Problem),
	{Buffered, Problem, buffered},
	{Bursty, Problem, bursty},
	{Stall, Problem, stalls},
	{"observer-lag", Problem, observerLag}, // It comes after the three that are found only where lag is no excuse.
	{FallingBehind, Problem, fallingBehind},
	{"slow-finish", Problem, slowFinish},
	faultRule(textcheck.Duplicated, Problem),
	faultRule(textcheck.Dropped, Problem),
	faultRule(textcheck.BrokenToolCall, Problem),
	faultRule(textcheck.Garbled, Problem),
	faultRule(textcheck.Repetition, Problem),
	faultRule(textcheck.EmptyAnswer, Problem),
	{"slowdown", Note, slowdown},
	{"cold-start", Problem, coldStart},
	{"queued", Problem, queued},
	{"slow-connect", Problem, slowConnect},
	{"compressed", Note, compressed},
	{"compressible", Note, compressible},
	{ServerTool, Note, serverTool},
	{Speedup, Note, speedup},
	{"clumped", Note, clumped},
	faultRule(textcheck.LeakedMarkup, Note),
	{HiddenReasoning, Note, hiddenReasoning},
	{"empty-reasoning", Note, emptyReasoning},
	{Batched, Note, batched},
	{"count-mismatch", Note, countMismatch},
}

// IDs lists the id of every finding, in the order of the rules.
func IDs() []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.id
	}
	return ids
}

// maxMoments limits the length of a finding's Moments. Its Pauses are listed in full.
const maxMoments = 200

// Findings applies every rule, and puts the problems first. A healthy stream gets none.
func Findings(evidence Evidence) []Finding {
	in := &ruleInput{evidence, analyseTiming(&evidence)}
	var findings []Finding
	for _, rule := range rules {
		for _, finding := range rule.find(in) {
			finding.ID, finding.Severity = rule.id, cmp.Or(finding.Severity, rule.severity)
			finding.Moments = append([]float64{}, finding.Moments[:min(len(finding.Moments), maxMoments)]...)
			findings = append(findings, finding)
		}
	}
	order := map[string]int{Problem: 0, Note: 1}
	slices.SortStableFunc(findings, func(a, b Finding) int { return order[a.Severity] - order[b.Severity] })
	return findings
}
