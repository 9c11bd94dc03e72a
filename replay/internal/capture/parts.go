package capture

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// deltaFields are those that the delta of an OpenAI chat event can have.
var deltaFields = []string{
	"role", "content", "refusal", "reasoning", "reasoning_content", "reasoning_details", "tool_calls", "function_call",
	"audio", "annotations", "provider_specific_fields",
}

// partFields has one field of each thing that completePart knows, so that it is spared most other objects.
var partFields = map[string]bool{
	"role": true, "content": true, "reasoning": true, "reasoning_content": true, "tool_calls": true,
	"delta": true, "function": true, "text": true, "partial_json": true, "thinking": true, "kwargs": true,
}

// completePart makes a whole event of a part that a program printed in its place, and reports whether e is one.
func (e *entry) completePart() bool {
	part := gjson.Parse(e.text)
	switch kind := part.Get("type").Str; {
	case !e.isWhole:
		return false
	case kind == "text_delta" || kind == "input_json_delta" || kind == "thinking_delta":
		e.text = `{"type":"content_block_delta","delta":` + e.text + `}`
	case isLangChainChunk(part):
		e.text = eventOfLangChainChunk(part)
	case kind == "" && isDelta(part.Get("delta")):
		e.text = `{"choices":[` + e.text + `]}`
	case part.Get("index").Exists() && part.Get("function").IsObject():
		e.text = `{"choices":[{"delta":{"tool_calls":[` + e.text + `]}}]}`
	case isDelta(part) && cmp.Or(part.Get("role").Str, "assistant") == "assistant":
		// Any program may have an object with only a field called content, so resolveParts has the last word.
		e.isBareDelta = true
		return true
	default:
		return false
	}
	e.isKnown, e.isPart = true, true
	return true
}

func isDelta(object gjson.Result) bool {
	isAllKnown := object.IsObject()
	object.ForEach(func(name, _ gjson.Result) bool {
		isAllKnown = isAllKnown && slices.Contains(deltaFields, name.Str)
		return isAllKnown
	})
	return isAllKnown
}

// langChainFields returns a chunk's fields, which LangChain's own JSON has one level down.
func langChainFields(chunk gjson.Result) gjson.Result {
	if chunk.Get("lc").Exists() {
		return chunk.Get("kwargs")
	}
	return chunk
}

func isLangChainChunk(object gjson.Result) bool {
	fields := langChainFields(object)
	isMore := fields.Get("response_metadata").IsObject() || fields.Get("additional_kwargs").IsObject()
	return isMore && fields.Get("content").Exists() || fields.Get("content").Exists() && isLangChainID(fields.Get("id").Str)
}

// isLangChainID is for older versions, which leave out every field that is empty.
func isLangChainID(id string) bool {
	return strings.HasPrefix(id, "run-") || strings.HasPrefix(id, "lc_run-")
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

// geminiName matches the fields that Google's Python SDK spells with underscores, and its API in camel case.
var geminiName = regexp.MustCompile(
	`"(\w+_token_count|usage_metadata|finish_reason|function_call|model_version|response_id|prompt_feedback)":`)

// withAPINames gives a printed event of Google's SDK the names that the API has. It leaves any other as it is.
func withAPINames(event string) string {
	if !gjson.Get(event, "candidates").Exists() {
		return event
	}
	return geminiName.ReplaceAllStringFunc(event, func(name string) string {
		words := strings.Split(name, "_")
		for i, word := range words[1:] {
			if word != "" {
				words[1+i] = strings.ToUpper(word[:1]) + word[1:]
			}
		}
		return strings.Join(words, "")
	})
}
