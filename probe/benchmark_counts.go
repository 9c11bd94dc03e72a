package probe

import (
	"cmp"
	"slices"
)

// SourceBenchmark is the source of a count that another tool's results give. They do not say whether it is the
// server's count or that of the tool's tokenizer.
const SourceBenchmark = "benchmark"

// creditBenchmark names the source of counts that came from a benchmark, which the stages took for a server's.
func creditBenchmark(r *Report) *Report {
	isBenchmarks := func(read Read) bool { return read.item().Source == SourceBenchmark }
	if r.Trace.Header.Unit != UnitEvent || !slices.ContainsFunc(r.Trace.Reads, isBenchmarks) {
		return r
	}
	for _, count := range []*Figure{&r.Tokens.Input, &r.Tokens.Output, &r.Window.Tokens, &r.Window.Total} {
		if count.Known && cmp.Or(count.Source, SourceServer) == SourceServer {
			count.Source = SourceBenchmark
		}
	}
	if r.Tokens.Output.Source == SourceBenchmark {
		r.Tokens.Explanation = "The counts are the benchmark's, from the server's usage or from its own tokenizer."
	}
	return r
}
