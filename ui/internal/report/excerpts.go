package report

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// The most lines in each excerpt. The answer gets more if there is no problem that it could bury, since it may then be
// what its reader wants.
const reasoningLines, answerLines, answerLinesWithoutProblem, argumentLines = 4, 8, 24, 2

const maxListedCalls = 4

// replyExcerpts has a section for each kind of output that came and, if any was cut, says where all of it is.
func replyExcerpts(r *probe.Report) (blocks [][]string) {
	mostOfAnswer := answerLinesWithoutProblem
	if r.Verdict().Problem {
		mostOfAnswer = answerLines
	}
	anyIsCut := false
	add := func(title string, lines []string, leftOut string) {
		if len(lines) > 0 {
			blocks, anyIsCut = append(blocks, section(title, leftOut, lines)), anyIsCut || leftOut != ""
		}
	}
	addText := func(title, text string, most int) {
		lines, isCut := firstLines(text, most, width)
		if isCut {
			add(title, lines, "the start of "+units.Bytes(len(text)))
		} else {
			add(title, lines, "")
		}
	}
	addText("Reasoning", r.Reasoning, reasoningLines)
	calls, leftOut := toolCalls(r)
	add("Tool calls", calls, leftOut)
	addText("Answer", r.Answer, mostOfAnswer)
	if anyIsCut {
		const whereAllIs = "For the whole reply, use --json, or export a recording as HTML."
		blocks = append(blocks, paragraph(whereAllIs))
	}
	return blocks
}

// firstLines wraps the start of a text. If that is not all of it, the last line ends in "…".
func firstLines(text string, most, width int) (lines []string, isCut bool) {
	const maxBytesInCell = 4 // Characters with no width could otherwise make a line of any size.
	if text == "" {
		return nil, false
	}
	start := format.Shorten(text, most*width*maxBytesInCell)
	lines = layout.Wrap(theme.Plain, start, width)
	for len(lines) > most && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if len(lines) <= most {
		return lines, start != text
	}
	lines[most-1] = layout.Cut(lines[most-1]+" …", width)
	return lines[:most], true
}

// toolCalls gives the first calls' names, ids, times and the start of their arguments. leftOut is "" if that is all.
func toolCalls(r *probe.Report) (lines []string, leftOut string) {
	const numberWidth = 4
	for i, call := range r.ToolCalls[:min(len(r.ToolCalls), maxListedCalls)] {
		var parts []string
		for _, text := range []string{format.List(call.Name, call.ID), format.CallTime(r, call), call.Arguments} {
			part, isCut := firstLines(theme.Safe(text), argumentLines, width-numberWidth)
			if parts = append(parts, part...); isCut {
				leftOut = "the start of each"
			}
		}
		lines = append(lines, layout.Beside([]string{fmt.Sprint(i + 1)}, numberWidth, parts)...)
	}
	if len(r.ToolCalls) > maxListedCalls {
		leftOut = fmt.Sprintf("the first %d of %d", maxListedCalls, len(r.ToolCalls))
	}
	return lines, leftOut
}
