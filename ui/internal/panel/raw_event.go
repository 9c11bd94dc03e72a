package panel

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// An event is laid out at every frame, so only so much of it is shown.
const maxEventBytes, maxBinaryBytes = 16 << 10, 2 << 10

// eventLines is a title over the focused event as it came, with its framing, and with its JSON indented.
func (s Scene) eventLines(query string, width int) []string {
	if s.Focus() < 0 {
		return []string{heading("Event", "", width)}
	}
	event := s.Report.Event(s.Focus())
	raw := s.Report.Raw(event)
	text, shown := "", min(len(raw), maxEventBytes)
	if event.IsBinary() {
		shown = min(shown, maxBinaryBytes)
		text = hex.Dump([]byte(raw[:shown]))
	} else {
		text = indentEvent(raw[:shown], shown < len(raw), width)
	}
	title := fmt.Sprintf("Event %d", event.Seq)
	facts := []string{event.Kind, limitForCells(format.CallNames(s.Report, event), width), units.Bytes(len(raw))}
	lines := []string{ruleWithLegend(title, faintEntries(append(facts, event.Labels()...)), width)}

	for line := range strings.Lines(text) {
		line = theme.Safe(strings.TrimSuffix(line, "\n"))
		if query != "" {
			line = strings.ReplaceAll(line, query, theme.Match.Paint(query))
		}
		lines = append(lines, layout.Hardwrap(line, width)...)
	}
	if shown < len(raw) {
		lines = append(lines, theme.Faint.Paint("… and "+units.Bytes(len(raw)-shown)+" more, which y copies too"))
	}
	return lines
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

// indentEvent indents the JSON in each line of an event. The event's own line ends are written out, to tell them from
// those that indenting adds. isCut says that the JSON may lack its end.
func indentEvent(raw string, isCut bool, width int) string {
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
		text.WriteString(content + end)
	}
	return text.String()
}
