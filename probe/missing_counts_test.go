package probe

import (
	"strings"
	"testing"
)

func TestARequestForCountsThatTheServerIgnored(t *testing.T) {
	const (
		asks      = `{"timings_per_token":true}`
		counted   = `data: {"choices":[{"delta":{"content":"one"}}],"timings":{"predicted_n":1}}` + "\n\n"
		uncounted = `data: {"choices":[{"delta":{"content":" two"}}]}` + "\n\n"
	)
	for _, c := range []struct{ request, reply, want string }{
		{asks, counted, ""},
		{asks, "", ""},
		{`{"logprobs":false}`, uncounted, ""},
		{asks, uncounted, "the server ignored the request for a token count in each event"},
		{asks, counted + uncounted, "the server's own token count is missing from 1 of 2 chunks"},
	} {
		trace := Trace{Header: Header{Request: Request{Body: c.request}}, Reads: []Read{{Data: c.reply}}}
		got := strings.Join(Inspect(trace).Report().Remarks, "\n")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, %q: %q, want %q", c.request, c.reply, got, c.want)
		}
	}
}
