package client

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tokbeat/probe"
)

const vertexClaude = "http://h/v1/projects/p/locations/l/publishers/anthropic/models/claude-x@1:streamRawPredict"

func TestPlatformsEndpointsAreAskedAsTheyAre(t *testing.T) {
	for _, c := range [][3]string{ // --url, --dialect, and the dialect that is spoken
		{vertexClaude, "anthropic", "anthropic"},
		{vertexClaude, "", "anthropic"},
		{"http://h/v1/publishers/mistralai/models/m:streamRawPredict", "", "openai-chat"},
		{"http://h/endpoints/e/invocations", "openai-chat", "openai-chat"},
		{"http://h/endpoints/e/invocations-response-stream?alt=x", "anthropic", "anthropic"},
		{"http://h/completion", "", "llama.cpp"},
		{"http://h/v1beta/models/g:generateContent", "", "gemini"},
	} {
		_, sent := buildRequest(t, Options{URL: c[0], Dialect: c[1], Model: "m"}, Call{})
		if sent.URL != c[0] || sent.Dialect != c[2] {
			t.Errorf("%s: %s %s", c[0], sent.Dialect, sent.URL)
		}
	}
}

func TestBasesStayBases(t *testing.T) {
	for _, c := range [][3]string{ // --url, --dialect, and what is added
		{"http://h/openai/v1", "openai-chat", "/chat/completions"},
		{"http://h/anthropic", "anthropic", "/v1/messages"},
		{"http://h/llama3:8b", "openai-chat", "/chat/completions"},
		{"http://h/invocations/v1", "openai-chat", "/chat/completions"},
		{"http://h/code-completion", "openai-completions", "/completions"},
	} {
		_, sent := buildRequest(t, Options{URL: c[0], Dialect: c[1], Model: "m"}, Call{})
		if sent.URL != c[0]+c[2] {
			t.Errorf("%s: %s", c[0], sent.URL)
		}
	}
}

func TestClaudeOnVertex(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"TOKBEAT_API_KEY": "key"}[name] }
	const want = `{"stream":true,"messages":[{"role":"user","content":"P"}],"max_tokens":4096,` +
		`"anthropic_version":"vertex-2023-10-16"}`
	for _, call := range []Call{{Prompt: "P"}, {Body: want}} {
		request, sent := buildRequest(t, Options{URL: vertexClaude, Dialect: "anthropic", Getenv: getenv}, call)
		key := credentials(request.Header)
		if sent.Body != want || sent.Model != "claude-x@1" || key != " Authorization:Bearer key" {
			t.Errorf("%s, %s,%s", sent.Body, sent.Model, key)
		}
	}
	if seen := Describe(probe.Request{URL: vertexClaude}); seen.Dialect != "anthropic" || seen.Model != "claude-x@1" {
		t.Errorf("%+v", seen)
	}
}

func TestA404NamesTheWayToAskAURLAsItIs(t *testing.T) {
	o := startServer(t, "HTTP/1.1", http.NotFound)
	for path, want := range map[string]bool{"/my/model": true, "": true, "/v1/chat/completions": false} {
		remarks := ask(t.Context(), t, Options{URL: o.URL + path, Model: "m"}, nil).Remarks
		if strings.Contains(fmt.Sprint(remarks), "--exact-url") != want {
			t.Errorf("%q: %q", path, remarks)
		}
	}
}

func TestGooglesKeyComesBeforeGeminis(t *testing.T) {
	for want, set := range map[string]map[string]string{
		"first":  {"GOOGLE_API_KEY": "first", "GEMINI_API_KEY": "second"},
		"second": {"GEMINI_API_KEY": "second", "TOKBEAT_API_KEY": "third"},
	} {
		o := Options{Provider: "gemini", Model: "m", Getenv: func(name string) string { return set[name] }}
		if request, _ := buildRequest(t, o, Call{}); request.Header.Get("X-Goog-Api-Key") != want {
			t.Errorf("%v: %v", set, request.Header)
		}
	}
	o := Options{Provider: "gemini", URL: "https://gateway.example", Model: "m", Getenv: keyForEveryVendor}
	if request, _ := buildRequest(t, o, Call{}); credentials(request.Header) != "" {
		t.Errorf("another host gets%s", credentials(request.Header))
	}
}
