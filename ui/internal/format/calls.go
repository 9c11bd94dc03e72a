package format

import (
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// maxWordBytes is above any vendor's limit on a tool's name or a call's id. They are repeated for each of a call's
// events, so a server that sent a huge one could otherwise fill the disk.
const maxWordBytes = 128

// CallNames names the tool calls that an event has a piece of, or is "" if there is none. It is safe for a terminal.
func CallNames(report *probe.Report, event probe.Event) string {
	return listCalls(report, event, func(call probe.ToolCall) string { return call.Name })
}

// CallIDs gives the ids of the calls that CallNames names, in the same order. It is "" if none of them has one.
func CallIDs(report *probe.Report, event probe.Event) string {
	return listCalls(report, event, func(call probe.ToolCall) string { return call.ID })
}

func listCalls(report *probe.Report, event probe.Event, wordOf func(probe.ToolCall) string) string {
	var words []string
	for _, call := range report.ToolCallsOf(event) {
		words = append(words, Shorten(wordOf(call), maxWordBytes))
	}
	if len(withoutEmpty(words)) == 0 {
		return ""
	}
	return theme.Safe(strings.Join(words, ", "))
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
