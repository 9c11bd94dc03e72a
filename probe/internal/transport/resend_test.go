package transport

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// A closingProtocol has its server close the connection after the pool has handed it out, and before the write.
type closingProtocol struct {
	protocol
	closeAndWait func()
}

func (c closingProtocol) send(request *http.Request) {
	c.closeAndWait()
	c.protocol.send(request)
}

func TestAnIdleConnectionThatClosesBeforeTheWrite(t *testing.T) {
	bodies := make(chan string, 2)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		bodies <- string(sent)
	}))
	server.StartTLS() // the handshake makes sure that the server knows the connection which it is to close
	defer server.Close()
	transport := &Transport{TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	transport.TLS.RootCAs.AddCert(server.Certificate())
	defer transport.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("prompt"))
	if err := transport.Open(t.Context(), request.URL); err != nil {
		t.Fatal(err)
	}
	idle := transport.pool.idle[0].connection
	idle.protocol = closingProtocol{idle.protocol, func() {
		server.CloseClientConnections()
		_, _ = idle.queue.Pop()
		_ = idle.socket.Close() // as the reader is about to
	}}

	var remarks []string
	exchange, err := transport.Do(request, Options{T0: time.Now(), Reuse: true, OnResend: func(remark string) {
		remarks = append(remarks, remark)
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer exchange.Close()
	if <-bodies != "prompt" || len(bodies) > 0 || exchange.Response.Connection.Reused {
		t.Errorf("%+v", exchange.Response.Connection)
	}
	if len(remarks) != 1 || !strings.HasPrefix(remarks[0], "the server closed an idle connection before the request") {
		t.Errorf("%q", remarks)
	}
}

func TestAServerThatClosesAfterTheWriteGetsTheRequestOnce(t *testing.T) {
	requests := make(chan struct{}, maxTries)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		requests <- struct{}{}
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	transport := &Transport{}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader("prompt"))
	if err := transport.Open(t.Context(), request.URL); err != nil {
		t.Fatal(err)
	}
	if _, err := transport.Do(request, Options{T0: time.Now(), Reuse: true}); err == nil || len(requests) != 1 {
		t.Errorf("%d requests, %v", len(requests), err)
	}
}
