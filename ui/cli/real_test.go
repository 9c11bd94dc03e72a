package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/format"
)

// These run against a real llama.cpp, Ollama and nginx on loopback, which .ci/run starts.

func TestRealAskAndReplay(t *testing.T) {
	direct, secure, authority := needs(t, "REAL_DIRECT_URL"), needs(t, "REAL_TLS_URL"), needs(t, "REAL_CA_FILE")
	for name, c := range map[string]struct {
		flags []string
		proto string
	}{
		"direct":    {[]string{"--url", direct}, "HTTP/1.1"},
		"http2":     {[]string{"--url", secure, "--cacert", authority}, "HTTP/2"},
		"tls-http1": {[]string{"--url", secure, "--cacert", authority, "--http1", "--reuse"}, "HTTP/1.1"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "run.jsonl")
			ask := []string{"ask", "Hi", "--max-tokens", "60", "--reasoning", "--record", path, "--json"}
			live := tokbeat(append(ask, c.flags...)...).expect(t, 0).stdout
			r := decode[*probe.Report](t, live)
			near(t, "N", r.Tokens.Output, 60, 0)
			reasonedFirst := r.Reasoning != "" && r.Metrics.FirstAnswer.Value > r.Metrics.TTFT.Value
			if r.Tokens.Output.Source != probe.SourceServer || !reasonedFirst {
				t.Errorf("N %+v, reasoning %q, metrics %+v", r.Tokens.Output, r.Reasoning, r.Metrics)
			}
			if !strings.Contains(readFile(t, path), `"proto":"`+c.proto+`"`) {
				t.Errorf("the protocol is not %s", c.proto)
			}
			if replayed := tokbeat("replay", path, "--json").expect(t, 0).stdout; replayed != live {
				t.Errorf("the replay's report differs from the live one:\n%s\n%s", replayed, live)
			}
		})
	}
}

func TestRealDialects(t *testing.T) {
	llama, ollama := needs(t, "REAL_DIRECT_URL"), needs(t, "REAL_OLLAMA_URL")
	for _, c := range []struct {
		url, dialect  string
		hasServerTPOT bool
	}{
		{llama + "/v1/chat/completions", "openai-chat", true},
		{llama + "/v1/completions", "openai-completions", true},
		{llama + "/completion", "llama.cpp", true},
		{llama + "/v1/responses", "openai-responses", false},
		{llama + "/v1/messages", "anthropic", false},
		{ollama + "/api/chat", "ollama", true},
		{ollama + "/api/generate", "ollama", true},
		{ollama + "/v1", "openai-chat", false},
	} {
		t.Run(c.dialect+filepath.Base(c.url), func(t *testing.T) {
			r := reportOf(t, "ask", "Tell me a story", "--url", c.url, "--max-tokens", "80")
			near(t, "N", r.Tokens.Output, 80, 0)
			serverTPOT := format.OrReason(r.Server.TPOT, format.Time)
			t.Logf("client's TPOT %s, server's %s", format.Time(r.Metrics.TPOT), serverTPOT)
			hasServerCounts := r.Tokens.Output.Source == probe.SourceServer && r.Tokens.Input.Known
			if r.Dialect != c.dialect || !hasServerCounts || !strings.Contains(r.Answer, "quick brown fox") {
				t.Errorf("%s, %+v, %q", r.Dialect, r.Tokens, r.Answer)
			}
			if c.hasServerTPOT {
				near(t, "server's TPOT", r.Server.TPOT, r.Metrics.TPOT.Value, r.Metrics.TPOT.Value/2)
			}
		})
	}
}

func TestRealProxies(t *testing.T) {
	ask := func(variable string, more ...string) *probe.Report {
		args := []string{"ask", "Hi", "--url", needs(t, variable), "--max-tokens", "150"}
		return reportOf(t, append(args, more...)...)
	}
	bursty, _ := ask("REAL_BUFFERED_URL").Finding("bursty")
	if !strings.Contains(bursty.Evidence, "about 4 KB each time") {
		t.Errorf("the 4 KB proxy: %+v", bursty)
	}
	if ids := findingIDs(ask("REAL_GZIP_URL", "-H", "Accept-Encoding: gzip")); ids != "buffered,compressed" {
		t.Errorf("the gzip proxy: %s", ids)
	}
	if r := ask("REAL_PASS_URL"); hasAnyFinding(r, "bursty", "buffered", "compressed") {
		t.Errorf("the pass-through proxy: %s", findingIDs(r))
	}
}

func TestRealCompressionHoldsARequestThatIsSentAgain(t *testing.T) {
	gzip, cured, file := needs(t, "REAL_GZIP_URL"), needs(t, "REAL_PASS_URL"), filepath.Join(t.TempDir(), "app.jsonl")
	tokbeat("ask", "Hi", "--url", gzip, "--max-tokens", "150", "--browser", "--record", file).expect(t, 0)
	tokbeat("ask", "--from", file, "--url", gzip, "--fail-on", "buffered").expect(t, 3, "buffered was found")
	tokbeat("compare", file, gzip, "--slo", "gap=1m").expect(t, 3, "B: gap is unknown (the reply was buffered)")
	tokbeat("compare", file, cured, "--slo", "gap=1m", "--fail-on", "buffered").expect(t, 0)
}

func TestRealTTFT(t *testing.T) {
	direct := needs(t, "REAL_DIRECT_URL")
	out := tokbeat("ttft", "--url", direct, "--lengths", "20,50,100", "--json").expect(t, 0, "prompt tokens in all")
	result := decode[study.WaitStudy](t, out.stdout)
	// The result is compared with the server's own timing of a long prompt, so the machine's speed does not matter.
	prompt := strings.Repeat("time year people ", 110)
	long := reportOf(t, "ask", prompt, "--url", direct, "--max-tokens", "2", "--body", `{"cache_prompt":false}`)
	want := 1000 * long.Server.Prefill.Value / long.Tokens.Input.Value
	t.Logf("%.0f ms for 1,000 prompt tokens; the server says %.0f", result.PerThousand.P50, want)
	if got := result.PerThousand.P50; !result.CacheFound || got < want/4 || got > want*4 {
		t.Errorf("cache found: %v; %v ms for 1,000 tokens, want about %v", result.CacheFound, got, want)
	}
}

func TestRealSweep(t *testing.T) {
	direct := needs(t, "REAL_DIRECT_URL")
	plan := strings.Fields("load --sweep 1,2,4,8 --requests 8 --max-tokens 60 --prompt Hi --json")
	out := tokbeat(append(plan, "--url", direct, "--metrics-url", direct)...)
	steps := decode[load.Result](t, out.expect(t, 0).stdout).Runs
	if len(steps) != 4 {
		t.Fatalf("%d steps", len(steps))
	}
	for _, step := range steps {
		t.Logf("%v: %.0f tok/s in all, %.0f for each user", step.Step, step.OutputRate.Value, step.DecodeRate.P50)
		near(t, "our total", step.OutputTotal, 8*60, 0)
		near(t, "the server's counter", step.Server.OutputTokens, 8*60, 0)
	}
	if alone, crowded := steps[0].DecodeRate.P50, steps[3].DecodeRate.P50; crowded >= alone {
		t.Errorf("each user gets %v tok/s alone and %v among eight", alone, crowded)
	}
}
