package wire

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Gemini, Bedrock, SageMaker and TGI have one path for a stream and another for a whole reply.
var (
	streamPath = regexp.MustCompile(`(:streamGenerateContent|[-_/]stream)$`)
	wholePath  = regexp.MustCompile(`(:generateContent|/model/.+/(converse|invoke))$`)
	// streamQuery matches the parameters with which a request that has no body asks for a stream.
	streamQuery = regexp.MustCompile(`(^|&)stream=true(&|$)`)
)

// AsksForStream reports whether a request asks for a stream. The dialect is that of its API, or "" if that is not
// known. isCertain is false if the request shows no wish, and its body or its API's default is not known.
func AsksForStream(url, accept, body, dialect string) (asks, isCertain bool) {
	path, query, _ := strings.Cut(url, "?")
	hasBody := !TooDeep(body) && gjson.Valid(body)
	switch {
	case wholePath.MatchString(path):
		return false, true
	case streamPath.MatchString(path), streamQuery.MatchString(query):
		return true, true
	case hasBody && gjson.Get(body, "stream").Type != gjson.Null:
		return gjson.Get(body, "stream").Bool(), true
	case strings.HasPrefix(accept, "text/event-stream"):
		return true, true
	}
	return hasBody && dialect == ollama.Name, hasBody && dialect != "" // No other API streams unasked.
}
