package document_test

import (
	"strconv"
	"strings"
	"testing"
)

// chunkless has the start of a file of each kind, by a word of its refusal.
var chunkless = map[string]string{
	"GuideLLM":            `{"benchmarks":[{"type_":"generative_benchmark","run_id":"93e3","args":{`,
	"OTLP":                `{"resourceSpans":[{"scopeSpans":[]}]}` + "\n" + `{"resourceSpans":[]}`,
	"net log":             `{"constants":{"logEventTypes":{"CANCELLED":0}},` + "\n" + `"events": [`,
	"performance trace":   `[{"args":{},"cat":"__metadata","name":"thread_name","ph":"M","pid":1,"ts":0},`,
	"profile_export.json": `{"request_latency":{"unit":"ms","avg":NaN}}`,
	"LLMPerf":             `[{"error_code":null,"inter_token_latency_s":0.02,"ttft_s":0.4}]`,
}

func TestFilesWithNoChunksAreRefusedByName(t *testing.T) {
	for name, file := range chunkless {
		checkRefused(t, file, "it holds ", name)
	}
}

func TestAReplyThatQuotesAFormatIsAStream(t *testing.T) {
	quoted := []string{har(), cassettes()["folded"], cassettes()["JSON"], vllmResult, aiperfResult}
	for _, file := range chunkless {
		quoted = append(quoted, file)
	}
	for _, text := range quoted {
		event := strings.Replace(chatEvents(1)[0], `" word"`, strconv.Quote(text), 1)
		for _, file := range []string{event, sse([]string{event})} {
			if r := report(t, file); r.Answer != text {
				t.Errorf("answer %q, want %q", r.Answer, text)
			}
		}
	}
}
