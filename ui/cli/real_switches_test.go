package cli

import (
	"strings"
	"testing"
)

func TestRealExactCounts(t *testing.T) {
	llama, ollama := needs(t, "REAL_DIRECT_URL"), needs(t, "REAL_OLLAMA_URL")
	for _, c := range []struct {
		provider, url string
		isIgnored     bool
	}{
		{"", llama, false},
		{"llama.cpp", llama, false},
		{"llama.cpp", llama + "/v1/completions", false},
		{"ollama", ollama, false},
		{"ollama", ollama + "/v1", false},
		{"", ollama + "/api/generate", false},
		{"", ollama, true},
		{"vllm", llama, true},
	} {
		ask := []string{"ask", "Hi", "--provider", c.provider, "--url", c.url, "--max-tokens", "30", "--exact-counts"}
		r := reportOf(t, ask...)
		near(t, "N", r.Tokens.Output, 30, 0)
		// There is a remark if even one chunk comes without the server's count.
		remarks := strings.Join(r.Remarks, "\n")
		if strings.Contains(remarks, "the server ignored") != c.isIgnored || !c.isIgnored && remarks != "" {
			t.Errorf("%s %s: the remarks are %q", c.provider, c.url, remarks)
		}
	}
}

func TestRealReasoningOff(t *testing.T) {
	llama, ollama := needs(t, "REAL_DIRECT_URL"), needs(t, "REAL_OLLAMA_URL")
	for _, url := range []string{
		llama, llama + "/v1/responses", llama + "/v1/messages", ollama + "/v1", ollama + "/api/chat",
	} {
		r := reportOf(t, "ask", "Hi", "--url", url, "--max-tokens", "20", "--no-reasoning")
		if r.Reasoning != "" || !strings.Contains(r.Answer, "quick brown fox") {
			t.Errorf("%s: reasoning %q, answer %q", url, r.Reasoning, r.Answer)
		}
	}
}

// The model's </think> is a token with no text, which only the server can count.
func TestRealExactCountsSeeATokenWithNoText(t *testing.T) {
	ask := []string{"ask", "Hi", "--url", needs(t, "REAL_DIRECT_URL"), "--max-tokens", "30", "--reasoning"}
	r := reportOf(t, append(ask, "--exact-counts")...)
	total := 0
	for i := range r.Counts.Events {
		event := r.Event(i)
		if total += event.Tokens; event.Estimated {
			t.Errorf("%+v is an estimate", event)
		}
	}
	if total != 30 || r.Counts.MultiTokenEvents != 1 {
		t.Errorf("the chunks have %d tokens, and %d have several", total, r.Counts.MultiTokenEvents)
	}
}
