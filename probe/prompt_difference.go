package probe

import "tokbeat/probe/internal/prefix"

// An Excerpt is a few words of one part of a request, around some that differ from another request's.
type Excerpt = prefix.Excerpt

// ComparePrompts quotes both sides of the first place where a request's prompt departs from an earlier one's.
// It returns false if the later only adds to the earlier, or if either has no body. The excerpts hold no credential.
func ComparePrompts(earlier, later Request) (before, after Excerpt, differ bool) {
	var cleaned Collector
	remover := WithoutCredentials(&cleaned)
	cleanBody := func(request Request) string {
		remover.Begin(Header{Request: request})
		return cleaned.Trace.Header.Request.Body
	}
	cleanBody(later) // The remover remembers its credentials, which the earlier prompt may hold too.
	return prefix.Compare(cleanBody(earlier), cleanBody(later))
}
