package transport

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"tokbeat/probe/units"
)

// mostTries outlasts a front end that is being restarted, and adds little to the load of one that is overwhelmed.
const mostTries = 3

// An unprocessedError means that the server cannot have acted on a request, so it is safe to send again.
type unprocessedError struct {
	why   string // in tokbeat's words alone, since a remark is not searched for keys
	debug string // the server's own text
}

func (e unprocessedError) Error() string { return withDebugText(e.why, e.debug) }

var errUnsent = unprocessedError{why: "the server closed an idle connection before the request was written"}

func turnedAway(signal, debug string) unprocessedError {
	return unprocessedError{"the server turned the request away unprocessed (" + signal + ")", debug}
}

func withDebugText(text, debug string) string {
	if debug == "" {
		return text
	}
	return text + ": " + debug
}

// resend follows a try that was not processed with others, each on a new connection.
func (t *Transport) resend(request *http.Request, options Options, refusal unprocessedError) (*Exchange, error) {
	for range mostTries - 1 {
		again, err := rewound(request)
		if err != nil {
			return nil, fmt.Errorf("%w; it was not sent again, because %w", refusal, err)
		}
		at := time.Since(options.T0)
		l, err := t.connect(request.Context(), request.URL, false)
		if err != nil {
			return nil, explainedError{refusal.Error() + "; and then " + Explain(err), err}
		}
		if options.OnResend != nil {
			options.OnResend(refusal.why + ", so at " + units.Duration(at) +
				" it was sent again on a new connection; times count from the first try")
		}
		exchange, err := t.try(l, again, options)
		if !errors.As(err, &refusal) {
			return exchange, err
		}
	}
	return nil, fmt.Errorf("%w; tokbeat gave up after %d tries", refusal, mostTries)
}

// rewound returns the request with its body back at the start.
func rewound(request *http.Request) (_ *http.Request, err error) {
	again := *request
	switch {
	case request.GetBody != nil:
		again.Body, err = request.GetBody()
	case request.Body != nil:
		err = errors.New("its body cannot be read twice")
	}
	return &again, err
}
