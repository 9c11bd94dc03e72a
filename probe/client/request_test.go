package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/internal/hops"
)

// keyForEveryVendor has each vendor's variable hold its own name.
func keyForEveryVendor(name string) string {
	if strings.HasPrefix(name, "TOKBEAT") || strings.Contains(strings.ToUpper(name), "PROXY") {
		return ""
	}
	return name
}

// buildRequest returns the request that would be sent, and sends nothing.
func buildRequest(t *testing.T, o Options, call Call) (*http.Request, probe.Request) {
	t.Helper()
	c, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return c.build(context.Background(), call)
}

func credentials(header http.Header) (text string) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if !probe.IsPlainHeader(name) {
			text += " " + name + ":" + header.Get(name)
		}
	}
	return text
}

func TestPresets(t *testing.T) {
	presets := map[string]struct{ url, key string }{
		"openai": {
			url: "https://api.openai.com/v1/chat/completions",
			key: "Authorization:Bearer OPENAI_API_KEY",
		},
		"anthropic": {
			url: "https://api.anthropic.com/v1/messages",
			key: "X-Api-Key:ANTHROPIC_API_KEY",
		},
		"gemini": {
			url: "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse",
			key: "X-Goog-Api-Key:GOOGLE_API_KEY",
		},
		"bedrock": {
			url: "https://bedrock-runtime.us-east-1.amazonaws.com/model/m/converse-stream",
			key: "Authorization:Bearer AWS_BEARER_TOKEN_BEDROCK",
		},
		"cohere": {
			url: "https://api.cohere.com/v2/chat",
			key: "Authorization:Bearer CO_API_KEY",
		},
		"azure": {
			url: "https://mine.openai.azure.com/openai/v1/chat/completions",
			key: "Api-Key:AZURE_OPENAI_API_KEY",
		},
		"openrouter": {
			url: "https://openrouter.ai/api/v1/chat/completions",
			key: "Authorization:Bearer OPENROUTER_API_KEY",
		},
		"groq": {
			url: "https://api.groq.com/openai/v1/chat/completions",
			key: "Authorization:Bearer GROQ_API_KEY",
		},
		"deepseek": {
			url: "https://api.deepseek.com/v1/chat/completions",
			key: "Authorization:Bearer DEEPSEEK_API_KEY",
		},
		"mistral": {
			url: "https://api.mistral.ai/v1/chat/completions",
			key: "Authorization:Bearer MISTRAL_API_KEY",
		},
		"xai": {
			url: "https://api.x.ai/v1/chat/completions",
			key: "Authorization:Bearer XAI_API_KEY",
		},
		"together": {
			url: "https://api.together.ai/v1/chat/completions",
			key: "Authorization:Bearer TOGETHER_API_KEY",
		},
		"cerebras": {
			url: "https://api.cerebras.ai/v1/chat/completions",
			key: "Authorization:Bearer CEREBRAS_API_KEY",
		},
		"vllm":      {url: "http://localhost:8000/v1/chat/completions"},
		"sglang":    {url: "http://localhost:30000/v1/chat/completions"},
		"llama.cpp": {url: "http://localhost:8080/v1/chat/completions"},
		"lmstudio":  {url: "http://localhost:1234/v1/chat/completions"},
		"ollama":    {url: "http://localhost:11434/api/chat"},
	}
	for _, name := range Providers() {
		o := Options{Provider: name, Model: "m", Getenv: keyForEveryVendor}
		if name == "azure" {
			o.URL = "mine.openai.azure.com"
		}
		request, _ := buildRequest(t, o, Call{})
		url, key := request.URL.String(), strings.TrimSpace(credentials(request.Header))
		if want := presets[name]; url != want.url || key != want.key {
			t.Errorf("%s: %s with %q", name, url, key)
		}
	}
}

