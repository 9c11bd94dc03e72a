package panel

import (
	"math"
	"slices"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// A Column is one distribution of milliseconds in a histogram.
type Column struct {
	Name string
	Ink  theme.Ink
	probe.Distribution
	IsStreamRate bool
}

// ITLColumns are the two that are never shown apart: a buffered stream looks perfect per token.
func ITLColumns(itl, gaps probe.Distribution) []Column {
	return []Column{
		{Name: format.EstimateMark(itl.Estimated) + "per token", Ink: theme.Answer, Distribution: itl},
		{Name: "per chunk", Ink: theme.Multi, Distribution: gaps},
	}
}

// bar draws a share of a width in eighths of a cell. Anything above zero shows.
func bar(share float64, width int) string {
	eighths := int(math.Ceil(share * float64(8*width)))
	return layout.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[max(eighths, 0)%8]
}

// Histogram draws distributions side by side over the same buckets, with their percentiles and n.
func Histogram(title string, width, height int, columns ...Column) []string {
	const names = 10
	each := (width - names) / len(columns)
	row := func(name string, cell func(Column) string) string {
		line := layout.AlignRight(name, names-1) + " "
		for _, c := range columns {
			line += layout.Fit(cell(c), each)
		}
		return line
	}
	statistic := func(name string, values func(Column) []float64) string {
		return row(theme.Faint.Paint(name), func(c Column) string {
			if c.N == 0 {
				return format.Dash
			}
			return units.Number(values(c)[0]) + "/" + units.Number(values(c)[1])
		})
	}
	footer := []string{statistic("p50/p99", func(c Column) []float64 { return []float64{c.P50, c.P99} })}
	const heightForMore = 11
	if height >= heightForMore {
		footer = append(footer, statistic("mean/max", func(c Column) []float64 { return []float64{c.Mean, c.Max} }))
	}
	footer = append(footer, row(theme.Faint.Paint("n"), func(c Column) string {
		const fewForP99 = 20
		if c.N > 0 && c.N < fewForP99 {
			return strconv.Itoa(c.N) + theme.Faint.Paint(" (few)")
		}
		return strconv.Itoa(c.N)
	}))

	lines := []string{row(layout.Fit(theme.Strong.Paint(title), names-1), func(c Column) string { return c.Ink.Paint(c.Name) })}
	buckets := height - 1 - len(footer)
	var all []probe.Distribution
	for _, c := range columns {
		all = append(all, c.Distribution)
	}
	edges := scale.NewBuckets(buckets, all...)
	shares, fullest := map[string][]float64{}, 0.0
	for _, c := range columns {
		shares[c.Name] = edges.Shares(c.Distribution)
		fullest = max(fullest, slices.Max(append(shares[c.Name], 0)))
	}
	for i := 0; i <= len(edges) && edges != nil; i++ {
		lines = append(lines, row(theme.Faint.Paint(edges.Name(i)), func(c Column) string { return c.Ink.Paint(bar(shares[c.Name][i]/fullest, each-1)) }))
	}
	return append(lines, footer...)
}

// Percentiles is a table of distributions in any one unit.
func Percentiles(columns ...Column) []string {
	rows := [][]string{{"", "n", "min", "mean", "p50", "p90", "p95", "p99", "max"}}
	for _, c := range columns {
		row := []string{c.Name, strconv.Itoa(c.N)}
		for _, value := range []float64{c.Min, c.Mean, c.P50, c.P90, c.P95, c.P99, c.Max} {
			text := format.Dash
			if c.N > 0 && c.IsStreamRate {
				text = units.StreamRate(value, false)
			} else if c.N > 0 {
				text = units.Number(value)
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return layout.Table("lrrrrrrrr", rows...)
}
