package client

import (
	"context"
	"encoding/pem"
	"errors"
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

// start serves over plain HTTP/1.1 or, for "HTTP/2", over TLS.
func start(t *testing.T, proto string, handler http.HandlerFunc) Options {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog, server.EnableHTTP2 = log.New(io.Discard, "", 0), true
	t.Cleanup(server.Close)
	o := Options{Model: "m"}
	if proto == "HTTP/1.1" {
		server.Start()
	} else {
		server.StartTLS()
		o.Network.CACert = filepath.Join(t.TempDir(), "ca.pem")
		_ = os.WriteFile(o.Network.CACert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
	}
	o.URL = server.URL
	return o
}

// A listener is a sink that hears of each read.
type listener struct {
	probe.Collector
	heard func()
}

func (l *listener) Read(probe.Read) { l.heard() }

func ask(ctx context.Context, t *testing.T, o Options, heard func()) *probe.Report {
	t.Helper()
	c, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var stream probe.Stream
	var also probe.Sink
	if heard != nil {
		also = &listener{heard: heard}
	}
	c.Send(ctx, Call{Prompt: "Hi"}, &stream, also)
	return stream.Report()
}

// net/http's own client would wait here for the rest of the third chunk, and the server for it.
func TestWholeChunksDoNotWaitForAPartOne(t *testing.T) {
	heard := make(chan struct{}, 9)
	r := ask(t.Context(), t, start(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		chunk := fmt.Sprintf("%x\r\n%s\r\n", len(word), word)
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"+chunk+chunk+chunk[:20])
		<-heard
		_, _ = io.WriteString(conn, chunk[20:]+fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(done), done))
	}), func() { heard <- struct{}{} })
	if r.Counts.Reads != 2 || r.Ending.Kind != probe.Complete || r.Event(1).Gap != 0 || !r.Event(1).IsSameRead || r.Event(2).Gap <= 0 {
		t.Errorf("%+v %+v %+v", r.Counts, r.Ending, r.Gaps)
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
		"complete":        {handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word); flush(w, done) }, want: "complete  word: "},
		"left open":       {handler: func(w http.ResponseWriter, r *http.Request) { flush(w, word+done); hang(r) }, want: "complete  word: "},
		"closed politely": {handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word) }, want: "truncated  word: the body ended"},
		"broken off":      {handler: func(w http.ResponseWriter, _ *http.Request) { flush(w, word); panic(http.ErrAbortHandler) }, want: "truncated  word: the "},
		"never answers":   {handler: func(_ http.ResponseWriter, r *http.Request) { hang(r) }, idle: 50 * time.Millisecond, want: "timeout : nothing arrived for 50ms"},
		"drips": {handler: func(w http.ResponseWriter, r *http.Request) {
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
			http.Error(w, `{"error":{"message":"bad `+r.Header.Get("Authorization")+`"}}`, http.StatusUnauthorized)
		}, want: "error : HTTP 401 Unauthorized: bad Bearer *********"},
	} {
		for _, proto := range []string{"HTTP/1.1", "HTTP/2"} {
			t.Run(name+" "+proto, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				o := start(t, proto, c.handler)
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
	plain, secure := start(t, "HTTP/1.1", http.NotFound), start(t, "HTTP/2", http.NotFound)
	closed, _ := net.Listen("tcp", "127.0.0.1:0")
	_ = closed.Close()
	for address, want := range map[string]string{
		closed.Addr().String(): "connection refused", secure.URL: "pass --cacert", strings.Replace(plain.URL, "http", "https", 1): "does not speak TLS",
	} {
		if r := ask(t.Context(), t, Options{URL: address, Model: "m"}, nil); r.Ending.Kind != probe.Failed || !strings.Contains(r.Ending.Detail, want) {
			t.Errorf("want %q: %+v", want, r.Ending)
		}
	}
}

func TestStreamOptionsAreDroppedAloud(t *testing.T) {
	var requests atomic.Int32
	r := ask(t.Context(), t, start(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if sent, _ := io.ReadAll(r.Body); strings.Contains(string(sent), "stream_options") {
			http.Error(w, `{"error":"unknown field stream_options"}`, http.StatusBadRequest)
			return
		}
		flush(w, word+done)
	}), nil)
	if requests.Load() != 2 || r.Ending.Kind != probe.Complete || !strings.Contains(fmt.Sprint(r.Remarks), "rejected stream_options") {
		t.Errorf("%d requests: %+v, %q", requests.Load(), r.Ending, r.Remarks)
	}
}

func TestNothingElseIsSentTwice(t *testing.T) {
	var requests atomic.Int32
	r := ask(t.Context(), t, start(t, "HTTP/1.1", func(w http.ResponseWriter, _ *http.Request) {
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
		o := start(t, proto, func(w http.ResponseWriter, r *http.Request) {
			peers <- r.RemoteAddr
			w.Header().Set("Content-Length", fmt.Sprint(len(word+done)))
			_, _ = io.WriteString(w, word+done)
		})
		if fresh := ask(t.Context(), t, o, nil).Trace.Response.Connection; fresh.Reused || fresh.Connect <= 0 || fresh.TLS > 0 != (proto == "HTTP/2") {
			t.Errorf("%s, new: %+v", proto, fresh)
		}
		<-peers
		o.Reuse = true
		c, _ := New(o)
		for range 2 {
			var stream probe.Stream
			c.Send(t.Context(), Call{}, &stream, nil)
			if r := stream.Report(); r.Answer != " word" || !r.Trace.Response.Connection.Reused || r.Trace.Response.Connection.Connect != 0 {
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
	o := start(t, "HTTP/2", func(w http.ResponseWriter, r *http.Request) {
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

func TestChooseModel(t *testing.T) {
	for list, want := range map[string]string{`{"data":[{"id":"only"}]}`: "only", `{"data":[{"id":"a"},{"id":"b"}]}`: "[a b]", `[{"id":"bare"}]`: "bare", `<html>`: ""} {
		o := start(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
			flush(w, map[string]string{"/v1/models": list}[r.URL.Path])
		})
		c, _ := New(Options{URL: o.URL})
		err := c.ChooseModel(t.Context())
		got := c.Describe(Call{}).Model
		if choice := (*ModelChoiceError)(nil); errors.As(err, &choice) {
			got = fmt.Sprint(choice.Models)
		}
		if got != want {
			t.Errorf("%s: %q, %v", list, got, err)
		}
	}
}
