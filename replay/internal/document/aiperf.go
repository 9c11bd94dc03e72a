package document

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// An aiperfReader takes the records of profile_export.jsonl or profile_export_raw.jsonl, one for each request.
type aiperfReader struct {
	resultList
	run                  probe.BenchmarkRun
	warmups, withoutGaps int
	failed               int

	// These are AIPerf's own figures for the requests that completed, of which its summary is made.
	ttfts, gaps, tpots []float64
	output             float64
}

func readAIPerf(file io.Reader, _ Options) ([]probe.Trace, error) {
	a, d := &aiperfReader{run: probe.BenchmarkRun{Tool: "AIPerf"}}, newDecoder(withoutNonFinite(file))
	err := d.eachRecord(func() error {
		record, err := d.ReadValue()
		if err != nil {
			return err
		}
		return a.take(gjson.ParseBytes(record))
	})
	a.summarise()
	ifNone := "no request outside the warm-up"
	if a.withoutGaps > 0 {
		ifNone = "no time for a chunk. Run it again with --streaming and --export-level raw"
		if a.failed == len(a.traces) { // The failures alone would pass for the whole run.
			a.traces = nil
		}
		a.noteOnFile("left out of the file: " + units.Count(a.withoutGaps, "request") + " with no time for a chunk")
	}
	return a.finish(a.run.Tool, err, ifNone)
}

