package report

import (
	"fmt"
	"strings"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/panel"
)

// percentileTable has a row for each measure, and a note on the streams that the rows leave out.
func percentileTable(measures []format.Measure) []string {
	var all []panel.Series
	var leftOut []string
	for _, m := range measures {
		all = append(all, panel.Series{Name: m.Label(), Distribution: m.Distribution, IsStreamRate: m.IsStreamRate()})
		if m.Distribution.LeftOut > 0 {
			leftOut = append(leftOut, fmt.Sprintf("%s %d", m.Name, m.Distribution.LeftOut))
		}
	}
	if leftOut == nil {
		return panel.Percentiles(all...)
	}
	return append(panel.Percentiles(all...), paragraph("Left out as unknown: "+strings.Join(leftOut, ", ")+".")...)
}
