package tap

import (
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/h2test"
)

// throughTap posts a body to a scripted upstream, and returns what the app got and what tap reported.
func throughTap(t *testing.T, body io.Reader, script func(*h2test.Conn)) (string, *probe.Report) {
	t.Helper()
	url, certificate := h2test.Start(t, script)
	reports := make(chan *probe.Report, 1)
	proxy, err := New(Options{
		Upstream: url, Network: client.Network{CACert: certificate},
		Finished: func(_ *Call, report *probe.Report) { reports <- report },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	front := httptest.NewServer(proxy)
	defer front.Close()
	response, err := http.Post(front.URL+"/v1/chat/completions", "application/json", body)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	got, _ := io.ReadAll(response.Body)
	return string(got), <-reports
}

// The app sends the second half of its body only once the first has been turned away.
func TestABodyThatIsStillComingIsSentAgainWhole(t *testing.T) {
	const first, second = `{"model":`, `"m"}`
	body, app := io.Pipe()
	go func() { _, _ = io.WriteString(app, first) }()
	arrived := make(chan string, 1)
	got, report := throughTap(t, body, func(c *h2test.Conn) {
		if c.Number == 1 {
			c.Request(len(first))
			_ = c.WriteGoAway(0, http2.ErrCodeNo, nil)
			c.Sync()
			_, _ = io.WriteString(app, second)
			_ = app.Close()
			return
		}
		arrived <- c.Request(math.MaxInt)
		c.Respond(word, true)
	})
	if got != word {
		t.Fatalf("the app got %s", got)
	}
	if sent := <-arrived; sent != first+second || report.Trace.Header.Request.Body != sent {
		t.Errorf("sent %s, and recorded %s", sent, report.Trace.Header.Request.Body)
	}
	if len(report.Remarks) != 1 || !strings.Contains(report.Remarks[0], "sent again") {
		t.Errorf("%q", report.Remarks)
	}
}

func TestOnlyWhatWasKeptIsSentAgain(t *testing.T) {
	const size = 5 << 20
	for refusedAfter, want := range map[int]string{
		0:    word,
		size: "unprocessed (HTTP/2 REFUSED_STREAM); it was not sent again, because over 4 MiB",
	} {
		body, app := io.Pipe()
		upload := func() {
			_, _ = io.CopyN(app, endlessReader{}, size-1)
			_ = app.Close()
		}
		go func() {
			if _, _ = io.WriteString(app, "{"); refusedAfter > 0 {
				upload()
			}
		}()
		got, _ := throughTap(t, body, func(c *h2test.Conn) {
			if c.Number == 1 {
				c.Request(refusedAfter)
				_ = c.WriteRSTStream(c.StreamID, http2.ErrCodeRefusedStream)
				return
			}
			go upload()
			if len(c.Request(math.MaxInt)) == size {
				c.Respond(word, true)
			}
		})
		if !strings.Contains(got, want) {
			t.Errorf("refused after %d bytes, the app got %s", refusedAfter, got)
		}
	}
}

// net/http drops a full-duplex connection whose request body was left unread, so the app must not use it again.
func TestAnAppIsToldNotToReuseAConnectionWithABodyUnread(t *testing.T) {
	r := startProxy(t, nil, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	closes := func() bool {
		response, err := http.Post(r.url+"/files", "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.Close
	}
	if closes() {
		t.Error("the connection is given up after a whole request")
	}
	r.upstream.Close()
	if r.proxy.transport.Close(); !closes() {
		t.Error("the connection is kept after a request that was not read")
	}
}

// The upstream closes each connection at the worst moment, which is when its second request has arrived.
func TestNoCallGoesOnAConnectionThatTheUpstreamMayBeClosing(t *testing.T) {
	for _, keepAlive := range []string{"", "max=100", "timeout=0"} {
		var used sync.Map
		var requests atomic.Int32
		r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			requests.Add(1)
			if _, isReused := used.LoadOrStore(r.RemoteAddr, 0); isReused {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Keep-Alive", keepAlive)
			_, _ = io.WriteString(w, word)
		})
		for call := range 4 {
			if status := callAndWait(r); status != http.StatusOK {
				t.Errorf("%q: call %d got HTTP %d", keepAlive, call+1, status)
			}
		}
		if requests.Load() != 4 {
			t.Errorf("%q: the upstream got %d requests", keepAlive, requests.Load())
		}
	}
}

func TestAConnectionThatTheUpstreamPromisesToKeepIsReused(t *testing.T) {
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Keep-Alive", "timeout=60")
		_, _ = io.WriteString(w, word)
	})
	for _, want := range []bool{false, true} {
		callAndWait(r)
		if got := (<-r.reports).Trace.Response.Connection.Reused; got != want {
			t.Errorf("reused is %v", got)
		}
	}
}

// callAndWait returns a call's status once the proxy has finished with its connection.
func callAndWait(r testProxy) int {
	reply := httptest.NewRecorder()
	r.proxy.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader("{}")))
	return reply.Code
}
