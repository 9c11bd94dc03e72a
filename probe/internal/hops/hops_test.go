package hops

import (
	"fmt"
	"strings"
	"testing"
)

func describe(headers map[string]string) string {
	var seen []string
	for _, hop := range Seen("", headers) {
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
		{"x-vercel-id", "1", "Vercel in x-vercel-id"},
		{"x-vercel-ai-ui-message-stream", "v1", ""},
		{"x-vercel-ai-data-stream", "v1", ""},
		{"apigw-requestid", "1", "AWS API Gateway in apigw-requestid"},
		{"ocp-apim-apiid", "private", "Azure API Management in ocp-apim-apiid"},
		{"apim-request-id", "1", ""}, // Azure OpenAI's own
		{"server", "Microsoft-Azure-Application-Gateway/v2", "Azure Application Gateway in server"},
		{"server", "Microsoft-IIS/10.0", "IIS in server"},
		{"x-powered-by", "ASP.NET, ARR/3.0", "IIS in x-powered-by"},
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

func TestAHostNameCanShowAHop(t *testing.T) {
	seen := Seen("https://Mine.azure-api.net/openai", nil)
	if len(seen) != 1 || seen[0].Name != "Azure API Management" || seen[0].Header != "host" {
		t.Errorf("%+v", seen)
	}
}
