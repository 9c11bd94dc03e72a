package panel

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

// A Column is one of the columns of a list of streams. They are numbered from the left.
type Column int

// The columns.
const (
	numberColumn Column = iota
	nameColumn
	startColumn
	modelColumn
	idleColumn
	ttftColumn
	durationColumn
	gapColumn
	inputColumn
	cachedColumn
	outputColumn
	decodeColumn
	endToEndColumn
	endingColumn
	verdictColumn
	columnCount
)

// A columnSpec has either a figure, which write words, or a text. An unknown figure and an empty text are sorted last.
type columnSpec struct {
	heading, about string
	figure         func(probe.Row) probe.Figure
	write          func(probe.Figure) string
	width          int // of a figure, or the least that is worth giving to a long text
	text           func(probe.Row) string
	largestFirst   bool // the order in which the rows that deserve a look come first
}

var columns = [columnCount]columnSpec{
	numberColumn: {
		heading: "#", about: "number", write: format.Count,
		figure: func(r probe.Row) probe.Figure { return probe.Known(float64(r.Entry.ID)) },
	},
	nameColumn: {heading: "name", about: "name", width: 13, text: func(r probe.Row) string { return r.Entry.Name }},
	startColumn: {
		heading: "start", about: "start", width: 8,
		write:  func(ms probe.Figure) string { return format.Offset(ms.Value) }, // for its width; see placedColumn.cell
		figure: func(r probe.Row) probe.Figure { return r.Start },
	},
	modelColumn: {
		heading: "model", about: "model", width: 14,
		text: func(r probe.Row) string { return cmp.Or(r.Model, r.Entry.Path) },
	},
	idleColumn: {
		heading: "before", about: "the time between calls", width: 8, largestFirst: true, write: writeLongTime,
		figure: func(r probe.Row) probe.Figure { return probe.Figure{Value: r.IdleBefore, Known: r.IdleBefore > 0} },
	},
	ttftColumn: {
		heading: "TTFT", about: "TTFT", width: 7, largestFirst: true, write: format.Time,
		figure: func(r probe.Row) probe.Figure { return r.TTFT },
	},
	durationColumn: {
		heading: "duration", about: "duration", width: 8, largestFirst: true, write: format.Time,
		figure: func(r probe.Row) probe.Figure {
			return probe.Figure{Value: units.Ms(r.Duration), Known: r.Timed && r.Ending.Kind != probe.Streaming}
		},
	},
	gapColumn: {
		heading: "max gap", about: "the longest gap", width: 7, largestFirst: true, write: format.Time,
		figure: func(r probe.Row) probe.Figure { return r.LongestGap },
	},
	inputColumn: {
		heading: "in", about: "input tokens", largestFirst: true, write: format.Count,
		figure: func(r probe.Row) probe.Figure { return r.Input },
	},
	cachedColumn: {
		heading: "cached", about: "cached tokens", write: format.Count,
		figure: func(r probe.Row) probe.Figure { return r.Cached },
	},
	outputColumn: {
		heading: "out", about: "output tokens", largestFirst: true, write: format.Count,
		figure: func(r probe.Row) probe.Figure { return r.Output },
	},
	decodeColumn: {
		heading: "decode/s", about: "decode rate", width: 5, write: format.BareRate,
		figure: func(r probe.Row) probe.Figure { return r.DecodeRate },
	},
	endToEndColumn: {
		heading: "e2e/s", about: "end-to-end rate", width: 5, write: format.BareRate,
		figure: func(r probe.Row) probe.Figure { return r.E2ERate },
	},
	endingColumn: {
		heading: "ends in", about: "ending", width: 11,
		text: func(r probe.Row) string { return r.EndsIn() },
	},
	verdictColumn: {
		heading: "verdict", about: "verdict", width: 16,
		text: func(r probe.Row) string { return stateOf(r).word },
	},
}

func writeLongTime(ms probe.Figure) string {
	if !ms.Known {
		return ""
	}
	return units.LongTime(ms.Value)
}

// A rowState is a stream's verdict in a glyph and a word.
type rowState struct {
	glyph, word string
	ink         theme.Ink
	urgency     int // the order in which to look at them
}

