package transport

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// h2 lets the library speak the protocol, and reads the same frames a second
// time from the queue, where they have their times. A link carries one request at a time.
type h2 struct {
	link   *link
	client *http2.ClientConn //nolint:staticcheck // see newH2
	framer *http2.Framer

	stream uint32     // of the current request: 1, 3, 5…
	rest   probe.Read // what the framer has not taken of the current read
	ended  bool
	err    error
}

// headerTableBytes is the protocol's default, which the library announces.
const headerTableBytes = 4096

func newH2(l *link) (*h2, error) {
	client, err := (&http2.Transport{DisableCompression: true}).NewClientConn(l) //nolint:staticcheck // net/http's own speaks HTTP/2 only on a bare *tls.Conn
	h := &h2{link: l, client: client}
	h.framer = http2.NewFramer(nil, h)
	h.framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	return h, err
}

func (h *h2) Read(p []byte) (n int, err error) {
	if h.rest.Data == "" {
		if h.rest, err = h.link.pop(); err != nil {
			return 0, err
		}
	}
	n = copy(p, h.rest.Data)
	h.rest.Data = h.rest.Data[n:]
	return n, nil
}

func (h *h2) send(request *http.Request) {
	h.ended, h.stream = false, (h.stream+1)|1
	go func() {
		response, err := h.client.RoundTrip(request)
		if err != nil {
			h.link.failSoon(err)
			return
		}
		_, _ = io.Copy(io.Discard, response.Body) // keeps the flow-control window open
		_ = response.Body.Close()
	}()
}

// readFrame returns the next frame if it is of the current stream, and notes the end of the stream.
func (h *h2) readFrame() http2.Frame {
	frame, err := h.framer.ReadFrame()
	if err == nil && frame.Header().StreamID != h.stream { // such as the reset of a request that was answered early
		return nil
	}
	switch frame := frame.(type) {
	case *http2.DataFrame:
		h.ended = frame.StreamEnded()
	case *http2.MetaHeadersFrame:
		h.ended = frame.StreamEnded()
	case *http2.RSTStreamFrame:
		err = fmt.Errorf("the server reset the HTTP/2 stream (%v)", frame.ErrCode)
	}
	if h.err = err; errors.Is(err, io.EOF) {
		h.err = io.ErrUnexpectedEOF
	}
	return frame
}

func (h *h2) head() (probe.Response, http.Header, error) {
	for h.err == nil {
		frame, ok := h.readFrame().(*http2.MetaHeadersFrame)
		if !ok || h.err != nil {
			continue
		}
		if status, _ := strconv.Atoi(frame.PseudoValue("status")); status >= http.StatusOK {
			header := http.Header{}
			for _, field := range frame.RegularFields() {
				header.Add(field.Name, field.Value)
			}
			return probe.Response{At: h.rest.At, Status: status, Proto: "HTTP/2", Headers: body.Flatten(header)}, header, nil
		}
	}
	return probe.Response{}, nil, h.err
}

// next joins the DATA frames that one network read completed.
func (h *h2) next() (probe.Read, error) {
	var data strings.Builder
	for !h.ended && h.err == nil && (data.Len() == 0 || h.holdsFrame()) {
		if frame, ok := h.readFrame().(*http2.DataFrame); ok {
			data.Write(frame.Data())
		}
	}
	switch {
	case data.Len() > 0:
		return probe.Read{At: h.rest.At, Lag: h.rest.Lag, Data: data.String()}, nil
	case h.ended:
		return probe.Read{}, io.EOF
	}
	return probe.Read{}, h.err
}

// holdsFrame reports whether the next frame can be had without another read.
func (h *h2) holdsFrame() bool {
	const headerBytes = 9
	rest := h.rest.Data
	return len(rest) >= headerBytes && len(rest) >= headerBytes+(int(rest[0])<<16|int(rest[1])<<8|int(rest[2]))
}

func (h *h2) reusable() bool { return h.ended && h.err == nil && h.client.CanTakeNewRequest() }
