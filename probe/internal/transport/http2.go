package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"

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

	stream   uint32     // of the current request: 1, 3, 5…
	rest     probe.Read // what the framer has not taken of the current read
	answered bool       // the response's headers have come
	ended    bool
	err      error
	begun    atomic.Bool // the library has started on the request's headers
	goAway   goAway
}

// A goAway is what the server's GOAWAY frames have said so far.
type goAway struct {
	seen  bool
	code  http2.ErrCode
	debug string
}

func (g goAway) signal() string { return "HTTP/2 GOAWAY, " + g.code.String() }

const (
	// headerTableBytes is the protocol's default, which the library announces.
	headerTableBytes = 4096
	// maxHeadBytes is the limit that package body sets for HTTP/1.
	maxHeadBytes = 1 << 20
)

var errHeadSize = errors.New("the response headers are larger than the limit of 1 MiB")

func newH2(l *link) (*h2, error) {
	client, err := (&http2.Transport{DisableCompression: true}).NewClientConn(l) //nolint:staticcheck // net/http's own speaks HTTP/2 only on a bare *tls.Conn
	h := &h2{link: l, client: client}
	h.framer = http2.NewFramer(nil, h)
	h.framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	h.framer.MaxHeaderListSize = maxHeadBytes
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
	h.answered, h.ended, h.stream = false, false, (h.stream+1)|1
	h.begun.Store(false)
	trace := &httptrace.ClientTrace{WroteHeaderField: func(string, []string) { h.begun.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	go func() {
		switch response, err := h.client.RoundTrip(request); {
		case err == nil:
			_, _ = io.Copy(io.Discard, response.Body) // keeps the flow-control window open
			_ = response.Body.Close()
		case !h.sent() && h.stale(): // no answer can come, so there is nothing to wait for
			_ = h.link.Close()
			h.link.fail(err)
		default:
			h.begun.Store(true) // a request that the library itself rejects would fare no better on another link
			h.link.failSoon(err)
		}
	}()
}

func (h *h2) sent() bool { return h.begun.Load() }

// readFrame returns the next frame if it is of the current stream, and notes the end of the stream.
func (h *h2) readFrame() http2.Frame {
	frame, err := h.framer.ReadFrame()
	if fields, ok := frame.(*http2.MetaHeadersFrame); ok && tooLarge(fields, err) {
		h.err = errHeadSize
		return nil
	}
	if err != nil {
		h.err = h.explain(err)
		return nil
	}
	if frame, ok := frame.(*http2.GoAwayFrame); ok {
		h.takeGoAway(frame)
	}
	if frame.Header().StreamID != h.stream { // such as the reset of a request that was answered early
		return nil
	}
	switch frame := frame.(type) {
	case *http2.DataFrame:
		h.ended = frame.StreamEnded()
	case *http2.MetaHeadersFrame:
		h.ended = frame.StreamEnded()
	case *http2.RSTStreamFrame:
		if frame.ErrCode == http2.ErrCodeRefusedStream && !h.answered {
			h.err = turnedAway("HTTP/2 "+frame.ErrCode.String(), "")
		} else {
			h.err = h.explain(fmt.Errorf("the server reset the HTTP/2 stream (%v)", frame.ErrCode))
		}
	}
	return frame
}

// tooLarge also knows one field that is over the limit by itself, which the framer reports
// as a failure to decompress headers that go on into further frames.
func tooLarge(fields *http2.MetaHeadersFrame, err error) bool {
	return fields.Truncated || errors.Is(err, http2.ConnectionError(http2.ErrCodeCompression)) && !fields.HeadersEnded()
}

// takeGoAway ends the stream only if the server will not process it. Otherwise the stream may yet finish.
func (h *h2) takeGoAway(frame *http2.GoAwayFrame) {
	debug := strings.ToValidUTF8(string(frame.DebugData()), "")
	h.goAway = goAway{true, cmp.Or(frame.ErrCode, h.goAway.code), cmp.Or(debug, h.goAway.debug)}
	switch {
	case frame.LastStreamID >= h.stream:
	case h.answered:
		h.err = h.explain(errors.New("the server dropped the HTTP/2 stream"))
	default:
		h.err = turnedAway(h.goAway.signal(), h.goAway.debug)
	}
}

// explain adds what a GOAWAY said to the error that ended the stream.
func (h *h2) explain(err error) error {
	if errors.Is(err, io.EOF) && h.answered {
		err = io.ErrUnexpectedEOF
	}
	if !h.goAway.seen {
		return err
	}
	return explainedError{withDebugText(Explain(err)+" ("+h.goAway.signal()+")", h.goAway.debug), err}
}

func (h *h2) head() (probe.Response, http.Header, error) {
	for h.err == nil {
		frame, ok := h.readFrame().(*http2.MetaHeadersFrame)
		if !ok || h.err != nil {
			continue
		}
		if status, _ := strconv.Atoi(frame.PseudoValue("status")); status >= http.StatusOK {
			h.answered = true
			header := http.Header{}
			for _, field := range frame.RegularFields() {
				header.Add(field.Name, field.Value)
			}
			return probe.Response{At: h.rest.At, Status: status, Proto: "HTTP/2", Headers: body.Flatten(header)}, header, nil
		}
	}
	if h.link.fail(h.err); h.goAway.seen && !h.sent() { // the library starts no stream after any GOAWAY
		return probe.Response{}, nil, turnedAway(h.goAway.signal(), h.goAway.debug)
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

func (h *h2) reusable() bool { return h.ended && h.err == nil && !h.stale() }

func (h *h2) stale() bool { return !h.client.CanTakeNewRequest() }
