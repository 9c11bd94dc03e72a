package probe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
)

// chatEvent is one event of OpenAI's chat API, as it comes on the wire.
func chatEvent(text string) string {
	return fmt.Sprintf(`data: {"choices":[{"delta":{"content":%q}}]}`+"\n\n", text)
}

// evenReply is eleven tokens that come 25 ms apart after a wait of 300 ms.
func evenReply() probe.Trace {
	var trace probe.Trace
	at := 275 * time.Millisecond
	for word := range strings.FieldsSeq("The sea goes up and down twice a day or so") {
		at += 25 * time.Millisecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: chatEvent(" " + word)})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: [DONE]\n\n"})
	trace.End = &probe.End{At: at, Cause: probe.EOF}
	return trace
}

// Open a file, inspect each stream in it, and print from the report. The file's format is detected.
func Example_open() {
	traces, err := replay.Open("../fixtures/recordings/worked-example.jsonl", replay.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, trace := range traces {
		report := probe.Inspect(trace).Report()
		fmt.Printf("%v tokens, the first after %v ms\n", report.Tokens.Output.Value, report.Metrics.TTFT.Value)
	}
	// Output: 81 tokens, the first after 800 ms
}

// Send a prompt, and read the report on the reply.
func Example_send() {
	// This stands in for any server with OpenAI's chat API.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, chatEvent("Hello"), chatEvent(" there"), "data: [DONE]\n\n")
	}))
	defer server.Close()

	c, err := client.New(client.Options{URL: server.URL, Model: "my-model", Timeout: time.Minute})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer c.Close()

	var stream probe.Stream
	c.Send(context.Background(), client.Call{Prompt: "Say hello."}, &stream, nil)
	report := stream.Report()
	fmt.Printf("%s: %q\n", report.Ending.Kind, report.Answer)
	// Output: complete: "Hello there"
}

func ExampleInspect() {
	report := probe.Inspect(evenReply()).Report()
	fmt.Println("TTFT:", report.Metrics.TTFT.Value, "ms")
	fmt.Println(report.Verdict().Text)
	if cached := report.Tokens.Cached; !cached.Known {
		fmt.Println("Cached tokens:", cached.Reason)
	}
	// Output:
	// TTFT: 300 ms
	// Smooth: ~40.0 tok/s, and no gap over 25.0 ms.
	// Cached tokens: not reported
}

// A program that has only the time of each chunk, as from an SDK's callback, need not make up any bytes.
func ExampleInspect_timedChunks() {
	trace := probe.Trace{Header: probe.Header{Unit: probe.UnitEvent}}
	for _, ms := range []time.Duration{500, 520, 540, 560, 3560, 3580, 3600} {
		trace.Reads = append(trace.Reads, probe.Read{At: ms * time.Millisecond, Item: &probe.Item{Tokens: 1}})
	}
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}

	if stall, found := probe.Inspect(trace).Report().Finding("stall"); found {
		fmt.Println("A stall of", stall.Pauses[0].Length, "ms")
	}
	// Output: A stall of 3000 ms
}

func ExampleStream_ReportAt() {
	stream := probe.Inspect(evenReply())
	early := stream.ReportAt(350 * time.Millisecond)
	fmt.Printf("%s: %q\n", early.Ending.Kind, early.Answer)
	// Output: streaming: " The sea goes"
}

// A report can be saved as JSON and read back. So can the output of tokbeat's --json for one stream.
func ExampleReport_UnmarshalJSON() {
	saved, err := json.Marshal(probe.Inspect(evenReply()).Report())
	if err != nil {
		log.Fatal(err)
	}
	var report probe.Report
	if err := json.Unmarshal(saved, &report); err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict().Kind, "at", report.Metrics.DecodeRate.Value, "tokens a second")
	// Output: smooth at 40 tokens a second
}

func ExampleSLO_Check() {
	slo, err := probe.ParseSLO("ttft=200ms,gap=100ms")
	if err != nil {
		log.Fatal(err)
	}
	missed, _ := slo.Check(probe.Inspect(evenReply()).Report())
	fmt.Println(missed)
	// Output: [ttft was 300 ms, over its limit of 200ms]
}
