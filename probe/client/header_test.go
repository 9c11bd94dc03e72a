package client

import (
	"maps"
	"testing"

	"tokbeat/probe"
)

func TestDeliveryHeaders(t *testing.T) {
	type headers = map[string]string
	for name, c := range map[string]struct{ request, response, want headers }{
		"none": {},
		"a browser's": {
			request:  headers{"accept-encoding": "gzip, br", "accept": "*/*", "host": "app.test", "cookie": "a=b"},
			response: headers{"content-encoding": "br"},
			want:     headers{"accept-encoding": "gzip, br", "accept": "*/*"},
		},
		"shown only by the response": {
			response: headers{"content-encoding": "gzip"}, want: headers{"accept-encoding": "gzip"},
		},
		"unusable": {request: headers{"accept": "a\r\nHost: b", "anthropic-beta": "REMOVED"}},
	} {
		trace := probe.Trace{Response: &probe.Response{Headers: c.response}}
		trace.Header.Request.Headers = c.request
		if got := DeliveryHeaders(trace); !maps.Equal(got, c.want) {
			t.Errorf("%s: %v", name, got)
		}
	}
}
