package report

import (
	"fmt"

	"tokbeat/probe"
	"tokbeat/replay/calibrate"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/panel"
)

// Calibration is the report of the calibrate command.
func Calibration(result calibrate.Result) string {
	blocks := [][]string{
		append(titled("calibrate", nil), "Measured gaps against the sender's own log. No model is involved."),
		calibratedPath("Direct, on loopback", result.Direct),
	}
	if via := result.Via; via != nil {
		added := paragraph(fmt.Sprintf("%s adds %s at the median.", via.URL, format.Time(result.Added)))
		findings := panel.Findings(&probe.Report{Findings: via.Findings}, width)
		blocks = append(blocks, calibratedPath("Through the proxy", *via), added, findings)
	}
	return joinBlocks(blocks...)
}

func calibratedPath(title string, path calibrate.Path) []string {
	const counts = "Of %d events, %d were merged with the one before and %d held over 5 ms."
	lines := panel.Percentiles(
		panel.Series{Name: "gap error, µs", Distribution: inMicroseconds(path.GapError)},
		panel.Series{Name: "delay, µs", Distribution: inMicroseconds(path.Delay)},
	)
	lines = append(lines, fmt.Sprintf(counts, path.Events, path.Merged, path.Held))
	return section(title, string(path.Clock)+" clock", lines)
}

func inMicroseconds(milliseconds probe.Distribution) probe.Distribution {
	samples := make([]float64, len(milliseconds.Samples))
	for i, ms := range milliseconds.Samples {
		samples[i] = 1000 * ms
	}
	return probe.Summarise(samples)
}
