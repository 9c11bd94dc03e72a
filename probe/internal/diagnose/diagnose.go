// Package diagnose says why a stream is not smooth, from what a client can see.
// All times are in milliseconds.
package diagnose

import (
	"cmp"
	"slices"
)

// The severities. A note is normal at some vendors, and only changes how the figures read.
const (
	Problem = "problem"
	Note    = "note"
)

// EnoughGaps is how many it takes for no finding to mean that a stream is smooth.
const EnoughGaps = spreadGaps

// Buffered is the one finding that the figures need to know of.
const Buffered = "buffered"

// An Arrival is the output events that became ready at one instant.
type Arrival struct {
	At             float64
	Events, Tokens int
	Bytes          int     // read since the arrival before
	Lag            float64 // how late the observer may have been for it
}

// Evidence is all that the rules may judge by. A time that is not known is 0.
type Evidence struct {
	Arrivals []Arrival // of the decode window; none if the source has no times

	Finished                 bool // no more output will come
	FromRequest              bool // time zero is the request, or near it
	ServerClock, KernelClock bool
	Tick                     float64 // of a coarse clock
	Encoding                 string
	Whole                    bool

	OutputEvents, MultiTokenEvents, ToolCalls          int
	Output, WindowTokens, WindowEstimate, WindowEvents int
	Hidden                                             bool
	CountIsServers                                     bool // and not already borne out by the events

	TTFT, DNS, Connect, TLS, Load, Queue float64
	FirstEmpty, EmptyLead                float64 // the first empty reasoning event, and its lead over the output

	Truncated, RecordingCut, Failed bool
	Status                          int
	Detail                          string
	Abandoned                       float64 // the silence in which the client gave up
	End, Idle                       float64 // Idle is the silence before End, or -1
}

// A Finding is one cause, with its evidence in the stream's own numbers.
type Finding struct {
	ID       string
	Severity string
	Summary  string
	Evidence string
	Advice   string
	CatchUp  bool
	Moments  []float64
}

// A subject is the evidence, and the rhythm that was found in it once for all rules.
type subject struct {
	Evidence
	rhythm
}

// rules is in the order of a report: what ended the stream, then delivery, the wait, and the counts.
var rules = []struct {
	id, severity string
	find         func(*subject) []Finding
}{
	{"stream-error", Problem, streamError},
	{"truncated", Problem, truncated},
	{"not-streamed", Problem, notStreamed},
	{"observer-lag", Problem, observerLag},
	{Buffered, Problem, buffered},
	{"bursty", Problem, bursty},
	{"stall", Problem, stalls},
	{"slowdown", Problem, slowdown},
	{"cold-start", Problem, coldStart},
	{"queued", Problem, queued},
	{"slow-connect", Problem, slowConnect},
	{"compressed", Note, compressed},
	{"hidden-reasoning", Note, hiddenReasoning},
	{"empty-reasoning", Note, emptyReasoning},
	{"batched", Note, batched},
	{"count-mismatch", Note, countMismatch},
}

// IDs lists the findings.
func IDs() []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.id
	}
	return ids
}

// Findings applies every rule. A healthy stream gets none.
func Findings(evidence Evidence) []Finding {
	s := &subject{evidence, findRhythm(evidence)}
	var findings []Finding
	for _, rule := range rules {
		for _, finding := range rule.find(s) {
			finding.ID, finding.Severity = rule.id, cmp.Or(finding.Severity, rule.severity)
			finding.Moments = append([]float64{}, finding.Moments[:min(len(finding.Moments), mostMoments)]...)
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) }) // problems first
	return findings
}

func one(summary, evidence, advice string, moments ...float64) []Finding {
	return []Finding{{Summary: summary, Evidence: evidence, Advice: advice, Moments: moments}}
}
