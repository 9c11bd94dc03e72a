package cli

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// Every request goes to loopback. Only its Host header has the name.
func TestBrowsersUnderPublicNamesAreRefused(t *testing.T) {
	const public = "rebound.example.com:8787"
	browserGet := http.Header{"User-Agent": {"Mozilla/5.0 (X11; Linux x86_64) Chrome/140"}, "Accept-Language": {"en"}}
	cases := []struct {
		who, host string
		header    http.Header
		refused   bool
	}{
		{"a page's GET", public, browserGet, true},
		{"a page's POST", public, http.Header{"Origin": {"http://" + public}}, true},
		{"a page that hides its origin", public, http.Header{"Origin": {"null"}}, true},
		{"a page that sets its agent", public, http.Header{"Accept-Language": {"*"}, "Priority": {"u=4"}}, true},
		{"a page behind TLS", public, http.Header{"Sec-Fetch-Site": {"same-origin"}}, true},
		{"a name that only starts as a local one", "localhost.example.com", browserGet, true},
		{"a name that only starts as an address", "127.0.0.1.example.com", browserGet, true},
		{"a name with the root's dot", "example.com.", browserGet, true},
		{"a name under an allowed one", "sub.dev.example.com", browserGet, true},
		{"curl", public, http.Header{"User-Agent": {"curl/8.5.0"}}, false},
		{"Node", public, http.Header{"Sec-Fetch-Mode": {"cors"}, "Accept-Language": {"*"}}, false},
		{"PowerShell", public, http.Header{"User-Agent": {"Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4"}}, false},
		{"localhost", "localhost:8787", browserGet, false},
		{"under localhost", "App.Localhost", browserGet, false},
		{"IPv4", "192.0.2.1:8787", browserGet, false},
		{"IPv6", "[::1]:8787", browserGet, false},
		{"a service", "tokbeat:8787", browserGet, false},
		{"Docker's host", "host.docker.internal:8787", browserGet, false},
		{"mDNS", "laptop.local", browserGet, false},
		{"the first allowed name", "DEV.example.com:8787", browserGet, false},
		{"the second allowed name", "other.example.com", browserGet, false},
	}
	for _, args := range [][]string{{"tap", "--url", fakeServer(t).URL}, {"serve", "testdata/format1/untimed.jsonl"}} {
		address := freeAddress(t)
		args = append(args, "--listen", address, "--allow-host", "dev.example.com")
		args = append(args, "--allow-host", "https://other.example.com:8443/")
		p := startProcess(t, "", "tokbeat", args...).awaits("until ctrl+c")
		for _, c := range cases {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/v1/models", nil)
			request.Host, request.Header = c.host, c.header
			response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			text, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			want := map[bool]int{true: http.StatusForbidden, false: http.StatusOK}[c.refused]
			if response.StatusCode != want || strings.Contains(string(text), "--allow-host") != c.refused {
				t.Errorf("%s, %s: HTTP %d, %.200s", args[0], c.who, response.StatusCode, text)
			}
		}
		p.awaits("pass --allow-host rebound.example.com").signal(os.Interrupt).exits(exitInterrupted)
	}
	tokbeat("serve", "smooth", "--allow-host", "*.example.com").expect(t, exitUsage, "one host's name")
}
