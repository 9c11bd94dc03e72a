// Package request lists the parts of a recorded request for display, and writes it as a curl command.
// It knows nothing of sizes or colours, and its texts are as they were sent: a caller makes them safe for a terminal.
package request

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/requestpart"
	"tokbeat/probe/units"
)

// A Part is a piece of a request, with its values as they are shown.
type Part struct {
	requestpart.Part
	Fields []Field
}

// A Field is one value of a part. An object or a list has no Text, and its members follow it at the next depth.
type Field struct {
	Depth int
	Name  string // "" for the part's own text
	Text  string
}

// A Request is what is known of a request, without its credentials.
type Request struct {
	Parts []Part
	// Missing says in a sentence why there is no body, and is "" if there is one.
	Missing string

	clean probe.Request
}

// Read parses the request of a header. It removes credentials itself, since a trace may come from any source.
func Read(header probe.Header) Request {
	// Another tool may have saved the body as one string, in which no field's name would show a credential.
	for strings.HasPrefix(header.Request.Body, `"`) && gjson.Valid(header.Request.Body) {
		header.Request.Body = gjson.Parse(header.Request.Body).Str
	}
	var cleaned probe.Collector
	probe.WithoutCredentials(&cleaned).Begin(probe.Header{Request: header.Request})
	r := Request{clean: cleaned.Trace.Header.Request}
	if r.clean.URL != "" {
		r.add(requestpart.Part{Kind: requestpart.URL}, Field{Text: r.clean.URL})
	}
	if len(r.clean.Headers) > 0 {
		var headers []Field
		for _, name := range slices.Sorted(maps.Keys(r.clean.Headers)) {
			headers = append(headers, Field{Name: name, Text: r.clean.Headers[name]})
		}
		r.add(requestpart.Part{Kind: requestpart.Headers}, headers...)
	}
	if r.clean.Body != "" {
		for _, part := range requestpart.Read(r.clean.Body) {
			r.add(part, fieldsOf(part)...)
		}
		return r
	}
	if r.clean.Model != "" {
		r.add(requestpart.Part{Kind: requestpart.Settings}, Field{Name: "model", Text: r.clean.Model})
	}
	r.Missing = r.whyNoBody(header)
	return r
}

func (r *Request) add(part requestpart.Part, fields ...Field) {
	r.Parts = append(r.Parts, Part{part, fields})
}

// Size is that of the body as compact JSON, in bytes.
func (r Request) Size() int { return len(r.clean.Body) }

func (r Request) whyNoBody(header probe.Header) string {
	const onlyJSON = " Credentials can be removed only from whole JSON, so tokbeat keeps no other body."
	body := strings.TrimSpace(header.Request.Body)
	length, _ := strconv.Atoi(r.clean.Headers["content-length"])
	switch {
	case header.Redaction != nil:
		return "This recording is redacted, so it has no request body."
	case json.Valid([]byte(body)):
		return "The request's body is nested too deeply to read."
	case strings.HasPrefix(body, "{"):
		return "The request's body is cut short or damaged." + onlyJSON
	case body != "":
		return "The request's body is not JSON." + onlyJSON
	case length > 0:
		return "The request's body of " + units.Bytes(length) +
			" was not recorded: the source lacked it, or it was cut short or not JSON."
	case len(r.Parts) == 0:
		return "This source has the reply, but not the request. tokbeat ask and tokbeat tap record both."
	}
	return "The request's body was not recorded: the source lacked it, or it was cut short or not JSON."
}
