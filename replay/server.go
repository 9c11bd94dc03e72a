package replay

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
)

// staleHeaders were true of the recorded connection, and are not of this one.
var staleHeaders = map[string]bool{
	"content-length": true, "content-encoding": true, "transfer-encoding": true, "connection": true, "keep-alive": true,
	"date": true, "set-cookie": true, "alt-svc": true, "strict-transport-security": true, "trailer": true, "upgrade": true,
}

// A Server answers every request with one stream, at its recorded timing.
type Server struct {
	Trace probe.Trace

	// Sent, if set, is told just before each read is written.
	Sent func(read int)
}

// ServeHTTP plays the trace from the moment that the request came.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, trace := time.Now(), s.Trace
	if allowLocalPage(w.Header(), r); r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that leaves
	control := http.NewResponseController(w)
	wait := func(at time.Duration) bool { return sleepUntil(r.Context(), began.Add(at)) }

	if trace.Response != nil || len(trace.Reads) > 0 {
		response := cmp.Or(trace.Response, &probe.Response{})
		if !wait(response.At) {
			return
		}
		s.writeHead(w, response)
		_ = control.Flush()
	}
	for i, read := range trace.Reads {
		if !wait(read.At) {
			return
		}
		if s.Sent != nil {
			s.Sent(i)
		}
		if _, err := io.WriteString(w, read.Data); err != nil || control.Flush() != nil {
			return
		}
	}
	switch end := cmp.Or(trace.End, &probe.End{}); {
	case !wait(end.At):
	case end.Cause == probe.Timeout: // the recorded client gave up on a silent server
		<-r.Context().Done()
		reset(control)
	case end.Cause == probe.Reset:
		reset(control)
	}
}

func (s *Server) writeHead(w http.ResponseWriter, response *probe.Response) {
	header := w.Header()
	connection := []string{response.Headers["connection"]} // it names more headers of that connection alone
	for name, value := range response.Headers {
		stale := staleHeaders[name] || httpguts.HeaderValuesContainsToken(connection, name)
		if !stale && !strings.HasPrefix(name, "access-control-") {
			header.Set(name, value)
		}
	}
	if header.Get("Content-Type") == "" {
		header.Set("Content-Type", contentType(s.Trace))
	}
	// A recording may come from anyone, and must not run as a page on a local origin.
	header.Set("Content-Security-Policy", "sandbox")
	header.Set("X-Content-Type-Options", "nosniff")
	status := response.Status
	if status < http.StatusOK || status > 999 {
		status = http.StatusOK
	}
	w.WriteHeader(status)
}

func contentType(trace probe.Trace) string {
	for _, read := range trace.Reads {
		switch data := strings.TrimSpace(read.Data); {
		case data == "":
			continue
		case data[0] == '{':
			return "application/x-ndjson"
		case data[0] == '[':
			return "application/json"
		case data[0] == 0:
			return "application/vnd.amazon.eventstream"
		}
		break
	}
	return "text/event-stream"
}

// allowLocalPage lets a page on this machine read the stream, and no page from elsewhere.
// That leaves out a file: page, whose origin of "null" any site can send.
func allowLocalPage(header http.Header, r *http.Request) {
	origin := r.Header.Get("Origin")
	address, err := url.Parse(origin)
	if err != nil {
		return
	}
	if host := address.Hostname(); host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback() {
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Allow-Credentials", "true")
		header.Set("Access-Control-Allow-Methods", "GET, POST, OPTIONS")
		header.Set("Access-Control-Allow-Headers", cmp.Or(r.Header.Get("Access-Control-Request-Headers"), "*"))
		header.Add("Vary", "Origin")
	}
}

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

// reset drops the connection with no goodbye.
func reset(control *http.ResponseController) {
	conn, _, err := control.Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // net/http's own way to break off a response
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
