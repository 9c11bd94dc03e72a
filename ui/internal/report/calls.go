package report

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// toolCalls is a section with each call's name, id, time and the start of its arguments, or nothing if there is none.
func toolCalls(r *probe.Report) []string {
	const maxCalls, maxBytes = 50, 300
	if len(r.ToolCalls) == 0 {
		return nil
	}
	var lines []string
	isCut := len(r.ToolCalls) > maxCalls
	for i, call := range r.ToolCalls[:min(len(r.ToolCalls), maxCalls)] {
		number := fmt.Sprintf("%-4d", i+1)
		arguments := format.Shorten(call.Arguments, maxBytes)
		isCut = isCut || arguments != call.Arguments
		title := format.Shorten(format.List(call.Name, call.ID), maxBytes)
		for _, text := range []string{title, format.CallTime(r, call), arguments} {
			if text != "" {
				lines = append(lines, layout.Hang(number, theme.Plain, theme.Safe(text), width)...)
				number = "    "
			}
		}
	}
	if isCut {
		return section("Tool calls", excerptRemark, lines)
	}
	return section("Tool calls", "", lines)
}
