package panel

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// An event is laid out at every frame, so only so much of it is shown.
const maxEventBytes = 16 << 10

// eventLines is a title over the focused event as it came, with its framing, and with its JSON indented.
// firstMatch is the first line that has the query, or 0.
func (s Scene) eventLines(query string, width int) (lines []string, firstMatch int) {
	if s.Focus() < 0 {
		return []string{heading("Event", "", width)}, 0
	}
	event := s.Report.Event(s.Focus())
	raw := s.Report.Raw(event)
	text := raw
	if event.IsBinary() {
		text = DescribeFrame(raw)
	}
	hidden := max(0, len(text)-maxEventBytes)
	text = indentEvent(text[:len(text)-hidden], hidden > 0, !event.IsBinary(), width)
	title := fmt.Sprintf("Event %d", event.Seq)
	facts := []string{event.Kind, limitForCells(format.CallNames(s.Report, event), width), units.Bytes(len(raw))}
	lines = []string{ruleWithLegend(title, faintEntries(append(facts, event.Labels()...)), width)}

	for line := range strings.Lines(text) {
		line = theme.Safe(strings.TrimSuffix(line, "\n"))
		for _, form := range index.RawForms(query) {
			if form != "" && strings.Contains(line, form) {
				line = strings.ReplaceAll(line, form, theme.Match.Paint(form))
				firstMatch = cmp.Or(firstMatch, len(lines))
				break
			}
		}
		lines = append(lines, layout.Hardwrap(line, width)...)
	}
	if hidden > 0 {
		lines = append(lines, theme.Faint.Paint("… and "+units.Bytes(hidden)+" more, which y copies too"))
	}
	return lines, firstMatch
}

// DescribeFrame writes one of AWS's binary frames as its headers and its payload, or in hex if it is damaged.
func DescribeFrame(raw string) string {
	message, err := eventstream.NewDecoder().Decode(strings.NewReader(raw), nil)
	if err != nil {
		return hex.Dump([]byte(raw[:min(len(raw), maxEventBytes)]))
	}
	var text strings.Builder
	for _, header := range message.Headers {
		text.WriteString(header.Name + ": " + header.Value.String() + "\n")
	}
	return text.String() + string(message.Payload)
}

// faintEntries makes a legend of the facts that are not empty.
func faintEntries(facts []string) (entries []string) {
	for _, fact := range facts {
		if fact != "" {
			entries = append(entries, theme.Faint.Paint(fact))
		}
	}
	return entries
}

// indentEvent indents the JSON in each line of an event. isCut says that the JSON may lack its end.
// showsEnds has the event's own line ends written out, to tell them from those that indenting adds.
func indentEvent(raw string, isCut, showsEnds bool, width int) string {
	const maxContainers = 1000 // indenting costs the square of the depth
	var text strings.Builder
	for line := range strings.Lines(raw) {
		content := strings.TrimRight(line, "\r\n")
		end := strings.NewReplacer("\r", "␍", "\n", "↵").Replace(line[len(content):])
		if start := strings.IndexAny(content, "{["); start >= 0 {
			json := content[start:]
			isJSON := gjson.Valid(json) || isCut && end == ""
			if isJSON && strings.Count(json, "{")+strings.Count(json, "[") <= maxContainers {
				indented := pretty.PrettyOptions([]byte(json), &pretty.Options{Width: width, Indent: "  "})
				content = content[:start] + strings.TrimRight(string(indented), "\n")
			}
		}
		if content != "" && text.Len() > 0 { // a blank line is only a further mark on the line before
			text.WriteString("\n")
		}
		if text.WriteString(content); showsEnds {
			text.WriteString(end)
		}
	}
	return text.String()
}
