package client

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"tokbeat/probe"
	"tokbeat/probe/internal/h2test"
)

// wholeBody makes h2test wait for the end of a request.
const wholeBody = math.MaxInt

func startScripted(t *testing.T, script func(*h2test.Conn)) Options {
	t.Helper()
	url, certificate := h2test.Start(t, script)
	return Options{URL: url, Model: "m", Network: Network{CACert: certificate}}
}

func TestAConnectionThatWasToldToGoAwayIsNotUsed(t *testing.T) {
	pooled, told := make(chan struct{}), make(chan struct{})
	c, _ := New(startScripted(t, func(c *h2test.Conn) {
		if c.Number == 1 {
			<-pooled
			_ = c.WriteGoAway(0, http2.ErrCodeNo, nil)
			c.Sync()
			close(told)
		}
		c.Request(wholeBody)
		c.Respond(word+done, true)
	}))
	defer c.Close()
	c.connect(t.Context())
	close(pooled)
	<-told
	var stream probe.Stream
	c.Send(t.Context(), Call{Reuse: true, Due: time.Now()}, &stream, nil)
	r := stream.Report()
	if r.Ending.Kind != probe.Complete || r.Trace.Response.Connection.Reused || len(r.Remarks) > 0 {
		t.Errorf("%+v, %+v, %q", r.Ending, r.Trace.Response, r.Remarks)
	}
}

var refusals = map[string]func(*h2test.Conn){
	"GOAWAY, NO_ERROR":          func(c *h2test.Conn) { _ = c.WriteGoAway(0, http2.ErrCodeNo, []byte("draining")) },
	"GOAWAY, ENHANCE_YOUR_CALM": func(c *h2test.Conn) { _ = c.WriteGoAway(0, http2.ErrCodeEnhanceYourCalm, nil) },
	"REFUSED_STREAM":            func(c *h2test.Conn) { _ = c.WriteRSTStream(c.StreamID, http2.ErrCodeRefusedStream) },
}

func TestAnUnprocessedRequestGoesAgainOnTheFirstClock(t *testing.T) {
	for signal, refuse := range refusals {
		bodies, arrivals := make(chan string, 2), make(chan time.Time, 2)
		o := startScripted(t, func(c *h2test.Conn) {
			bodies <- c.Request(wholeBody)
			if arrivals <- time.Now(); c.Number == 1 {
				refuse(c)
			} else {
				c.Respond(word+done, true)
			}
		})
		o.Reuse = true
		r := ask(t.Context(), t, o, nil)
		if r.Ending.Kind != probe.Complete || r.Answer != " word" {
			t.Fatalf("%s: %+v", signal, r.Ending)
		}
		if first, second := <-bodies, <-bodies; first != second || !strings.Contains(second, `"Hi"`) {
			t.Errorf("%s: sent %s, and then %s", signal, first, second)
		}
		if started := r.Trace.Header.Started; started.After(<-arrivals) {
			t.Errorf("%s: the clock starts after the first try", signal)
		}
		if c := r.Trace.Response.Connection; c.Reused || c.Connect <= 0 || c.TLS <= 0 {
			t.Errorf("%s: %+v", signal, c)
		}
		if len(r.Remarks) != 1 || !strings.Contains(r.Remarks[0], "unprocessed (HTTP/2 "+signal+")") ||
			!strings.Contains(r.Remarks[0], "sent again") {
			t.Errorf("%s: %q", signal, r.Remarks)
		}
	}
}

func TestAServerThatTurnsEveryTryAway(t *testing.T) {
	for signal, refuse := range refusals {
		var tries atomic.Int32
		r := ask(t.Context(), t, startScripted(t, func(c *h2test.Conn) {
			c.Request(wholeBody)
			tries.Add(1)
			refuse(c)
		}), nil)
		want := "the server turned the request away unprocessed (HTTP/2 " + signal + ")"
		if tries.Load() != 3 || r.Ending.Kind != probe.Failed || !strings.HasPrefix(r.Ending.Detail, want) ||
			!strings.Contains(r.Findings[0].Advice, "safe to send again") {
			t.Errorf("%s: %d tries, %+v, %+v", signal, tries.Load(), r.Ending, r.Findings)
		}
	}
}

