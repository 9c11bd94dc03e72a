package transport

import (
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// http1Protocol writes requests with net/http, and reads responses with package body, which keeps their times.
type http1Protocol struct {
	conn     *connection
	proxyURL *url.URL // of a proxy that forwards each request, or nil
	reader   *body.HTTP1

	// These describe the current exchange.
	written      chan struct{} // closed once the whole request has gone
	serverCloses bool          // the response says that the connection ends with it
	isHead       bool          // the response has no body, whatever its headers say

	writeMu  sync.Mutex
	wroteAny bool
}

func newHTTP1(conn *connection, proxyURL *url.URL) *http1Protocol {
	go conn.readLoop()
	return &http1Protocol{conn: conn, proxyURL: proxyURL, reader: body.NewHTTP1(conn.nextRead)}
}

func (h *http1Protocol) send(request *http.Request) {
	h.isHead = request.Method == http.MethodHead
	written := make(chan struct{})
	h.written, h.wroteAny = written, false
	write := request.Write
	if h.proxyURL != nil {
		request = request.Clone(request.Context())
		setProxyAuthorization(request, h.proxyURL)
		write = request.WriteProxy
	}
	// A server may answer before it has read the request, so the write must not keep us from reading.
	go func() {
		if err := write(h); err != nil {
			h.conn.failAfterGrace(err)
			return
		}
		close(written)
	}()
}

// Write passes the request's bytes to the connection, and notes whether any have left.
func (h *http1Protocol) Write(p []byte) (int, error) {
	h.writeMu.Lock()
	defer h.writeMu.Unlock()
	n, err := h.conn.Write(p)
	h.wroteAny = h.wroteAny || n > 0
	return n, err
}

func (h *http1Protocol) mayHaveSent() bool {
	h.writeMu.Lock()
	defer h.writeMu.Unlock()
	return h.wroteAny
}

func (h *http1Protocol) readHead() (probe.Response, http.Header, error) {
	response, header, err := h.reader.Head()
	h.serverCloses = response.Proto != "HTTP/1.1" || httpguts.HeaderValuesContainsToken(header["Connection"], "close")
	return response, header, err
}

func (h *http1Protocol) readBody() (probe.Read, error) {
	if h.isHead {
		return probe.Read{}, io.EOF
	}
	return h.reader.Next()
}

// isStale takes bytes that no request asked for, such as a 408, to mean that the server is closing the connection.
func (h *http1Protocol) isStale() bool { return h.conn.queue.hasReads() }

func (h *http1Protocol) isReusable() bool {
	if h.isStale() || h.serverCloses || !h.reader.Reusable() {
		return false
	}
	// A quick response can end just before the goroutine that wrote the request has finished.
	select {
	case <-h.written:
		return true
	case <-time.After(errorGracePeriod):
		return false
	}
}
