package screen

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/theme"
)

// A selectedRange is a part of the stream that the user is measuring. Its ends are indexes of events, in either order,
// and -1 is the request.
type selectedRange struct {
	anchor, end int
	isOpen      bool // the end follows the focus

	// Measuring walks through the events, so the figures are kept until the range or the report changes.
	measured   panel.Range
	measuredIn *probe.Report
	figures    probe.Span
}

// upTo is the range while the focus is on an event. It is nil for a nil range.
func (r *selectedRange) upTo(focus int) *panel.Range {
	if r == nil {
		return nil
	}
	end := r.end
	if r.isOpen {
		end = focus
	}
	return &panel.Range{First: min(r.anchor, end), Last: max(r.anchor, end)}
}

func (t *tab) startOrEndRange() {
	focus := t.scene().Focus()
	if r := t.selected; r != nil && r.isOpen {
		r.end, r.isOpen = focus, false
	} else {
		t.selected = &selectedRange{anchor: focus, isOpen: true}
	}
}

// rangeLine reads out the range's time, tokens and rate, and then its start if there is room.
func (t *tab) rangeLine(width int) string {
	s, r := t.scene(), t.selected
	title := " " + theme.Brand.Paint("├┤") + " "
	if s.Range.First == s.Range.Last {
		return layout.Cut(title+"Move to the other end of the range.", width)
	}
	if r.measured != *s.Range || r.measuredIn != s.Report {
		r.measured, r.measuredIn, r.figures = *s.Range, s.Report, s.Report.Span(s.Range.First, s.Range.Last)
	}
	line := title + describeSpan(r.figures)
	if start := format.Moment(s.Report, s.MomentOf(s.Range.First)); start != "" {
		for _, from := range []string{start, fmt.Sprintf("%.2f s", s.MomentOf(s.Range.First).Seconds())} {
			if longer := line + theme.Faint.Paint(" · from "+from); layout.Width(longer) <= width {
				return longer
			}
		}
	}
	return layout.Cut(line, width)
}

func describeSpan(span probe.Span) string {
	var parts []string
	if ms := span.Time.Value; span.Time.Known && ms >= 1000 {
		exact := fmt.Sprintf("%.3f s", ms/1000) // the usual three digits would hide the milliseconds of a long pause
		parts = append(parts, theme.Strong.Paint(format.EstimateMark(span.Time.Estimated)+exact))
	} else if span.Time.Known {
		parts = append(parts, theme.Strong.Paint(format.Time(span.Time)))
	}
	count := units.Count(span.Chunks, "chunk")
	if tokens := span.Tokens; tokens.Known && span.Chunks > 0 {
		number := format.EstimateMark(tokens.Estimated) + units.Count(int(tokens.Value), "token")
		count = theme.Strong.Paint(number) + " (" + tokens.Source + ") in " + count
	}
	rate := "no rate: " + span.Rate.Reason
	if span.Rate.Known {
		rate = theme.Strong.Paint(format.Rate(span.Rate))
	}
	return format.List(append(parts, count, rate)...)
}