// stateOf shows a live stream as live, since only a problem is final before the end.
func stateOf(r probe.Row) rowState {
	glyph, ink := format.VerdictGlyph(r.Verdict), verdictInk(r.Verdict)
	switch {
	case r.Verdict.Problem:
		return rowState{glyph, cmp.Or(r.Problem, r.Ending.Kind), ink, 0}
	case len(r.Findings) > 0:
		return rowState{"!", r.Findings[0].ID, theme.Warn, 1}
	case r.Ending.Kind == probe.Streaming:
		return rowState{"●", "live", theme.Brand, 3}
	case r.Verdict.Kind == probe.VerdictUneven:
		return rowState{glyph, r.Verdict.Kind, ink, 2}
	case r.Verdict.Kind == probe.VerdictSmooth:
		return rowState{glyph, r.Verdict.Kind, ink, 5}
	}
	return rowState{glyph, r.Verdict.Kind, ink, 4}
}

// An Order is how a list of streams is sorted. The zero value is the order of their starts.
type Order struct {
	fromStart  Column // the column, counted from startColumn
	isReversed bool
}

func (o Order) column() Column { return startColumn + o.fromStart }

// By sorts by a column, or reverses the order if that is the column already.
func (o Order) By(column Column) Order {
	return Order{column - startColumn, column == o.column() && !o.isReversed}
}

// Reversed is the opposite order.
func (o Order) Reversed() Order { return o.By(o.column()) }

func (o Order) isDescending() bool { return columns[o.column()].largestFirst != o.isReversed }

// String says what the order is, as in "TTFT, the largest first". It is "" for the order of the starts.
func (o Order) String() string {
	switch spec := columns[o.column()]; {
	case o == Order{}:
		return ""
	case spec.text != nil && o.isReversed:
		return spec.about + ", reversed"
	case spec.text != nil:
		return spec.about
	case o.isDescending():
		return spec.about + ", the largest first"
	default:
		return spec.about + ", the smallest first"
	}
}

// sort keeps equal rows in the order of their starts.
func (o Order) sort(rows []probe.Row) {
	spec, sign := columns[o.column()], 1
	if o.isDescending() {
		sign = -1
	}
	slices.SortStableFunc(rows, func(a, b probe.Row) int {
		switch hasA, hasB := spec.hasValue(a), spec.hasValue(b); {
		case hasA && !hasB:
			return -1
		case hasB && !hasA:
			return 1
		case o.column() == verdictColumn:
			return sign * cmp.Or(stateOf(a).urgency-stateOf(b).urgency, strings.Compare(spec.text(a), spec.text(b)))
		case spec.text != nil:
			return sign * strings.Compare(spec.text(a), spec.text(b))
		}
		return sign * cmp.Compare(spec.figure(a).Value, spec.figure(b).Value)
	})
}

func (c columnSpec) hasValue(r probe.Row) bool {
	if c.text != nil {
		return c.text(r) != ""
	}
	return c.figure(r).Known
}

// saysNothing reports whether a text column repeats the number, or has one text for all of several rows.
func saysNothing(column Column, rows []probe.Row) bool {
	text := columns[column].text
	switch column {
	case nameColumn:
		return !slices.ContainsFunc(rows, func(r probe.Row) bool {
			return !strings.HasSuffix(r.Entry.Name, " "+strconv.Itoa(r.Entry.ID))
		})
	case modelColumn, endingColumn:
		return !slices.ContainsFunc(rows, func(r probe.Row) bool { return text(r) != text(rows[0]) })
	case verdictColumn: // The glyph beside the number says all else.
		return !slices.ContainsFunc(rows, func(r probe.Row) bool { return r.Verdict.Problem })
	}
	return false
}

// endOf is how long a stream has lasted. One that is live lasts until now, unless now is zero.
func endOf(r probe.Row, now time.Time) time.Duration {
	if r.Ending.Kind == probe.Streaming && !now.IsZero() && !r.Started.IsZero() {
		return max(r.Duration, now.Sub(r.Started))
	}
	return r.Duration
}
