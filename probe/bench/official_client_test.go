package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"tokbeat/probe"
	"tokbeat/replay"
)

func TestOpenAIsOwnClientThroughTap(t *testing.T) {
	upstream := os.Getenv("REAL_DIRECT_URL")
	if upstream == "" {
		t.Skip("REAL_DIRECT_URL is not set")
	}
	const key = "sk-only-for-this-test"
	folder := t.TempDir()
	// A service, unlike openai.NewClient, takes nothing from the environment.
	chat := openai.NewChatCompletionService(option.WithBaseURL(startTap(t, upstream, "--record", folder)+"/v1"), option.WithAPIKey(key))
	stream := chat.NewStreaming(t.Context(), openai.ChatCompletionNewParams{
		Model: "tiny", MaxTokens: openai.Int(40), Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")},
	})
	var reply openai.ChatCompletionAccumulator
	for stream.Next() {
		reply.AddChunk(stream.Current())
	}
	if stream.Err() != nil || len(reply.Choices) != 1 {
		t.Fatal(stream.Err())
	}

	var recording []byte
	for deadline := time.Now().Add(time.Minute); !strings.Contains(string(recording), `"end"`) && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if paths, _ := filepath.Glob(filepath.Join(folder, "*")); len(paths) == 1 {
			recording, _ = os.ReadFile(paths[0])
		}
	}
	traces, err := replay.Read(strings.NewReader(string(recording)), "tap", replay.Options{})
	if err != nil || strings.Contains(string(recording), key) {
		t.Fatalf("%v in %s", err, recording)
	}
	if r := probe.Inspect(traces[0]).Report(); r.Answer != reply.Choices[0].Message.Content || r.Tokens.Output.Value != 40 || r.Ending.Kind != probe.Complete {
		t.Errorf("tokbeat saw %q (%+v), and the app %q", r.Answer, r.Ending, reply.Choices[0].Message.Content)
	}
}
