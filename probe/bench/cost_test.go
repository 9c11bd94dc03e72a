package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	official "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	community "github.com/sashabaranov/go-openai"

	"tokbeat/probe"
	"tokbeat/replay"
)

const replyEvents = 2000

// textFiles are under GOROOT.
var textFiles = []string{
	"doc/go_spec.html",
	"src/cmd/go/alldocs.go",
	"src/net/http/server.go",
	"src/runtime/proc.go",
	"src/go/parser/parser.go",
}

// replies are streams of a token an event, cut from the prose and the code that come with Go. No two share a passage.
var replies = sync.OnceValue(func() (all [][]string) {
	root, _ := exec.Command("go", "env", "GOROOT").Output()
	probe.LoadTokenizer("") // No benchmark should time the loading.
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	encoder, _ := tiktoken.GetEncoding("o200k_base")
	for _, file := range textFiles {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), file))
		if err != nil {
			panic(err)
		}
		var events []string
		for _, token := range encoder.EncodeOrdinary(string(text)) {
			if piece := encoder.Decode([]int{token}); utf8.ValidString(piece) {
				quoted, _ := json.Marshal(piece)
				events = append(events, chatEvent(string(quoted), "x7Kq"))
			}
			if len(events) == replyEvents {
				all, events = append(all, events), nil
			}
		}
	}
	return all
})

func feed(events []string) *probe.Stream {
	var stream probe.Stream
	stream.Begin(probe.Header{})
	for i, data := range events {
		stream.Read(probe.Read{At: time.Duration(i) * time.Millisecond, Data: data})
	}
	return &stream
}

type cannedServer struct{ body string }

func (s cannedServer) Do(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(s.body))}, nil
}

// BenchmarkEvent is one pass over every reply. With -benchtime 1x, tokbeat's cache of counts starts empty.
func BenchmarkEvent(b *testing.B) {
	var bodies []string
	for _, events := range replies() {
		bodies = append(bodies, strings.Join(events, "")+"data: [DONE]\n\n")
	}
	for _, contender := range []struct {
		name string
		read func(i int) (events int)
	}{
		{"tokbeat-labelled", func(i int) int { return len(feed(replies()[i]).Events()) }},
		{"go-openai-decoded", func(i int) (n int) {
			config := community.DefaultConfig("")
			config.HTTPClient = cannedServer{bodies[i]}
			request := community.ChatCompletionRequest{Model: "m"}
			stream, _ := community.NewClientWithConfig(config).CreateChatCompletionStream(b.Context(), request)
			for _, err := stream.Recv(); err == nil; _, err = stream.Recv() {
				n++
			}
			return n
		}},
		{"openai-go-decoded", func(i int) (n int) {
			response, _ := cannedServer{bodies[i]}.Do(nil)
			stream := ssestream.NewStream[official.ChatCompletionChunk](ssestream.NewDecoder(response), nil)
			for stream.Next() {
				n++
			}
			return n
		}},
	} {
		b.Run(contender.name, func(b *testing.B) {
			for b.Loop() {
				for i := range bodies {
					if n := contender.read(i); n != replyEvents {
						b.Fatalf("%d events", n)
					}
				}
			}
			events := float64(b.N * len(bodies) * replyEvents)
			reportMetrics(b, map[string]float64{"ns/event": float64(b.Elapsed()) / events})
		})
	}
}

// BenchmarkReport is a stream's first report, which has the whole-text estimate in it, and a later one, which has not.
func BenchmarkReport(b *testing.B) {
	var first, later time.Duration
	for b.Loop() {
		for _, events := range replies() {
			stream, began := feed(events), time.Now()
			stream.Report()
			between := time.Now()
			stream.Report()
			first, later = first+between.Sub(began), later+time.Since(between)
		}
	}
	events := float64(b.N * len(replies()) * replyEvents)
	reportMetrics(b, map[string]float64{
		"estimate-ns/event": float64(first-later) / events,
		"figures-ns/event":  float64(later) / events,
	})
}

func BenchmarkFirstFrame(b *testing.B) {
	var ms []float64
	for range 11 {
		ms = append(ms, runOnScreen(b, "Timeline", "demo").Seconds()*1000)
	}
	reportMetrics(b, map[string]float64{"p50-ms": probe.Summarise(ms).P50})
}

func BenchmarkOpen(b *testing.B) {
	for _, events := range []int{50_000, 100_000, 200_000} {
		b.Run(fmt.Sprint(events), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "long.jsonl")
			file, _ := os.Create(path)
			recorder := replay.NewRecorder(file, "")
			recorder.Begin(probe.Header{})
			for i := range events {
				jitter := time.Duration(i*i%7919) * time.Microsecond
				reply := replies()[i/replyEvents%len(replies())]
				recorder.Read(probe.Read{At: time.Duration(i)*20*time.Millisecond + jitter, Data: reply[i%replyEvents]})
			}
			size, _ := file.Seek(0, io.SeekCurrent)
			_ = file.Close()
			began := time.Now()
			_, peak := runTokbeat(b, "replay", path)
			reportMetrics(b, map[string]float64{
				"s":       time.Since(began).Seconds(),
				"peak-MB": peak,
				"file-MB": float64(size >> 20),
			})
		})
	}
}
