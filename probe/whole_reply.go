package probe

import "tokbeat/probe/internal/wire"

// AsksForStream reports whether the request asks for a stream, by its URL, its body, its Accept header or the default
// of its dialect. isCertain is false if none of those is known to say.
func (r Request) AsksForStream() (asks, isCertain bool) {
	return wire.AsksForStream(r.URL, r.Headers["accept"], r.Body, r.Dialect)
}

// askedForNoStream reports whether the request is known, and has no sign of wanting a stream.
func (s *streamState) askedForNoStream() bool {
	if redaction := s.Header.Redaction; redaction != nil {
		return redaction.AskedForNoStream
	}
	request := s.Header.Request
	request.Dialect = s.lastFacts().Dialect // An app's own path may look like Ollama's.
	asks, isCertain := request.AsksForStream()
	return !asks && (isCertain || request.Body != "")
}
