package export

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A distributionRow has the statistics in the order of the columns in parts.html.
type distributionRow struct {
	Name string
	probe.Distribution
	Statistics []string
}

func distributionRows(measures []format.Measure) (rows []distributionRow) {
	for _, m := range measures {
		d, write := m.Distribution, format.Number
		if m.IsStreamRate() {
			write = format.BareRate
		}
		row := distributionRow{Name: m.Label(), Distribution: d}
		for _, value := range []float64{d.Min, d.Mean, d.P50, d.P90, d.P95, d.P99, d.Max} {
			row.Statistics = append(row.Statistics, write(probe.Known(value)))
		}
		rows = append(rows, row)
	}
	return rows
}

// statistic makes a figure of one of a distribution's numbers, which mean nothing if it has no samples.
func statistic(d probe.Distribution, value float64) probe.Figure {
	figure := d.Median()
	figure.Value = value
	return figure
}
