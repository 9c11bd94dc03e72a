package tap

import (
	"net/netip"
	"strings"
	"testing"
)

func TestAnAppsEnvironmentLeadsToTheProxy(t *testing.T) {
	const base = "OPENAI_BASE_URL=http://127.0.0.1:9/v1"
	for _, c := range []struct {
		listening string
		set       map[string]string
		want      string
	}{
		{"127.0.0.1:9", nil, base},
		{"[::]:9", map[string]string{"NO_PROXY": "a"}, base},
		{"[::1]:9", nil, "OPENAI_BASE_URL=http://[::1]:9/v1"},
		{"0.0.0.0:9", map[string]string{"http_proxy": "p"}, base + " NO_PROXY=127.0.0.1 no_proxy=127.0.0.1"},
		{"127.0.0.1:9", map[string]string{"ALL_PROXY": "p", "no_proxy": "a"},
			base + " NO_PROXY=a,127.0.0.1 no_proxy=a,127.0.0.1"},
		{"127.0.0.1:9", map[string]string{"HTTP_PROXY": "p", "NO_PROXY": "*", "no_proxy": "127.0.0.1"}, base},
	} {
		proxy, err := New(Options{Upstream: "localhost:8080", Getenv: func(name string) string { return c.set[name] }})
		if err != nil {
			t.Fatal(err)
		}
		variables, err := proxy.Environment(netip.MustParseAddrPort(c.listening), nil)
		if got := strings.Join(variables, " "); got != c.want || err != nil {
			t.Errorf("%s, %v: %s, %v", c.listening, c.set, got, err)
		}
	}
}
