package capture

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/client"
)

// largestBody is just past what a stream may be, so that the stream's own limit is what a user hears of.
const largestBody = 129 << 20

var errInflated = errors.New("the decompressed body is larger than the limit of 128 MiB")

// readRequest parses one request. ok is false if there is none.
func readRequest(from *bufio.Reader, scheme string) (request probe.Request, method string, ok bool) {
	parsed, err := http.ReadRequest(from)
	if err != nil {
		return probe.Request{}, "", false
	}
	content, _ := io.ReadAll(parsed.Body) // a cut body is no reason to lose the response
	if !parsed.URL.IsAbs() {
		parsed.URL.Scheme, parsed.URL.Host = scheme, parsed.Host
	}
	return client.Describe(probe.Request{URL: parsed.URL.String(), Headers: body.Flatten(parsed.Header), Body: string(content)}), parsed.Method, true
}

// readResponse takes a response's body from source into a trace whose times count from t0.
func readResponse(header probe.Header, response probe.Response, source body.Source, t0 time.Duration) (probe.Trace, error) {
	response.At = max(0, response.At-t0)
	trace := probe.Trace{Header: header, Response: &response}
	size := 0
	err := body.Decode(response.Headers["content-encoding"], source, func(read probe.Read) error {
		read.At = max(read.At-t0, trace.Duration())
		trace.Reads = append(trace.Reads, read)
		if size += len(read.Data); size > largestBody {
			return errInflated
		}
		return nil
	})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	switch {
	case errors.Is(err, errInflated):
		return trace, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		trace.End.Cause, trace.End.Detail = probe.Reset, "the capture ends in the middle of the body"
	case err != nil:
		trace.End.Cause, trace.End.Detail = probe.Reset, err.Error()
	}
	return trace, nil
}

// looksLikeCall tells a call to a model from the health checks and model lists around it.
func looksLikeCall(method string, trace probe.Trace) bool {
	contentType := trace.Response.Headers["content-type"]
	isRedirect := trace.Response.Status/100 == 3
	return strings.Contains(contentType, "stream") || strings.Contains(contentType, "ndjson") || method == http.MethodPost && !isRedirect
}
