package transport

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tokbeat/probe"
)

// These tests leave bytes in a socket that nobody is reading. The time that the bytes are given must lie within the
// sending, and so before the read. That is an order of events, which a slow machine cannot change.

// A sending is the span, since epoch, in which some bytes were written to a socket on loopback.
type sending struct{ began, ended time.Duration }

// sendAndWait calls send, and then lets so much time pass that no later read can be mistaken for the sending.
func sendAndWait(send func()) sending {
	began := sinceEpoch()
	send()
	ended := sinceEpoch()
	time.Sleep(10 * maxClockDrift)
	return sending{began, ended}
}

// explains reports whether a read has the time of the sending, and the wait that followed as its lag.
func (s sending) explains(at, lag time.Duration) bool {
	return at >= s.began-maxClockDrift && at <= s.ended+maxClockDrift && lag >= 8*maxClockDrift
}

// holdsOnce fails unless one of many tries succeeds. Some reads rightly have no timestamp: the kernel takes a moment
// to start timestamping, and a thread that is interrupted between its two clocks sees a step of the wall clock.
func holdsOnce(t *testing.T, try func() bool) {
	t.Helper()
	for range 50 {
		if try() {
			return
		}
	}
	t.Error("bytes that waited in the socket never had the time of their arrival")
}

func TestBytesThatWaitInTheSocketKeepTheirArrivalTime(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := (&net.Dialer{Control: enableTimestamps}).Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()

	socket := newSocket(client)
	if socket.clock != probe.ClockKernel {
		t.Errorf("the clock is %q", socket.clock)
	}
	holdsOnce(t, func() bool {
		sent := sendAndWait(func() { _, _ = io.WriteString(server, "x") })
		if _, err := socket.Read(make([]byte, 1)); err != nil || socket.at < sent.began-maxClockDrift {
			t.Fatalf("sent at %v, and arrived at %v: %v", sent.began, socket.at, err)
		}
		return sent.explains(socket.at, socket.lag)
	})
}

func TestABodyThatWaitsInTheSocketKeepsItsArrivalTime(t *testing.T) {
	cases := []struct{ scheme, proto string }{{"http", "HTTP/1.1"}, {"https", "HTTP/1.1"}, {"https", "HTTP/2"}}
	for _, c := range cases {
		t.Run(c.scheme+" "+c.proto, func(t *testing.T) {
			exchange, send := openStream(t, c.scheme, c.proto)
			if exchange.Clock != probe.ClockKernel || exchange.Response.Proto != c.proto {
				t.Errorf("the clock is %q, over %s", exchange.Clock, exchange.Response.Proto)
			}
			holdsOnce(t, func() bool {
				resume := pauseReader(exchange.conn, func() { send(".") })
				sent := sendAndWait(func() { send("x") })
				resume()
				for {
					read, err := exchange.Next()
					if err != nil {
						t.Fatal(err)
					}
					if strings.Contains(read.Data, "x") {
						return sent.explains(read.At, read.Lag)
					}
				}
			})
		})
	}
}

// openStream starts a response whose times count from epoch. send has the server write and flush a part of its body.
func openStream(t *testing.T, scheme, proto string) (_ *Exchange, send func(string)) {
	t.Helper()
	parts, flushed := make(chan string), make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		for part := range parts {
			_, _ = io.WriteString(w, part)
			_ = http.NewResponseController(w).Flush()
			flushed <- struct{}{}
		}
	}))
	t.Cleanup(server.Close)
	t.Cleanup(func() { close(parts) })
	transport := &Transport{HTTP1: proto == "HTTP/1.1", TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	if scheme == "https" {
		server.EnableHTTP2 = true
		server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		server.StartTLS()
		transport.TLS.RootCAs.AddCert(server.Certificate())
	} else {
		server.Start()
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	exchange, err := transport.Do(request, Options{T0: epoch})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(exchange.Close)
	return exchange, func(part string) {
		parts <- part
		<-flushed
	}
}

// pauseReader stops a connection's reading until resume is called.
// The reader can only be stopped between two reads, so wake must make the server send something.
func pauseReader(conn *connection, wake func()) (resume func()) {
	var paused atomic.Bool
	go func() {
		conn.readMu.Lock()
		paused.Store(true)
	}()
	for !paused.Load() {
		wake()
		time.Sleep(ms)
	}
	return conn.readMu.Unlock
}
