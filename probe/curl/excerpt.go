package curl

import (
	"slices"
	"strings"
)

// An Excerpt keeps the lines of a text that RequestIn can use, so that a long log need not be held or searched whole.
// The zero value is ready to use.
type Excerpt struct {
	text         strings.Builder
	requestBytes int             // of the lines that may be curl's
	keys         map[string]bool // the start of each credential that has a line in text
}

const (
	maxExcerptKeys = 1024
	// keyStartBytes has room for a name, a scheme, and enough of a credential to tell it from another.
	keyStartBytes = 200
	maxKeyBytes   = 8 << 10
)

// keyNameEnds are the ways in which pastedKey's names end.
var keyNameEnds = []string{"authorization", "key", "token", "cookie"}

// Add takes one line, without its line end.
func (e *Excerpt) Add(line string) {
	mayBeCurls := strings.HasPrefix(line, "> ") || strings.Contains(line, " > ") || strings.HasSuffix(line, " >") ||
		strings.Contains(line, "curl ") || strings.Contains(line, "* ") && connectionInfo.MatchString(line)
	if mayBeCurls && e.requestBytes+len(line) < maxHeadBytes {
		e.requestBytes += len(line)
		e.text.WriteString(line + "\n")
		return
	}
	for i := range len(line) {
		if c := line[i]; (c == ':' || c == '=') && len(e.keys) < maxExcerptKeys && mayPrecedeKey(line, i) {
			e.addKey(line, i)
		}
	}
}

// mayPrecedeKey is a quick test of the colon or the equals sign at an index, which spares most lines pastedKey.
func mayPrecedeKey(line string, at int) bool {
	name, value := line[:at], line[at+1:]
	if name != "" && isQuote(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	for value != "" && (value[0] == ' ' || isQuote(value[0])) {
		value = value[1:]
	}
	const scheme, lowerCase = "bearer ", 0x20
	endsName := func(end string) bool {
		return len(name) >= len(end) && name[len(name)-1]|lowerCase == end[len(end)-1] &&
			strings.EqualFold(name[len(name)-len(end):], end)
	}
	return slices.ContainsFunc(keyNameEnds, endsName) ||
		len(value) > len(scheme) && value[0]|lowerCase == scheme[0] && strings.EqualFold(value[:len(scheme)], scheme)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// addKey keeps the name and the value around the colon or the equals sign at an index, if they are a new credential.
func (e *Excerpt) addKey(line string, at int) {
	const maxNameBytes = 64
	from := max(0, at-maxNameBytes)
	from += max(0, strings.LastIndexAny(line[from:at], " ?&{,"))
	if line[at] == '=' && line[from] != '?' && line[from] != '&' {
		return
	}
	pair := line[from:min(len(line), at+maxKeyBytes)]
	start := pair[:min(len(pair), keyStartBytes)]
	if end := strings.IndexAny(start[1:], ",&}"); end >= 0 {
		start = start[:1+end]
	}
	if e.keys[start] || !pastedKey.MatchString(start) {
		return
	}
	if e.keys == nil {
		e.keys = map[string]bool{}
	}
	e.keys[strings.Clone(start)] = true
	e.text.WriteString(pastedKey.FindString(pair) + "\n")
}

// String returns the lines that were kept.
func (e *Excerpt) String() string { return e.text.String() }