func TestAVendorsKeyGoesOnlyToItsOwnHost(t *testing.T) {
	for _, o := range []Options{
		{Provider: "openai", URL: "http://127.0.0.1:1"},
		{URL: "http://api.openai.com"},
		{URL: "https://api.openai.com.example"},
		{URL: "https://api.openai.com:8443"},
		{Provider: "azure", URL: "https://openai.azure.com.example"},
		{Provider: "bedrock", URL: "https://bedrock-runtime.s3.amazonaws.com"},
		{Provider: "bedrock", URL: "https://bedrock-runtime.s3-us-west-1.amazonaws.com"},
	} {
		o.Model, o.Getenv = "m", keyForEveryVendor
		if request, _ := buildRequest(t, o, Call{}); credentials(request.Header) != "" {
			t.Errorf("%s gets%s", o.URL, credentials(request.Header))
		}
	}
	o := Options{URL: "https://bedrock-runtime.eu-central-1.amazonaws.com", Model: "arn:x/y", Getenv: keyForEveryVendor}
	request, _ := buildRequest(t, o, Call{})
	const want = "/model/arn:x%2Fy/converse-stream Authorization:Bearer AWS_BEARER_TOKEN_BEDROCK"
	if got := request.URL.EscapedPath() + credentials(request.Header); got != want {
		t.Errorf("another region: %s", got)
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range [][3]string{ // --url, --dialect, and the dialect and address that come of them
		{"localhost:8080", "", "openai-chat http://localhost:8080/v1/chat/completions"},
		{"llm.example:443", "", "openai-chat https://llm.example:443/v1/chat/completions"},
		{"llm.example:8000", "", "openai-chat http://llm.example:8000/v1/chat/completions"},
		{"192.0.2.1", "", "openai-chat http://192.0.2.1/v1/chat/completions"},
		{"gpu-box", "", "openai-chat http://gpu-box/v1/chat/completions"},
		{"llm.example", "", "openai-chat https://llm.example/v1/chat/completions"},
		{"http://h/v1/", "", "openai-chat http://h/v1/chat/completions"},
		{"http://h/gateway/v3?api-version=1", "", "openai-chat http://h/gateway/v3/chat/completions?api-version=1"},
		{"http://h/v1/chat/completions", "", "openai-chat http://h/v1/chat/completions"},
		{"http://h/v1/completions", "", "openai-completions http://h/v1/completions"},
		{"http://h/v1/responses", "", "openai-responses http://h/v1/responses"},
		{"http://h/api/generate", "", "ollama http://h/api/generate"},
		{"http://h/v2/chat", "", "cohere http://h/v2/chat"},
		{"http://h/v1", "anthropic", "anthropic http://h/v1/messages"},
		{"http://h/claude", "anthropic", "anthropic http://h/claude/v1/messages"},
		{"http://h/v1", "ollama", "ollama http://h/api/chat"},
		{"http://h/v1/models/g:streamGenerateContent", "", "gemini http://h/v1/models/g:streamGenerateContent"},
	} {
		_, sent := buildRequest(t, Options{URL: c[0], Dialect: c[1], Model: "m"}, Call{})
		if sent.Dialect+" "+sent.URL != c[2] {
			t.Errorf("%s: %s %s", c[0], sent.Dialect, sent.URL)
		}
	}
}

func TestBodies(t *testing.T) {
	const (
		model    = `"model":"m","stream":true`
		chat     = model + `,"messages":[{"role":"system","content":"S"},{"role":"user","content":"P"}]`
		usage    = `"stream_options":{"include_usage":true}`
		limit    = `"max_tokens":2000`
		newLimit = `"max_completion_tokens":2000`
		effort   = `"reasoning_effort":"medium"`
		template = `"chat_template_kwargs":{"enable_thinking":true,"thinking":true}`
		thinking = `"thinking":{"type":"enabled","budget_tokens":1024}`
		patch    = `{"options":{"seed":1},"think":null,"a.b":[1]}`
	)
	object := func(fields ...string) string { return "{" + strings.Join(fields, ",") + "}" }
	for _, c := range []struct {
		o    Options
		want string
	}{
		{Options{Provider: "openai"}, object(chat, usage, newLimit, effort)},
		{Options{Provider: "vllm"}, object(chat, usage, limit, template)},
		{Options{URL: "h"}, object(chat, usage, limit, effort, template)},
		{Options{Provider: "groq"}, object(chat, usage, newLimit, `"include_reasoning":true`)},
		{Options{URL: "api.together.xyz"}, object(chat, usage, limit, `"reasoning":{"enabled":true}`)},
		{Options{Provider: "mistral"}, object(chat, limit, `"reasoning_effort":"high"`)},
		{Options{Provider: "openai", Dialect: "openai-completions"}, object(model, `"prompt":"S\n\nP"`, usage, limit)},
		{Options{Provider: "openai", Dialect: "openai-responses"}, object(
			model,
			`"instructions":"S","input":"P","max_output_tokens":2000`,
			`"reasoning":{"effort":"medium","summary":"auto"}`,
		)},
		{Options{Provider: "anthropic"}, object(
			model, limit, thinking,
			`"system":"S","messages":[{"role":"user","content":"P"}]`,
		)},
		{Options{Provider: "gemini"}, object(
			`"contents":[{"role":"user","parts":[{"text":"P"}]}]`,
			`"systemInstruction":{"parts":[{"text":"S"}]}`,
			`"generationConfig":{"maxOutputTokens":2000,"thinkingConfig":{"includeThoughts":true}}`,
		)},
		{Options{Provider: "ollama", Body: patch}, object(chat, `"options":{"num_predict":2000,"seed":1},"a.b":[1]`)},
		{Options{Provider: "bedrock"}, object(
			`"messages":[{"role":"user","content":[{"text":"P"}]}]`,
			`"system":[{"text":"S"}],"inferenceConfig":{"maxTokens":2000}`,
			`"additionalModelRequestFields":`+object(thinking),
		)},
		{Options{Provider: "cohere"}, object(chat, limit, `"thinking":{"type":"enabled"}`)},
	} {
		c.o.Model, c.o.System, c.o.MaxTokens, c.o.Reasoning, c.o.Getenv = "m", "S", 2000, true, keyForEveryVendor
		_, sent := buildRequest(t, c.o, Call{Prompt: "P"})
		var got, want map[string]any
		err := errors.Join(json.Unmarshal([]byte(sent.Body), &got), json.Unmarshal([]byte(c.want), &want))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", c.o.Provider, sent.Body, c.want)
		}
		if prompt := PromptOf(sent); !strings.HasSuffix(prompt, "P") {
			t.Errorf("%s: the prompt reads back as %q", sent.Dialect, prompt)
		}
	}
}

