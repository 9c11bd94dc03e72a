package capture

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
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
		e.text, e.mayBeWhole = eventOfLangChainChunk(part), true
	case kind == "" && isDelta(part.Get("delta")):
		e.text = `{"choices":[` + e.text + `]}`
	case part.Get("index").Exists() && part.Get("function").IsObject():
		e.text = `{"choices":[{"delta":{"tool_calls":[` + e.text + `]}}]}`
	case isDelta(part) && cmp.Or(part.Get("role").Str, "assistant") == "assistant":
		// Any program may have an object with only a field called content, so resolveParts has the last word.
		e.isBareDelta, e.mayBeWhole = true, true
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
