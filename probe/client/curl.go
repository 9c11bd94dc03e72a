package client

import (
	"fmt"
	"regexp"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

var (
	meter = regexp.MustCompile(`(?m)(?:\r|^)[ \d.kMGT]{30,50}? (?:[ \d-]{2}:[\d-]{2}:[\d-]{2} ){3}[ \d.kMGT]{5}` +
		`|^ +% Total +% Received [^\r\n]*|^ +Dload +Upload [^\r\n]*`)
	chatterLine = regexp.MustCompile(`(?m)^([*<>]( .*)?\r?|[{}] \[\d+ bytes data\]|.*\r[*<>] .*)\n`)
	keyHeader   = regexp.MustCompile(`(?i)\b([\w-]*(?:authorization|api[-_]?key|(?:auth|access|api)[-_]token))["']?: *["']?((?:bearer |basic )?[\w.~+/=-]{8,})|[?&]([\w-]*key)=([\w.~%-]{8,})`)
)

// WithoutMeter removes curl's progress meter, which 2>&1 puts in front of whatever comes next.
func WithoutMeter(text string) string {
	if !strings.Contains(text, "--:--:--") && !strings.Contains(text, "Dload") {
		return text
	}
	return meter.ReplaceAllString(text, "")
}

// KeysIn finds the credentials that curl -v, a pasted command or a log shows. As a request's
// headers, they let probe.WithoutCredentials overwrite them where the server repeats them.
func KeysIn(text string) map[string]string {
	const mostKeys = 32
	var headers map[string]string
	seen := map[string]bool{}
	for _, match := range keyHeader.FindAllStringSubmatch(text, -1) {
		name, value := strings.ToLower(match[1]+match[3]), match[2]+match[4]
		if seen[value] || len(seen) == mostKeys {
			continue
		}
		seen[value] = true
		if headers == nil {
			headers = map[string]string{}
		}
		if headers[name] != "" {
			name = fmt.Sprintf("%s-%d", name, len(seen))
		}
		headers[name] = value
	}
	return headers
}

// longestLine is far beyond any of curl's own. A longer one is passed on, and meets the stream's limits.
const longestLine = 1 << 20

// withoutChatter drops what curl says among the body when 2>&1 joins them, and writes the start of it to said.
func withoutChatter(source body.Source, said *strings.Builder) body.Source {
	var begun, verbose bool
	var open strings.Builder // a line that has not ended
	return func() (probe.Read, error) {
		read, err := source()
		if !begun && err == nil { // it opens with a remark, the request, a note or its progress meter
			begun, verbose = true, read.Data[0] == '*' || read.Data[0] == '>' || strings.HasPrefix(read.Data, "Note: ") || strings.HasPrefix(read.Data, "  %")
		}
		if !verbose || err != nil {
			return read, err
		}
		end := strings.LastIndexByte(read.Data, '\n') + 1
		lines, rest := "", read.Data[end:]
		if end > 0 || open.Len() > longestLine {
			lines = open.String() + read.Data[:end]
			open.Reset()
		}
		open.WriteString(rest)
		read.Data = chatterLine.ReplaceAllStringFunc(meter.ReplaceAllString(lines, ""), func(line string) string {
			if said.Len() < longestLine {
				said.WriteString(line)
			}
			return ""
		})
		return read, nil
	}
}
