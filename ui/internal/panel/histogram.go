package panel

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/NimbleMarkets/ntcharts/barchart"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// A Series is a named distribution, for a histogram or a table of percentiles.
type Series struct {
	Name string
	Ink  theme.Ink
	probe.Distribution
	IsStreamRate bool // its samples are single streams' rates, which units.StreamRate writes
}

// ITLSeries are the times per token and per chunk. They go together, because a buffered stream looks perfect per token.
func ITLSeries(itl, gaps probe.Distribution) []Series {
	return []Series{
		{Name: format.EstimateMark(itl.Estimated) + "per token", Ink: theme.Answer, Distribution: itl},
		{Name: "per chunk", Ink: theme.Multi, Distribution: gaps},
	}
}

// DistinctITLSeries leaves out the times per chunk if their histogram would look the same as that per token.
func DistinctITLSeries(itl, gaps probe.Distribution) []Series {
	series := ITLSeries(itl, gaps)
	if scale.Alike(itl, gaps) {
		series[0].Name += " ≈ " + series[1].Name
		return series[:1]
	}
	return series
}

const (
	histogramLabelWidth = 9  // fits every label but those of buckets under 0.1 ms or over 10 s
	minSeriesWidth      = 10 // fits a series' name, and two numbers of three digits
)

// A histogramRow is a label and a cell for each series.
type histogramRow struct {
	label string
	cells []string
}

// A histogram shows series of milliseconds side by side over the same buckets, above a few of their statistics.
type histogram struct {
	title      string
	series     []Series
	buckets    scale.Buckets
	statistics []histogramRow
}

func newHistogram(title string, height int, series []Series) histogram {
	const heightForMean, heightForCount = 11, 6
	h := histogram{title: title, series: series}
	h.addStatistic("p50/p99", func(s Series) string { return s.writePair(s.P50, s.P99) })
	if height >= heightForMean {
		h.addStatistic("mean/max", func(s Series) string { return s.writePair(s.Mean, s.Max) })
	}
	if height >= heightForCount {
		h.addStatistic("n", Series.writeCount)
	}

	var distributions []probe.Distribution
	for _, s := range series {
		distributions = append(distributions, s.Distribution)
	}
	h.buckets = scale.NewBuckets(height-h.minHeight(), distributions...)
	return h
}

// Histogram is the block of a text report. A bucket's label that is wider than the others pushes its own row aside.
func Histogram(title string, width, height int, series ...Series) []string {
	return newHistogram(title, height, series).draw(width, histogramLabelWidth)
}

// histogramPanel makes room for the widest label. With too few rows for two buckets it has only the statistics.
func histogramPanel(title string, series ...Series) layout.DrawFunc {
	return func(width, height int) []string {
		h, labelWidth := newHistogram(title, height, series), histogramLabelWidth
		for bucket := range h.buckets.Count() {
			labelWidth = max(labelWidth, layout.Width(h.buckets.Name(bucket)))
		}
		if height < h.minHeight() || h.seriesWidth(width, labelWidth) < minSeriesWidth {
			return nil
		}
		return h.draw(width, labelWidth)
	}
}

// minHeight is the number of rows that the heading and the statistics take.
func (h histogram) minHeight() int { return 1 + len(h.statistics) }

func (h histogram) seriesWidth(width, labelWidth int) int {
	return (width - labelWidth - 1) / len(h.series)
}

func (h *histogram) addStatistic(label string, cell func(Series) string) {
	h.statistics = append(h.statistics, h.row(theme.Faint.Paint(label), cell))
}

func (h histogram) row(label string, cell func(Series) string) histogramRow {
	row := histogramRow{label: label}
	for _, s := range h.series {
		row.cells = append(row.cells, cell(s))
	}
	return row
}

func (h histogram) draw(width, labelWidth int) []string {
	seriesWidth := h.seriesWidth(width, labelWidth)
	title := layout.Fit(theme.Strong.Paint(h.title), labelWidth)
	names := h.row(title, func(s Series) string { return s.Ink.Paint(s.Name) })

	var lines []string
	for _, row := range slices.Concat([]histogramRow{names}, h.bucketRows(seriesWidth-1), h.statistics) {
		line := layout.AlignRight(row.label, labelWidth) + " "
		for _, cell := range row.cells {
			line += layout.Fit(cell, seriesWidth)
		}
		lines = append(lines, line)
	}
	return lines
}

// bucketRows scales all the series alike, so that the fullest bucket of any of them takes the whole of barWidth.
func (h histogram) bucketRows(barWidth int) []histogramRow {
	rows := make([]histogramRow, h.buckets.Count())
	if len(rows) == 0 {
		return nil
	}
	for bucket := range rows {
		rows[bucket].label = theme.Faint.Paint(h.buckets.Name(bucket))
	}
	shares, fullest := make([][]float64, len(h.series)), 0.0
	for i, s := range h.series {
		shares[i] = h.buckets.Shares(s.Distribution)
		fullest = max(fullest, slices.Max(shares[i]))
	}
	for i, s := range h.series {
		for bucket, bar := range bars(shares[i], fullest, barWidth) {
			rows[bucket].cells = append(rows[bucket].cells, s.Ink.Paint(bar))
		}
	}
	return rows
}

// bars draws a horizontal bar for each value. barchart's own labels are not used, because it measures them in bytes,
// aligns them left and cannot share them between two charts.
func bars(values []float64, largest float64, width int) []string {
	chart := barchart.New(width, len(values), barchart.WithHorizontalBars(), barchart.WithNoAxis(),
		barchart.WithBarGap(0), barchart.WithMaxValue(float64(width)))
	for _, value := range values {
		// barchart rounds to the nearest eighth of a cell, which would hide one stall among a thousand gaps.
		eighths := math.Ceil(value / largest * float64(8*width))
		chart.Push(barchart.BarData{Values: []barchart.BarValue{{Value: eighths / 8}}})
	}
	chart.Draw()
	return strings.Split(chart.View(), "\n")
}

func (s Series) writePair(first, second float64) string {
	if s.N == 0 {
		return format.Dash
	}
	return s.write(first) + "/" + s.write(second)
}

func (s Series) writeCount() string {
	const fewSamples = 20 // below this, the p99 above the count is little more than the largest sample
	if s.N > 0 && s.N < fewSamples {
		return strconv.Itoa(s.N) + theme.Faint.Paint(" (few)")
	}
	return strconv.Itoa(s.N)
}
