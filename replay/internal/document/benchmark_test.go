package document_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/replay"
)

func collection(t *testing.T, file string) *probe.CollectionReport {
	t.Helper()
	input, err := replay.ReadInput(strings.NewReader(file), "file", replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := input.Streams.Load(context.Background(), nil); err != nil || !input.IsCollection {
		t.Fatalf("not a collection: %v", err)
	}
	return input.Streams.Report()
}

func reasons(c probe.BenchmarkComparison) string { return strings.Join(c.Reasons, "\n") }

// vllmResult has two replies, one request with no output, and one that failed.
const vllmResult = `{"model_id": "m", "request_rate": Infinity, "duration": 2, "completed": 3,
"total_input_tokens": 60, "total_output_tokens": 8, "request_throughput": 1.5,
"input_lens": [10, 20, 30, 40], "output_lens": [5, 3, 0, 0], "ttfts": [0.1, 0.5, 0.0, 0.0],
"itls": [[0.02, 0.03], [0.05, 0.05], [], []], "start_times": [7001.0, 7000.5, 7002.0, 7003.0],
"generated_texts": ["NaN \" Infinity", "", "", ""],
"errors": ["", "", "", "Traceback (most recent call last):\n  File \"a.py\"\nTimeoutError: slow\n"],
"mean_ttft_ms": 200.0, "mean_itl_ms": 37.5, "std_itl_ms": NaN, "p99_itl_ms": -Infinity}
`

func TestVLLMsRequestsHaveTimesAndCountsButNoText(t *testing.T) {
	all := reports(t, vllmResult, 4)
	first, empty, failed := all[0], all[2], all[3]
	checkFigure(t, "TTFT", first.Metrics.TTFT, 100)
	checkFigure(t, "E2E", first.Metrics.E2E, 150)
	checkFigure(t, "decode rate", first.Metrics.DecodeRate, 80) // 4 tokens after the first, in 50 ms
	checkFigure(t, "input", first.Tokens.Input, 10)
	if first.Answer != "" || first.Counts.OutputEvents != 3 || first.Ending.Kind != "complete" {
		t.Errorf("answer %q, counts %+v, ending %+v", first.Answer, first.Counts, first.Ending)
	}
	if empty.Metrics.TTFT.Known || empty.Timed() || failed.Metrics.TTFT.Known {
		t.Errorf("TTFT %+v and %+v", empty.Metrics.TTFT, failed.Metrics.TTFT)
	}
	if failed.Ending.Kind != "error" || failed.Ending.Detail != "TimeoutError: slow" {
		t.Errorf("ending %+v", failed.Ending)
	}
	redacted := probe.Inspect(probe.Inspect(first.Trace).Redacted()).Report()
	for _, count := range []probe.Figure{first.Tokens.Output, first.Window.Tokens, redacted.Tokens.Output} {
		if count.Value != 5 || count.Source != "benchmark" {
			t.Errorf("count %+v", count)
		}
	}
}

func TestVLLMsSummaryIsSetBesideOurs(t *testing.T) {
	r := collection(t, vllmResult)
	c := r.Benchmarks[0]
	checkFigure(t, "their TTFT", c.Theirs.MeanTTFT, 200)
	checkFigure(t, "our TTFT", c.Ours.MeanTTFT, 300)
	checkFigure(t, "our requests", c.Ours.Requests, 2)
	checkFigure(t, "our gap", c.Ours.MeanGap, 37.5)
	checkFigure(t, "our TPOT", c.Ours.MeanTPOT, 31.25) // the mean of 50 / 4 and 100 / 2
	checkFigure(t, "the second start", r.Rows[1].Start, 500)
	checkSays(t, reasons(c), "1 of the 3 had no output", "from 300 ms to 200 ms", "the 1 request that did not complete")
	if c.Name != "file" || c.Tool != "vLLM" || c.Theirs.P99Gap.Known || strings.Contains(reasons(c), "holds only") {
		t.Errorf("comparison %+v", c)
	}

	shortened := collection(t, strings.Replace(vllmResult, `"completed": 3`, `"completed": 90`, 1))
	checkSays(t, reasons(shortened.Benchmarks[0]), "covers 90 requests that completed, but the file holds only 3")
}

func TestAFailureWithNoMessageIsNotCountedAsCompleted(t *testing.T) {
	file := strings.Replace(vllmResult, `"completed": 3`, `"completed": 2`, 1)
	if ending := reports(t, file, 4)[2].Ending; ending.Kind != "unknown" {
		t.Errorf("ending %+v", ending)
	}
}

const sglangSummary = `{"backend": "sglang", "server_info": {"api_key": "k"}, "completed": 1, ` +
	`"total_output_tokens_retokenized": 3, "mean_ttft_ms": 250.0`

func TestAppendedRunsAreComparedOneByOne(t *testing.T) {
	run := sglangSummary + `, "output_lens": [3], "ttfts": [%g], "itls": [[0.1, 0.1]], "errors": [""]}` + "\n"
	file := fmt.Sprintf(run, 0.25) + sglangSummary + "}\n" + fmt.Sprintf(run, 0.75)
	runs := collection(t, file).Benchmarks
	if len(runs) != 2 || runs[0].Name != "file, run 1" || runs[1].Name != "file, run 3" || runs[1].Tool != "SGLang" {
		t.Fatalf("runs %+v", runs)
	}
	checkFigure(t, "first", runs[0].Ours.MeanTTFT, 250)
	checkFigure(t, "second", runs[1].Ours.MeanTTFT, 750)
	checkSays(t, remarks(reports(t, file, 2)[0]), "bursts cannot be seen", "1 run saved without --output-details")
}

func TestServingResultsThatAreRefusedOrCut(t *testing.T) {
	summary, _, _ := strings.Cut(vllmResult, `"input_lens"`)
	checkRefused(t, summary+`"mean_ttft_ms": 1}`, "vLLM's results", "--save-detailed")
	checkRefused(t, sglangSummary+"}\n", "SGLang's results", "--output-details")
	checkRefused(t, strings.Replace(vllmResult, "[0.1, ", "[", 1), "3 ttfts for 4 itls")
	checkRefused(t, strings.Replace(vllmResult, `"ttfts"`, `"other"`, 1), "0 ttfts for 4 itls")
	checkRefused(t, strings.Replace(vllmResult, "0.5,", `"0.5",`, 1), `the value at "/ttfts/1" is not a number`)
	checkRefused(t, summary, "cut short before any whole request")
	checkRefused(t, `{"itls": [`+strings.Repeat("[],", 200_001), "more requests than the limit")

	inSecond, _, _ := strings.Cut(vllmResult, "0.05]")
	r := report(t, inSecond)
	checkFigure(t, "E2E", r.Metrics.E2E, 150)
	checkSays(t, remarks(r), "the file is cut short: only its first 1 request")
}

const aiperfResult = `{"metadata":{"x_request_id":"a","record_processor_id":"p","benchmark_phase":"warmup"}}
{"metadata":{"timestamp_ns":1767225600000000001},"metrics":{"ttft":{"value":100,"unit":"ms"},` +
	`"inter_chunk_latency":{"value":[20,30],"unit":"ms"},"inter_token_latency":{"value":12.5,"unit":"ms"},` +
	`"output_sequence_length":{"value":5}},"error":null}
{"metadata":{"request_start_ns":1767225601000000001,"request_end_ns":1767225601500000001},"metrics":{` +
	`"time_to_first_token":{"value":0.3,"unit":"sec"},"inter_chunk_latency":{"value":[40],"unit":"ms"},` +
	`"output_sequence_length":{"value":2}}}
{"metadata":{},"metrics":{},"error":{"code":499,"message":"Request was cancelled"}}
{"metadata":{},"metrics":{},"error":{"code":503,"message":"busy"}}
{"metadata":{},"metrics":{},"error":{"type":"ClientConnectorError"}}
`

func TestAIPerfsRecordsInOldAndNewNames(t *testing.T) {
	all := reports(t, aiperfResult, 5)
	checkFigure(t, "old TTFT", all[0].Metrics.TTFT, 100)
	checkFigure(t, "new E2E", all[1].Metrics.E2E, 340)
	for i, want := range []string{
		"complete", "complete", "cancelled: Request was", "error: HTTP 503 Service Unavailable: busy", "error: ClientC",
	} {
		checkSays(t, all[i].Ending.Kind+": "+all[i].Ending.Detail, want)
	}
	r := collection(t, aiperfResult)
	c := r.Benchmarks[0]
	checkFigure(t, "the second start", r.Rows[1].Start, 1000)
	checkFigure(t, "its length in seconds", probe.Known(r.Rows[1].Duration.Seconds()), 0.5)
	checkFigure(t, "their TTFT", c.Theirs.MeanTTFT, 200)
	checkFigure(t, "their output", c.Theirs.Output, 7)
	checkFigure(t, "our gap", c.Ours.MeanGap, 30)
	checkSays(t, reasons(c), "the 3 requests that failed", "the warm-up of 1 request")
	checkSays(t, remarks(reports(t, aiperfResult[:len(aiperfResult)-9], 4)[0]), "cut short: only its first 4 requests")
}

func TestAIPerfsRecordsThatAreRefused(t *testing.T) {
	const record = `{"metadata":{"request_start_ns":1},"metrics":{"request_latency":{"value":900,"unit":"ms"}%s}}`
	checkRefused(t, fmt.Sprintf(record, ""), "no time for a chunk", "--streaming")
	checkRefused(t, fmt.Sprintf(record, `,"ttft":{"value":100,"unit":"ms"}`), "--export-level raw")
	checkRefused(t, fmt.Sprintf(record, `,"ttft":{"value":100,"unit":"min"}`), `the unknown unit "min"`)
}

func aiperfRaw() string {
	var responses []object
	for i, data := range chatEvents(3) {
		packets := []object{{"name": "comment", "value": "hi"}, {"name": "data", "value": data}}
		responses = append(responses, object{"perf_ns": 5_000_000_000 + (i+1)*25_000_000, "packets": packets})
	}
	return toJSON(object{
		"metadata": object{"request_start_ns": 1767225600000000000}, "start_perf_ns": 5_000_000_000, "status": 200,
		"payload": object{"model": "m"}, "request_headers": object{"Authorization": "Bearer sk-a8Zq31xk0PwmN7"},
		"responses": responses,
	})
}

func TestAIPerfsRawExportHasTheText(t *testing.T) {
	r := report(t, aiperfRaw())
	checkFigure(t, "TTFT", r.Metrics.TTFT, 25)
	checkFigure(t, "E2E", r.Metrics.E2E, 75)
	if r.Answer != " word time hand" || r.Request.Model != "m" || strings.Contains(fmt.Sprint(r.Trace.Header), "Zq31") {
		t.Errorf("answer %q, header %+v", r.Answer, r.Trace.Header)
	}
}

// genAIPerfExport has a response every 25 ms, in each of two experiments.
func genAIPerfExport(field string, responses ...string) string {
	const start = 1767225600000000001 // A float could not hold it.
	var times []int
	var outputs []object
	for i, text := range responses {
		times, outputs = append(times, start+(i+1)*25_000_000), append(outputs, object{field: text})
	}
	experiment := object{"experiment": object{"mode": "concurrency", "value": 8}, "requests": []object{{
		"timestamp": start, "request_inputs": object{"payload": `{"model":"m"}`},
		"response_timestamps": times, "response_outputs": outputs,
	}}}
	return toJSON(object{"experiments": []object{experiment, experiment}})
}

func TestGenAIPerfsResponsesAreReads(t *testing.T) {
	events := chatEvents(3)
	for name, file := range map[string]string{
		"cut anywhere":   genAIPerfExport("response", threeWords[:90], threeWords[90:99], threeWords[99:], ""),
		"no blank lines": genAIPerfExport("response", "data: "+events[0], "data: "+events[1], "data: "+events[2]),
		"Triton":         genAIPerfExport("text_output", " word", " time", " hand", ""),
	} {
		r := reports(t, file, 2)[1]
		checkFigure(t, name+": TTFT", r.Metrics.TTFT, 25)
		checkFigure(t, name+": E2E", r.Metrics.E2E, 75)
		if r.Answer != " word time hand" || r.Counts.OutputEvents != 3 || problems(r) != "" {
			t.Errorf("%s: answer %q, counts %+v, problems %s", name, r.Answer, r.Counts, problems(r))
		}
		if c := collection(t, file).Benchmarks[1]; c.Name != "file, run 2 at concurrency 8" || c.Theirs.MeanTTFT.Known {
			t.Errorf("%s: comparison %+v", name, c)
		}
	}
	checkRefused(t, genAIPerfExport("output_ids", ""), "no request with any text")
	checkRefused(t, strings.Replace(genAIPerfExport("response", threeWords), "response_outputs", "other", 1),
		"1 times for 0 responses")
}
