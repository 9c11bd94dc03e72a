package curl

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// structuredStarts are the ways in which a body of server-sent events or of JSON starts.
var structuredStarts = []string{"data:", "event:", "id:", "retry:", ":", "{", "[{", "[\n"}

// startsBinaryMessage reports whether text starts as a message of AWS's event stream protocol does, which is how
// Bedrock replies. A message opens with its length in four big-endian bytes, and under 16 MiB the first is zero.
func startsBinaryMessage(text string) bool { return text != "" && text[0] == 0 }

// mayBePlainText reports whether the body could have a line that starts as curl's do, which events and JSON cannot.
func (r *Reader) mayBePlainText() bool {
	status, contentType := r.response.Status, r.response.Headers["content-type"]
	switch {
	case status == 0, status/100 == 3, r.closed, r.verboseHead.isOpen():
		return false
	case r.bodyStart != "":
		startsWith := func(prefix string) bool { return strings.HasPrefix(r.bodyStart, prefix) }
		return !startsBinaryMessage(r.bodyStart) && !slices.ContainsFunc(structuredStarts, startsWith)
	case contentType == "":
		return status >= http.StatusBadRequest
	}
	return !strings.Contains(contentType, "json") && !strings.Contains(contentType, "stream")
}

// fitsErrorPage reports whether an error page's declared length has room for text. Such a page may quote a request,
// a response or an error of curl's, so text that fits is taken for the page's.
func (r *Reader) fitsErrorPage(text string) bool {
	if r.response.Status < http.StatusBadRequest || r.bodyStart == "" || r.closed {
		return false
	}
	length, _ := strconv.Atoi(r.response.Headers["content-length"])
	return r.bodyBytes+len(text) <= length
}
