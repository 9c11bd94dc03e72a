package capture

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// otherMessageID matches a bare UUID, which LangGraph gives to the messages that no model wrote.
var otherMessageID = regexp.MustCompile(`^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$`)

// langChainFields returns a chunk's fields, which LangChain's own JSON has one level down.
func langChainFields(chunk gjson.Result) gjson.Result {
	if chunk.Get("lc").Exists() {
		return chunk.Get("kwargs")
	}
	return chunk
}

// isLangChainChunk leaves out the messages that are printed in the same way: a user's, a tool's, and a whole reply.
func isLangChainChunk(object gjson.Result) bool {
	fields := langChainFields(object)
	id := fields.Get("id").Str
	hasRunID := strings.HasPrefix(id, "run-") || strings.HasPrefix(id, "lc_run-") // Old versions print nothing more.
	isMessage := hasRunID || fields.Get("response_metadata").IsObject() || fields.Get("additional_kwargs").IsObject()
	isOther := otherMessageID.MatchString(id) || fields.Get("tool_call_id").Exists() ||
		fields.Get("response_metadata.token_usage").Exists() || fields.Get("type").Str == "human"
	return fields.Get("content").Exists() && isMessage && !isOther
}

// eventOfLangChainChunk writes the chat event that says the same as a chunk of any vendor's model.
func eventOfLangChainChunk(chunk gjson.Result) string {
	chunk = langChainFields(chunk)
	event := `{"choices":[{"delta":{}}]}`
	set := func(path string, value gjson.Result) {
		if value.Type != gjson.Null && value.Raw != `""` {
			event, _ = sjson.SetRaw(event, path, value.Raw) // It fails only for a bad path.
		}
	}
	joined := func(path string) gjson.Result {
		var text strings.Builder
		for _, part := range chunk.Get(path).Array() {
			text.WriteString(part.Str)
		}
		return gjson.ParseBytes(gjson.AppendJSONString(nil, text.String()))
	}
	const delta = "choices.0.delta."
	set("id", chunk.Get("id"))
	set(delta+"content", joined("content"))
	set(delta+"content", joined("content.#.text"))
	for _, path := range []string{"additional_kwargs.reasoning_content", "content.#.thinking", "content.#.reasoning"} {
		set(delta+"reasoning_content", joined(path))
	}
	const calls = `tool_call_chunks.#.{index,id,"function":{name,"arguments":args}}`
	if chunk.Get("tool_call_chunks.0").Exists() {
		set(delta+"tool_calls", chunk.Get(calls))
	}
	metadata := chunk.Get("response_metadata")
	for _, name := range []string{"finish_reason", "stop_reason", "done_reason"} {
		set("choices.0.finish_reason", metadata.Get(name))
	}
	set("model", gjson.Parse(cmp.Or(metadata.Get("model_name").Raw, metadata.Get("model").Raw)))
	// LangChain adds up the counts of all chunks. One that counts the prompt too and has no text is the whole count.
	usage, hasText := chunk.Get("usage_metadata"), gjson.Get(event, delta+"content").Exists()
	if usage.Get("input_tokens").Int() > 0 && usage.Get("output_tokens").Int() > 1 && !hasText {
		set("usage.prompt_tokens", usage.Get("input_tokens"))
		set("usage.completion_tokens", usage.Get("output_tokens"))
		set("usage.completion_tokens_details.reasoning_tokens", usage.Get("output_token_details.reasoning"))
	}
	return event
}