func TestClaudeIsAskedToThinkAsItsVersionRequires(t *testing.T) {
	for want, models := range map[string][]string{
		`"thinking":{"type":"enabled","budget_tokens":1024}`: {
			"claude-3-7-sonnet-20250219",
			"claude-sonnet-4-20250514",
			"claude-opus-4-1",
			"us.anthropic.claude-haiku-4-5-20251001-v1:0",
			"qwen3",
		},
		`"thinking":{"type":"adaptive","display":"summarized"}`: {
			"claude-sonnet-4-6",
			"global.anthropic.claude-opus-4-7",
			"anthropic/claude-opus-4.8",
			"claude-fable-5-1",
			"claude-mythos-preview",
		},
	} {
		for _, model := range models {
			for _, provider := range []string{"anthropic", "bedrock"} {
				o := Options{Provider: provider, Model: model, Reasoning: true, Getenv: keyForEveryVendor}
				_, sent := buildRequest(t, o, Call{})
				if !strings.Contains(sent.Body, want) {
					t.Errorf("%s at %s: %s", model, provider, sent.Body)
				}
			}
		}
	}
}

func TestBadOptionsNameTheCauseAndNoKey(t *testing.T) {
	for want, o := range map[string]Options{
		"no endpoint":                {},
		"set ANTHROPIC_API_KEY":      {Provider: "anthropic"},
		"needs --url":                {Provider: "azure"},
		"unknown provider":           {Provider: "x"},
		"not an http or https URL":   {URL: "ftp://u:sk-secret@h"},
		"header 1 is not":            {URL: "h", Headers: []string{"Bearer sk-secret"}},
		"give its name, not the key": {URL: "h", KeyVariable: "sk-secret"},
		"MY_KEY is not set":          {URL: "h", KeyVariable: "MY_KEY"},
		"must be a JSON object":      {URL: "h", Body: "[1]"},
		"--cacert":                   {URL: "h", Network: Network{CACert: "missing.pem"}},
	} {
		_, err := New(o)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "sk-secret") {
			t.Errorf("want %q: %v", want, err)
		}
	}
}

func TestAskingAsABrowser(t *testing.T) {
	for _, c := range []struct {
		options Options
		call    Call
		want    string
	}{
		{Options{}, Call{}, "identity"},
		{Options{Browser: true}, Call{}, "gzip, deflate, br, zstd"},
		{Options{Browser: true, Headers: []string{"accept-encoding: br"}}, Call{}, "br"},
		{Options{Browser: true}, Call{AcceptEncoding: "identity"}, "identity"},
	} {
		c.options.URL, c.options.Model = "localhost:1", "m"
		request, described := buildRequest(t, c.options, c.call)
		if request.Header.Get("Accept-Encoding") != c.want || described.Headers["accept-encoding"] != c.want {
			t.Errorf("%v, want %q", request.Header, c.want)
		}
	}
}

func TestAdviceKnowsEveryHostedPreset(t *testing.T) {
	for _, p := range providers {
		if p.url != "" && hops.IsVendor(p.url) != (p.keyVariable != "") {
			t.Errorf("%s is missing from the vendors' hosts, or is among them wrongly", p.url)
		}
	}
}
