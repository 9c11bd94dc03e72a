package client

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tokbeat/probe/internal/wire"
)

// switchPatches returns what NoReasoning and ExactCounts add to a request, or why the endpoint cannot do as they ask.
func switchPatches(o Options, e endpoint) (patches []string, err error) {
	if o.NoReasoning {
		patch := e.dialect.NoReasoning
		if e.dialect.Name == wire.DefaultDialect {
			patch = cmp.Or(e.provider.flavour.NoReasoning, patch)
		}
		switch {
		case o.Reasoning:
			return nil, errors.New("give --reasoning or --no-reasoning, and not both")
		case patch == "":
			const none = "the %s dialect has no one way to switch reasoning off; give the model's own with --body"
			return nil, fmt.Errorf(none, e.dialect.Name)
		}
		patches = append(patches, patch)
	}
	if !o.ExactCounts {
		return patches, nil
	}
	counts := e.provider.counts
	switch patch, can := counts[e.dialect.Name]; {
	case can:
		return append(patches, patch), nil
	case counts == nil:
		const cannot = "exact counts cannot be asked of %s, only of llama.cpp, vLLM and Ollama"
		return nil, fmt.Errorf(cannot, e.provider.name)
	}
	dialects := strings.Join(slices.Sorted(maps.Keys(counts)), ", ")
	return nil, fmt.Errorf("exact counts cannot be asked for in the %s dialect, only in %s", e.dialect.Name, dialects)
}
