package tap

import (
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"tokbeat/probe"
)

func TestWhichCallsAreInspected(t *testing.T) {
	const (
		token  = `{"access_token":"secret"}` + "\n"
		line   = `{"message":{"content":"Hi"},"done":false}` + "\n"
		page   = "<html>Bad Gateway</html>"
		vertex = "POST /publishers/anthropic/models/m:streamRawPredict"
	)
	for _, c := range []struct {
		request, kind string
		status        int
		reply         string
		listed        bool
	}{
		{"POST /audio/speech", "audio/mpeg", 200, "ID3", false},
		{"POST /audio/speech", "application/octet-stream", 200, strings.Repeat("\x00\x01\n", 5000), false},
		{"POST /audio/transcriptions", "text/plain", 200, "Hello there.\n", false},
		{"POST /oauth/token", "application/x-www-form-urlencoded", 200, "access_token=secret", false},
		{"POST /oauth/token", "text/plain", 200, token, false},
		{"POST /oauth/token", "", 401, `{"error":"invalid_client"}` + "\n", false},
		{"POST /files", "text/html", 502, page, false},
		{"POST /invocations", "image/png", 200, "PNG", false},
		{"GET /batches/b/results", "application/x-jsonl", 200, line, false},
		{"POST /chat/completions", "text/html", 502, page, true},
		{"POST /chat/completions/", "audio/mpeg", 200, "ID3", true},
		{vertex, "text/html", 502, page, true},
		{"POST /any", "Text/Event-Stream; charset=utf-8", 200, word, true},
		{"GET /any", "text/event-stream", 200, word, true},
		{"POST /any", "application/x-ndjson", 200, line, true},
		{"POST /any", "application/jsonl", 200, line, true},
		{"POST /any", "application/vnd.amazon.eventstream", 200, "\x00", true},
		{"POST /any", "text/plain", 200, word, true},
		{"POST /any", "", 200, line, true},
	} {
		r := startProxy(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			w.WriteHeader(c.status)
			send(w, c.reply[:1])
			send(w, c.reply[1:])
		})
		method, path, _ := strings.Cut(c.request, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, r.url+path, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if listed := len(r.proxy.Streams().Entries()) > 0; listed != c.listed || string(got) != c.reply {
			t.Errorf("%s, %q: listed is %v, and the app got %.40q", c.request, c.kind, listed, got)
		} else if listed && joined((<-r.reports).Trace.Reads) != c.reply {
			t.Errorf("%s, %q: not all of the reply was inspected", c.request, c.kind)
		}
	}
}

func joined(reads []probe.Read) (text string) {
	for _, read := range reads {
		text += read.Data
	}
	return text
}

func TestALoginThatReachesNoUpstreamIsNotListed(t *testing.T) {
	r := startProxy(t, nil, nil)
	r.upstream.Close()
	response, err := http.Post(r.url+"/oauth/token", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusBadGateway || len(r.proxy.Streams().Entries()) > 0 {
		t.Errorf("HTTP %d, and %d calls are listed", response.StatusCode, len(r.proxy.Streams().Entries()))
	}
}

type endlessReader struct{}

func (endlessReader) Read(p []byte) (int, error) { return len(p), nil }

// liveBytes waits for a quiet collection. Whatever is allocated during one survives it, and so bytes that were only
// passing through on their way to a socket's buffer would count as held.
func liveBytes() int64 {
	const quietBytes = 64 << 10
	for {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		runtime.GC()
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc < quietBytes {
			return int64(after.HeapAlloc)
		}
	}
}

func TestLargeCallsPassInConstantMemory(t *testing.T) {
	const size, maxHeld = 60 << 20, 8 << 20
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "audio/mpeg")
		_, _ = io.CopyN(w, endlessReader{}, n)
	})
	before := liveBytes()
	response, err := http.Post(r.url+"/audio/speech", "audio/mpeg", io.LimitReader(endlessReader{}, size))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	for range 6 { // While the test measures, the upstream runs as far ahead as tap lets it.
		if _, err := io.CopyN(io.Discard, response.Body, size/6); err != nil {
			t.Fatal(err)
		}
		if held := liveBytes() - before; held > maxHeld {
			t.Fatalf("%d MiB are held", held>>20)
		}
	}
}

func TestHeadersNamedOnAnyConnectionLineStayBehind(t *testing.T) {
	hops := http.Header{"Connection": {"x-a", "x-b, x-c"}, "X-A": {"1"}, "X-B": {"1"}, "X-C": {"1"}, "X-D": {"1"}}
	passed := func(header http.Header) string {
		return header.Get("X-A") + "," + header.Get("X-B") + "," + header.Get("X-C") + "," + header.Get("X-D")
	}
	seen := make(chan string, 1)
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		seen <- passed(r.Header)
		for name, values := range hops {
			w.Header()[name] = values
		}
	})
	if down, up := passed(r.post(t, hops).Header), <-seen; down != ",,,1" || up != ",,,1" {
		t.Errorf("the app got %s, and the upstream %s", down, up)
	}
}
