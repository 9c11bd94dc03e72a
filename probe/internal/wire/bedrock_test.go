package wire

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestEachFamilyOnBedrockIsAskedToReasonInItsOwnWay(t *testing.T) {
	for model, want := range map[string]string{
		"us.anthropic.claude-sonnet-4-5-v1:0":                 "thinking.type",
		"arn:aws:bedrock:x:1:application-inference-profile/a": "thinking.type",
		"openai.gpt-oss-120b-1:0":                             "reasoning_effort",
		"us.openai.gpt-5":                                     "reasoning.effort",
		"us.amazon.nova-2-lite-v1:0":                          "reasoningConfig.type",
		"qwen.qwen3-32b-v1:0":                                 "reasoningConfig.type",
	} {
		fields := gjson.Get(bedrock.Body(Prompt{Model: model, Reasoning: true}), "additionalModelRequestFields")
		if !fields.Get(want).Exists() || len(fields.Map()) != 1 {
			t.Errorf("%s is sent %s", model, fields.Raw)
		}
	}
}
