package document

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/client"
	"tokbeat/probe/units"
)

// An exchange is one HTTP request and its response, as a HAR or a cassette has it.
type exchange struct {
	method   string
	request  probe.Request
	response probe.Response // its Status is 0 if none came
	body     string
}

var (
	streamType = regexp.MustCompile(`(?i)event-?stream|nd-?json|jsonl|json-?lines|stream\+json`)
	// streamStart is for a server that sends events under a type such as text/plain.
	streamStart = regexp.MustCompile(`^\s*(?:(?::|id:|retry:).*\s+)*(?:data:|event:)|^\{.*\}\r?\n\{|` +
		`^\x00(?s:.{0,99}):(?:event|message|exception)-type`)
)

func startsStream(body string) bool {
	const searchedBytes = 64 << 10
	return streamStart.MatchString(body[:min(len(body), searchedBytes)])
}

func (e *exchange) hasStreamType() bool {
	return e.method != http.MethodOptions && streamType.MatchString(e.response.Headers["content-type"])
}

// isCall tells a stream, or a call to a model that failed or did not stream, from all else that an app fetches.
func (e *exchange) isCall() bool {
	switch status := e.response.Status; {
	case status/100 == 3:
		return false
	case e.hasStreamType():
		return true
	case e.method != http.MethodPost:
		return false
	case status <= 0 || status >= 400:
		return e.mayBeToModel()
	}
	return startsStream(e.body) || e.mayBeToModel() && hasOutput(e.untimedTrace())
}

// mayBeToModel is true of a response that was saved without its request, since nothing speaks against it.
func (e *exchange) mayBeToModel() bool {
	return e.request.Dialect != "" || e.request.URL == "" || gjson.Get(e.request.Body, "stream").Type == gjson.True
}

func newRequest(url string, headers map[string]string, content string) probe.Request {
	return client.Describe(probe.Request{URL: url, Headers: headers, Body: content})
}

// untimedTrace returns the exchange as a body with no times.
func (e *exchange) untimedTrace(remarks ...string) probe.Trace {
	trace := probe.Trace{
		Header: probe.Header{Request: e.request, Clock: probe.ClockNone, Origin: probe.OriginUnknown, Remarks: remarks},
		End:    &probe.End{Cause: probe.EOF},
	}
	if response := e.response; response.Status > 0 {
		response.At, response.Untimed, response.Connection = 0, true, nil
		trace.Response = &response
	}
	if e.body != "" {
		trace.Reads = []probe.Read{{Data: e.body}}
	}
	return trace
}

func hasOutput(trace probe.Trace) bool {
	return slices.ContainsFunc(probe.Inspect(trace).Events(), func(e probe.Event) bool { return e.IsOutput() })
}

// maxUnpackedBytes limits all the decompressed bodies of a file together.
const maxUnpackedBytes = 128 << 20

var errUnpackedSize = fmt.Errorf("its decompressed bodies are larger than the limit of %d MiB", maxUnpackedBytes>>20)

// A callList collects the streams of a file of exchanges.
type callList struct {
	Options
	traces        []probe.Trace
	idle          []probe.Trace // streams that a GET opened and that have no output, such as a page's notifications
	exchanges     int           // how many the file has had, of any kind
	bodiless      int           // streams of which it has neither the body nor the events
	unpackedBytes int
}

// unpack decompresses a body that was saved as it came. Most tools save it decoded and keep its Content-Encoding, so
// the header alone does not tell. Some overwrite the header. A body that is cut keeps what could be decoded.
func (c *callList) unpack(e *exchange) error {
	encoding := e.response.Headers["content-encoding"]
	switch {
	case strings.HasPrefix(e.body, "\x1f\x8b"):
		encoding = "gzip"
	case strings.HasPrefix(e.body, "\x28\xb5\x2f\xfd"):
		encoding = "zstd"
	case encoding == "" || utf8.ValidString(e.body) || startsStream(e.body):
		return nil
	case encoding != "deflate":
		encoding = "br" // It alone has no mark at its start.
	}
	var unpacked strings.Builder
	_ = body.Decode(encoding, body.FromReads([]probe.Read{{Data: e.body}}), func(read probe.Read) error {
		if c.unpackedBytes += len(read.Data); c.unpackedBytes > maxUnpackedBytes {
			return errUnpackedSize
		}
		unpacked.WriteString(read.Data)
		return nil
	})
	if c.unpackedBytes > maxUnpackedBytes {
		return errUnpackedSize
	}
	e.body = cmp.Or(unpacked.String(), e.body)
	return nil
}

// skipsBodiless reports whether an exchange is a call that was answered, but saved without its body, and counts those.
func (c *callList) skipsBodiless(e *exchange) bool {
	isCall := e.method == http.MethodPost && e.request.Dialect != ""
	if e.body != "" || e.response.Status/100 != 2 || !isCall && !e.isCall() {
		return false
	}
	c.bodiless++
	return true
}

// withServerClock gives an untimed body the times that its events have, as it would get in a file of its own.
func (c *callList) withServerClock(e *exchange, trace probe.Trace) probe.Trace {
	if trace.Header.Clock != probe.ClockNone || !strings.HasPrefix(e.body, "{") {
		return trace
	}
	if bare, _ := c.ReadLog(e.body); len(bare) == 1 && bare[0].Header.Clock == probe.ClockServer {
		header := &trace.Header
		header.Clock, header.Started = probe.ClockServer, cmp.Or(header.Started, bare[0].Header.Started)
		header.Remarks = append(header.Remarks, bare[0].Header.Remarks...)
		trace.Reads, trace.End.At = bare[0].Reads, bare[0].End.At
	}
	return trace
}

func (c *callList) add(e *exchange, trace probe.Trace) {
	trace = c.withServerClock(e, trace)
	if trace.Header.TextField = c.TextField; e.method == http.MethodGet && !hasOutput(trace) {
		c.idle = append(c.idle, trace)
	} else {
		c.traces = append(c.traces, trace)
	}
}

// streams returns the idle streams only if there are no others. damage is "" if the whole file could be read.
func (c *callList) streams(damage string) []probe.Trace {
	if len(c.traces) == 0 {
		c.traces, c.idle = c.idle, nil
	}
	if len(c.idle) > 0 {
		RemarkOnAll(c.traces, "left out of the file: "+units.Count(len(c.idle), "stream")+" with no model's output")
	}
	if c.bodiless > 0 {
		RemarkOnAll(c.traces, "left out of the file: "+c.countBodiless()+" saved without a body")
	}
	if damage != "" {
		RemarkOnAll(c.traces, fmt.Sprintf("%s: only its first %s could be read", damage, c.count()))
	}
	return c.traces
}

func (c *callList) count() string { return units.Count(c.exchanges, "request") }

func (c *callList) countBodiless() string { return units.Count(c.bodiless, "stream") }
