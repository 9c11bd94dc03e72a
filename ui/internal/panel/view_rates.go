package panel

import (
	"math"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// WhatIf stretches a reply. Each field is a number of doublings, so the zero value is the reply as it was.
type WhatIf struct{ Length, Wait int }

// staircase samples the tokens received up to the playhead.
func (s Scene) staircase(samples int) []point {
	points, end := []point{{}}, max(s.End(), s.Now)
	for i := 1; i <= samples; i++ {
		at := min(s.Now, time.Duration(float64(end)*float64(i)/float64(samples)))
		points = append(points, point{X: units.Ms(at), Y: points[len(points)-1].Y}, point{X: units.Ms(at), Y: float64(s.TokensBy(at))})
	}
	return points
}

func projectWhatIf(p probe.Projection, tokens float64, whatIf WhatIf) (reading, []point) {
	p.Wait *= math.Exp2(float64(whatIf.Wait))
	tokens = max(2, math.Round(tokens*math.Exp2(float64(whatIf.Length))))
	count, end := probe.Known(tokens), p.E2E(tokens)
	count.Source = "what-if"
	return reading{
		Metrics: probe.Metrics{
			TTFT: probe.Known(p.Wait), E2E: probe.Known(end), TPOT: probe.Known(p.TPOT),
			DecodeRate: probe.Known(p.DecodeRate()), E2ERate: probe.Known(p.E2ERate(tokens)),
		},
		window: probe.Window{Tokens: count, Total: count, Span: probe.Known(end - p.Wait), Start: p.Wait}, output: count,
	}, []point{{}, {X: p.Wait}, {X: p.Wait, Y: 1}, {X: end, Y: tokens}}
}

func ratesChart(r reading, stairs []point, most point) chart {
	c := chart{xName: inSeconds, curves: []curve{{points: stairs, ink: theme.Faint}}, most: most}
	received := stairs[len(stairs)-1].Y
	along := func(from, to point, share float64) point {
		return point{X: from.X + share*(to.X-from.X), Y: from.Y + share*(to.Y-from.Y)}
	}
	if r.E2ERate.Known {
		end := point{X: r.E2E.Value, Y: r.window.Total.Value}
		c.most.Y = max(c.most.Y, end.Y)
		c.curves = append(c.curves, curve{[]point{{}, end}, theme.EndToEnd, true})
		c.pins = append(c.pins, pin{glyph: '●', ink: theme.EndToEnd},
			pin{at: along(point{}, end, 0.68), text: "end-to-end " + format.Rate(r.E2ERate), ink: theme.EndToEnd, left: true})
	}
	if r.DecodeRate.Known {
		// With hidden reasoning, the window's tokens come on top of any summary that was streamed.
		base := 0.0
		if r.window.Hidden {
			base = max(0, received-r.window.Tokens.Value)
		}
		first, last := point{X: r.window.Start, Y: base + 1}, point{X: r.window.Start + r.window.Span.Value, Y: base + r.window.Tokens.Value}
		c.most.Y = max(c.most.Y, last.Y)
		c.curves = append(c.curves, curve{[]point{first, last}, theme.Decode, false})
		c.pins = append(c.pins, pin{at: first, glyph: '●', ink: theme.Decode},
			pin{at: along(first, last, 0.4), text: "decode " + format.Rate(r.DecodeRate), ink: theme.Decode, left: first.X > 0.6*most.X})
	}
	return c
}

// Tools is what each well-known tool would print for the stream.
func Tools(r *probe.Report, width int) []string {
	const widthForVersions, widthForFormulas = 74, 126
	rows := [][]string{{"tool", "TTFT", "ITL", "TPOT", "tok/s", "what sets it apart", "formula"}}
	for _, tool := range r.Tools {
		name := tool.ID
		if width >= widthForVersions {
			name += theme.Faint.Paint(" " + tool.Version)
		}
		rows = append(rows, []string{name, format.Number(tool.TTFT), format.Number(tool.ITL), format.Number(tool.TPOT), format.BareRate(tool.Rate), tool.Differs, theme.Faint.Paint(tool.Formula)})
	}
	for i := range rows {
		if width < widthForFormulas {
			rows[i] = rows[i][:6]
		}
	}
	return append([]string{layout.Rule("What other tools would print", theme.Faint.Paint("ms · ~ estimated · – not printed"), width)}, layout.Table("lrrrrll", rows...)...)
}
