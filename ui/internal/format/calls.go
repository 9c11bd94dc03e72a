package format

import (
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// CallNames names the tool calls that an event has a piece of, or is "" if there is none. It is safe for a terminal.
func CallNames(report *probe.Report, event probe.Event) string {
	var names []string
	for _, call := range report.ToolCallsOf(event) {
		names = append(names, call.Name)
	}
	return theme.Safe(strings.Join(names, ", "))
}

// CallTime says when a tool call began and how long it took to arrive. It is "" if the stream has no times.
func CallTime(report *probe.Report, call probe.ToolCall) string {
	if call.First == nil || call.Last == nil {
		return ""
	}
	start := Moment(report, units.FromMs(*call.First))
	if *call.Last == *call.First {
		return "whole at " + start
	}
	return units.Time(*call.Last-*call.First) + " from " + start
}