// firstOf returns the first of some fields that is there and is not null. AIPerf has renamed several.
func firstOf(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := object.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func (a *aiperfReader) take(record gjson.Result) (err error) {
	metadata := record.Get("metadata")
	if !metadata.IsObject() {
		return nil
	} else if firstOf(metadata, "benchmark_phase", "credit_phase").Str == "warmup" {
		a.warmups++
		return nil
	}
	start, outcome := firstOf(metadata, "request_start_ns", "timestamp_ns").Int(), outcomeOf(record)
	var trace probe.Trace
	if record.Get("start_perf_ns").Exists() {
		trace, err = a.rawTrace(record)
	} else {
		trace, err = a.timedTrace(record.Get("metrics"), outcome)
	}
	if err != nil || trace.End == nil {
		return err
	}
	if start > 0 {
		trace.Header.Started = time.Unix(0, start).UTC()
	}
	if end := between(start, metadata.Get("request_end_ns").Int()); start > 0 && end > 0 {
		trace.Header.Clock, trace.End.At = "", max(trace.End.At, end)
	}
	if outcome.apply(&trace); !outcome.isComplete() {
		a.failed++
	}
	return a.add(&a.run, trace)
}

// An outcome is how AIPerf says that a request ended. The zero value is success.
type outcome struct {
	failure     string
	status      int // of the HTTP response, if that was an error
	isCancelled bool
}

func (o outcome) isComplete() bool { return o == outcome{} }

func outcomeOf(record gjson.Result) (o outcome) {
	const clientClosed = 499 // the code that AIPerf gives to a request that it cancels
	failure := record.Get("error")
	code := int(failure.Get("code").Int())
	o.isCancelled = record.Get("metadata.was_cancelled").Bool() || code == clientClosed
	if failure.IsObject() {
		o.failure = cmp.Or(failure.Get("message").Str, failure.Get("type").Str, "an error with no message")
	}
	if !o.isCancelled && code >= http.StatusBadRequest && code < 600 {
		o.status = code
	}
	return o
}

func (o outcome) apply(trace *probe.Trace) {
	end := trace.End
	switch {
	case o.isCancelled:
		end.Cause, end.Detail = probe.Cancelled, o.failure
	case o.status > 0 && !hasOutput(*trace):
		trace.Response = &probe.Response{Status: o.status, Untimed: true}
		trace.Reads = []probe.Read{{At: end.At, Data: o.failure}}
	case o.failure != "" && trace.Header.Unit == probe.UnitEvent:
		failure := probe.Read{At: end.At, Data: o.failure, Item: &probe.Item{Kind: probe.KindError}}
		trace.Reads = append(trace.Reads, failure)
	case o.failure != "":
		end.Cause, end.Detail = probe.Reset, o.failure
	}
}

var (
	msInUnit      = map[string]float64{"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3, "sec": 1e3}
	aiperfRemarks = []string{"a request from AIPerf's results, timed by the benchmark as it read each chunk"}
)

// timesOf returns a metric's one time, or its list of them, in milliseconds.
func (a *aiperfReader) timesOf(metric gjson.Result) (times []float64, err error) {
	unit := metric.Get("unit").Str
	scale, isKnown := msInUnit[unit]
	for _, value := range metric.Get("value").ForEach {
		if value.Type != gjson.Number {
			continue
		} else if !isKnown {
			return nil, fmt.Errorf("it holds AIPerf's results, but a time has the unknown unit %.10q", unit)
		} else if err := a.countChunk(); err != nil {
			return nil, err
		}
		times = append(times, units.Ms(fromMs(value.Num*scale)))
	}
	return times, nil
}

// timedTrace returns a trace with no End for a request that completed, but whose chunks have no times.
func (a *aiperfReader) timedTrace(metrics gjson.Result, o outcome) (probe.Trace, error) {
	ttft, ttftErr := a.timesOf(firstOf(metrics, "time_to_first_token", "ttft"))
	gaps, gapsErr := a.timesOf(metrics.Get("inter_chunk_latency"))
	tpot, tpotErr := a.timesOf(metrics.Get("inter_token_latency"))
	latency, latencyErr := a.timesOf(metrics.Get("request_latency"))
	if err := cmp.Or(ttftErr, gapsErr, tpotErr, latencyErr); err != nil {
		return probe.Trace{}, err
	}
	request := timedRequest{
		hasOutput: len(ttft) == 1, isComplete: o.isComplete(),
		input:  int(metrics.Get("input_sequence_length.value").Int()),
		output: int(firstOf(metrics, "output_sequence_length.value", "usage_completion_tokens.value").Int()),
	}
	lacksGaps := request.hasOutput && len(gaps) == 0 && len(latency) > 0 && latency[0] > ttft[0]
	if request.isComplete && (!request.hasOutput || lacksGaps) {
		a.withoutGaps++
		return probe.Trace{}, nil
	}
	if request.hasOutput {
		request.ttft = fromMs(ttft[0])
	}
	for _, gap := range gaps {
		request.gaps = append(request.gaps, fromMs(gap))
	}
	if request.isComplete {
		a.ttfts, a.gaps, a.tpots = append(a.ttfts, ttft...), append(a.gaps, gaps...), append(a.tpots, tpot...)
		a.output += float64(request.output)
	}
	return request.trace(aiperfRemarks), nil
}

// rawTrace reads a record of the raw export, which has every message with its text.
func (a *aiperfReader) rawTrace(record gjson.Result) (probe.Trace, error) {
	headersOf := func(field string) map[string]string {
		headers := map[string]string{}
		for name, value := range record.Get(field).ForEach {
			addHeader(headers, name.Str, value.Str)
		}
		return headers
	}
	request := newRequest("", headersOf("request_headers"), firstOf(record, "payload").Raw)
	trace := probe.Trace{Header: probe.Header{Unit: probe.UnitMessage, Request: request, Remarks: aiperfRemarks}}
	if status := int(record.Get("status").Int()); status > 0 {
		trace.Response = &probe.Response{Status: status, Untimed: true, Headers: headersOf("response_headers")}
	}
	start := record.Get("start_perf_ns").Int()
	for _, response := range record.Get("responses").ForEach {
		read := readOfMessage(response)
		if read.At = max(trace.Duration(), between(start, response.Get("perf_ns").Int())); read.Data == "" {
			continue
		} else if err := a.countChunk(); err != nil {
			return trace, err
		}
		trace.Reads = append(trace.Reads, read)
	}
	if trace.End = (&probe.End{At: trace.Duration(), Cause: probe.EOF}); len(trace.Reads) == 0 {
		trace.Header.Clock = probe.ClockNone
	}
	return trace, nil
}

// readOfMessage joins the fields of an SSE event, or takes the text of any other response.
func readOfMessage(response gjson.Result) probe.Read {
	read := probe.Read{Data: firstOf(response, "text", "line").Str}
	var lines []string
	for _, packet := range response.Get("packets").ForEach {
		switch value := packet.Get("value").Str; packet.Get("name").Str {
		case "data":
			lines = append(lines, value)
		case "event":
			read.Item = &probe.Item{Name: value}
		}
	}
	read.Data = cmp.Or(strings.Join(lines, "\n"), read.Data)
	return read
}

func (a *aiperfReader) summarise() {
	note := func(sentence string) { a.run.Notes = append(a.run.Notes, sentence) }
	if len(a.ttfts) == 0 {
		a.run.Summary = noSummary("the file has none of AIPerf's figures")
		note("AIPerf's summary is in another file, profile_export_aiperf.json.")
	} else {
		output := probe.Figure{Value: a.output, Known: a.output > 0, Source: probe.SourceBenchmark}
		if !output.Known {
			output = probe.Unknown("the file lacks it")
		}
		a.run.Summary = probe.SummariseBenchmark(
			output, probe.Summarise(a.ttfts), probe.Summarise(a.gaps), probe.Summarise(a.tpots))
		note("The file has no summary, so AIPerf's column is made from its own figures for each request.")
	}
	if a.failed > 0 {
		note("Both leave out the " + units.Count(a.failed, "request") + " that failed or got cancelled.")
	}
	if a.warmups > 0 {
		note("Both leave out the warm-up of " + units.Count(a.warmups, "request") + ", which is not listed.")
	}
	note("What AIPerf calls ITL is TPOT, one mean for each request. The gap is its inter-chunk latency.")
}
