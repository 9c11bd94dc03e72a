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
	return theme.Safe(List(name, report.Request.Model, strings.TrimPrefix(report.Dialect, "unknown")))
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

// IDFacts has a row for each id that the request can be found by in a log. They are safe for a terminal.
func IDFacts(report *probe.Report) (facts Facts) {
	for _, header := range slices.Sorted(maps.Keys(report.RequestIDs)) {
		facts.Add("request id", theme.Safe(report.RequestIDs[header]+" ("+header+")"))
	}
	if report.ResponseID != "" {
		facts.Add("response id", theme.Safe(report.ResponseID))
	}
	return facts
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
