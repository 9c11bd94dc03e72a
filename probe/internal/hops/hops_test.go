package hops

import (
	"fmt"
	"strings"
	"testing"
)

func describe(headers map[string]string) string {
	var seen []string
	for _, hop := range Seen(headers) {
		seen = append(seen, hop.Name+" in "+hop.Header)
	}
	return strings.Join(seen, ", ")
}

func TestSeen(t *testing.T) {
	for _, c := range []struct{ header, value, want string }{
		{"server", "openresty/1.21.4", "nginx in server"},
		{"server", "Caddy, llama.cpp", "Caddy in server"},
		{"server", "Apache/2.4.72 (Debian)", "Apache in server"},
		{"server", "Apache-Coyote/1.1", ""},
		{"server", "istio-envoy", "Envoy in server"},
		{"server", "Werkzeug/3.0 Python/3.12", "Python in server"},
		{"server", "llama.cpp", ""},
		{"server", "expressway", ""},
		{"via", "1.1 private.cloudfront.net (CloudFront), 1.1 kong/3.9", "CloudFront in via, Kong in via"},
		{"via", "1.1 private.nginx.example:8080", "an unnamed proxy in via"},
		{"x-powered-by", "Next.js", "Next.js in x-powered-by"},
		{"x-envoy-upstream-service-time", "12", "Envoy in x-envoy-upstream-service-time"},
		{"x-litellm-model-api-base", "https://private.example", "LiteLLM in x-litellm-model-api-base"},
		{"llm_provider-cf-ray", "1", ""}, // LiteLLM passes the vendor's headers on under this prefix
		{"cf-ray", "1", "Cloudflare in cf-ray"},
		{"x-varnished", "1", ""},
		{"x-note", "nginx", ""},
	} {
		headers := map[string]string{c.header: c.value}
		anonymous := Anonymous(headers)
		got, kept := describe(headers), describe(anonymous)
		if got != c.want || kept != c.want || strings.Contains(fmt.Sprint(anonymous), "private") {
			t.Errorf("%s: %s shows %q, and as %v shows %q; want %q", c.header, c.value, got, anonymous, kept, c.want)
		}
	}
}

func TestIsVendor(t *testing.T) {
	for address, want := range map[string]bool{
		"https://API.OpenAI.com/v1":                             true,
		"https://mine.openai.azure.com/openai":                  true,
		"https://europe-west4-aiplatform.googleapis.com/v1":     true,
		"https://bedrock-runtime.eu-west-1.amazonaws.com/model": true,
		"https://ec2-1-2-3-4.compute.amazonaws.com":             false,
		"https://api.openai.com.example/v1":                     false,
		"https://myopenrouter.ai":                               false,
		"http://localhost:8080":                                 false,
		"://":                                                   false,
		"":                                                      false,
	} {
		if IsVendor(address) != want {
			t.Errorf("%q is not %v", address, want)
		}
	}
}
