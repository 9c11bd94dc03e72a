package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/requestpart"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/outline"
	"tokbeat/ui/internal/request"
	"tokbeat/ui/internal/theme"
)

// RequestParts names the panel of RequestView that draws the outline.
const RequestParts = "parts"

// RequestView is a request's outline, under its totals and either the reason why it has no body or its departure from
// an earlier request, which may be nil.
func RequestView(r request.Request, d *Departure, parts *outline.Outline, width, height int) *layout.Frame {
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	var top, rows []string
	if r.Missing != "" {
		top = layout.Abridge(warning(theme.Plain, r.Missing, frame.FreeWidth()), frame.FreeWidth(), height-1)
	} else if d != nil {
		top = layout.Abridge(d.lines(frame.FreeWidth()), frame.FreeWidth(), height/2)
	}
	// The outline is drawn first, since the heading says how much of it is out of view.
	if room := height - 1 - len(top); room > 0 && frame.FreeWidth() > 0 {
		rows = parts.Draw(frame.FreeWidth(), room)
	}
	frame.Add("request", func(width, _ int) []string {
		return append([]string{heading("Request", requestTotals(r, parts.RowsBelow()), width)}, top...)
	})
	frame.Add(RequestParts, func(int, int) []string { return rows })
	return frame
}

func requestTotals(r request.Request, rowsBelow int) string {
	messages, tools := 0, 0
	for i := range r.Parts {
		if messages = max(messages, r.Parts[i].Number); r.Parts[i].Kind == requestpart.Tool {
			tools++
		}
	}
	unlessZero := func(count int, text string) string {
		if count == 0 {
			return ""
		}
		return text
	}
	return format.List(
		unlessZero(messages, units.Count(messages, "message")),
		unlessZero(tools, units.Count(tools, "tool")),
		unlessZero(r.Size(), units.Bytes(r.Size())),
		unlessZero(rowsBelow, "↓ "+units.Count(rowsBelow, "more line")),
	)
}

// RequestOutline has a section for each part. The URL, the settings and the last message start open, and so do the
// short messages of a short conversation. If there is a departure, its part is marked and in view.
func RequestOutline(r request.Request, d *Departure) *outline.Outline {
	const shortSize, shortConversation = 400, 6
	sections := make([]outline.Section, len(r.Parts))
	for i, part := range r.Parts {
		lastNumber := r.Parts[len(r.Parts)-1].Number
		s := outline.Section{Ink: partInk(part), Title: theme.Safe(partTitle(part)), Lines: fieldLines(part.Fields)}
		s.Preview = preview(s.Lines)
		if part.Size > 0 {
			s.Remark = units.Bytes(part.Size)
		}
		switch part.Kind {
		case requestpart.URL, requestpart.Settings:
		case requestpart.Headers, requestpart.Tool:
			s.Folded = true
		default:
			isLast := part.Number > 0 && part.Number == lastNumber
			s.Folded = !isLast && (part.Size > shortSize || lastNumber > shortConversation)
		}
		sections[i] = s
	}
	changed := slices.IndexFunc(r.Parts, func(part request.Part) bool {
		return d != nil && d.After.Path != "" && part.Path == d.After.Path
	})
	if changed < 0 {
		return outline.New(sections)
	}
	sections[changed].Ink = theme.Warn
	sections[changed].Title += fmt.Sprintf(" ≠ #%d", d.Earlier.ID)
	parts := outline.New(sections)
	lead := strings.TrimPrefix(d.After.Lead[strings.LastIndex(d.After.Lead, "\n")+1:], "…")
	words, _, _ := strings.Cut(d.After.Changed, "\n")
	parts.Show(changed, theme.Safe(lead), theme.Safe(words))
	return parts
}

func partTitle(part request.Part) string {
	const longest = 200
	words := map[requestpart.Kind]string{
		requestpart.URL: "URL", requestpart.Headers: "headers", requestpart.Settings: "settings",
		requestpart.Tool: "tool", requestpart.Reasoning: "reasoning", requestpart.ToolCall: "call",
		requestpart.ToolResult: "result",
	}
	who, what := part.Role, strings.TrimSpace(words[part.Kind]+" "+part.Name)
	switch {
	case part.Kind == requestpart.System && part.Number == 0:
		who = format.List("system prompt", who)
	case part.Kind == requestpart.Message:
		field, _, _ := strings.Cut(part.Path, ".")
		who = cmp.Or(who, field)
	}
	title := format.Shorten(format.List(who, what, part.Type), longest)
	if part.Number > 0 {
		return fmt.Sprintf("%d %s", part.Number, title)
	}
	return title
}

func partInk(part request.Part) theme.Ink {
	switch {
	case part.Kind == requestpart.Reasoning:
		return theme.Reasoning
	case part.Kind == requestpart.Tool, part.Kind == requestpart.ToolCall, part.Kind == requestpart.ToolResult:
		return theme.Good
	case part.Kind == requestpart.Message && (part.Role == "assistant" || part.Role == "model"):
		return theme.Answer
	case part.Kind == requestpart.Message:
		return theme.Brand
	}
	return theme.Strong
}

// fieldLines puts a value after its name, or under it if the value has several lines.
func fieldLines(fields []request.Field) (lines []outline.Line) {
	const step = 2
	for _, field := range fields {
		indent, text := step*field.Depth, theme.SafeLines(strings.ReplaceAll(field.Text, "\t", "    "))
		if field.Name != "" {
			label := theme.Safe(field.Name) + ": "
			if !strings.Contains(text, "\n") {
				lines = append(lines, outline.Line{Indent: indent, Text: label + text, Label: len(label)})
				continue
			}
			lines = append(lines, outline.Line{Indent: indent, Text: label, Label: len(label)})
			indent += step
		}
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, outline.Line{Indent: indent, Text: line})
		}
	}
	return lines
}

// preview is the start of some lines as one, long enough for a wide terminal.
func preview(lines []outline.Line) string {
	const longest = 600
	var text strings.Builder
	for i := 0; i < len(lines) && text.Len() < longest; i++ {
		if line := strings.TrimSpace(format.Shorten(lines[i].Text, longest)); line != "" {
			text.WriteString(line + "  ")
		}
	}
	return strings.TrimSpace(text.String())
}
