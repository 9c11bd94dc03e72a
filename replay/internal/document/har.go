package document

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/charmap"

	"tokbeat/probe"
)

// A harReader takes the entries of a HAR one at a time, and keeps only the streams.
type harReader struct {
	callList
	creator string
}

func readHAR(file io.Reader, options Options) ([]probe.Trace, error) {
	h, d := harReader{callList: callList{Options: options}}, newDecoder(file)
	readEntry := func() error {
		entry, err := d.ReadValue()
		if err != nil {
			return err
		}
		if h.exchanges++; !mayHoldStream(entry) {
			return nil
		}
		return h.take(gjson.ParseBytes(entry))
	}
	err := d.eachAt([]string{"log"}, func() error {
		return d.eachField(func(name string) error {
			if name == "entries" {
				return d.eachElement(readEntry)
			}
			value, err := d.ReadValue()
			if name == "creator" {
				h.creator = gjson.GetBytes(value, "name").Str
			}
			return err
		})
	})
	damage := describeDamage(err)
	if err != nil && damage == "" {
		return nil, err
	}
	traces, bodiless := h.streams(damage), h.countBodiless()
	switch {
	case len(traces) > 0:
	case damage != "":
		return nil, fmt.Errorf("it is a HAR, but %s, after %s with no stream. Export it again", damage, h.count())
	case h.bodiless > 0:
		return nil, fmt.Errorf("it is a HAR that has %s, but was saved without the body. %s", bodiless, saveHAR)
	default:
		const noStream = "it is a HAR of %s, with no stream of events among them. %s. " +
			"A HAR cannot show how a reply of plain text arrived; curl -N --trace FILE --trace-time can"
		return nil, fmt.Errorf(noStream, h.count(), saveHAR)
	}
	return traces, nil
}

// mayHoldStream rules out a page's images and scripts before any of their content is copied.
func mayHoldStream(entry []byte) bool {
	return gjson.GetBytes(entry, "request.method").Str == http.MethodPost ||
		gjson.GetBytes(entry, "response.status").Int() == http.StatusSwitchingProtocols ||
		streamType.MatchString(gjson.GetBytes(entry, "response.content.mimeType").Str) ||
		streamType.MatchString(headersOf(gjson.GetBytes(entry, "response.headers"))["content-type"])
}

// A harEntry is an exchange with what a HAR adds.
type harEntry struct {
	exchange
	started  time.Time
	times    harTimes
	messages []harMessage // DevTools' list of the SSE events
	failure  string       // the browser's word for why the exchange broke off, or ""
	isCut    bool         // the file has only the start of the body
}

func (h *harReader) take(entry gjson.Result) error {
	e := parseEntry(entry, h.creator)
	if frames := entry.Get("_webSocketMessages"); frames.Get("0").Exists() {
		h.takeWebSocket(&e.exchange, frames)
		return nil
	}
	if err := h.unpack(&e.exchange); err != nil {
		return err
	}
	if len(e.messages) > 0 || !h.skipsBodiless(&e.exchange) && e.isCall() {
		h.add(&e.exchange, e.trace())
	}
	return nil
}

func parseEntry(entry gjson.Result, creator string) *harEntry {
	request, response := entry.Get("request"), entry.Get("response")
	content, headers := response.Get("content"), headersOf(request.Get("headers"))
	if headers["cookie"] == "" { // A cookie has to be known to be masked where the server repeats it.
		for _, cookie := range request.Get("cookies").ForEach {
			addHeader(headers, "cookie", cookie.Get("name").Str+"="+cookie.Get("value").Str)
		}
	}
	e := &harEntry{
		exchange: exchange{
			method:  request.Get("method").Str,
			request: newRequest(request.Get("url").Str, headers, request.Get("postData.text").Str),
			response: probe.Response{
				Status:  int(response.Get("status").Int()),
				Proto:   strings.ToUpper(response.Get("httpVersion").Str),
				Headers: headersOf(response.Get("headers")),
			},
		},
		times:   parseTimes(entry.Get("timings"), creator),
		failure: cmp.Or(response.Get("_error").Str, response.Get("_failureText").Str),
	}
	if mimeType := content.Get("mimeType").Str; e.response.Headers["content-type"] == "" && mimeType != "" {
		e.response.Headers["content-type"] = mimeType
	}
	e.body, e.isCut = harBody(content)
	e.started = parseDate(entry.Get("startedDateTime").Str)
	e.messages = parseMessages(entry.Get("_eventSourceMessages"), e.started)
	return e
}

// addHeader leaves out HTTP/2's pseudo-headers, which only repeat the URL and the status.
func addHeader(headers map[string]string, name, value string) {
	const maxValueBytes = 64 << 10 // No server takes more, and joining without end would take for ever.
	switch name = strings.ToLower(name); {
	case name == "" || name[0] == ':' || len(headers[name]) > maxValueBytes:
	case headers[name] == "":
		headers[name] = value
	case name == "cookie":
		headers[name] += "; " + value
	default:
		headers[name] += ", " + value
	}
}

// harBody returns a response's bytes, and whether the file lacks the end of them, as Firefox's does past 1 MB.
func harBody(content gjson.Result) (body string, isCut bool) {
	text, size := content.Get("text").Str, int(content.Get("size").Int())
	switch {
	case content.Get("encoding").Str == "base64":
		body = decodePieces(text, base64.StdEncoding.DecodeString)
	case content.Get("_isBinary").Bool():
		body = decodePieces(text, hex.DecodeString)
	default:
		body = undoWindows1252(text, size)
	}
	return body, body != "" && size > max(len(text), len(body))
}

// decodePieces takes one encoded text, or the JSON list of them that Polly writes. It keeps what is whole of each.
func decodePieces(text string, decode func(string) ([]byte, error)) string {
	pieces := gjson.Result{Type: gjson.String, Str: text}
	if strings.HasPrefix(text, "[") {
		pieces = gjson.Parse(text)
	}
	var body strings.Builder
	for _, piece := range pieces.ForEach {
		decoded, _ := decode(piece.Str)
		body.Write(decoded)
	}
	return body.String()
}

// undoWindows1252 mends a body that Chromium has read as Windows-1252, which it does if the type names no charset.
// The sign of it is that the text has one character for each byte that came.
func undoWindows1252(text string, size int) string {
	if len(text) == size || utf8.RuneCountInString(text) != size {
		return text
	}
	original := make([]byte, 0, size)
	for _, r := range text {
		b, isMapped := charmap.Windows1252.EncodeRune(r)
		if !isMapped && r > 0xff {
			return text
		} else if !isMapped { // Browsers pass on the five bytes that the code page lacks.
			b = byte(r)
		}
		original = append(original, b)
	}
	if !utf8.Valid(original) {
		return text
	}
	return string(original)
}

// end says how the exchange ended. A page that stops reading aborts its request, often once the reply is complete.
func (e *harEntry) end(at time.Duration) *probe.End {
	end := &probe.End{At: at, Cause: probe.EOF}
	switch {
	case strings.Contains(e.failure, "ABORTED"):
		end.Cause, end.Detail = probe.Cancelled, "the page stopped the request"
	case e.failure != "":
		end.Cause, end.Detail = probe.Reset, "the browser reports "+e.failure
	case e.isCut:
		end.Detail = probe.CutRecording
	}
	return end
}
