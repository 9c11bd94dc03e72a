package screen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/panel"
)

func (in *inspector) copyView() {
	if what, text, err := views[in.viewIndex].copied(in); err != nil {
		in.app.warn(err)
	} else {
		in.app.copyText(what, text)
	}
}

// copySummary copies what export would write of the whole stream, wherever the playhead is, with the marks as they now
// stand.
func (in *inspector) copySummary() {
	t := in.tab()
	if t.stream == nil {
		in.app.warn(errors.New("nothing to copy: the stream has not been read"))
		return
	}
	report := *t.events.Report
	report.Marks = t.marks.marks
	in.app.copyMarkdown(export.Markdown(t.name, &report))
}

func (in *inspector) selectionOrReply() (what, text string, err error) {
	if t := in.tab(); t.selected == nil && t.selectedEvent != noSelection {
		return in.focusedEvent()
	}
	return in.rangeOrReply()
}

// rangeOrReply gives the answer and then each tool call, or the reasoning if that is all there is.
func (in *inspector) rangeOrReply() (what, text string, err error) {
	s := in.scene()
	textOf := func(from, to int) string {
		var joined strings.Builder
		for i := from; i < to; i++ {
			if event := s.Report.Event(i); event.IsOutput() {
				joined.WriteString(event.Text)
			}
		}
		return joined.String()
	}
	report := s.Judged()
	var calls strings.Builder
	for _, call := range report.ToolCalls {
		calls.WriteString("\n" + call.Name + "(" + call.Arguments + ")")
	}
	switch {
	case s.Range != nil:
		return "the range's text", textOf(s.Range.From.Event+1, s.Range.To.Event+1), nil
	case calls.Len() > 0:
		return "the reply", strings.TrimLeft(report.Answer+calls.String(), "\n"), nil
	case report.Answer != "":
		return "the answer", report.Answer, nil
	}
	return "the reasoning", report.Reasoning, nil
}

func (in *inspector) focusedEvent() (what, text string, err error) {
	s := in.scene()
	if s.Focus() < 0 {
		return "the selection", "", nil
	}
	event := s.Report.Event(s.Focus())
	if text = s.Report.Raw(event); event.IsBinary() {
		text = panel.DescribeFrame(text)
	}
	return fmt.Sprint("event ", event.Seq), text, nil
}

func (in *inspector) eventOrHeaders() (what, text string, err error) {
	if !in.wire.ShowsHeaders {
		return in.focusedEvent()
	}
	var lines strings.Builder
	if response := in.scene().Judged().Trace.Response; response != nil {
		for _, name := range slices.Sorted(maps.Keys(response.Headers)) {
			lines.WriteString(name + ": " + response.Headers[name] + "\n")
		}
	}
	return "the list of headers", lines.String(), nil
}

func (in *inspector) findingsText() (what, text string, err error) {
	const width = 100
	return "the list of findings", withoutColour(in.scene().FindingsAsText(width)), nil
}

func (in *inspector) drawnText() (what, text string, err error) {
	return "this view", withoutColour(in.onScreen().body.Lines), nil
}

func (in *inspector) requestAsCurl() (what, text string, err error) {
	text, err = in.tab().requestPane().curl()
	return "the curl command", text, err
}

func withoutColour(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}
