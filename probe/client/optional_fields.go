package client

import (
	"regexp"

	"github.com/tidwall/gjson"
)

// optionalFields are those that tokbeat adds to a request, and does without once the server has rejected them.
var optionalFields = [...]struct {
	name      string
	complaint *regexp.Regexp // matches the server's error
	isSwitch  bool           // tokbeat adds it only for Reasoning and NoReasoning, so any other is the user's own
}{
	{"stream_options", regexp.MustCompile(`stream_options|include_usage`), false},
	templateField: {"chat_template_kwargs", regexp.MustCompile(`chat_template`), true},
}

// templateField is the index of the field that vLLM rejects for a model with Mistral's own tokenizer.
const templateField = 1

// reasoningPatch returns what the options' choice of reasoning adds to the dialect's request.
func (c *Client) reasoningPatch() (patch string) {
	switch isMistral := c.rejected[templateField].Load(); {
	case isMistral && c.options.Reasoning: // Its models know no efforts but these two.
		patch = `{"reasoning_effort":"high"}`
	case isMistral:
		patch = `{"reasoning_effort":"none"}`
	case c.options.NoReasoning:
		patch, _ = c.endpoint.noReasoningPatch(c.model)
	}
	return patch
}

// giveUpField reports whether an error is about an optional field of the request. No later request has that field.
func (c *Client) giveUpField(request, errorBody string) bool {
	for i, field := range optionalFields {
		isOptional := !field.isSwitch || c.options.Reasoning || c.options.NoReasoning
		if isOptional && gjson.Get(request, field.name).Exists() && field.complaint.MatchString(errorBody) {
			c.rejected[i].Store(true)
			return true
		}
	}
	return false
}
