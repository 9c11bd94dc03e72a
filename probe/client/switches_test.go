package client

import (
	"io"
	"net/http"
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
		{"sglang", "", `{"continuous_usage_stats":true}`},
		{"ollama", "", `{"logprobs":true}`},
		{"ollama", "host/v1", `{"logprobs":true}`},
		{"", "host", `{"timings_per_token":true,"continuous_usage_stats":true}`},
		{"", "host/api/generate", `{"logprobs":true}`},
		{"openai", "", "cannot be asked of openai, only of llama.cpp, vLLM, SGLang and Ollama"},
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

func TestAModelThatCannotStopReasoningIsAskedForTheLeast(t *testing.T) {
	const fields = "{thinking.type,output_config.effort,generationConfig.thinkingConfig.thinkingBudget," +
		"generationConfig.thinkingConfig.thinkingLevel}"
	for _, c := range []struct {
		provider, model, want string
		hasRemark             bool
	}{
		{"anthropic", "claude-sonnet-4-5-20250929", `{"type":"disabled"}`, false},
		{"anthropic", "claude-opus-5", `{"type":"disabled"}`, false},
		{"anthropic", "claude-haiku-5-5", `{"type":"disabled"}`, false},
		{"anthropic", "claude-sonnet-5-5", `{"type":"between_tools"}`, true},
		{"anthropic", "claude-opus-5-5", `{"effort":"low"}`, true},
		{"anthropic", "claude-fable-5-1", `{"effort":"low"}`, true},
		{"gemini", "gemini-2.5-flash-lite", `{"thinkingBudget":0}`, false},
		{"gemini", "gemini-2.5-pro", `{"thinkingBudget":128}`, true},
		{"gemini", "gemini-3-flash-preview", `{"thinkingLevel":"minimal"}`, true},
		{"gemini", "gemini-3.5-flash-lite", `{"thinkingLevel":"minimal"}`, true},
		{"gemini", "gemini-3.7-flash", `{"thinkingLevel":"low"}`, true},
		{"gemini", "gemini-3.1-pro-preview", `{"thinkingLevel":"low"}`, true},
		{"openrouter", "google/gemini-3.7-flash", `{}`, false},
	} {
		sender, err := New(Options{Provider: c.provider, Model: c.model, NoReasoning: true, Getenv: keyForEveryVendor})
		if err != nil {
			t.Fatal(err)
		}
		got := gjson.Get(sender.Describe(Call{Prompt: "Hi"}).Body, fields).Raw
		if remarks := sender.remarks(); got != c.want || len(remarks) > 0 != c.hasRemark {
			t.Errorf("%s: %s, want %s; remarks %q", c.model, got, c.want, remarks)
		}
	}
}

func TestAServerThatRejectsTemplateSwitchesIsAskedByEffort(t *testing.T) {
	server := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		if sent, _ := io.ReadAll(r.Body); gjson.GetBytes(sent, "chat_template_kwargs").Exists() {
			http.Error(w, `{"error":"this tokenizer takes no chat_template"}`, http.StatusBadRequest)
			return
		}
		flush(w, word+done)
	})
	on, off, usersOwn := server, server, server
	on.Reasoning, off.NoReasoning, usersOwn.Body = true, true, `{"chat_template_kwargs":{}}`
	for effort, o := range map[string]Options{"high": on, "none": off} {
		r := ask(t.Context(), t, o, nil)
		sent := gjson.Get(r.Trace.Header.Request.Body, "reasoning_effort").Str
		hasRemark := strings.Contains(strings.Join(r.Remarks, "\n"), "rejected chat_template_kwargs")
		if !r.Ending.Succeeded() || sent != effort || !hasRemark {
			t.Errorf("%s: sent %q, %+v, %q", effort, sent, r.Ending, r.Remarks)
		}
	}
	if r := ask(t.Context(), t, usersOwn, nil); r.Ending.Status != http.StatusBadRequest {
		t.Errorf("the user's own field was dropped: %+v", r.Ending)
	}
}
