package screen

import (
	"strings"
	"testing"

	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
)

func TestRunsAreTitledByWhatDiffers(t *testing.T) {
	const long = "Explain in a few short words why there are "
	with := func(o client.Options) sentPrompt { return sentPrompt{options: o} }
	headers := func(lines ...string) sentPrompt { return with(client.Options{Headers: lines}) }
	for want, runs := range map[string][]sentPrompt{
		"|":                              {{text: "Hi"}, {text: "Hi"}},
		"reasoning default|reasoning on": {{}, with(client.Options{Reasoning: true})},
		"||":                             {with(client.Options{Model: "a"}), {}, {}},
		"uncompressed|as a browser":      {{}, with(client.Options{Browser: true})},
		"a|b":                            {with(client.Options{Model: "a"}), with(client.Options{Model: "b"})},
		"a:1|b/v1":                       {with(client.Options{URL: "u:p@a:1"}), with(client.Options{URL: "b/v1?k=1"})},
		"“Hi you”|“Hi me”":               {{text: "Hi you"}, {text: "Hi me"}},
		"“…tides”|“…times”":              {{text: long + "tides"}, {text: long + "times"}},
		"no system prompt|system “Hush”": {{}, with(client.Options{System: "Hush"})},
		"no X-Key|with X-Key":            {{}, headers("x-key: secret")},
		"X-Key #1|X-Key #2":              {headers("X-Key: a", "Host: h"), headers("X-Key: b", "Host: h")},
		"Host: a|Host: b":                {headers("Host: a"), headers("Host: b")},
		"estimated counts · no token limit|exact counts · max 5 tokens": {
			{}, with(client.Options{ExactCounts: true, MaxTokens: 5}),
		},
	} {
		var traits []format.Traits
		for _, run := range runs {
			traits = append(traits, run.traits())
		}
		var titles []string
		for i := range runs {
			titles = append(titles, format.List(format.Distinguish(traits, i)...))
		}
		if got := strings.Join(titles, "|"); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
