package wire

import "regexp"

// foreignPaths are where platforms and engines serve a model, outside any dialect's own API. The first match counts.
var foreignPaths = []struct {
	ending  *regexp.Regexp
	dialect string // "" if it depends on the model
}{
	{regexp.MustCompile(`/publishers/anthropic/.*:(streamR|r)awPredict$`), "anthropic"},
	{regexp.MustCompile(`:(streamR|r)awPredict$`), ""},
	{regexp.MustCompile(`:generateContent$`), "gemini"},
	{regexp.MustCompile(`/model/.+/converse$`), "bedrock"},
	{regexp.MustCompile(`/completion$`), "openai-completions"},
	{regexp.MustCompile(`/(invocations|invocations-response-stream|invoke-with-response-stream|generate_stream)$`), ""},
}

// ForForeignPath reports whether a URL path that ForPath does not know is a model's endpoint all the same,
// and names the dialect of its requests if the path shows it.
func ForForeignPath(path string) (dialect string, ok bool) {
	for _, foreign := range foreignPaths {
		if foreign.ending.MatchString(path) {
			return foreign.dialect, true
		}
	}
	return "", false
}
