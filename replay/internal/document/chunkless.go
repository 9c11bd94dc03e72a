package document

import (
	"fmt"
	"io"

	"tokbeat/probe"
)

const (
	measureAgain = "Run tokbeat load against the same server, or the benchmark through tokbeat tap"
	saveHAR      = "In Chrome or Edge, open the Network tab of DevTools, ask for a reply and let it finish, " +
		"and then choose Export HAR"
)

// chunklessFormats are the files that people hand over for a stream, and from which no stream can be read.
var chunklessFormats = []jsonFormat{
	refuse("GuideLLM's results, which have no time for a chunk", measureAgain,
		[]string{"benchmarks[].run_id"}, []string{"metadata.guidellm_version"},
		[]string{"benchmarks[].config.run_id"}, []string{"benchmarks[].requests.successful"}),
	refuse("OpenTelemetry (OTLP) spans, which have no time for a chunk",
		"Record the calls with tokbeat tap, or save one with curl -N --trace FILE --trace-time",
		[]string{"resourceSpans[]"}, []string{"resource_spans[]"}, []string{"batches[].scopeSpans"}),
	refuse("Chromium's net log, which tokbeat does not read", saveHAR,
		[]string{"constants.logEventTypes"}, []string{"constants.addressFamily"}),
	refuse("a performance trace, which has no response's events", saveHAR,
		[]string{"traceEvents[]"}, []string{"[].ph", "[].pid", "[].ts"}),
	refuse("the summary of an AIPerf or GenAI-Perf run, which has no single request",
		"Hand over profile_export.jsonl (AIPerf) or profile_export.json (GenAI-Perf) from the same folder",
		[]string{"request_latency.unit", "request_latency.avg"}, []string{"records.request_latency.avg"}),
	refuse("LLMPerf's results, which have no time for a chunk", measureAgain,
		[]string{"results_ttft_s_mean"}, []string{"[].ttft_s", "[].inter_token_latency_s"}),
}

func refuse(content, instead string, keys ...[]string) jsonFormat {
	return jsonFormat{keys, func(io.Reader, Options) ([]probe.Trace, error) {
		return nil, fmt.Errorf("it holds %s. %s", content, instead)
	}}
}
