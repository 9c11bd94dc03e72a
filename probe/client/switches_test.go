package client

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// checkSwitch builds a request, and wants either some fields in its body or an error with some words.
func checkSwitch(t *testing.T, o Options, fields, want string) {
	t.Helper()
	o.Model, o.Getenv = "m", keyForEveryVendor
	if _, err := New(o); err != nil {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%s %s: %v, want %s", o.Provider, o.URL, err, want)
		}
		return
	}
	_, request := buildRequest(t, o, Call{Prompt: "Hi"})
	if got := gjson.Get(request.Body, "{"+fields+"}").Raw; got != want {
		t.Errorf("%s %s: %s, want %s", o.Provider, o.URL, got, want)
	}
}

func TestExactCounts(t *testing.T) {
	const fields = "timings_per_token,stream_options.continuous_usage_stats,logprobs"
	for _, c := range []struct{ provider, url, want string }{
		{"llama.cpp", "", `{"timings_per_token":true}`},
		{"llama.cpp", "host/v1/completions", `{"timings_per_token":true}`},
		{"vllm", "", `{"continuous_usage_stats":true}`},
		{"ollama", "", `{"logprobs":true}`},
		{"ollama", "host/v1", `{"logprobs":true}`},
		{"", "host", `{"timings_per_token":true,"continuous_usage_stats":true}`},
		{"", "host/api/generate", `{"logprobs":true}`},
		{"openai", "", "cannot be asked of openai, only of llama.cpp, vLLM and Ollama"},
		{"", "api.anthropic.com", "cannot be asked of anthropic"},
		{"llama.cpp", "host/v1/messages", "in the anthropic dialect, only in llama.cpp, openai-chat"},
		{"ollama", "host/v1/completions", "in the openai-completions dialect, only in ollama, openai-chat"},
	} {
		checkSwitch(t, Options{Provider: c.provider, URL: c.url, ExactCounts: true}, fields, c.want)
	}
	checkSwitch(t, Options{URL: "host"}, fields, "{}")
	removed := Options{Provider: "ollama", ExactCounts: true, Body: `{"logprobs":null}`}
	checkSwitch(t, removed, fields, "{}")
}

func TestSwitchingReasoningOff(t *testing.T) {
	const fields = "reasoning_effort,reasoning,thinking,think,chat_template_kwargs.enable_thinking," +
		"generationConfig.thinkingConfig"
	for _, c := range []struct{ provider, url, want string }{
		{"openai", "", `{"reasoning_effort":"none"}`},
		{"openrouter", "", `{"reasoning":{"enabled":false}}`},
		{"deepseek", "", `{"thinking":{"type":"disabled"}}`},
		{"anthropic", "", `{"thinking":{"type":"disabled"}}`},
		{"cohere", "", `{"thinking":{"type":"disabled"}}`},
		{"gemini", "", `{"thinkingConfig":{"thinkingBudget":0}}`},
		{"ollama", "", `{"think":false}`},
		{"vllm", "", `{"enable_thinking":false}`},
		{"", "host", `{"reasoning_effort":"none","enable_thinking":false}`},
		{"", "host/v1/responses", `{"reasoning":{"effort":"none"}}`},
		{"", "host/v1/completions", "the openai-completions dialect has no one way"},
		{"bedrock", "", "the bedrock dialect has no one way"},
	} {
		checkSwitch(t, Options{Provider: c.provider, URL: c.url, NoReasoning: true}, fields, c.want)
	}
	checkSwitch(t, Options{URL: "host", Reasoning: true, NoReasoning: true}, fields, "not both")
}
