package wire

import (
	"regexp"
	"strings"
)

// Vertex, SageMaker, Bedrock and some engines have paths that take whichever dialect the model behind them speaks.
var (
	anyDialectPath        = regexp.MustCompile(`(` + endingsAfterModel + `|` + endingsWithoutModel + `)$`)
	modelInAnyDialectPath = modelBefore(endingsAfterModel)
)

const (
	endingsAfterModel   = `:(streamR|r)awPredict|/invoke-with-response-stream`
	endingsWithoutModel = `/invocations|/invocations-response-stream|/generate_stream`
)

// modelBefore matches the paths that have /model/ or /models/, a model's name, and then the given pattern.
func modelBefore(ending string) *regexp.Regexp {
	return regexp.MustCompile(`/models?/(.+)(` + ending + `)$`)
}

// ForPath returns the dialect whose endpoint a URL's path names and the ending that shows it, or nil.
// The longest ending wins.
func ForPath(path string) (dialect *Dialect, suffix string) {
	for _, candidate := range dialects {
		for _, ending := range candidate.Suffixes {
			if strings.HasSuffix(path, ending) && len(ending) > len(suffix) {
				dialect, suffix = candidate, ending
			}
		}
	}
	return dialect, suffix
}

// ForForeignPath is for a URL's path that ForPath does not know. It reports whether the path is still a model's
// endpoint, such as one that does not stream, and names the dialect of its requests if the path shows it.
func ForForeignPath(path string) (name string, ok bool) {
	for _, dialect := range dialects {
		if dialect.foreignPath != nil && dialect.foreignPath.MatchString(path) {
			return dialect.Name, true
		}
	}
	return "", anyDialectPath.MatchString(path)
}

// ModelInPath returns the model that a URL's path names, or "".
func ModelInPath(path string) string {
	patterns := []*regexp.Regexp{modelInAnyDialectPath}
	for _, dialect := range dialects {
		if dialect.modelInPath != nil {
			patterns = append(patterns, dialect.modelInPath)
		}
	}
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(path); match != nil {
			return match[1]
		}
	}
	return ""
}
