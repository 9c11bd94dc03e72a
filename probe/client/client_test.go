package client

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tokbeat/probe"
)

func TestMain(m *testing.M) {
	// The tokenizer's regular expressions keep a clock of their own.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/dlclark/regexp2.runClock"))
}

const (
	word = `data: {"choices":[{"delta":{"content":" word"}}]}` + "\n\n"
	done = "data: [DONE]\n\n"
)

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

// startServer serves over plain HTTP/1.1 or, for "HTTP/2", over TLS.
func startServer(t *testing.T, proto string, handler http.HandlerFunc) Options {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog, server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	t.Cleanup(server.Close)
	o := Options{Model: "m"}
	if proto == "HTTP/1.1" {
		server.Start()
	} else {
		server.StartTLS()
		o.Network.CACert = savePEM(t, "CERTIFICATE", server.Certificate().Raw)
	}
	o.URL = server.URL
	return o
}

func savePEM(t *testing.T, kind string, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A notifyingSink calls a function for each read.
type notifyingSink struct {
	probe.Collector
	onRead func()
}

func (s *notifyingSink) Read(probe.Read) { s.onRead() }

func ask(ctx context.Context, t *testing.T, o Options, onRead func()) *probe.Report {
	t.Helper()
	c, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var stream probe.Stream
	var also probe.Sink
	if onRead != nil {
		also = &notifyingSink{onRead: onRead}
	}
	c.Send(ctx, Call{Prompt: "Hi"}, &stream, also)
	return stream.Report()
}

// net/http's own client would wait here for the rest of the third chunk, and the server for it.
func TestWholeChunksDoNotWaitForAPartOne(t *testing.T) {
	wasRead := make(chan struct{}, 9)
	r := ask(t.Context(), t, startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		chunk := fmt.Sprintf("%x\r\n%s\r\n", len(word), word)
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"+chunk+chunk+chunk[:20])
		<-wasRead
		_, _ = io.WriteString(conn, chunk[20:]+fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(done), done))
	}), func() { wasRead <- struct{}{} })
	if r.Counts.Reads != 2 || r.Ending.Kind != probe.Complete {
		t.Fatalf("%+v %+v", r.Counts, r.Ending)
	}
	if second, third := r.Event(1), r.Event(2); second.Gap != 0 || !second.IsSameRead || third.Gap <= 0 {
		t.Errorf("%+v", r.Gaps)
	}
}

func TestEndings(t *testing.T) {
	hang := func(r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	wordThenHang := func(w http.ResponseWriter, r *http.Request) { flush(w, word); hang(r) }
	for name, c := range map[string]struct {
		handler       http.HandlerFunc
		timeout, idle time.Duration
		cancel        bool
		want          string
	}{
		"complete": {
			handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word); flush(w, done) },
			want:    "complete  word: ",
		},
		"left open": {
			handler: func(w http.ResponseWriter, r *http.Request) { flush(w, word+done); hang(r) },
			want:    "complete  word: ",
		},
		"closed without a terminator": {
			handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word) },
			want:    "truncated  word: the body ended",
		},
		"broken off": {
			handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word); panic(http.ErrAbortHandler) },
			want:    "truncated  word: the ",
		},
		"never answers": {
			handler: func(_ http.ResponseWriter, r *http.Request) { hang(r) },
			idle:    50 * time.Millisecond,
			want:    "timeout : nothing arrived for 50ms",
		},
		"sends only keep-alives": {handler: func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				flush(w, ":\n")
				time.Sleep(time.Millisecond)
			}
		}, timeout: 100 * time.Millisecond, idle: time.Minute, want: "timeout : the request took over 100ms"},
		"cancelled": {handler: wordThenHang, cancel: true, want: "cancelled  word: "},
		"redirected": {handler: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://127.0.0.1:1/elsewhere", http.StatusTemporaryRedirect)
		}, want: "error : HTTP 307 Temporary Redirect, to http://127.0.0.1:1/elsewhere"},
		"quotes the key": {handler: func(w http.ResponseWriter, r *http.Request) {
			key := r.Header.Get("Authorization")
			http.Error(w, `{"error":{"message":"bad `+key+`"}}`, http.StatusUnauthorized)
		}, want: "error : HTTP 401 Unauthorized: bad Bearer *********"},
	} {
		for _, proto := range []string{"HTTP/1.1", "HTTP/2"} {
			t.Run(name+" "+proto, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				o := startServer(t, proto, c.handler)
				o.Timeout, o.IdleTimeout, o.Headers = c.timeout, c.idle, []string{"Authorization: Bearer sk-secret"}
				r := ask(ctx, t, o, map[bool]func(){true: cancel}[c.cancel])
				if got := r.Ending.Kind + " " + r.Answer + ": " + r.Ending.Detail; !strings.HasPrefix(got, c.want) {
					t.Errorf("got %q, want %q…", got, c.want)
				}
				if response := r.Trace.Response; response != nil && response.Proto != proto {
					t.Errorf("spoke %s", response.Proto)
				}
			})
		}
	}
}

