package probe

import (
	"slices"
	"strings"
)

// A BenchmarkRun is what another tool's results say of a run as a whole. The headers of the run's streams share one.
type BenchmarkRun struct {
	Tool    string // such as "vLLM"
	Label   string // tells the runs of one file apart, or is "" if there is one
	Summary BenchmarkSummary
	Notes   []string // sentences on why the tool's figures differ from tokbeat's
}

// A BenchmarkSummary has the figures that benchmarks print, over the requests that completed.
type BenchmarkSummary struct {
	Requests   Figure `json:"requests"`
	Output     Figure `json:"output_tokens"`
	MeanTTFT   Figure `json:"mean_ttft_ms"`
	MedianTTFT Figure `json:"p50_ttft_ms"`
	P99TTFT    Figure `json:"p99_ttft_ms"`
	MeanGap    Figure `json:"mean_gap_ms"`
	MedianGap  Figure `json:"p50_gap_ms"`
	P99Gap     Figure `json:"p99_gap_ms"`
	MeanTPOT   Figure `json:"mean_tpot_ms"`
}

// SummariseBenchmark fills a summary from the distributions of a run, which has a TTFT for each request.
func SummariseBenchmark(output Figure, ttft, gaps, tpot Distribution) BenchmarkSummary {
	const noSamples = "no completed request has it"
	ttft.Reason, gaps.Reason, tpot.Reason = noSamples, noSamples, noSamples
	return BenchmarkSummary{
		Requests: Known(float64(ttft.N)), Output: output, MeanTPOT: tpot.figure(tpot.Mean),
		MeanTTFT: ttft.figure(ttft.Mean), MedianTTFT: ttft.Median(), P99TTFT: ttft.figure(ttft.P99),
		MeanGap: gaps.figure(gaps.Mean), MedianGap: gaps.Median(), P99Gap: gaps.figure(gaps.P99),
	}
}

// A BenchmarkComparison sets a tool's own summary of a run beside tokbeat's.
type BenchmarkComparison struct {
	Name    string           `json:"name"` // of the file, with the run's label
	Tool    string           `json:"tool"`
	Theirs  BenchmarkSummary `json:"tool_summary"`
	Ours    BenchmarkSummary `json:"tokbeat_summary"` // of the streams that completed with some output
	Reasons []string         `json:"reasons"`
}

// compareBenchmarks tells runs apart by their names, since a file that is read again gives new pointers.
func compareBenchmarks(rows []Row) (comparisons []BenchmarkComparison) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.benchmark == nil })
	slices.SortFunc(rows, func(a, b Row) int { return a.Entry.ID - b.Entry.ID })
	completed := map[string][]Row{}
	for _, row := range rows {
		run, name := row.benchmark, fileOf(row.Entry)
		if run.Label != "" {
			name += ", " + run.Label
		}
		if _, isListed := completed[name]; !isListed {
			completed[name] = nil
			comparisons = append(comparisons, BenchmarkComparison{
				Name: name, Tool: run.Tool, Theirs: run.Summary, Reasons: append([]string{}, run.Notes...),
			})
		}
		if row.TTFT.Known && (row.Ending.Kind == Complete || row.Ending.Kind == UnknownEnding) {
			completed[name] = append(completed[name], row)
		}
	}
	for i, comparison := range comparisons {
		comparisons[i].Ours = summariseRows(completed[comparison.Name])
	}
	return comparisons
}

// fileOf returns an entry's name without the number of its stream.
func fileOf(entry *Entry) string {
	file, isNumbered := strings.CutSuffix(strings.TrimRight(entry.Name, "0123456789"), "#")
	if isNumbered {
		return file
	}
	return entry.Name
}

func summariseRows(rows []Row) BenchmarkSummary {
	var outputs, ttfts, tpots []Figure
	for _, row := range rows {
		outputs, ttfts = append(outputs, row.Output), append(ttfts, row.TTFT)
		tpots = append(tpots, row.DecodeRate.mapValue(func(rate float64) float64 { return 1000 / rate }))
	}
	return SummariseBenchmark(sumCounts(outputs), SummariseFigures(ttfts), poolGaps(rows), SummariseFigures(tpots))
}
