package replay

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

// This file tells what a request asks for, and whether a recording fits it.

// sideCall matches the endpoints that apps and SDKs post to between their calls to a model.
var sideCall = regexp.MustCompile(`(?i)[/:](` +
	`embed(dings)?|(batch)?embedContents?|rerank|moderations|` +
	`count_?tokens|input_tokens|(de)?tokenize|apply-template|` +
	`api/(show|pull)|files|batches|(audio|images)/\w+|traces(/ingest)?` +
	`)/*$`)

func isEventSource(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), sseContentType)
}

func dialectOfPath(path string) string { return client.Describe(probe.Request{URL: path}).Dialect }

// asksModel takes a POST to an unknown path for a call, because an app's own backend may stream from any.
func asksModel(r *http.Request) bool {
	if r.Method == http.MethodPost {
		return !sideCall.MatchString(r.URL.Path)
	}
	return isEventSource(r) || r.Method == http.MethodGet && dialectOfPath(r.URL.Path) != ""
}

// A modelRequest is what a request says of the reply that it expects.
type modelRequest struct {
	path    string
	dialect string // "" if the path names none

	wantsStream, wantsWhole bool // neither, if the request does not show which
}

// readModelRequest consumes the request's body.
func readModelRequest(r *http.Request) modelRequest {
	const maxBodyBytes = 32 << 20
	request := modelRequest{path: r.URL.Path, dialect: dialectOfPath(r.URL.Path)}
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes)) // A body that is cut says nothing.
	asks, isCertain := probe.Request{
		URL: r.URL.RequestURI(), Dialect: request.dialect, Body: string(body),
		Headers: map[string]string{"accept": r.Header.Get("Accept")},
	}.AsksForStream()
	request.wantsStream, request.wantsWhole = asks, isCertain && !asks
	return request
}

// A replyKind is what a recording offers. Its zero value fits any request, as an error response does.
type replyKind struct {
	dialect string // "" if it is unknown
	path    string // of the recorded request

	isStream, isWhole bool // neither, if the recording has no events
}

func replyKindOf(r *probe.Report) (kind replyKind) {
	if isErrorResponse(r.Trace.Response) || r.Counts.Events == 0 {
		return kind
	}
	if slices.Contains(probe.Dialects(), r.Dialect) {
		kind.dialect = r.Dialect
	}
	if address, err := url.Parse(r.Request.URL); err == nil {
		kind.path = strings.Clone(address.Path)
	}
	kind.isWhole = r.IsWhole
	kind.isStream = !kind.isWhole && (kind.dialect != "" || r.Counts.Events > 1)
	return kind
}

// mismatches returns a warning for each way in which the recording of that name does not fit a request.
func (k replyKind) mismatches(request modelRequest, name string) (warnings []string) {
	// A backend may speak one API at a path that looks like another's, and its recording then shows that.
	if request.dialect != "" && k.dialect != "" && request.dialect != k.dialect && request.path != k.path {
		const otherAPI = "warning: the request is for the %[1]s API, but %[2]s is in the %[3]s dialect, so an SDK " +
			"will find no text in it; have the app call the %[3]s API, or serve a recording of the %[1]s API"
		warnings = append(warnings, fmt.Sprintf(otherAPI, request.dialect, name, k.dialect))
	}
	switch {
	case request.wantsWhole && k.isStream:
		const isStream = `warning: the request does not ask for a stream, but %s is one, so an ` +
			`SDK will fail to read it; have the app send "stream": true, or serve a reply that was not streamed`
		warnings = append(warnings, fmt.Sprintf(isStream, name))
	case request.wantsStream && k.isWhole:
		const isWhole = `warning: the request asks for a stream, but %s is one whole reply, so an ` +
			`SDK will find no text in it; have the app send "stream": false, or serve a recording of a stream`
		warnings = append(warnings, fmt.Sprintf(isWhole, name))
	}
	return warnings
}
