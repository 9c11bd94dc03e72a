package replay_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/replay"
)

// BenchmarkCollection lists, reads and summarises a folder of recordings of 300 events each.
// With -benchtime 1x, the first size also pays for loading the tokenizer, as a command does.
func BenchmarkCollection(b *testing.B) {
	for _, streams := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(streams), func(b *testing.B) {
			folder, words := b.TempDir(), goWords(b)
			for i := range streams {
				to := replay.Destination{Path: filepath.Join(folder, fmt.Sprintf("%06d.jsonl", i+1))}
				if _, err := to.SaveAsNew(words.call(i)); err != nil {
					b.Fatal(err)
				}
			}
			var report *probe.CollectionReport
			var listing time.Duration
			cpuBefore := cpuTime()
			for b.Loop() {
				began := time.Now()
				input, err := replay.OpenInputs([]string{folder}, replay.Options{})
				if listing += time.Since(began); err != nil || input.Streams.Load(b.Context(), nil) != nil {
					b.Fatal(err)
				}
				if report = input.Streams.Report(); report.Streams != streams {
					b.Fatalf("%d streams were read", report.Streams)
				}
			}
			b.ReportMetric((cpuTime()-cpuBefore).Seconds()/float64(b.N), "cpu-s")
			b.ReportMetric(listing.Seconds()*1000/float64(b.N), "listing-ms")
			b.ReportMetric(peakMegabytes(), "peak-MB")
			withReport := liveHeap()
			runtime.KeepAlive(report)
			report = nil // The loop would keep it alive.
			b.ReportMetric((withReport-liveHeap())/float64(streams), "kept-B/stream")
		})
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// peakMegabytes is the most resident memory that this process has had. Getrusage would count that of the go command.
func peakMegabytes() (kilobytes float64) {
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &kilobytes)
	return kilobytes / 1024
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second one empties the pools.
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// A text is cut into pieces of about a token each.
type text []string

// goWords returns some 250,000 pieces of the prose and the code that come with Go.
func goWords(b *testing.B) (all text) {
	root, _ := exec.Command("go", "env", "GOROOT").Output()
	piece := regexp.MustCompile(` ?\pL{1,8}| ?\d{1,3}| ?[^\s\pL\d]{1,2}|\s+`)
	for _, name := range []string{"doc/go_spec.html", "src/cmd/go/alldocs.go", "src/runtime/proc.go"} {
		content, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), name))
		if err != nil {
			b.Fatal(err)
		}
		all = append(all, piece.FindAllString(string(content), -1)...)
	}
	return all
}

// quote returns some pieces in a row, as a JSON string.
func (t text) quote(from, pieces int) []byte {
	from %= len(t) - pieces
	quoted, _ := json.Marshal(strings.Join(t[from:from+pieces], ""))
	return quoted
}

// tools describes eight tools of three parameters each.
func (t text) tools() string {
	const (
		parameter = `{"type":"string","description":%[2]s}`
		tool      = `{"type":"function","function":{"name":"tool_%[1]d","description":%[2]s,"parameters":` +
			`{"type":"object","properties":{"path":` + parameter + `,"query":` + parameter + `,` +
			`"mode":` + parameter + `}}}}`
	)
	var tools []string
	for i := range 8 {
		tools = append(tools, fmt.Sprintf(tool, i, t.quote(i*1000, 20)))
	}
	return strings.Join(tools, ",")
}

// call returns one turn of an agent's conversation of five, as OpenAI would answer it. Every second one has no usage.
func (t text) call(n int) probe.Trace {
	const (
		events = 300
		head   = `data: {"id":"chatcmpl-C9xK2mQv7LpR4tYw8ZbN%09d","object":"chat.completion.chunk",` +
			`"created":1767000000,"model":"gpt-4o-2024-08-06","service_tier":"default",` +
			`"system_fingerprint":"fp_0123456789",`
		chunk = `"choices":[{"index":0,"delta":{"content":%s},"logprobs":null,"finish_reason":null}],"obfuscation":%q}`
		stop  = `"choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"stop"}]}`
		usage = `"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":300}}`
	)
	messages := fmt.Sprintf(`{"role":"system","content":%s}`, t.quote(0, 600))
	for turn := n - n%5; turn <= n; turn++ {
		messages += fmt.Sprintf(`,{"role":"assistant","content":%s},{"role":"user","content":%s}`,
			t.quote(turn*701, 150), t.quote(turn*907, 100))
	}
	trace := probe.Trace{
		Header: probe.Header{Started: time.Unix(1767000000+int64(n)*4, 0), Request: probe.Request{
			URL:     "https://api.openai.com/v1/chat/completions",
			Headers: map[string]string{"authorization": "REMOVED", "content-type": "application/json"},
			Body:    `{"model":"gpt-4o","stream":true,"tools":[` + t.tools() + `],"messages":[` + messages + `]}`,
		}},
		Response: &probe.Response{Status: 200, Headers: map[string]string{"content-type": "text/event-stream"}},
	}
	at := time.Duration(300+n*n%400) * time.Millisecond
	add := func(data string) {
		at += time.Duration(15_000+(n+len(trace.Reads))*7919%10_007) * time.Microsecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: data + "\n\n"})
	}
	for i := range events {
		add(fmt.Sprintf(head+chunk, n, t.quote(n*events+i, 1), "x7KqM2pLw9Zt"[:i*i%12]))
	}
	if add(fmt.Sprintf(head+stop, n)); n%2 == 0 {
		add(fmt.Sprintf(head+usage, n, len(messages)/4))
	}
	add("data: [DONE]")
	trace.End = &probe.End{At: at, Cause: probe.EOF}
	return trace
}
