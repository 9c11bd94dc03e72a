package transport

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"tokbeat/probe/units"
)

// maxTries outlasts a front end that is being restarted, and adds little to the load of one that is overwhelmed.
const maxTries = 3

// An unprocessedError means that the server cannot have acted on a request, so it is safe to send again.
type unprocessedError struct {
	reason    string // holds none of the server's text, because it goes into a remark, where keys are not masked
	debugText string // the server's own text
}

func (e unprocessedError) Error() string { return withDebugText(e.reason, e.debugText) }

var errUnsent = unprocessedError{reason: "the server closed an idle connection before the request was written"}

// newRefusal is the error for an HTTP/2 frame by which the server promises that it did not process the request.
func newRefusal(frameLabel, debugText string) unprocessedError {
	return unprocessedError{"the server turned the request away unprocessed (" + frameLabel + ")", debugText}
}

func withDebugText(text, debugText string) string {
	if debugText == "" {
		return text
	}
	return text + ": " + debugText
}

// resend sends a request again after a first try that was not processed. Each further try has a new connection.
func (t *Transport) resend(request *http.Request, options Options, refusal unprocessedError) (*Exchange, error) {
	for range maxTries - 1 {
		again, err := rewind(request)
		if err != nil {
			return nil, fmt.Errorf("%w; it was not sent again, because %w", refusal, err)
		}
		at := time.Since(options.T0)
		conn, err := t.connect(request.Context(), request.URL, false)
		if err != nil {
			return nil, explainedError{refusal.Error() + "; and then " + Explain(err), err}
		}
		if options.OnResend != nil {
			options.OnResend(refusal.reason + ", so at " + units.Duration(at) +
				" it was sent again on a new connection; times count from the first try")
		}
		exchange, err := t.try(conn, again, options)
		if !errors.As(err, &refusal) {
			return exchange, err
		}
	}
	return nil, fmt.Errorf("%w; tokbeat gave up after %d tries", refusal, maxTries)
}

// rewind returns a copy of the request with its body back at the start.
func rewind(request *http.Request) (_ *http.Request, err error) {
	again := *request
	switch {
	case request.GetBody != nil:
		again.Body, err = request.GetBody()
	case request.Body != nil:
		err = errors.New("its body cannot be read twice")
	}
	return &again, err
}
