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

// http2Protocol lets the library speak HTTP/2, but the library's responses have no times. So it parses the same
// frames a second time from the connection's queue, where they do.
type http2Protocol struct {
	conn   *connection
	client *http2.ClientConn //nolint:staticcheck // see newHTTP2
	framer *http2.Framer

	streamID uint32      // of the current request: 1, 3, 5…
	unread   probe.Read  // the part of the current read that the framer has not taken
	answered bool        // the response's headers have come
	ended    bool        // the server has ended the response
	err      error       // why no more can be read
	wroteAny atomic.Bool // the library has started on the request's headers
	goAway   goAway
}

// A goAway is what the server's GOAWAY frames have said so far.
type goAway struct {
	seen      bool
	code      http2.ErrCode
	debugText string
}

func (g goAway) label() string { return "HTTP/2 GOAWAY, " + g.code.String() }

const (
	// headerTableBytes is the protocol's default, which the library announces.
	headerTableBytes = 4096
	// maxHeadBytes matches the limit that package body sets for HTTP/1.
	maxHeadBytes = 1 << 20
)

var errHeadSize = errors.New("the response headers are larger than the limit of 1 MiB")

func newHTTP2(conn *connection) (*http2Protocol, error) {
	//nolint:staticcheck // Its successor in net/http speaks HTTP/2 only on a bare *tls.Conn.
	client, err := (&http2.Transport{DisableCompression: true}).NewClientConn(conn)
	h := &http2Protocol{conn: conn, client: client}
	h.framer = http2.NewFramer(nil, h)
	h.framer.ReadMetaHeaders = hpack.NewDecoder(headerTableBytes, nil)
	h.framer.MaxHeaderListSize = maxHeadBytes
	return h, err
}

// Read gives the framer the queued bytes.
func (h *http2Protocol) Read(p []byte) (n int, err error) {
	if h.unread.Data == "" {
		if h.unread, err = h.conn.nextRead(); err != nil {
			return 0, err
		}
	}
	n = copy(p, h.unread.Data)
	h.unread.Data = h.unread.Data[n:]
	return n, nil
}

func (h *http2Protocol) send(request *http.Request) {
	h.answered, h.ended, h.streamID = false, false, (h.streamID+1)|1
	h.wroteAny.Store(false)
	trace := &httptrace.ClientTrace{WroteHeaderField: func(string, []string) { h.wroteAny.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	go func() {
		switch response, err := h.client.RoundTrip(request); {
		case err == nil:
			_, _ = io.Copy(io.Discard, response.Body) // Reading keeps the flow-control window open.
			_ = response.Body.Close()
		case !h.mayHaveSent() && h.isStale(): // No answer can come, so there is nothing to wait for.
			_ = h.conn.Close()
			h.conn.fail(err)
		default:
			// A request that the library itself rejects would fail on any connection, so it must not be sent again.
			h.wroteAny.Store(true)
			h.conn.failAfterGrace(err)
		}
	}()
}

func (h *http2Protocol) mayHaveSent() bool { return h.wroteAny.Load() }

// readFrame reads one frame, and sets ended or err if it ends the response.
// It returns nil if the read fails, or if the frame is not of the current stream.
func (h *http2Protocol) readFrame() http2.Frame {
	frame, err := h.framer.ReadFrame()
	if fields, ok := frame.(*http2.MetaHeadersFrame); ok && isHeadTooLarge(fields, err) {
		h.err = errHeadSize
		return nil
	}
	if err != nil {
		h.err = h.explain(err)
		return nil
	}
	if frame, ok := frame.(*http2.GoAwayFrame); ok {
		h.handleGoAway(frame)
	}
	if frame.Header().StreamID != h.streamID { // It may be the reset of a request that was answered early.
		return nil
	}
	switch frame := frame.(type) {
	case *http2.DataFrame:
		h.ended = frame.StreamEnded()
	case *http2.MetaHeadersFrame:
		h.ended = frame.StreamEnded()
	case *http2.RSTStreamFrame:
		if frame.ErrCode == http2.ErrCodeRefusedStream && !h.answered {
			h.err = newRefusal("HTTP/2 "+frame.ErrCode.String(), "")
		} else {
			h.err = h.explain(fmt.Errorf("the server reset the HTTP/2 stream (%v)", frame.ErrCode))
		}
	}
	return frame
}

// isHeadTooLarge reports whether a response's headers are over maxHeadBytes. The framer marks them as truncated,
// unless one field is over the limit by itself. Then it fails to decompress headers that go on into further frames.
func isHeadTooLarge(fields *http2.MetaHeadersFrame, err error) bool {
	cannotDecompress := errors.Is(err, http2.ConnectionError(http2.ErrCodeCompression))
	return fields.Truncated || cannotDecompress && !fields.HeadersEnded()
}

// handleGoAway ends the stream only if the server will not process it. Otherwise the stream may yet finish.
func (h *http2Protocol) handleGoAway(frame *http2.GoAwayFrame) {
	debugText := strings.ToValidUTF8(string(frame.DebugData()), "")
	h.goAway = goAway{
		seen:      true,
		code:      cmp.Or(frame.ErrCode, h.goAway.code),
		debugText: cmp.Or(debugText, h.goAway.debugText),
	}
	switch {
	case frame.LastStreamID >= h.streamID:
	case h.answered:
		h.err = h.explain(errors.New("the server dropped the HTTP/2 stream"))
	default:
		h.err = newRefusal(h.goAway.label(), h.goAway.debugText)
	}
}

// explain adds what a GOAWAY said to the error that ended the stream.
func (h *http2Protocol) explain(err error) error {
	if errors.Is(err, io.EOF) && h.answered {
		err = io.ErrUnexpectedEOF
	}
	if !h.goAway.seen {
		return err
	}
	return explainedError{withDebugText(Explain(err)+" ("+h.goAway.label()+")", h.goAway.debugText), err}
}

func (h *http2Protocol) readHead() (probe.Response, http.Header, error) {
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
			response := probe.Response{At: h.unread.At, Status: status, Proto: "HTTP/2", Headers: body.Flatten(header)}
			return response, header, nil
		}
	}
	h.conn.fail(h.err)
	if h.goAway.seen && !h.mayHaveSent() { // The library starts no stream after any GOAWAY.
		return probe.Response{}, nil, newRefusal(h.goAway.label(), h.goAway.debugText)
	}
	return probe.Response{}, nil, h.err
}

// readBody joins the DATA frames that one read of the socket completed.
func (h *http2Protocol) readBody() (probe.Read, error) {
	var data strings.Builder
	for !h.ended && h.err == nil && (data.Len() == 0 || h.hasWholeFrame()) {
		if frame, ok := h.readFrame().(*http2.DataFrame); ok {
			data.Write(frame.Data())
		}
	}
	switch {
	case data.Len() > 0:
		return probe.Read{At: h.unread.At, Lag: h.unread.Lag, Data: data.String()}, nil
	case h.ended:
		return probe.Read{}, io.EOF
	}
	return probe.Read{}, h.err
}

// hasWholeFrame reports whether the next frame can be had without another read.
func (h *http2Protocol) hasWholeFrame() bool {
	const headerBytes = 9 // The first three are the length of the payload.
	data := h.unread.Data
	if len(data) < headerBytes {
		return false
	}
	payloadBytes := int(data[0])<<16 | int(data[1])<<8 | int(data[2])
	return len(data) >= headerBytes+payloadBytes
}

func (h *http2Protocol) isReusable() bool { return h.ended && h.err == nil && !h.isStale() }

func (h *http2Protocol) isStale() bool { return !h.client.CanTakeNewRequest() }
