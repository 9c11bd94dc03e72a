package client

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// A provider is a preset for one vendor or engine.
type provider struct {
	name    string
	url     string // "" if every customer has their own
	dialect string // openai-chat if ""

	// keyVariable is only ever sent to these hosts, over TLS. A * stands for one label.
	keyVariable string
	hosts       []string // besides that of url
	// overridingVariable comes before keyVariable, as it does in the vendor's own SDK.
	overridingVariable string

	base      string // added to a bare host, instead of the dialect's own
	keyHeader string // instead of the dialect's own
	patch     string // a JSON object, merged into each request
	flavour   wire.Flavour

	// counts has, for each dialect in which it can be done, the patch that asks for a token count in each event.
	counts map[string]string
}

const (
	completionLimitField = "max_completion_tokens"
	countsUnasked        = "{}" // the patch for a dialect whose events always have their counts

	// Qwen's chat templates read the first switch; DeepSeek's and Granite's read the second.
	templateOn  = `"chat_template_kwargs":{"enable_thinking":true,"thinking":true}`
	templateOff = `"chat_template_kwargs":{"enable_thinking":false,"thinking":false}`
)

var (
	templateFlavour = wire.Flavour{Reasoning: `{` + templateOn + `}`, NoReasoning: `{` + templateOff + `}`}
	enabledFlavour  = wire.Flavour{
		Reasoning: `{"reasoning":{"enabled":true}}`, NoReasoning: `{"reasoning":{"enabled":false}}`,
	}
)

var providers = []provider{
	{
		name: "openai", url: "https://api.openai.com", keyVariable: "OPENAI_API_KEY",
		flavour: wire.Flavour{LimitField: completionLimitField},
	},
	{name: "anthropic", url: "https://api.anthropic.com", dialect: "anthropic", keyVariable: "ANTHROPIC_API_KEY"},
	{
		name: "gemini", url: "https://generativelanguage.googleapis.com", dialect: "gemini",
		keyVariable: "GEMINI_API_KEY", overridingVariable: "GOOGLE_API_KEY",
	},
	{
		name: "bedrock", url: "https://bedrock-runtime.us-east-1.amazonaws.com", dialect: "bedrock",
		keyVariable: "AWS_BEARER_TOKEN_BEDROCK", hosts: []string{"bedrock-runtime.[a-z][a-z]-*-[0-9].amazonaws.com"},
	},
	{name: "cohere", url: "https://api.cohere.com", dialect: "cohere", keyVariable: "CO_API_KEY"},
	{
		name: "azure", keyVariable: "AZURE_OPENAI_API_KEY", base: "/openai/v1", keyHeader: "api-key",
		hosts:   []string{"*.openai.azure.com", "*.cognitiveservices.azure.com", "*.services.ai.azure.com"},
		flavour: wire.Flavour{LimitField: completionLimitField},
	},
	{
		name: "openrouter", url: "https://openrouter.ai", base: "/api/v1", keyVariable: "OPENROUTER_API_KEY",
		flavour: enabledFlavour,
	},
	{
		name: "groq", url: "https://api.groq.com", base: "/openai/v1", keyVariable: "GROQ_API_KEY",
		// Its models reason unasked, and no one reasoning_effort is valid for them all.
		flavour: wire.Flavour{LimitField: completionLimitField, Reasoning: `{"include_reasoning":true}`},
	},
	{
		name: "deepseek", url: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY",
		flavour: wire.Flavour{
			Reasoning: `{"thinking":{"type":"enabled"}}`, NoReasoning: `{"thinking":{"type":"disabled"}}`,
		},
	},
	{
		name: "mistral", url: "https://api.mistral.ai", keyVariable: "MISTRAL_API_KEY",
		flavour: wire.Flavour{Reasoning: `{"reasoning_effort":"high"}`, NoUsageOption: true},
	},
	{
		name: "xai", url: "https://api.x.ai", keyVariable: "XAI_API_KEY",
		flavour: wire.Flavour{Reasoning: `{"reasoning_effort":"high"}`},
	},
	{
		name: "together", url: "https://api.together.ai", keyVariable: "TOGETHER_API_KEY",
		hosts:   []string{"api.together.xyz"},
		flavour: enabledFlavour,
	},
	{
		name: "cerebras", url: "https://api.cerebras.ai", keyVariable: "CEREBRAS_API_KEY",
		flavour: wire.Flavour{LimitField: completionLimitField},
	},
	{name: "vllm", url: "http://localhost:8000", flavour: templateFlavour, counts: inOpenAI(wire.AskRunningUsage)},
	{name: "sglang", url: "http://localhost:30000", flavour: templateFlavour, counts: inOpenAI(wire.AskRunningUsage)},
	{
		name: "llama.cpp", url: "http://localhost:8080", flavour: templateFlavour,
		counts: map[string]string{
			"openai-chat": wire.AskTimings, "openai-completions": wire.AskTimings, "llama.cpp": countsUnasked,
		},
	},
	{name: "lmstudio", url: "http://localhost:1234"},
	{
		name: "ollama", url: "http://localhost:11434", dialect: "ollama",
		counts: map[string]string{"ollama": wire.AskLogprobs, "openai-chat": wire.AskLogprobs},
	},
}

// anyServer asks in each of the ways that self-hosted engines know. It asks for log probabilities only where the
// dialect shows that the server is Ollama, since they would slow the others, which have a cheaper way to count.
var anyServer = provider{
	flavour: wire.Flavour{
		Reasoning:   `{"reasoning_effort":"medium",` + templateOn + `}`,
		NoReasoning: `{"reasoning_effort":"none",` + templateOff + `}`,
	},
	counts: map[string]string{
		"openai-chat": timingsAndUsage, "openai-completions": timingsAndUsage, "ollama": wire.AskLogprobs,
		"llama.cpp": countsUnasked,
	},
}

var timingsAndUsage = merge(wire.AskTimings, gjson.Parse(wire.AskRunningUsage))

// inOpenAI gives one patch for both of the dialects that an engine takes it in.
func inOpenAI(patch string) map[string]string {
	return map[string]string{"openai-chat": patch, "openai-completions": patch}
}

// Providers lists the presets.
func Providers() []string {
	names := make([]string, len(providers))
	for i, p := range providers {
		names[i] = p.name
	}
	return names
}

func providerNamed(name string) (provider, error) {
	plain := strings.NewReplacer(".", "", "-", "", " ", "", "_", "")
	for _, p := range providers {
		if strings.EqualFold(plain.Replace(p.name), plain.Replace(name)) {
			return p, nil
		}
	}
	return provider{}, fmt.Errorf("unknown provider %q: choose from %s", name, strings.Join(Providers(), ", "))
}

// vendorOf returns the vendor whose own host an address is, or anyServer.
func vendorOf(address *url.URL) provider {
	if address.Scheme != "https" || address.Port() != "" && address.Port() != "443" {
		return anyServer
	}
	host := strings.ToLower(address.Hostname())
	for _, p := range providers {
		if p.url == "https://"+host {
			return p
		}
		if slices.ContainsFunc(p.hosts, func(pattern string) bool { return matchesHost(pattern, host) }) {
			return p
		}
	}
	return anyServer
}

// matchesHost compares host names as paths, so that a * in the pattern cannot match across a dot.
func matchesHost(pattern, host string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, ".", "/"), strings.ReplaceAll(host, ".", "/"))
	return matched
}