func TestFaultsBeforeAResponse(t *testing.T) {
	plain, secure := startServer(t, "HTTP/1.1", http.NotFound), startServer(t, "HTTP/2", http.NotFound)
	closed, _ := net.Listen("tcp", "127.0.0.1:0")
	_ = closed.Close()
	for address, want := range map[string]string{
		closed.Addr().String(): "connection refused",
		secure.URL:             "pass --cacert",
		strings.Replace(plain.URL, "http", "https", 1): "does not speak TLS",
	} {
		r := ask(t.Context(), t, Options{URL: address, Model: "m"}, nil)
		if r.Ending.Kind != probe.Failed || !strings.Contains(r.Ending.Detail, want) {
			t.Errorf("want %q: %+v", want, r.Ending)
		}
	}
}

func TestStreamOptionsAreDroppedWithARemark(t *testing.T) {
	var requests atomic.Int32
	r := ask(t.Context(), t, startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if sent, _ := io.ReadAll(r.Body); strings.Contains(string(sent), "stream_options") {
			http.Error(w, `{"error":"unknown field stream_options"}`, http.StatusBadRequest)
			return
		}
		flush(w, word+done)
	}), nil)
	hasRemark := strings.Contains(fmt.Sprint(r.Remarks), "rejected stream_options")
	if requests.Load() != 2 || r.Ending.Kind != probe.Complete || !hasRemark {
		t.Errorf("%d requests: %+v, %q", requests.Load(), r.Ending, r.Remarks)
	}
}

func TestNothingElseIsSentTwice(t *testing.T) {
	var requests atomic.Int32
	r := ask(t.Context(), t, startServer(t, "HTTP/1.1", func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, `{"error":"no such model"}`, http.StatusBadRequest)
	}), nil)
	if requests.Load() != 1 || r.Ending.Detail != "HTTP 400 Bad Request: no such model" {
		t.Errorf("%d requests: %+v", requests.Load(), r.Ending)
	}
}

func TestReuseLeavesTheConnectionOutOfTheClock(t *testing.T) {
	for _, proto := range []string{"HTTP/1.1", "HTTP/2"} {
		peers := make(chan string, 3)
		o := startServer(t, proto, func(w http.ResponseWriter, r *http.Request) {
			peers <- r.RemoteAddr
			w.Header().Set("Content-Length", fmt.Sprint(len(word+done)))
			_, _ = io.WriteString(w, word+done)
		})
		fresh := ask(t.Context(), t, o, nil).Trace.Response.Connection
		if fresh.Reused || fresh.Connect <= 0 || fresh.TLS > 0 != (proto == "HTTP/2") {
			t.Errorf("%s, new: %+v", proto, fresh)
		}
		<-peers
		o.Reuse = true
		c, _ := New(o)
		for range 2 {
			var stream probe.Stream
			c.Send(t.Context(), Call{}, &stream, nil)
			r := stream.Report()
			if reused := r.Trace.Response.Connection; r.Answer != " word" || !reused.Reused || reused.Connect != 0 {
				t.Errorf("%s, reused: %+v %+v", proto, r.Ending, r.Trace.Response)
			}
		}
		c.Close()
		if first, second := <-peers, <-peers; first != second {
			t.Errorf("%s: two connections were used", proto)
		}
	}
}

func TestAnEarlyAnswerDoesNotSpoilTheNextRequest(t *testing.T) {
	o := startServer(t, "HTTP/2", func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 1000 {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		flush(w, word+done)
	})
	o.Reuse = true
	c, _ := New(o)
	defer c.Close()
	var refused, next probe.Stream
	c.Send(t.Context(), Call{Prompt: strings.Repeat("x", 3<<20)}, &refused, nil)
	c.Send(t.Context(), Call{}, &next, nil)
	if a, b := refused.Report().Ending, next.Report().Ending; a.Status != 413 || b.Kind != probe.Complete {
		t.Errorf("%+v, then %+v", a, b)
	}
}
