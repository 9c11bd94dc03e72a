// Package request reads a recorded request into an ordered list of parts, and writes it as a curl command.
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
	"tokbeat/probe/units"
)

// A Kind says what a part is. Parts are in the order of their kinds as far as Message, and then in the conversation's.
type Kind int

// The kinds.
const (
	URL Kind = iota
	Headers
	Settings // every field of the body that is not one of the kinds below
	System
	Tool // the definition of one
	Message
	Reasoning
	ToolCall
	ToolResult
)

// A Part is a piece of a request that is read by itself, such as a tool or one block of a message.
type Part struct {
	Kind   Kind
	Path   string // where it is in the body, such as "messages.2.content.0"
	Size   int    // of its JSON, in bytes
	Number int    // of its message in the conversation, from 1; 0 if it is in none
	Role   string // as the request words it
	Name   string // of the tool that it defines, calls or answers
	Type   string // as the request words it, unless Kind says as much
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
	var cleaned headerSink
	probe.WithoutCredentials(&cleaned).Begin(probe.Header{Request: header.Request})
	r := Request{clean: cleaned.header.Request}
	if r.clean.URL != "" {
		r.Parts = append(r.Parts, Part{Kind: URL, Fields: []Field{{Text: r.clean.URL}}})
	}
	if len(r.clean.Headers) > 0 {
		headers := Part{Kind: Headers}
		for _, name := range slices.Sorted(maps.Keys(r.clean.Headers)) {
			headers.Fields = append(headers.Fields, Field{Name: name, Text: r.clean.Headers[name]})
		}
		r.Parts = append(r.Parts, headers)
	}
	if r.clean.Body != "" {
		r.Parts = append(r.Parts, bodyParts(r.clean.Body)...)
		return r
	}
	if r.clean.Model != "" {
		r.Parts = append(r.Parts, Part{Kind: Settings, Fields: []Field{{Name: "model", Text: r.clean.Model}}})
	}
	r.Missing = r.whyNoBody(header)
	return r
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

// A headerSink keeps the header that it is given. It is given nothing else.
type headerSink struct {
	probe.Sink
	header probe.Header
}

func (s *headerSink) Begin(header probe.Header) { s.header = header }
