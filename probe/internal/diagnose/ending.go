package diagnose

import (
	"net/http"
	"strings"

	"tokbeat/probe/units"
)

func streamError(s *subject) []Finding {
	if !s.Failed {
		return nil
	}
	evidence := s.Detail
	if s.Status == http.StatusOK {
		evidence = "After HTTP 200: " + evidence
	}
	return one("Failed: "+s.Detail, evidence, errorAdvice(s), s.End)
}

func errorAdvice(s *subject) string {
	switch status := s.Status; {
	case strings.Contains(s.Detail, "the limit of") && status < http.StatusMultipleChoices:
		return "What came before the limit was measured. Ask for a shorter reply."
	case strings.Contains(s.Detail, "HTML page"), status == http.StatusMethodNotAllowed:
		return "Check that --url names the API, and not a web page or a login."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "Check the key in TOKBEAT_API_KEY, or name its variable with --api-key-env."
	case status == http.StatusNotFound:
		return "Check --model, and the path in --url or the --dialect."
	case status == http.StatusTooManyRequests:
		return "Wait and try again, or check the account's limits."
	case status >= http.StatusInternalServerError:
		return "The server or a gateway before it failed. Check its log, and try again."
	case status >= http.StatusBadRequest:
		return "The server rejected the request. Check --model, --dialect and --body."
	case status >= http.StatusMultipleChoices:
		return "Point --url at the address that the server redirects to."
	case status == 0 && s.OutputEvents == 0:
		return "Check that the server is running and that --url is right."
	}
	return "Count it as a failure, whatever the status says. Overload, a rate limit and a full context all end this way."
}

func truncated(s *subject) []Finding {
	if !s.Truncated {
		return nil
	}
	if s.RecordingCut {
		return one("The recording is cut, so the stream's ending is unknown.", "The file stops after "+units.Count(s.OutputEvents, "output event")+", with no end line.",
			"The recorder was killed, its disk filled up, or the file was not copied whole. This says nothing about the server.", s.End)
	}
	evidence := "The stream stopped after " + units.Count(s.OutputEvents, "output event")
	if s.Idle >= 0 {
		evidence += " at " + units.Time(s.End) + ", having been idle for " + units.Time(s.Idle)
	}
	return one("Cut short: no finish reason or terminator came.", evidence+": "+s.Detail+".",
		"A round idle time points to a proxy's idle limit, and a round total time to a deadline; otherwise the upstream may have died. "+
			"Run it again and compare the times.", s.End)
}

func notStreamed(s *subject) []Finding {
	if !s.Whole {
		return nil
	}
	return one("Not streamed: the server sent one ordinary reply.", "The body is one complete reply, so there is no first token to time.",
		`Check that the request has "stream": true, and that no gateway on the way drops it.`, s.End)
}
