package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// The limits on a file of results. A chunk takes far more memory than its few digits in the file.
const maxRequests, maxChunks = 200_000, 10_000_000

var (
	errRequestCount = errors.New("it has more requests than the limit of 200,000")
	errChunkCount   = errors.New("it has more chunks than the limit of 10,000,000")
)

// A resultList collects the requests of a file of results.
type resultList struct {
	traces []probe.Trace
	chunks int
}

func (l *resultList) add(run *probe.BenchmarkRun, trace probe.Trace) error {
	if trace.Header.Benchmark = run; len(l.traces) == maxRequests {
		return errRequestCount
	}
	l.traces = append(l.traces, trace)
	return nil
}

func (l *resultList) countChunk() error {
	if l.chunks++; l.chunks > maxChunks {
		return errChunkCount
	}
	return nil
}

// finish takes the error that ended the reading. If the file is damaged, the requests before that place are kept.
// ifNone says why a whole file may have no request to show.
func (l *resultList) finish(tool string, err error, ifNone string) ([]probe.Trace, error) {
	damage := describeDamage(err)
	switch {
	case err != nil && damage == "":
		return nil, err
	case len(l.traces) == 0 && damage != "":
		return nil, fmt.Errorf("it holds %s's results, but %s before any whole request", tool, damage)
	case len(l.traces) == 0:
		return nil, fmt.Errorf("it holds %s's results, but %s", tool, ifNone)
	case damage != "":
		l.noteOnFile(fmt.Sprintf("%s: only its first %s could be read", damage, units.Count(len(l.traces), "request")))
	}
	return l.traces, nil
}

// noteOnFile tells of something that the streams lack, both on each of them and beside the last run's summary.
func (l *resultList) noteOnFile(remark string) {
	if RemarkOnAll(l.traces, remark); len(l.traces) > 0 {
		run := l.traces[len(l.traces)-1].Header.Benchmark
		run.Notes = slices.Insert(run.Notes, 0, strings.ToUpper(remark[:1])+remark[1:]+".")
	}
}

// A timedRequest is a request of which a benchmark has kept the times and the counts, but no chunk's text.
type timedRequest struct {
	ttft          time.Duration
	gaps          []time.Duration
	hasOutput     bool
	latency       time.Duration // to its end, or 0 if that is unknown
	input, output int           // 0 if unknown

	isComplete bool
	failure    string // "" unless it failed
}

// trace has no times at all for a request with neither output nor a latency, since each would show as 0.
func (r timedRequest) trace(remarks []string) probe.Trace {
	trace := probe.Trace{Header: probe.Header{Unit: probe.UnitEvent, Remarks: remarks}}
	if r.isComplete && !r.hasOutput {
		trace.Header.Remarks = []string{"a request that the benchmark counts as completed, though it saw no output"}
	} else if r.hasOutput && len(r.gaps) == 0 && r.output > 1 {
		const inOnePiece = "the reply came in one piece, so the benchmark may not have asked for a stream"
		trace.Header.Remarks = append(slices.Clip(remarks), inOnePiece)
	}
	trace.Reads = make([]probe.Read, 0, len(r.gaps)+3) // The first chunk, the counts and the ending have no gap.
	if r.hasOutput {
		trace.Reads = append(trace.Reads, probe.Read{At: r.ttft})
		for _, gap := range r.gaps {
			trace.Reads = append(trace.Reads, probe.Read{At: min(trace.Duration()+gap, maxTime)})
		}
	} else if r.output = 0; r.latency == 0 {
		trace.Header.Clock = probe.ClockNone
	}
	end := max(trace.Duration(), r.latency)
	add := func(item *probe.Item, data string) {
		trace.Reads = append(trace.Reads, probe.Read{At: end, Data: data, Item: item})
	}
	if r.input > 0 || r.output > 0 {
		counts := probe.Item{Kind: probe.KindUsage, Tokens: r.output, InputTokens: r.input}
		counts.Source = probe.SourceBenchmark
		add(&counts, "")
	}
	if r.failure != "" {
		add(&probe.Item{Kind: probe.KindError}, r.failure)
	} else if r.isComplete {
		add(&probe.Item{Kind: probe.KindDone}, "")
	}
	trace.End = &probe.End{At: end, Cause: probe.EOF}
	return trace
}

// lastLine is where a Python traceback names its error.
func lastLine(text string) string {
	if !strings.HasPrefix(text, "Traceback") {
		return text
	}
	text = strings.TrimSpace(text)
	return cmp.Or(text[strings.LastIndexByte(text, '\n')+1:], text)
}

// noSummary is the summary of a tool that gives none.
func noSummary(reason string) probe.BenchmarkSummary {
	return readSummary(func(string) probe.Figure { return probe.Unknown(reason) })
}

// readSummary asks for each figure by vLLM's name for it.
func readSummary(figure func(name string) probe.Figure) probe.BenchmarkSummary {
	return probe.BenchmarkSummary{
		Requests: figure("completed"), Output: figure("total_output_tokens"), MeanTPOT: figure("mean_tpot_ms"),
		MeanTTFT: figure("mean_ttft_ms"), MedianTTFT: figure("median_ttft_ms"), P99TTFT: figure("p99_ttft_ms"),
		MeanGap: figure("mean_itl_ms"), MedianGap: figure("median_itl_ms"), P99Gap: figure("p99_itl_ms"),
	}
}
