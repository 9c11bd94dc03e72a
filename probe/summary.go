package probe

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/stats"
)

// A Summary is the part of a report that a collection keeps for each of its streams. It takes a few kilobytes at most,
// beside some bytes for each message of the request, and it never changes.
type Summary struct {
	Model      string
	Started    time.Time // the stream's time zero; zero if that is not known
	Timed      bool
	Clock      Clock // where its times come from
	Ending     Ending
	Verdict    Verdict
	FindingIDs []string
	Problem    string        // the first of those that is a problem, or ""
	Tools      []string      // the tools that were called, each named once
	Duration   time.Duration // from time zero to the last thing that happened

	TTFT, LongestGap      Figure // in milliseconds
	Input, Cached, Output Figure // in tokens
	DecodeRate, E2ERate   Figure // in tokens a second

	// Stretches say which kind of output came when. There are none if the stream has no times or no output.
	Stretches []Stretch
	// Stalls are the pauses that its stall findings name, the earliest first.
	Stalls []Pause

	localStart       LocalStart
	responseID       string
	host             string
	requestBytes     int
	lacksRequestTime bool          // time zero is the first thing that the source saw, and not the request
	lastOutput       time.Duration // 0 if there are no stretches
	gaps             stats.Digest
	prompt           *promptFingerprint
	benchmark        *BenchmarkRun
}

// A Stretch is a time in which one kind of output came. It lasts until the next one starts, or the stream ends.
type Stretch struct {
	Kind  string // KindReasoning, KindTool or KindAnswer
	Start time.Duration
}

// The limits on a summary's lists. A stream with more stretches than this shows the last one up to its end.
const maxStretches, maxSummaryStalls, maxSummaryTools, maxNameBytes = 32, 32, 8, 200

// summaryOf copies every text that comes from a server, since a substring would keep the whole read in memory.
func summaryOf(entry *Entry, r *Report) *Summary {
	header, ending := r.Trace.Header, r.Ending
	ending.Finish, ending.Detail = keptName(ending.Finish), strings.Clone(ending.Detail)
	s := &Summary{
		Model:    keptName(r.Request.Model),
		Started:  cmp.Or(header.Started, entry.Started),
		Timed:    r.Timed(),
		Clock:    r.Clock,
		Ending:   ending,
		Verdict:  r.Verdict(),
		Duration: r.Trace.Duration(),

		TTFT: r.Metrics.TTFT, LongestGap: r.Gaps.Largest(),
		Input: r.Tokens.Input, Cached: r.Tokens.Cached, Output: r.TrustedOutput(),
		DecodeRate: r.Metrics.DecodeRate, E2ERate: r.Metrics.E2ERate,

		localStart:       header.LocalStart,
		responseID:       keptName(r.ResponseID),
		requestBytes:     len(header.Request.Body),
		lacksRequestTime: r.Origin == OriginUnknown,
		gaps:             stats.NewDigest(r.Gaps.Samples),
		prompt:           fingerprintPrompt(r),
		benchmark:        header.Benchmark,
	}
	if address, err := url.Parse(r.Request.URL); err == nil {
		s.host = keptName(address.Host)
	}
	for _, call := range r.ToolCalls {
		if name := keptName(cmp.Or(call.Name, "a tool")); !slices.Contains(s.Tools, name) {
			if s.Tools = append(s.Tools, name); len(s.Tools) == maxSummaryTools {
				break
			}
		}
	}
	s.keepFindings(r.Findings)
	if s.Timed {
		s.keepStretches(r.events)
	}
	return s
}

func keptName(name string) string { return strings.Clone(shorten(name, maxNameBytes)) }

func (s *Summary) keepFindings(findings []Finding) {
	var stalls []Pause
	for _, finding := range findings {
		if s.Problem == "" && finding.IsProblem() {
			s.Problem = finding.ID
		}
		if s.FindingIDs = append(s.FindingIDs, finding.ID); finding.ID == diagnose.Stall {
			stalls = append(stalls, finding.Pauses...)
		}
	}
	slices.SortStableFunc(stalls, func(a, b Pause) int { return cmp.Compare(b.Length, a.Length) })
	s.Stalls = slices.Clone(stalls[:min(len(stalls), maxSummaryStalls)])
	slices.SortFunc(s.Stalls, func(a, b Pause) int { return cmp.Compare(a.At, b.At) })
}

func (s *Summary) keepStretches(events []Event) {
	for i := range events {
		e := &events[i]
		if !e.IsOutput() {
			continue
		}
		s.lastOutput = e.At
		if n := len(s.Stretches); n == 0 || n < maxStretches && s.Stretches[n-1].Kind != e.Kind {
			s.Stretches = append(s.Stretches, Stretch{e.Kind, e.At})
		}
	}
}

// EndsIn names the tools that were called, or else gives the finish reason, or else the kind of ending.
func (s *Summary) EndsIn() string {
	if s.Ending.Kind != Complete {
		return s.Ending.Kind
	}
	return cmp.Or(strings.Join(s.Tools, ", "), s.Ending.Finish, s.Ending.Kind)
}

// IsPlaced reports whether the stream can be set on one clock with others.
func (s *Summary) IsPlaced() bool { return s.Timed && !s.Started.IsZero() }

// BeforeOutput is the time before the first output, or the whole Duration if none came.
func (s *Summary) BeforeOutput() time.Duration {
	if len(s.Stretches) == 0 {
		return s.Duration
	}
	return s.Stretches[0].Start
}
