package probe

import (
	"regexp"

	"tokbeat/probe/internal/hops"
	"tokbeat/probe/internal/secrets"
)

// requestIDName matches the headers by which vendors and proxies find a request in their logs. Most are named by the
// pattern, as x-request-id and x-amzn-requestid are. The others are listed.
var requestIDName = regexp.MustCompile(`(request|correlation|trace|generation)-?id$|^(` +
	`cf-ray|cf-aig-log-id|traceparent|x-amz-cf-id|x-azure-ref|x-cloud-trace-context|x-litellm-call-id|x-vercel-id)$`)

// isRequestID takes a header's name in lower case.
func isRequestID(name string) bool {
	return requestIDName.MatchString(name) && !secrets.NamesCredential(name)
}

// findRequestIDs never returns nil, so that the JSON has an object.
func findRequestIDs(response *Response) map[string]string {
	ids := map[string]string{}
	if response == nil {
		return ids
	}
	// A recording that an older release redacted has a hop's name in the place of some ids.
	hopNames := hops.Anonymous(response.Headers)
	for name, value := range response.Headers {
		if isRequestID(name) && value != "" && value != secrets.Removed && value != hopNames[name] {
			ids[name] = value
		}
	}
	return ids
}
