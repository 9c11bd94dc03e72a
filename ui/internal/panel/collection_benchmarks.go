package panel

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// Benchmarks sets each of the first runs' own summary beside tokbeat's, and says why they differ.
// Each run ends with a blank line.
func Benchmarks(r *probe.CollectionReport, most, width int) (lines []string) {
	for _, c := range r.Benchmarks[:min(len(r.Benchmarks), most)] {
		name := layout.CutStart(theme.Safe(c.Name), width/2)
		lines = append(lines, heading(theme.Safe(c.Tool)+"'s own summary", name, width))
		if table := format.BenchmarkTable(c); table != nil {
			lines = append(lines, layout.TableWithin(width)("lrr", table...)...)
		}
		for _, reason := range c.Reasons {
			lines = append(lines, layout.Hang("· ", theme.Plain, reason, width)...)
		}
		lines = append(lines, "")
	}
	if more := len(r.Benchmarks) - most; more > 0 {
		lines = append(lines, layout.Cut(fmt.Sprintf("… and %d more runs; --json has all.", more), width), "")
	}
	return lines
}
