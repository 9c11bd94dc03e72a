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

type http1 struct {
	link     *link
	via      *url.URL // a proxy that takes whole URLs, or nil
	reader   *body.HTTP1
	written  chan struct{} // closed once the whole request has gone
	closing  bool
	bodiless bool

	writing sync.Mutex
	begun   bool // some of the request has been written
}

func newHTTP1(l *link, via *url.URL) *http1 {
	go l.drain()
	return &http1{link: l, via: via, reader: body.NewHTTP1(l.pop)}
}

func (h *http1) send(request *http.Request) {
	h.bodiless = request.Method == http.MethodHead
	written := make(chan struct{})
	h.written, h.begun = written, false
	write := request.Write
	if h.via != nil {
		request = request.Clone(request.Context())
		authorise(request, h.via)
		write = request.WriteProxy
	}
	// A server may answer before it has read the request, so the write must not keep us from reading.
	go func() {
		if err := write(h); err != nil {
			h.link.failSoon(err)
			return
		}
		close(written)
	}()
}

func (h *http1) Write(p []byte) (int, error) {
	h.writing.Lock()
	defer h.writing.Unlock()
	n, err := h.link.Write(p)
	h.begun = h.begun || n > 0
	return n, err
}

func (h *http1) sent() bool {
	h.writing.Lock()
	defer h.writing.Unlock()
	return h.begun
}

func (h *http1) head() (probe.Response, http.Header, error) {
	response, header, err := h.reader.Head()
	h.closing = response.Proto != "HTTP/1.1" || httpguts.HeaderValuesContainsToken(header["Connection"], "close")
	return response, header, err
}

func (h *http1) next() (probe.Read, error) {
	if h.bodiless {
		return probe.Read{}, io.EOF
	}
	return h.reader.Next()
}

// stale takes bytes that nobody asked for, such as a 408, as the server's goodbye.
func (h *http1) stale() bool {
	waiting, _ := h.link.queue.state()
	return waiting
}

func (h *http1) reusable() bool {
	if h.stale() || h.closing || !h.reader.Reusable() {
		return false
	}
	select {
	case <-h.written: // which a quick response can overtake
		return true
	case <-time.After(lastWords):
		return false
	}
}
