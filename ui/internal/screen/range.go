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

// A selectedRange is a part of the stream that the user is measuring. Its ends may be in either order.
type selectedRange struct {
	anchor, end probe.Position
	isOpen      bool // the end follows the focus
	isPause     bool // it came from a finding, so going to another problem may replace it

	// Measuring walks through the events, so the figures are kept until the range or the report changes.
	measured   panel.Range
	measuredIn *probe.Report
	figures    probe.Span
}

// upTo is the range while the focus is at a position. It is nil for a nil range.
func (r *selectedRange) upTo(focus probe.Position) *panel.Range {
	if r == nil {
		return nil
	}
	from, to := r.anchor, r.end
	if r.isOpen {
		to = focus
	}
	if to.At < from.At || to.Event < from.Event {
		from, to = to, from
	}
	return &panel.Range{From: from, To: to}
}

func (t *tab) startOrEndRange() {
	focus := t.scene().FocusPosition()
	if r := t.selected; r != nil && r.isOpen {
		r.end, r.isOpen = focus, false
	} else {
		t.selected = &selectedRange{anchor: focus, isOpen: true}
	}
}

// rangeLines read out the range's time, tokens and rate, and its start if there is room. A second line has any caveat.
func (t *tab) rangeLines(width int) []string {
	s, r := t.scene(), t.selected
	line := " " + theme.Brand.Paint("├┤") + " "
	if s.Range.From == s.Range.To && r.isOpen {
		return []string{layout.Cut(line+"Move to the other end of the range.", width)}
	}
	if r.measured != *s.Range || r.measuredIn != s.Report {
		r.measured, r.measuredIn, r.figures = *s.Range, s.Report, s.Report.Span(s.Range.From, s.Range.To)
	}
	line += describeSpan(r.figures)
	start := s.Range.From.At
	for _, from := range []string{format.Moment(s.Report, start), fmt.Sprintf("%.2f s", start.Seconds())} {
		if longer := line + theme.Faint.Paint(" · from "+from); s.Report.Timed() && layout.Width(longer) <= width {
			line = longer
			break
		}
	}
	lines := []string{line}
	if caveat := r.figures.Rate.Caveat; caveat != "" {
		lines = append(lines, "    "+theme.Warn.Paint("! "+theme.Safe(caveat)))
	}
	return layout.CutLines(lines, width)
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
