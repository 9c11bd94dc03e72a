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
	tapURL := startTap(t, upstream, "--record", folder)
	// A service, unlike openai.NewClient, takes nothing from the environment.
	chat := openai.NewChatCompletionService(option.WithBaseURL(tapURL+"/v1"), option.WithAPIKey(key))
	stream := chat.NewStreaming(t.Context(), openai.ChatCompletionNewParams{
		Model:     "tiny",
		MaxTokens: openai.Int(40),
		Messages:  []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")},
	})
	var reply openai.ChatCompletionAccumulator
	for stream.Next() {
		reply.AddChunk(stream.Current())
	}
	if stream.Err() != nil || len(reply.Choices) != 1 {
		t.Fatal(stream.Err())
	}

	recording := awaitRecording(t, folder)
	traces, err := replay.Read(strings.NewReader(recording), "tap", replay.Options{})
	if err != nil || strings.Contains(recording, key) {
		t.Fatalf("%v in %s", err, recording)
	}
	r, answer := probe.Inspect(traces[0]).Report(), reply.Choices[0].Message.Content
	if r.Answer != answer || r.Tokens.Output.Value != 40 || r.Ending.Kind != probe.Complete {
		t.Errorf("tokbeat saw %q (%+v), and the app %q", r.Answer, r.Ending, answer)
	}
}

// awaitRecording returns the one recording in a folder, once it has its last line.
func awaitRecording(t *testing.T, folder string) string {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if paths, _ := filepath.Glob(filepath.Join(folder, "*")); len(paths) == 1 {
			if recording, _ := os.ReadFile(paths[0]); strings.Contains(string(recording), `"end"`) {
				return string(recording)
			}
		}
	}
	t.Fatal("tap finished no recording")
	return ""
}
