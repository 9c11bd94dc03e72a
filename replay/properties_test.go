package replay

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"tokbeat/probe"
)

// checkFile checks two rules on a file that opens: its times never go back, and its recording gives the same report.
func checkFile(t *testing.T, content string) (opened bool) {
	t.Helper()
	traces, _ := Read(strings.NewReader(content), "f", Options{})
	for _, trace := range traces {
		if times := timesOf(trace); !slices.IsSorted(times) {
			t.Fatalf("the times go back, %v, in %q", times, content)
		}
		again, err := read(encoded(trace))
		if err != nil {
			t.Fatalf("%v, in the recording of %q", err, content)
		}
		if before, after := reportJSON(t, trace), reportJSON(t, again); before != after {
			difference := diff.Diff("file", []byte(before), "recording", []byte(after))
			t.Fatalf("the recording of %q gives another report:\n%s", content, difference)
		}
	}
	return len(traces) > 0
}

func timesOf(trace probe.Trace) []time.Duration {
	times := []time.Duration{0}
	if trace.Response != nil {
		times = append(times, trace.Response.At)
	}
	for _, read := range trace.Reads {
		times = append(times, read.At)
	}
	return append(times, trace.End.At)
}

// reportJSON writes a byte that is not UTF-8 as the character that a recording has in its place.
func reportJSON(t *testing.T, trace probe.Trace) string {
	t.Helper()
	text, err := json.MarshalIndent(probe.Inspect(trace).Report(), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), `\ufffd`, "\ufffd")
}

// A fuzzer that changes bytes seldom moves a whole line, so randomFile puts files together from these lines.
var (
	logLines = []string{
		"HTTP/1.1 200 OK", "HTTP/1.1 100 Continue", "HTTP/2 302", "HTTP/1.1 502 Bad Gateway",
		"HTTP/1.1 000", "HTTP/1.1 200,OK", "content-type: text/event-stream", "> api-key: sk-0123456789",
		"", "", "<html>moved</html>", "{", "}", "```",
		": ping", "event: delta", "id: 7",
		"data: " + events[0], "data: " + events[2], events[1], "data: [DONE]", `data: {"choi`, `b'data: {}\n\n'`,
		`data: {"id":"a","choices":[{"delta":{"content":"a"}}]}`,
		`data: {"id":"b","choices":[{"delta":{"content":"b"}}]}`,
		`{"created_at":"2026-01-05T09:15:02.4Z","response":"a"}`,
		`{"created_at":"2026-01-05T09:15:02.5Z","done":true}`,
		strings.TrimSpace(anthropicStart), strings.TrimSpace(anthropicStop),
		`{"error":{"message":"no"}}`, `error: {"message":"no"}`, `WARN {"error":"other"}`,
		"{ content: ' a' }", "Chunk(choices=[", "Choice(delta=Delta(content='b')),", "])",
		`{"token":" c"}`, "' d'", " e", "...", "data: f",
	}
	recordingLines = []string{
		`"status":200`, `"status":429,"data":"{}"`, `"status":0.5`, `"status":1e30`,
		`"data":"data: [DONE]\n\n"`, `"data_base64":"/w=="`,
		`"data":"{\"response\":\"a\"}\n"`, `"data":"{\"response\":\"b\"}\n","lag_ms":900`,
		`"end":"eof"`, `"end":"novel"`, `"novel":1`,
	}
	timePrefixes = []func(ms int) string{
		func(int) string { return "" },
		func(ms int) string { return fmt.Sprint(ms, " ") },
		func(ms int) string { return fmt.Sprintf("[%.3fs] ", float64(ms)/1000) },
		func(ms int) string { return time.UnixMilli(int64(ms) - 100).UTC().Format("15:04:05.000 ") },
		func(ms int) string { return time.UnixMilli(int64(ms)).UTC().Format("2026-01-02T15:04:05.000Z ") },
	}
)

func randomFile(random *rand.Rand) string {
	var file strings.Builder
	timePrefix, isRecording := timePrefixes[random.IntN(len(timePrefixes))], random.IntN(4) == 0
	if isRecording {
		file.WriteString(`{"tokbeat":1}` + "\n")
	}
	for left, ms := 1+random.IntN(12), 100; left > 0; left-- {
		ms += random.IntN(50) - 3
		switch timed := random.IntN(8) > 0; {
		case isRecording && timed:
			fmt.Fprintf(&file, `{"t_ms":%d,%s}`+"\n", ms, recordingLines[random.IntN(len(recordingLines))])
		case isRecording:
			fmt.Fprintf(&file, "{%s}\n", recordingLines[random.IntN(len(recordingLines))])
		case timed:
			file.WriteString(timePrefix(ms))
			fallthrough
		default:
			file.WriteString(logLines[random.IntN(len(logLines))] + "\n")
		}
	}
	return file.String()
}

func TestLinesInAnyOrderReopenToTheSameReport(t *testing.T) {
	const files = 1500
	random, opened := rand.New(rand.NewPCG(1, 1)), 0
	for range files {
		if checkFile(t, randomFile(random)) {
			opened++
		}
	}
	if opened < files/4 {
		t.Errorf("only %d of %d files opened, which proves little", opened, files)
	}
}

func FuzzImport(f *testing.F) {
	captures := timedCaptures()
	maps.Copy(captures, printedLogs())
	maps.Copy(captures, plainLogs())
	maps.Copy(captures, appLogs())
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		f.Add(captures[name])
	}
	f.Add(curlTrace(asciiRow))
	const head, echo = "> api-key: sk-0123456789\n< HTTP/1.1 200\n<\n", `error: {"message":"sk-0123456789"}` + "\n"
	f.Add(head + anthropicStart + anthropicDelta + echo + anthropicStart + anthropicStop)
	f.Add("HTTP/1.1 200 OK\nserver: x\n\n: hi\n\nevent: e\n" + bareBody + "data: [DONE]\n" + bareBody)
	f.Fuzz(func(t *testing.T, content string) { checkFile(t, content) })
}

func FuzzRecording(f *testing.F) {
	f.Add(encoded(fullTrace()))
	f.Add(`{"tokbeat":1,"redacted":{"tokens":[-3],"estimates":[0,3,0],"sizes":[0,5,0]}}
{"t_ms":1,"data":"{\"response\":\"xxxxx\",\"done\":false}"}`)
	traces := itemTraces()
	for _, name := range slices.Sorted(maps.Keys(traces)) {
		f.Add(encoded(traces[name]))
	}
	f.Fuzz(func(t *testing.T, content string) { checkFile(t, content) })
}

// A packet's time, length or sequence number is a few bytes among a thousand, which a short fuzz run can miss.
func TestAnyOneByteOfACaptureMayBeWrong(t *testing.T) {
	for _, content := range []string{pcapOf(exchangeSegments()), pcapngOf(exchangeSegments())} {
		for i := range content {
			checkFile(t, content[:i]+string([]byte{content[i] ^ 0x10})+content[i+1:])
		}
	}
}
