package capture

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
)

// readText reads a body or a log, around whatever curl has printed in it.
// start is its first StartBytes.
func readText(start string, file io.Reader, options Options) ([]probe.Trace, error) {
	first := firstSection(start, file)
	source := first.from
	var traces []probe.Trace
	var skipped curl.Excerpt
	var request probe.LocalStart
	var noStream error // Another section may have one.
	for s := first; s != nil; s, request = s.next, s.nextRequest {
		some, err := s.traces(options, &skipped)
		if err = cmp.Or(source.err, err); errors.Is(err, ErrNoStream) {
			noStream = err
		} else if err != nil {
			return nil, err
		}
		// curl -v gives no time to the body, so its request's time is all that places the stream.
		if s.response != nil && len(some) > 0 && some[0].Header.Clock == probe.ClockNone {
			some[0].Header.LocalStart = request
		}
		traces = append(traces, some...)
	}
	if len(traces) == 0 {
		return nil, noStream
	}
	addRequest(traces, source.curl.Requests()+skipped.String())
	return traces, nil
}

// addRequest gives streams what the text outside their bodies shows of their request. An error may repeat the
// credentials of any request in the file, but the URL is only that of the last.
func addRequest(traces []probe.Trace, outsideBodies string) {
	var request probe.Request
	if len(traces) == 1 {
		request = curl.RequestIn(outsideBodies)
	} else if len(traces) > 1 {
		request.Headers = curl.KeysIn(outsideBodies)
	}
	for i := range traces {
		traces[i].Header.Request = request
	}
}

// traces reads the section and returns its streams. A response with no events counts only if it is the file's last.
func (s *section) traces(options Options, skipped *curl.Excerpt) (traces []probe.Trace, err error) {
	start := s.peek()
	isVerbatim, isBlank := s.isVerbatim(start), strings.TrimSpace(start) == ""
	var body string
	if isVerbatim || isBlank {
		body = s.rest()
		for _, line := range textfile.Lines(body) {
			skipped.Add(line)
		}
	} else {
		traces, body, err = readLog(s, options, skipped)
	}
	if err != nil && !errors.Is(err, ErrNoStream) {
		return nil, err
	} else if len(traces) == 0 {
		isOnlyFailure := s.failure != nil && isBlank
		if isResponse := s.response != nil || isVerbatim || isOnlyFailure; s.next != nil || !isResponse {
			return nil, err
		}
		if traces = append(traces, untimedBody(body)); body == "" {
			traces[0].Reads = nil
		}
	}
	if traces[0].Response == nil {
		traces[0].Response = s.response
	}
	if end := traces[len(traces)-1].End; s.failure != nil {
		end.Cause, end.Detail = s.failure.Cause, s.failure.Detail
	}
	return traces, nil
}

// isVerbatim reports whether a section that starts so is a body to keep as it is: binary, HTML, or an error page that
// is neither JSON nor a log's lines.
func (s *section) isVerbatim(start string) bool {
	first, _ := textfile.CutLine(strings.TrimSpace(start))
	if isBinary := first != "" && isBinaryBody(start); isBinary || s.response == nil {
		return isBinary
	}
	e := new(lineScanner).scan(first)[0]
	if e.findTime(); e.time.isSurelyTime() || strings.HasPrefix(first, "{") {
		return false
	}
	return s.response.Status >= 300 || strings.HasPrefix(first, "<")
}
