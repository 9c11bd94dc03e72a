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

// maxBodyBytes stops a compressed body from filling memory. It is just over probe's limit on a stream, so that a body
// near that limit is treated as it would be live.
const maxBodyBytes = 129 << 20

var errBodySize = errors.New("the decompressed body is larger than the limit of 128 MiB")

// readRequest parses one request. ok is false if there is none.
func readRequest(from *bufio.Reader, scheme string) (request probe.Request, method string, ok bool) {
	parsed, err := http.ReadRequest(from)
	if err != nil {
		return probe.Request{}, "", false
	}
	content, _ := io.ReadAll(parsed.Body) // A cut body is no reason to lose the response.
	if !parsed.URL.IsAbs() {
		parsed.URL.Scheme, parsed.URL.Host = scheme, parsed.Host
	}
	request = probe.Request{URL: parsed.URL.String(), Headers: body.Flatten(parsed.Header), Body: string(content)}
	return client.Describe(request), parsed.Method, true
}

// readResponse returns a trace with a response and its body, and no header. Its times count from sentAt.
func readResponse(response probe.Response, source body.Source, sentAt time.Duration) (probe.Trace, error) {
	response.At = max(0, response.At-sentAt)
	trace := probe.Trace{Response: &response}
	size := 0
	err := body.Decode(response.Headers["content-encoding"], source, func(read probe.Read) error {
		read.At = max(read.At-sentAt, trace.Duration())
		trace.Reads = append(trace.Reads, read)
		if size += len(read.Data); size > maxBodyBytes {
			return errBodySize
		}
		return nil
	})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	switch {
	case errors.Is(err, errBodySize):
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
	isStreamed := strings.Contains(contentType, "stream") || strings.Contains(contentType, "ndjson")
	return isStreamed || method == http.MethodPost && !isRedirect
}
