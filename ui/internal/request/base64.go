package request

import (
	"encoding/base64"
	"net/http"
	"strings"
	"unicode"

	"tokbeat/probe/units"
)

// A run of base64's characters is taken for data from the first length if it starts like a known kind of file, and
// from the second if it mixes cases and digits. Anything shorter may be a word, a path or an id.
const shortestFile, shortestData = 64, 200

// withoutBase64 puts the kind and the size of each run of base64 in its place: "‹image/png, 1.2 MB›".
func withoutBase64(text string) string {
	var short strings.Builder
	copied := 0
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isBase64(text[end]) {
			end++
		}
		if kind := kindOfBase64(text[start:end]); kind != "" {
			size := units.Bytes(base64.RawStdEncoding.DecodedLen(end - start))
			short.WriteString(text[copied:start] + "‹" + kind + ", " + size + "›")
			copied = len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "="), "="))
		}
		start = end
	}
	return short.String() + text[copied:]
}

func isBase64(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' ||
		c == '+' || c == '/' || c == '-' || c == '_'
}

var fromURLAlphabet = strings.NewReplacer("-", "+", "_", "/")

// kindOfBase64 returns the media type of what a run encodes, "base64" if that is unknown, or "" if the run is text.
func kindOfBase64(run string) string {
	if len(run) < shortestFile {
		return ""
	}
	start, _ := base64.StdEncoding.DecodeString(fromURLAlphabet.Replace(run[:shortestFile]))
	kind := http.DetectContentType(start)
	has := func(class func(rune) bool) bool { return strings.ContainsFunc(run, class) }
	switch {
	case kind != "application/octet-stream" && !strings.HasPrefix(kind, "text/"):
		return kind
	case len(run) >= shortestData && has(unicode.IsUpper) && has(unicode.IsLower) && has(unicode.IsDigit):
		return "base64"
	}
	return ""
}
