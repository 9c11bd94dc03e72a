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

func findEnding(s *survey) Ending {
	ending := Ending{Finish: s.facts.Finish}
	if s.Response != nil {
		ending.Status = s.Response.Status
	}
	ending.Kind, ending.Detail = outcome(s, ending.Status)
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

func outcome(s *survey, status int) (kind, detail string) {
	end, saidItEnded := s.End, s.facts.Finish != "" || s.facts.Terminated || s.facts.Whole
	switch {
	case end == nil:
		return Streaming, ""
	case end.Cause == Limit:
		if s.hasErrorStatus() {
			detail = describeStatus(status) + ", and "
		}
		return Failed, detail + cmp.Or(end.Detail, "a limit was passed")
	case s.hasErrorStatus():
		detail = describeStatus(status)
		if location := s.Response.Headers["location"]; location != "" {
			detail += ", to " + location
		} else if s.facts.Error != "" && !isHTML(s) {
			detail += ": " + s.facts.Error
		}
		return Failed, detail
	case s.facts.Error != "":
		return Failed, s.facts.Error
	case wire.GaveUp(s.facts.Finish):
		detail = "the server gave up, with the finish reason " + s.facts.Finish
		return Failed, strings.TrimSuffix(detail+": "+s.facts.FinishDetail, ": ")
	case isHTML(s):
		return Failed, "the server sent an HTML page and not a stream"
	case s.isUnknownFormat() && (saidItEnded || end.Cause == EOF && end.Detail != CutRecording):
		return UnknownEnding, "the body has nothing in a known dialect; check the URL and --dialect"
	case saidItEnded:
		return Complete, s.facts.FinishDetail
	case end.Cause == Cancelled:
		return WasCancelled, end.Detail
	case end.Cause == Timeout:
		return TimedOut, cmp.Or(end.Detail, "a time limit was passed")
	case s.Header.Unit != UnitBytes && end.Cause == EOF && end.Detail != CutRecording:
		return UnknownEnding, "the source has no finish reason or terminator, and does not show how the stream ended"
	case s.Response == nil && len(s.Reads) == 0:
		return Failed, cmp.Or(end.Detail, "no response came")
	case end.Cause == Reset:
		return Truncated, cmp.Or(end.Detail, "the connection was reset")
	}
	return Truncated, cmp.Or(end.Detail, "the body ended with no finish reason or terminator")
}

func isHTML(s *survey) bool {
	return s.chunks.count == 0 && s.nonComments.first != nil && strings.HasPrefix(s.nonComments.first.Text, "<")
}
