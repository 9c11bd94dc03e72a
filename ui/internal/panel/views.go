package panel

import (
	"fmt"
	"slices"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// LiveView is everything at once.
func LiveView(s Scene, width, height int) *layout.Frame {
	const tall, wide, leastLower, histogramWidth = 30, 140, 4, 34
	frame := layout.NewFrame(width, height)
	free := func() int { return frame.FreeRows() - 1 }
	frame.AddUpTo(free(), "cards", func(w, _ int) []string { return Cards(s, w) })
	frame.Margin = 1
	inner := frame.FreeWidth()
	frame.AddUpTo(min(3, free()), "explanation", func(w, _ int) []string { return Explanation(s.Figures, w) })
	if height >= tall {
		frame.Skip(1)
		frame.AddUpTo(3, "wait", func(w, _ int) []string { return WaitBar(s.Figures, w) })
		frame.Skip(1)
	}
	frame.AddUpTo(free(), "timeline", func(w, _ int) []string { return Timeline(s, w, min(max((height-12)/4, 1), 6)) })
	if height >= tall {
		frame.Skip(1)
	}
	chunks := func(w, h int) []string { return layout.Beside(chunkList(s, w, h), w, nil) }
	itl := func(w, h int) []string {
		return Histogram("ITL ms", w, min(h, 18), ITLColumns(s.Figures.ITL, s.Figures.Gaps)...)
	}
	reply := func(w, h int) []string { return replyText(s, w, h) }
	switch room := free(); {
	case s.Figures.Ending.Kind == probe.Failed && s.Figures.Counts.OutputEvents == 0:
		frame.AddUpTo(room, "findings", func(w, _ int) []string { return Findings(s.Figures.Findings, w) })
	case room < leastLower:
	case width < widthForCards:
		frame.AddUpTo(room, "chunks", chunks)
	case width >= wide:
		frame.AddRow(room, layout.Column{Name: "chunks", Width: inner / 3, Draw: chunks}, layout.Column{Name: "itl", Width: inner/3 - 6, Draw: itl}, layout.Column{Name: "reply", Draw: reply})
	default:
		replyRows := 0
		if room >= 14 {
			replyRows = room / 3
		}
		frame.AddRow(room-replyRows, layout.Column{Name: "chunks", Width: inner - max(histogramWidth, inner*2/5) - 2, Draw: chunks}, layout.Column{Name: "itl", Draw: itl})
		frame.AddUpTo(replyRows, "reply", reply)
	}
	frame.Skip(free())
	frame.Margin = 0
	frame.Add("verdict", func(w, _ int) []string { return []string{" " + Verdict(s, w-1)} })
	return frame
}

// TextView is the token counts and the reply.
func TextView(s Scene, width, height int) *layout.Frame {
	frame := layout.NewFrame(width, height)
	if frame.Margin = 1; height >= 12 {
		frame.Add("tokens", func(w, _ int) []string { return Ledger(s.Figures, w) })
		frame.Skip(1)
	}
	frame.Add("reply", func(w, h int) []string { return replyText(s, w, h) })
	return frame
}

// FindingsView has the timeline, and the findings with one of their rows selected.
func FindingsView(s Scene, selected, width, height int) *layout.Frame {
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	rows := FindingRows(s.Figures.Findings)
	selected = min(selected, len(rows)-1)
	if height >= 18 && (len(rows) == 0 || len(rows[selected].lines(true, width-2))-1 <= height-height/8-5) {
		frame.Add("timeline", func(w, _ int) []string { return Timeline(s, w, height/8) })
		frame.Skip(1)
	}
	frame.Add("findings", func(w, h int) (remarks []string) {
		if len(s.Figures.Remarks) > 0 {
			remarks = Remarks(s.Figures, w)
		}
		if len(rows) == 0 {
			return append([]string{"", Verdict(s, w), theme.Faint.Paint("No findings."), ""}, remarks...)
		}
		return scrolledFindings(rows, selected, remarks, w, h)
	})
	return frame
}

// RatesView draws tokens over time, with the two lines whose slopes are the two rates.
func RatesView(s Scene, whatIf WhatIf, tools bool, width, height int) *layout.Frame {
	const tall = 34
	read, stairs, ledger := s.reading(), s.staircase(2*width), s.Figures
	sentence, most := Explanation(s.Figures, width-2), point{X: units.Ms(max(s.End(), s.Now)), Y: float64(s.TokensBy(s.End()))}
	if projection, ok := s.Figures.Projection(); ok && whatIf != (WhatIf{}) {
		read, stairs = projectWhatIf(projection, s.Figures.Window.Tokens.Value, whatIf)
		ledger, most = nil, stairs[len(stairs)-1]
		sentence = layout.Wrap(theme.Warn, fmt.Sprintf("What if: %s tokens after %s, at the same pace. End-to-end is %.0f%% of decode.",
			format.Count(read.output), format.Time(read.TTFT), 100*read.E2ERate.Value/read.DecodeRate.Value), width-2)
	}
	frame := layout.NewFrame(width, height)
	frame.Add("cards", func(w, _ int) []string { return read.cards(ledger, w) })
	frame.Margin = 1
	frame.Add("explanation", func(_, _ int) []string { return sentence })
	var table []string
	if tools || height >= tall {
		table = Tools(s.Figures, width-2)
	}
	if room := frame.FreeRows() - len(table); s.Report.Timed() && room > 5 {
		frame.AddUpTo(room, "chart", func(w, h int) []string {
			return append([]string{layout.Rule("Tokens received", theme.Faint.Paint("each line's slope is a rate"), w)}, layout.Fill(ratesChart(read, stairs, most).draw(w, h-1), h-1)...)
		})
	} else if !s.Report.Timed() {
		frame.Add("chart", func(_, _ int) []string {
			return []string{theme.Faint.Paint("With no times there is no chart. The Text view has the counts.")}
		})
	}
	frame.Add("tools", func(_, _ int) []string { return table })
	return frame
}

// WireView is the connection's phases, the headers, the reads, and the selected event's bytes.
func WireView(s Scene, width, height int) *layout.Frame {
	r, frame := s.Figures, layout.NewFrame(width, height)
	frame.Margin = 1
	frame.Add("wait", func(w, _ int) []string { return WaitBar(r, w) })
	frame.Add("connection", func(_, _ int) []string {
		lines := []string{named("route  ", format.Route(r))}
		if len(r.Hops) > 0 {
			lines = append(lines, named("hops   ", format.Hops(r)))
		}
		return append(lines, named("clock  ", format.Clock(r)),
			named("times  ", fmt.Sprintf("headers %s · first event %s · first answer %s", format.Time(r.Metrics.Headers), format.Time(r.Metrics.FirstEvent), format.Time(r.Metrics.FirstAnswer))))
	})
	const readsWidth = 38
	columns := []layout.Column{{Name: "reads", Draw: func(w, h int) []string { return reads(s, w, h) }}}
	if inner := frame.FreeWidth(); inner >= 2*readsWidth-4 {
		columns = slices.Insert(columns, 0, layout.Column{Name: "headers", Width: inner - readsWidth - 2, Draw: func(w, h int) []string { return layout.Beside(headers(r, w, h), w, nil) }})
	}
	frame.AddRow(frame.FreeRows()*3/5, columns...)
	frame.Add("event", func(w, h int) []string { return rawBytes(s, w, h) })
	return frame
}

// A LoadScene is what one frame shows of a load run.
type LoadScene struct {
	Step      load.StepResult // the figures of the latest step
	Requests  []*probe.Entry
	InFlight  int           // how many of them have not ended
	Now, Span time.Duration // the playhead, and how much time the lanes show
	Lane      int           // the selected one
}

// LoadView is a load run's cards, lanes and histograms.
func LoadView(s LoadScene, width, height int) *layout.Frame {
	lanes := LaneCount(s.Requests)
	var current probe.Figure
	if s.InFlight > 0 {
		current = load.TokensInLastSecond(s.Requests, s.Now)
	}
	frame := layout.NewFrame(width, height)
	frame.Add("cards", func(w, _ int) []string { return LoadCards(s.Step, current, s.InFlight, w) })
	frame.Margin = 1
	room := frame.FreeRows()
	histograms := min(max(room-lanes-2, room*2/5), 14)
	frame.AddUpTo(room-histograms, "lanes", func(w, h int) []string { return Lanes(s.Requests, s.Now, s.Span, s.Lane, w, h) })
	frame.AddRow(histograms,
		layout.Column{Name: "ttft", Width: frame.FreeWidth()*2/5 - 2, Draw: func(w, h int) []string {
			return Histogram("TTFT ms", w, h, Column{Name: "per request", Ink: theme.Decode, Distribution: s.Step.TTFT})
		}},
		layout.Column{Name: "itl", Draw: func(w, h int) []string { return Histogram("ITL ms", w, h, ITLColumns(s.Step.ITL, s.Step.Gaps)...) }})
	return frame
}

// SweepView is the throughput curve of a run with several steps, over a table of them.
func SweepView(result load.Result, width, height int) *layout.Frame {
	frame, table := layout.NewFrame(width, height), SweepTable(result)
	frame.Margin = 1
	frame.AddUpTo(height-len(table), "curve", func(w, h int) []string { return SweepCurve(result, w, h) })
	frame.Add("steps", func(_, _ int) []string { return table })
	return frame
}
