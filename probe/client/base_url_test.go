package client

import (
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
)

func variablesFor(t *testing.T, server, dialect string, others ...string) string {
	t.Helper()
	address, err := ParseURL(server)
	if err != nil {
		t.Fatal(err)
	}
	variables, err := BaseURLVariables(address, dialect, others)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, v := range variables {
		words = append(words, fmt.Sprintf("%s=%s", v.Name, v.Path))
	}
	return strings.Join(words, " ")
}

func TestAServerGetsOnlyTheVariableOfItsOwnAPI(t *testing.T) {
	for _, c := range []struct{ server, dialect, want string }{
		{"localhost:8080", "", "OPENAI_BASE_URL=/v1"},
		{"localhost:8080/v1/", "", "OPENAI_BASE_URL=/v1"},
		{"localhost:8080/v1/responses", "", "OPENAI_BASE_URL=/v1"},
		{"localhost:8080/v1/messages", "", "ANTHROPIC_BASE_URL="},
		{"localhost:8080", "anthropic", "ANTHROPIC_BASE_URL="},
		{"localhost:8080/api/chat", "", "OLLAMA_HOST="},
		{"gpu:11434", "", "OLLAMA_HOST="},
		{"gpu:11434/v1", "", "OPENAI_BASE_URL=/v1"},
		{"gpu:11434", "openai-chat", "OPENAI_BASE_URL=/v1"},
		{"gateway.example/team a/llm", "", "OPENAI_BASE_URL=/team%20a/llm"},
		{"gateway.example/v1/team/anthropic", "", "ANTHROPIC_BASE_URL=/v1/team/anthropic"},
		{"gateway.example/anthropic/v1", "", "ANTHROPIC_BASE_URL=/anthropic"},
		{"gateway.example/anthropic", "openai-chat", "OPENAI_BASE_URL=/anthropic"},
		{"api.openai.com", "", "OPENAI_BASE_URL=/v1"},
		{"api.anthropic.com", "", "ANTHROPIC_BASE_URL="},
		{"api.anthropic.com/v1", "", "ANTHROPIC_BASE_URL="},
		{"openrouter.ai", "", "OPENAI_BASE_URL=/api/v1"},
		{"api.groq.com", "", "GROQ_BASE_URL="},
		{"api.groq.com/openai/v1", "", "OPENAI_BASE_URL=/openai/v1"},
		{"api.cerebras.ai/v1", "", "CEREBRAS_BASE_URL="},
		{"api.together.xyz", "", "TOGETHER_BASE_URL=/v1"},
		{"mine.openai.azure.com", "", "AZURE_OPENAI_ENDPOINT="},
		{"mine.openai.azure.com/openai/deployments/d/chat/completions", "", "AZURE_OPENAI_ENDPOINT="},
		{"generativelanguage.googleapis.com", "", "GOOGLE_GEMINI_BASE_URL="},
		{"generativelanguage.googleapis.com/v1beta/openai/", "", "OPENAI_BASE_URL=/v1beta/openai"},
		{"europe-west4-aiplatform.googleapis.com", "", "GOOGLE_VERTEX_BASE_URL="},
		{"bedrock-runtime.eu-west-1.amazonaws.com", "", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="},
		{"api.cohere.com", "", "CO_API_URL="},
	} {
		if got := variablesFor(t, c.server, c.dialect); got != c.want {
			t.Errorf("%s, %q: %s, want %s", c.server, c.dialect, got, c.want)
		}
	}
}

func TestEveryDialectHasAVariable(t *testing.T) {
	for _, dialect := range probe.Dialects() {
		variablesFor(t, "localhost:8080", dialect)
	}
}

func TestOtherVariablesHaveTheShapeThatTheirSDKExpects(t *testing.T) {
	got := variablesFor(t, "localhost:8080", "", "ANTHROPIC_BASE_URL", "MY_URL", "OPENAI_BASE_URL", "MY_URL")
	if got != "OPENAI_BASE_URL=/v1 ANTHROPIC_BASE_URL= MY_URL=/v1" {
		t.Error(got)
	}
}
