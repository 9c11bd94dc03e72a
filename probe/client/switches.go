package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe/internal/wire"
)

// leastReasoning lists the models that refuse their dialect's way of switching reasoning off, each with the least
// reasoning that it accepts. The first match counts.
var leastReasoning = []struct {
	dialect string
	models  *regexp.Regexp
	patch   string
}{
	{"anthropic", regexp.MustCompile(`claude-sonnet-(5[-.][5-9]|[6-9])`), `{"thinking":{"type":"between_tools"}}`},
	{
		"anthropic", regexp.MustCompile(`claude-(fable|mythos|opus-(5[-.][5-9]|[6-9]))`),
		`{"output_config":{"effort":"low"}}`,
	},
	{"gemini", regexp.MustCompile(`gemini-2\.5-pro`), geminiThinking(`"thinkingBudget":128`)},
	{
		"gemini", regexp.MustCompile(`gemini-(3(\.[1-6])?-flash|([3-9].*-)?flash-lite)`),
		geminiThinking(`"thinkingLevel":"minimal"`),
	},
	{"gemini", regexp.MustCompile(`gemini-([3-9]|(pro|flash)-latest)`), geminiThinking(`"thinkingLevel":"low"`)},
}

func geminiThinking(field string) string {
	return `{"generationConfig":{"thinkingConfig":{` + field + `}}}`
}

// noReasoningPatch returns what NoReasoning adds to a request, and whether that only lessens the reasoning.
func (e endpoint) noReasoningPatch(model string) (patch string, onlyLessens bool) {
	for _, least := range leastReasoning {
		if least.dialect == e.dialect.Name && least.models.MatchString(model) {
			return least.patch, true
		}
	}
	if e.dialect.Name == wire.DefaultDialect {
		return cmp.Or(e.provider.flavour.NoReasoning, e.dialect.NoReasoning), false
	}
	return e.dialect.NoReasoning, false
}

// checkNoReasoning says why the endpoint cannot do as NoReasoning asks.
func checkNoReasoning(o Options, e endpoint) error {
	switch {
	case o.NoReasoning && o.Reasoning:
		return errors.New("give --reasoning or --no-reasoning, and not both")
	case o.NoReasoning && e.dialect.NoReasoning == "":
		const none = "the %s dialect has no one way to switch reasoning off; give the model's own with --body"
		return fmt.Errorf(none, e.dialect.Name)
	}
	return nil
}

// countsPatch returns what ExactCounts adds to a request, or why the endpoint cannot do as it asks.
func countsPatch(o Options, e endpoint) (string, error) {
	if !o.ExactCounts {
		return "", nil
	}
	counts := e.provider.counts
	switch patch, can := counts[e.dialect.Name]; {
	case can:
		return patch, nil
	case counts == nil:
		const cannot = "exact counts cannot be asked of %s, only of llama.cpp, vLLM, SGLang and Ollama"
		return "", fmt.Errorf(cannot, e.provider.name)
	}
	dialects := strings.Join(slices.Sorted(maps.Keys(counts)), ", ")
	return "", fmt.Errorf("exact counts cannot be asked for in the %s dialect, only in %s", e.dialect.Name, dialects)
}
