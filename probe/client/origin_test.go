package client

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestOrigin(t *testing.T) {
	for _, c := range []struct{ provider, url, want string }{
		{"", "", ""},
		{"nobody", "host", ""},
		{"", "u:p@Host/v1?key=k", "http://host:80"},
		{"", "[::1]:8080", "http://[::1]:8080"},
		{"openai", "", "https://api.openai.com:443"},
		{"openai", "http://api.openai.com", "http://api.openai.com:80"},
	} {
		if got := (Options{Provider: c.provider, URL: c.url}).Origin(); got != c.want {
			t.Errorf("%s %s: %q, want %q", c.provider, c.url, got, c.want)
		}
	}
}

func TestOptionsWithoutCredentials(t *testing.T) {
	given := Options{
		URL: "host", KeyVariable: "MINE", Headers: []string{"X-Key: k", "User-Agent: me"},
		Body:   `{"api_key":"k","temperature":0}`,
		Getenv: func(name string) string { return map[string]string{"MINE": "m", "TOKBEAT_API_KEY": "t"}[name] },
	}
	o := given.WithoutCredentials()
	request, described := buildRequest(t, o, Call{})
	if sent := credentials(request.Header); sent != "" || request.UserAgent() != "me" || len(given.Headers) != 2 {
		t.Errorf("headers: %v", request.Header)
	}
	if got := gjson.Get(described.Body, "[api_key,temperature]").Raw; got != `["REMOVED",0]` {
		t.Errorf("body: %s", described.Body)
	}
	o.URL = "api.openai.com"
	if _, err := New(o); err == nil {
		t.Error("TOKBEAT_API_KEY stood in for the vendor's key")
	}
	o.Getenv = keyForEveryVendor
	if request, _ := buildRequest(t, o, Call{}); credentials(request.Header) != " Authorization:Bearer OPENAI_API_KEY" {
		t.Errorf("at the vendor: %v", request.Header)
	}
}
