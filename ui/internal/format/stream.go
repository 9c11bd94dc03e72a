package format

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// Title is a stream's name, model and dialect, as far as they are known. It is safe for a terminal.
func Title(name string, report *probe.Report) string {
	model := report.Request.Model
	if strings.Contains(" · "+name, " · "+model+" ") || strings.HasSuffix(" · "+name, " · "+model) {
		model = "" // A run may be named by its model.
	}
	return theme.Safe(List(name, model, strings.TrimPrefix(report.Dialect, "unknown")))
}

// VerdictGlyph tells the kinds of verdict apart where there is no colour.
func VerdictGlyph(verdict probe.Verdict) string {
	switch verdict.Kind {
	case probe.VerdictProblem:
		return "✗"
	case probe.VerdictUneven:
		return "≈"
	case probe.VerdictSmooth:
		return "✓"
	}
	return "?"
}

// Route gives the response's protocol, status, connection and compression. It is safe for a terminal.
func Route(report *probe.Report) string {
	response := report.Trace.Response
	if response == nil {
		return "no response headers"
	}
	parts := []string{strings.TrimSpace(response.Proto + " " + strconv.Itoa(response.Status))}
	if connection := response.Connection; connection != nil {
		kind := "new connection"
		if connection.Reused {
			kind = "reused connection"
		}
		if connection.Proxied {
			kind += " through a proxy"
		}
		parts = append(parts, connection.TLSVersion, kind)
	}
	if asked := report.Request.AcceptEncoding; asked != "" {
		parts = append(parts, "asked for "+asked)
	}
	if got := response.Headers["content-encoding"]; got != "" {
		parts = append(parts, "got "+got)
	}
	return theme.Safe(List(parts...))
}

var clockNames = map[probe.Clock]string{
	probe.ClockKernel: "kernel receive timestamps",
	probe.ClockRead:   "taken at each read",
	probe.ClockLine:   "taken at each printed line",
	probe.ClockServer: "the server's own",
	probe.ClockNone:   "none",
}

// Clock says where a stream's times come from, and how late tokbeat itself was if that was measured.
func Clock(report *probe.Report) string {
	text := clockNames[report.Clock]
	if lag := report.Lag; lag.N > 0 {
		text += fmt.Sprintf(" · own lag p50 %s, max %s", units.Time(lag.P50), units.Time(lag.Max))
	}
	return text
}

// Hops names each proxy on the way with the header that shows it, or is "" if there is none. It is safe for a terminal.
func Hops(report *probe.Report) string {
	var names []string
	for _, hop := range report.Hops {
		names = append(names, hop.Name+" ("+hop.Header+")")
	}
	return theme.Safe(List(names...))
}

// A Fact is one row of a list of names and values.
type Fact struct{ Name, Value string }

// Facts is such a list. Whoever shows it leaves out the rows whose value is empty.
type Facts []Fact

// Add appends a row.
func (f *Facts) Add(name, value string) { *f = append(*f, Fact{name, value}) }

// StreamFacts says where a stream came from, how it was timed and how it ended.
func StreamFacts(report *probe.Report) Facts {
	request := Facts{{"url", report.Request.URL}, {"started", report.Request.Started}}
	return slices.Concat(request, IDFacts(report), Facts{
		{"note", report.Request.Note},
		{"route", Route(report)},
		{"hops", Hops(report)},
		{"clock", Clock(report)},
		{"ending", ending(report.Ending)},
	})
}

// IDFacts has a row for each id that the request can be found by in a log. Those that the server itself is likeliest
// to know come first, and a proxy's or a tracer's last. They are safe for a terminal.
func IDFacts(report *probe.Report) Facts {
	var first, last Facts
	for _, header := range slices.Sorted(maps.Keys(report.RequestIDs)) {
		fact := Fact{"request id", theme.Safe(report.RequestIDs[header] + " (" + header + ")")}
		if strings.Contains(header, "request") {
			first = append(first, fact)
		} else {
			last = append(last, fact)
		}
	}
	if report.ResponseID != "" {
		first.Add("response id", theme.Safe(report.ResponseID))
	}
	return append(first, last...)
}

func ending(end probe.Ending) string {
	text := end.Kind
	if end.Finish != "" {
		text += " (" + end.Finish + ")"
	}
	if end.Detail != "" {
		text += ": " + end.Detail
	}
	return text
}

// TimeFacts gives each of a stream's times, or why it is unknown.
func TimeFacts(report *probe.Report) Facts {
	metrics := report.Metrics
	return Facts{
		{"headers", OrReason(metrics.Headers, Time)},
		{"first event", OrReason(metrics.FirstEvent, Time)},
		{"TTFT", OrReason(metrics.TTFT, Time)},
		{"first answer", OrReason(metrics.FirstAnswer, Time)},
		{"E2E", OrReason(metrics.E2E, Time)},
		{"TPOT", OrReason(metrics.TPOT, Time)},
		{"smoothing delay", OrReason(metrics.SmoothingDelay, Time)},
		{"server's own TPOT", OrReason(report.Server.TPOT, Time)},
	}
}

// ExplainedPhases are the parts of TTFT that the client timed or the server reported.
func ExplainedPhases(report *probe.Report) []probe.Phase {
	return slices.DeleteFunc(slices.Clone(report.Wait), func(p probe.Phase) bool { return p.Name == "unexplained" })
}

// WaitFact lists the ExplainedPhases. Its value is empty if there are none.
func WaitFact(report *probe.Report) Fact {
	var parts []string
	for _, phase := range ExplainedPhases(report) {
		if phase.Clock == "server" {
			phase.Name = "server's " + phase.Name
		}
		parts = append(parts, phase.Name+" "+units.Time(phase.Ms))
	}
	return Fact{"within TTFT", List(parts...)}
}
