package client_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

const reply = `data: {"choices":[{"delta":{"content":"Hello"}}]}

data: {"choices":[{"delta":{"content":" there"},"finish_reason":"stop"}],"usage":{"completion_tokens":2}}

data: [DONE]

`

// Send a prompt, and read the report on the reply.
func Example() {
	// This stands in for any server with OpenAI's chat API.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprint(w, reply)
	}))
	defer server.Close()

	// With Getenv: os.Getenv, the client would also use the environment's API key and proxy.
	c, err := client.New(client.Options{URL: server.URL, Model: "my-model", Timeout: time.Minute})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer c.Close()

	var stream probe.Stream
	c.Send(context.Background(), client.Call{Prompt: "Say hello."}, &stream, nil)

	// A request that fails has a report too, whose Ending says why. Times, such as TTFT, are in report.Metrics.
	report := stream.Report()
	fmt.Printf("%s: %q, %v tokens\n", report.Ending.Kind, report.Answer, report.Tokens.Output.Value)
	// Output: complete: "Hello there", 2 tokens
}

func ExampleReadPipe() {
	// This is what curl -iN prints. A real program would read os.Stdin, or a command's StdoutPipe.
	output := strings.NewReader("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" + reply)

	var stream probe.Stream
	err := client.ReadPipe(context.Background(), output, probe.Header{Started: time.Now()}, &stream, nil)
	if err != nil {
		log.Fatal(err)
	}
	report := stream.Report()
	fmt.Printf("HTTP %d, %s: %q\n", report.Ending.Status, report.Dialect, report.Answer)
	// Output: HTTP 200, openai-chat: "Hello there"
}
