package diagnose

import (
	"net/http"

	"tokbeat/probe/units"
)

func streamError(in *ruleInput) []Finding {
	end := in.Ending
	if !end.Failed {
		return nil
	}
	evidence := end.Detail
	if end.Status == http.StatusOK {
		evidence = "After HTTP 200: " + evidence
	}
	return []Finding{{
		Summary:  "Failed: " + end.Detail,
		Evidence: evidence,
		Advice:   errorAdvice(in),
		Moments:  []float64{end.At},
	}}
}

// statusOriginTimeout is Cloudflare's own form of 504.
const statusOriginTimeout = 524

func errorAdvice(in *ruleInput) string {
	switch status := in.Ending.Status; {
	case in.Ending.OverLimit && status < http.StatusMultipleChoices:
		return "What came before the limit was measured. Ask for a shorter reply."
	case in.Ending.HTMLPage, status == http.StatusMethodNotAllowed:
		return "Check that --url names the API, and not a web page or a login."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "Check the key in TOKBEAT_API_KEY, or name its variable with --api-key-env."
	case status == http.StatusNotFound:
		return "Check --model, and the path in --url or the --dialect."
	case status == http.StatusTooManyRequests:
		return "Wait and try again, or check the account's limits."
	case status == http.StatusGatewayTimeout || status == statusOriginTimeout:
		return "A gateway gave up waiting for the server. " + in.Path.timeoutAdvice()
	case status >= http.StatusInternalServerError:
		return "The server or a gateway before it failed. " + in.Path.unlessVendor("Check its log, and try again.")
	case status >= http.StatusBadRequest:
		return "The server rejected the request. Check --model, --dialect and --body."
	case status >= http.StatusMultipleChoices:
		return "Point --url at the address that the server redirects to."
	case status == 0 && in.Ending.Unprocessed:
		return "The server or a gateway before it is restarting or overloaded. The request is safe to send again."
	case status == 0 && in.Counts.OutputEvents == 0:
		return "Check that the server is running and that the URL is right."
	}
	return "Count it as a failure, whatever the status says. " +
		"Overload, a rate limit and a full context all end this way."
}

func truncated(in *ruleInput) []Finding {
	end, events := in.Ending, units.Count(in.Counts.OutputEvents, "output event")
	if !end.Truncated {
		return nil
	}
	if end.RecordingCut {
		return []Finding{{
			Summary:  "The recording is cut, so the stream's ending is unknown.",
			Evidence: "The file stops after " + events + ", with no end line.",
			Advice: "The recorder was killed, its disk filled up, or the file was not copied whole. " +
				"This says nothing about the server.",
			Moments: []float64{end.At},
		}}
	}
	evidence := "The stream stopped after " + events
	if end.Idle >= 0 {
		evidence += " at " + units.Time(end.At) + ", having been idle for " + units.Time(end.Idle)
	}
	advice := "Run it again and compare the times: the same idle time points to an idle limit, " +
		"and the same total to a deadline. Otherwise the upstream may have died."
	if end.Status != 0 { // Without a status the source may be an excerpt of a log, and no hop is to blame.
		advice += " " + in.Path.timeoutAdvice()
	}
	return []Finding{{
		Summary:  "Cut short: no finish reason or terminator came.",
		Evidence: evidence + ": " + end.Detail + ".",
		Advice:   advice,
		Moments:  []float64{end.At},
	}}
}

func notStreamed(in *ruleInput) []Finding {
	if !in.NotStreamed || in.AskedForNoStream {
		return nil
	}
	return []Finding{{
		Summary:  "Not streamed: the server sent one ordinary reply.",
		Evidence: "The body is one complete reply, so there is no first token to time.",
		Advice:   `Check that the request has "stream": true, and that no gateway on the way drops it.`,
		Moments:  []float64{in.Ending.At},
	}}
}