func TestARequestThatMayHaveBeenProcessedGoesOnce(t *testing.T) {
	const cutBody = "truncated: the connection closed in the middle of the body"
	for want, script := range map[string]func(*h2test.Conn){
		"error: the server closed the connection without a response": func(*h2test.Conn) {},
		"error: the server closed the connection without a response (HTTP/2 GOAWAY, NO_ERROR)": func(c *h2test.Conn) {
			_ = c.WriteGoAway(c.StreamID, http2.ErrCodeNo, nil)
		},
		"error: the server reset the HTTP/2 stream (INTERNAL_ERROR)": func(c *h2test.Conn) {
			_ = c.WriteRSTStream(c.StreamID, http2.ErrCodeInternal)
		},
		"truncated: the server reset the HTTP/2 stream (REFUSED_STREAM)": func(c *h2test.Conn) {
			c.Respond(word, false)
			_ = c.WriteRSTStream(c.StreamID, http2.ErrCodeRefusedStream)
		},
		"truncated: the server dropped the HTTP/2 stream (HTTP/2 GOAWAY, NO_ERROR)": func(c *h2test.Conn) {
			c.Respond(word, false)
			_ = c.WriteGoAway(0, http2.ErrCodeNo, nil)
		},
		cutBody + " (HTTP/2 GOAWAY, INTERNAL_ERROR): worker died": func(c *h2test.Conn) {
			c.Respond(word, false)
			_ = c.WriteGoAway(c.StreamID, http2.ErrCodeInternal, []byte("worker died"))
		},
		"complete: ": func(c *h2test.Conn) {
			c.Respond(word, false)
			_ = c.WriteGoAway(math.MaxInt32, http2.ErrCodeNo, nil)
			_ = c.WriteGoAway(c.StreamID, http2.ErrCodeNo, nil)
			c.Sync()
			_ = c.WriteData(c.StreamID, true, []byte(done))
		},
	} {
		var tries atomic.Int32
		o := startScripted(t, func(c *h2test.Conn) {
			c.Request(wholeBody)
			tries.Add(1)
			script(c)
		})
		o.Reuse = true
		r := ask(t.Context(), t, o, nil)
		if got := r.Ending.Kind + ": " + r.Ending.Detail; got != want || tries.Load() != 1 || len(r.Remarks) > 0 {
			t.Errorf("%d tries, %q:\n got %s\nwant %s", tries.Load(), r.Remarks, got, want)
		}
	}
}

func TestAKeyInAGoAwayIsNotShown(t *testing.T) {
	o := startScripted(t, func(c *h2test.Conn) {
		c.Request(wholeBody)
		_ = c.WriteGoAway(0, http2.ErrCodeNo, []byte("too busy for sk-0123456789"))
	})
	o.Headers = []string{"Authorization: Bearer sk-0123456789"}
	r := ask(t.Context(), t, o, nil)
	if all := fmt.Sprint(r.Ending, r.Remarks); !strings.Contains(all, "too busy") || strings.Contains(all, "sk-0") {
		t.Error(all)
	}
}

// The server leaves each connection open, and resets any second request on it.
func TestCloseIsFoundAnywhereInConnection(t *testing.T) {
	for _, lines := range []string{"Connection: x-hop, Close", "Connection: x-hop\r\nConnection: close"} {
		o := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n%s\r\nContent-Length: %d\r\n\r\n%s", lines, len(done), done)
			_, _ = conn.Read(make([]byte, 1))
		})
		c, _ := New(o)
		for i := range 2 {
			var stream probe.Stream
			c.Send(t.Context(), Call{Reuse: true}, &stream, nil)
			if ending := stream.Report().Ending; ending.Kind != probe.Complete {
				t.Errorf("%q, request %d: %+v", lines, i+1, ending)
			}
		}
		c.Close()
	}
}

func TestConnectSucceedsWithAny2xx(t *testing.T) {
	secure := startServer(t, "HTTP/2", answer)
	for status, want := range map[string]string{"204 No Content": probe.Complete, "302 Found": probe.Failed} {
		proxy := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.1 "+status+"\r\n\r\n")
			relay(conn, secure)
		})
		o := secure
		o.URL = "https://example.com" // never looked up: the proxy on loopback answers for it
		o.Getenv = func(name string) string { return map[string]string{"HTTPS_PROXY": proxy.URL}[name] }
		requireProxy(t, o)
		if ending := ask(t.Context(), t, o, nil).Ending; ending.Kind != want {
			t.Errorf("%s: %+v", status, ending)
		}
	}
}

func TestTheHeaderLimitHoldsInBothProtocols(t *testing.T) {
	const tooLarge = "the response headers are larger than the limit of 1 MiB"
	for _, c := range []struct {
		fields, bytes int
		want          string
	}{
		{900, 1000, ""},
		{1100, 1000, tooLarge},
		{2, 600_000, tooLarge},
		{1, 2 << 20, tooLarge},
		{1, 20 << 20, tooLarge},
	} {
		for _, proto := range []string{"HTTP/1.1", "HTTP/2"} {
			r := ask(t.Context(), t, startServer(t, proto, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				for range c.fields {
					w.Header().Add("X-Padding", strings.Repeat("x", c.bytes))
				}
				answer(w, r)
			}), nil)
			if r.Ending.Detail != c.want {
				t.Errorf("%d fields of %d bytes over %s: %+v", c.fields, c.bytes, proto, r.Ending)
			}
		}
	}
}
