package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
)

// staleHeaders describe the recorded connection, and would be wrong for a new one.
var staleHeaders = map[string]bool{
	"alt-svc":                   true,
	"connection":                true,
	"content-encoding":          true,
	"content-length":            true,
	"date":                      true,
	"keep-alive":                true,
	"set-cookie":                true,
	"strict-transport-security": true,
	"trailer":                   true,
	"transfer-encoding":         true,
	"upgrade":                   true,
}

// A Server answers every request with one stream, at its recorded timing.
//
// A stream of messages is sent as SSE, or as JSON lines if its recorded content type says so. A stream of decoded
// events cannot be sent: see Check.
type Server struct {
	Trace probe.Trace

	// Sent, if set, is called with the index of each read just before that is written.
	Sent func(read int)
}

// Check returns an error if the trace cannot be served. ServeHTTP then answers with that error and status 501.
func (s *Server) Check() error {
	if s.Trace.Header.Unit == probe.UnitEvent && !isErrorResponse(s.Trace.Response) {
		return errors.New("the stream has only decoded events and not the server's messages, so it cannot be served")
	}
	return nil
}

// ServeHTTP plays the trace from the moment that the request came.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if began := time.Now(); !answerPreflight(w, r) {
		s.play(w, r, began)
	}
}

// answerPreflight lets a local page read the response, and reports whether the request asked for no more than that.
func answerPreflight(w http.ResponseWriter, r *http.Request) bool {
	if allowLocalPage(w.Header(), r); r.Method != http.MethodOptions {
		return false
	}
	w.WriteHeader(http.StatusNoContent)
	return true
}

func (s *Server) play(w http.ResponseWriter, r *http.Request, began time.Time) {
	trace := s.Trace
	_, _ = io.Copy(io.Discard, r.Body) // Package http notices a client that leaves only once the body is read.
	if err := s.Check(); err != nil {
		http.Error(w, err.Error(), http.StatusNotImplemented)
		return
	}
	control := http.NewResponseController(w)
	wait := func(at time.Duration) bool { return sleepUntil(r.Context(), began.Add(at)) }
	contentType, encode := bodyEncoding(trace)

	if trace.Response != nil || len(trace.Reads) > 0 {
		response := cmp.Or(trace.Response, &probe.Response{})
		if !wait(response.At) {
			return
		}
		writeHead(w, response, contentType)
		_ = control.Flush()
	}
	for i, read := range trace.Reads {
		if !wait(read.At) {
			return
		}
		if s.Sent != nil {
			s.Sent(i)
		}
		if _, err := io.WriteString(w, encode(read)); err != nil || control.Flush() != nil {
			return
		}
	}
	switch end := cmp.Or(trace.End, &probe.End{}); {
	case !wait(end.At):
	case end.Cause == probe.Timeout: // The recorded client gave up on a silent server, so this one stays silent.
		<-r.Context().Done()
		resetConnection(control)
	case end.Cause == probe.Reset:
		resetConnection(control)
	}
}

func writeHead(w http.ResponseWriter, response *probe.Response, contentType string) {
	header := w.Header()
	// The Connection header lists further headers that apply to that one connection.
	connection := []string{response.Headers["connection"]}
	for name, value := range response.Headers {
		stale := staleHeaders[name] || httpguts.HeaderValuesContainsToken(connection, name)
		if !stale && !strings.HasPrefix(name, "access-control-") {
			header.Set(name, value)
		}
	}
	header.Set("Content-Type", contentType)
	// A recording may come from anyone, and must not run as a page on a local origin.
	header.Set("Content-Security-Policy", "sandbox")
	header.Set("X-Content-Type-Options", "nosniff")
	status := response.Status
	if status < http.StatusOK || status > 999 {
		status = http.StatusOK
	}
	w.WriteHeader(status)
}

// allowLocalPage lets a page on this machine read the stream, and no page from elsewhere.
// That leaves out a file: page, whose origin of "null" any site can send.
func allowLocalPage(header http.Header, r *http.Request) {
	origin := r.Header.Get("Origin")
	address, err := url.Parse(origin)
	if err != nil || !isLoopbackHost(address.Hostname()) {
		return
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Allow-Credentials", "true")
	header.Set("Access-Control-Allow-Methods", "GET, POST, OPTIONS")
	header.Set("Access-Control-Allow-Headers", cmp.Or(r.Header.Get("Access-Control-Request-Headers"), "*"))
	header.Add("Vary", "Origin")
}

func isLoopbackHost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

// sleepUntil returns false if the context ended first.
func sleepUntil(ctx context.Context, moment time.Time) bool {
	timer := time.NewTimer(time.Until(moment))
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

// resetConnection closes the connection with a TCP reset, and without the last chunk that would end the body.
func resetConnection(control *http.ResponseController) {
	conn, _, err := control.Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // HTTP/2 cannot be hijacked, and this is how a handler aborts there.
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
