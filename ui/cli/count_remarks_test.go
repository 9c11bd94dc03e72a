package cli

import (
	"strings"
	"testing"
)

func TestEveryCommandSaysOnceThatCountsWereIgnored(t *testing.T) {
	url := fakeServer(t).URL
	for line, want := range map[string]int{
		"ask Hi --url URL":                       1,
		"compare URL URL --prompt Hi --repeat 2": 2,
		"ttft --url URL --rounds 1":              1,
		"load --url URL --requests 3":            1,
	} {
		args := strings.Fields(strings.ReplaceAll(line, "URL", url) + " --exact-counts")
		said := tokbeat(args...).expect(t, 0).stderr
		if got := strings.Count(said, "the server ignored the request for a token count"); got != want {
			t.Errorf("%s said:\n%s", line, said)
		}
	}
	tokbeat("ask", "Hi", "--url", url+"/v1/messages", "--exact-counts").expect(t, exitUsage, "the anthropic dialect")
}
