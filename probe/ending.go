package probe

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"tokbeat/probe/internal/wire"
)

// The kinds of ending.
const (
	Streaming     = "streaming" // not over yet
	Complete      = "complete"
	Failed        = "error"
	Truncated     = "truncated"
	TimedOut      = "timeout"
	WasCancelled  = "cancelled"
	UnknownEnding = "unknown" // it closed cleanly, in a format whose ending cannot be read
	longestDetail = 400
)

// An Ending is how a stream stopped.
type Ending struct {
	Kind   string `json:"kind"`
	Finish string `json:"finish,omitempty"` // the vendor's own word
	Detail string `json:"detail,omitempty"`
	Status int    `json:"status,omitempty"` // of the HTTP response
}

func (a *analysis) ending() Ending {
	ending := Ending{Finish: a.facts.Finish}
	if a.log.Response != nil {
		ending.Status = a.log.Response.Status
	}
	ending.Kind, ending.Detail = a.outcome(ending.Status)
	ending.Detail = shorten(ending.Detail, longestDetail)
	return ending
}

// shorten puts a server's text on one line of at most so many bytes, and marks a cut.
func shorten(text string, longest int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func describeStatus(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

func (a *analysis) outcome(status int) (kind, detail string) {
	end, saidItEnded := a.log.End, a.facts.Finish != "" || a.facts.Terminated || a.facts.Whole
	switch {
	case end == nil:
		return Streaming, ""
	case end.Cause == Limit:
		if a.log.refused() {
			detail = describeStatus(status) + ", and "
		}
		return Failed, detail + cmp.Or(end.Detail, "a limit was passed")
	case a.log.refused():
		detail = describeStatus(status)
		if location := a.log.Response.Headers["location"]; location != "" {
			detail += ", to " + location
		} else if a.facts.Error != "" && !a.isHTML() {
			detail += ": " + a.facts.Error
		}
		return Failed, detail
	case a.facts.Error != "":
		return Failed, a.facts.Error
	case wire.GaveUp(a.facts.Finish):
		detail = "the server gave up, with the finish reason " + a.facts.Finish
		return Failed, strings.TrimSuffix(detail+": "+a.facts.FinishDetail, ": ")
	case a.isHTML():
		return Failed, "the server sent an HTML page and not a stream"
	case a.unrecognised() && (saidItEnded || end.Cause == EOF && end.Detail != CutRecording):
		return UnknownEnding, "the body has nothing in a known dialect; check the URL and --dialect"
	case saidItEnded:
		return Complete, a.facts.FinishDetail
	case end.Cause == Cancelled:
		return WasCancelled, end.Detail
	case end.Cause == Timeout:
		return TimedOut, cmp.Or(end.Detail, "a time limit was passed")
	case a.log.Header.Unit != UnitBytes && end.Cause == EOF && end.Detail != CutRecording:
		return UnknownEnding, "the source has no finish reason or terminator, and does not show how the stream ended"
	case a.log.Response == nil && len(a.log.Reads) == 0:
		return Failed, cmp.Or(end.Detail, "no response came")
	case end.Cause == Reset:
		return Truncated, cmp.Or(end.Detail, "the connection was reset")
	}
	return Truncated, cmp.Or(end.Detail, "the body ended with no finish reason or terminator")
}

func (a *analysis) isHTML() bool {
	return a.output.count == 0 && a.all.first != nil && strings.HasPrefix(a.all.first.Text, "<")
}
