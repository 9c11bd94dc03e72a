package document

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// readCassette takes the layouts of vcrpy, go-vcr and Ruby's VCR, which differ only in the names of some fields.
// damage is "" if the whole file could be parsed.
func readCassette(root *yaml.Node, damage string, options Options) ([]probe.Trace, error) {
	calls := callList{Options: options}
	for _, interaction := range cmp.Or(field(root, "interactions", "http_interactions"), &yaml.Node{}).Content {
		e, response := parseInteraction(interaction), field(interaction, "response")
		if err := calls.unpack(e); err != nil {
			return nil, err
		}
		isCut := e.response.Status == 0 // Each tool writes the status after the body.
		if isCut {
			damage, e.response.Status = "the file is cut short", 200
		}
		if calls.exchanges++; !e.isCall() || isCut && e.body == "" {
			continue
		}
		remark := "a cassette, which has no time for an event: it gives text, counts and labels, but no timing"
		if wait, _ := time.ParseDuration(scalar(field(response, "duration"))); wait > 0 {
			remark += ". The headers came after " + units.Duration(wait) // go-vcr stops its clock before the body.
		}
		trace := e.untimedTrace(remark)
		if isCut {
			trace.Response, trace.End.Detail = nil, probe.CutRecording
		}
		calls.add(e, trace)
	}
	switch traces := calls.streams(damage); {
	case len(traces) > 0:
		return traces, nil
	case damage != "":
		return nil, fmt.Errorf("it is a cassette, but %s before any stream", damage)
	}
	return nil, fmt.Errorf("it is a cassette of %s, with no stream. Record a call that streams", calls.count())
}

func parseInteraction(interaction *yaml.Node) *exchange {
	request, response := field(interaction, "request"), field(interaction, "response")
	url, headers := scalar(field(request, "uri", "url")), cassetteHeaders(field(request, "headers"))
	code := cmp.Or(field(field(response, "status"), "code"), field(response, "code", "status_code"))
	status, _ := strconv.Atoi(scalar(code))
	return &exchange{
		method:  strings.ToUpper(scalar(field(request, "method"))),
		request: newRequest(url, headers, cassetteBody(request)),
		response: probe.Response{
			Status:  status,
			Proto:   scalar(field(response, "proto", "http_version")),
			Headers: cassetteHeaders(field(response, "headers")),
		},
		body: cassetteBody(response),
	}
}

// cassetteHeaders takes one value for a name, or a list of them.
func cassetteHeaders(mapping *yaml.Node) map[string]string {
	headers := map[string]string{}
	for name, values := range fields(mapping) {
		if values.Kind == yaml.ScalarNode {
			addHeader(headers, name, scalar(values))
		}
		for _, value := range values.Content {
			addHeader(headers, name, scalar(value))
		}
	}
	return headers
}

// cassetteBody returns the body of a request or a response. Some projects save a JSON body as YAML, in parsed_body.
func cassetteBody(message *yaml.Node) string {
	if parsed := field(message, "parsed_body"); parsed != nil {
		var value any
		if parsed.Decode(&value) != nil {
			return ""
		}
		text, _ := json.Marshal(value)
		return string(text)
	}
	body := field(message, "body", "content")
	if encoded := field(body, "base64_string"); encoded != nil {
		return decodeBase64(scalar(encoded))
	}
	return scalar(cmp.Or(field(body, "string"), body))
}

func decodeBase64(text string) string {
	return decodePieces(strings.Join(strings.Fields(text), ""), base64.StdEncoding.DecodeString)
}
