package document_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/replay"
)

// An object is JSON that a test builds.
type object = map[string]any

func toJSON(value any) string {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		panic(err)
	}
	return string(text)
}

var vocabulary = strings.Fields("word time year hand part life work week case fact home room door city name idea")

// chatEvents returns the data of a reply of one-token chunks, the last of which finishes it.
func chatEvents(count int) (events []string) {
	for i := range count {
		finish := "null"
		if i == count-1 {
			finish = `"stop"`
		}
		const format = `{"choices":[{"index":0,"delta":{"content":" %s"},"finish_reason":%s}]}`
		events = append(events, fmt.Sprintf(format, vocabulary[i*(i+1)/2%16], finish))
	}
	return events
}

func sse(events []string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

// threeWords is a body whose answer is " word time hand".
var threeWords = sse(chatEvents(3))

func gzipped(text string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.Bytes()
}

func read(file string) ([]probe.Trace, error) {
	return replay.Read(strings.NewReader(file), "file", replay.Options{})
}

func reports(t *testing.T, file string, count int) (all []*probe.Report) {
	t.Helper()
	traces, err := read(file)
	if err != nil || len(traces) != count {
		t.Fatalf("%d streams, want %d: %v", len(traces), count, err)
	}
	for _, trace := range traces {
		all = append(all, probe.Inspect(trace).Report())
	}
	return all
}

func report(t *testing.T, file string) *probe.Report {
	t.Helper()
	return reports(t, file, 1)[0]
}

func checkRefused(t *testing.T, file string, words ...string) {
	t.Helper()
	_, err := read(file)
	checkSays(t, fmt.Sprint(err), words...)
}

func checkSays(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func checkFigure(t *testing.T, name string, got probe.Figure, want float64) {
	t.Helper()
	if !got.Known || math.Abs(got.Value-want) > 0.01 {
		t.Errorf("%s = %+v, want %v", name, got, want)
	}
}

func remarks(r *probe.Report) string { return strings.Join(r.Remarks, "\n") }

func problems(r *probe.Report) string {
	var ids []string
	for _, finding := range r.Findings {
		if finding.IsProblem() {
			ids = append(ids, finding.ID)
		}
	}
	return strings.Join(ids, ",")
}
