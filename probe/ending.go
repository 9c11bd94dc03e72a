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
)

// An Ending is how a stream stopped, judged from its events and its [End] together.
type Ending struct {
	Kind   string `json:"kind"`
	Finish string `json:"finish,omitempty"` // the vendor's own word
	Detail string `json:"detail,omitempty"` // for people to read
	Status int    `json:"status,omitempty"` // of the HTTP response

	// Code is set if Detail gives one of tokbeat's own reasons, and never for a server's words.
	Code EndCode `json:"-"`
}

// Succeeded reports whether a request is counted as a success. It is if the stream is complete and has output, or if it
// closed cleanly after text in a field that the user named, who has thereby said that this is how replies look.
func (e Ending) Succeeded() bool {
	return e.Kind == Complete && e.Code != EndWithoutOutput || e.Code == EndAfterNamedField
}

// WasStoppedByClient reports whether the stream was cancelled at this end. A server that cancels gives a finish reason.
func (e Ending) WasStoppedByClient() bool { return e.Kind == WasCancelled && e.Finish == "" }

func findEnding(s *survey) Ending {
	const maxDetailBytes = 400
	ending := Ending{Kind: Streaming}
	if s.End != nil {
		ending = judgeEnd(s, *s.End)
	}
	ending.Finish, ending.Detail = s.facts.Finish, shorten(ending.Detail, maxDetailBytes)
	if s.Response != nil {
		ending.Status = s.Response.Status
	}
	return ending
}

// judgeEnd gives an ending its kind, detail and code. Unless a limit was passed, what the server said comes before
// what happened to the connection: a reply that finished and was then reset is complete.
func judgeEnd(s *survey, end End) Ending {
	const (
		noDialect = "the body has nothing in a known dialect; check the URL and --dialect, or pass --text-field"
		notShown  = "the source has no finish reason or terminator, and does not show how the stream ended"
	)
	code := end.Code()
	fromEnd := func(kind, defaultDetail string) Ending {
		return Ending{Kind: kind, Detail: cmp.Or(end.Detail, defaultDetail), Code: code}
	}
	finished := s.serverSaidFinished() || s.facts.Whole
	closedCleanly := end.Cause == EOF && code != EndRecordingCut
	switch {
	case end.Cause == Limit:
		ending := fromEnd(Failed, "a limit was passed")
		if s.hasErrorStatus() {
			ending.Detail = describeStatus(s.Response.Status) + ", and " + ending.Detail
		}
		return ending
	case s.hasErrorStatus():
		return Ending{Kind: Failed, Detail: describeErrorResponse(s)}
	case s.facts.Error != "":
		return Ending{Kind: Failed, Detail: s.facts.Error}
	case wire.GaveUp(s.facts.Finish):
		detail := "the server gave up, with the finish reason " + s.facts.Finish
		return Ending{Kind: Failed, Detail: strings.TrimSuffix(detail+": "+s.facts.FinishDetail, ": ")}
	case s.facts.Cancelled:
		return Ending{Kind: WasCancelled, Detail: "the server says that the run was cancelled"}
	case isHTML(s):
		return Ending{Kind: Failed, Detail: "the server sent an HTML page and not a stream", Code: EndHTMLPage}
	case s.isReadByField() && s.facts.Finish == "" && (finished || closedCleanly && !s.endsInsideEvent()):
		return endingByField(s)
	case s.isUnknownFormat() && s.Header.TextField != "" && (finished || closedCleanly):
		return Ending{Kind: UnknownEnding, Detail: describeMissingField(s)}
	case s.isUnknownFormat() && (finished || closedCleanly):
		return Ending{Kind: UnknownEnding, Detail: noDialect}
	case finished && !hasAnyOutput(s):
		detail := cmp.Or(s.facts.FinishDetail, "the reply has no output")
		return Ending{Kind: Complete, Detail: detail, Code: EndWithoutOutput}
	case finished:
		return Ending{Kind: Complete, Detail: s.facts.FinishDetail}
	case end.Cause == Cancelled:
		return fromEnd(WasCancelled, "")
	case end.Cause == Timeout:
		return fromEnd(TimedOut, "a time limit was passed")
	case s.Header.Unit != UnitBytes && closedCleanly:
		return Ending{Kind: UnknownEnding, Detail: notShown}
	case s.Response == nil && len(s.Reads) == 0:
		return fromEnd(Failed, "no response came")
	case end.Cause == Reset:
		return fromEnd(Truncated, "the connection was reset")
	}
	return fromEnd(Truncated, "the body ended with no finish reason or terminator")
}

// hasAnyOutput also counts output that is no chunk: a call with no arguments, audio, and hidden reasoning.
func hasAnyOutput(s *survey) bool {
	unseenTokens := s.facts.Unstreamed.Value + s.facts.ReasoningTokens.Value
	return s.chunks.count > 0 || s.facts.ToolCalls > 0 || s.unread.likely.count > 0 || unseenTokens > 0
}

func describeErrorResponse(s *survey) string {
	status := describeStatus(s.Response.Status)
	if location := s.Response.Headers["location"]; location != "" {
		return status + ", to " + location
	}
	if s.facts.Error != "" && !isHTML(s) {
		return status + ": " + s.facts.Error
	}
	return status
}

func describeStatus(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

func isHTML(s *survey) bool {
	first := s.nonComments.first
	return s.chunks.count == 0 && first != nil && strings.HasPrefix(first.Text, "<")
}

// shorten puts a server's text on one line, and cuts it with an ellipsis if it is longer than maxBytes.
func shorten(text string, maxBytes int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxBytes {
		return strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return text
}
