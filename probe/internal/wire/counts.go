package wire

import "github.com/tidwall/gjson"

// These JSON merge patches make an engine count the tokens of each event.
const (
	AskTimings  = `{"timings_per_token":true}` // llama.cpp
	AskLogprobs = `{"logprobs":true}`          // Ollama
	// vLLM's return_token_ids would also do, but it repeats the whole prompt in the first event.
	AskRunningUsage = `{"stream_options":{"include_usage":true,"continuous_usage_stats":true}}`
)

// AsksForCounts reports whether a request's body has one of those patches in it.
func AsksForCounts(body string) bool {
	for _, field := range []string{"timings_per_token", "logprobs", "stream_options.continuous_usage_stats"} {
		if gjson.Get(body, field).Type == gjson.True {
			return true
		}
	}
	return false
}
