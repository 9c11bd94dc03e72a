package tap

import (
	"net/http"
	"regexp"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/internal/wire"
)

// This file chooses the calls to inspect. Any other may be large or hold a secret, and only passes through.

// openingBytes holds the first event of any stream that has to be told by its content.
const openingBytes = 4 << 10

var (
	eventsType = regexp.MustCompile(`(?i)^[^;]*event-?stream`)
	linesType  = regexp.MustCompile(`(?i)^[^;]*(nd-?json|jsonl|json-seq|json-?stream|stream\+json)`)
	vagueType  = regexp.MustCompile(`(?i)^(text/plain|application/octet-stream)?\s*(;|$)`)
	sseOpening = regexp.MustCompile(`^\x{FEFF}?[\r\n]*(data|event|id|retry)?:`)
)

func postedPath(request *http.Request) string {
	if request.Method != http.MethodPost {
		return ""
	}
	return strings.TrimRight(request.URL.Path, "/")
}

// asksModel reports whether a request goes to a dialect's own endpoint, and is inspected whatever comes back.
func asksModel(request *http.Request) bool {
	dialect, _ := wire.ForPath(postedPath(request))
	return dialect != nil
}

// mayAskModel reports whether a request goes where a platform serves models of any kind, speech and images too.
func mayAskModel(request *http.Request) bool {
	_, ok := wire.ForForeignPath(postedPath(request))
	return ok
}

// mustInspect reports whether a reply's headers show a stream, or a failure where a stream may have been due.
func mustInspect(request *http.Request, response probe.Response) bool {
	kind := response.Headers["content-type"]
	failed := response.Status >= http.StatusMultipleChoices || strings.HasPrefix(kind, "text/html")
	// Lines of JSON that a GET brings are a file, such as a batch's results.
	return eventsType.MatchString(kind) || linesType.MatchString(kind) && request.Method == http.MethodPost ||
		failed && mayAskModel(request)
}

// mayBeMislabelled reports whether a reply could be a stream from a server that does not label it as one.
func mayBeMislabelled(request *http.Request, response probe.Response) bool {
	return request.Method == http.MethodPost && vagueType.MatchString(response.Headers["content-type"])
}

// opensStream reports whether a body starts as SSE does, with an event in a known dialect, or with JSON that has
// text in the field that the user named.
func opensStream(opening, textField string) bool {
	if sseOpening.MatchString(opening) {
		return true
	}
	start := probe.Trace{Header: probe.Header{TextField: textField}, Reads: []probe.Read{{Data: opening}}}
	report := probe.Inspect(start).Report()
	return report.Dialect != "unknown" || report.TextField != ""
}
