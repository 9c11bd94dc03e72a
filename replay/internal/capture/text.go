package capture

import (
	"regexp"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
)

var (
	// ts can write a time as --trace-time does, but curl puts none in front of its meter or of an event.
	loggedLine = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d\.\d{6} (?:data:|\{"|\r)`)
)

// readText reads a body or a log, around whatever curl has printed in it.
func readText(content string, options Options) ([]probe.Trace, error) {
	if !strings.Contains(content, ":message-type\x07") {
		content = stripEscapes(content)
	}
	found := sections{{}}
	reader := curl.NewReader(&found)
	reader.InLog = loggedLine.MatchString(content[:min(len(content), 1<<20)])
	number := 0
	for line := range strings.Lines(content) {
		number++ // It stands in for the time, so that the body's lines keep their numbers.
		if err := reader.Feed(probe.Read{At: time.Duration(number), Data: line}); err != nil {
			return nil, LineError{number, err}
		}
	}
	if err := reader.Close(); err != nil {
		return nil, LineError{number, err}
	}
	var traces []probe.Trace
	var others strings.Builder
	for i, s := range found {
		some, err := s.traces(options, i == len(found)-1, &others)
		if err != nil {
			return nil, err
		}
		traces = append(traces, some...)
	}
	// An error may repeat the credentials of any request in the file, but the URL is only that of the last.
	said := reader.Requests() + others.String()
	request := curl.RequestIn(said)
	if len(traces) > 1 {
		request = probe.Request{Headers: curl.KeysIn(said)}
	}
	for i := range traces {
		traces[i].Header.Request = request
	}
	return traces, nil
}

// stripEscapes removes a terminal's colours and other escape sequences. It goes line by line, so that a sequence that
// is never closed costs one line at most. Lines with no escape are left alone, as ansi.Strip drops invalid UTF-8.
func stripEscapes(content string) string {
	var stripped strings.Builder
	stripped.Grow(len(content))
	for line := range strings.Lines(content) {
		if strings.ContainsRune(line, ansi.ESC) {
			text := strings.TrimRight(line, "\r\n")
			line = ansi.Strip(text) + line[len(text):]
		}
		stripped.WriteString(line)
	}
	return stripped.String()
}

// A section is the text that follows one response's head, or that comes before the first.
type section struct {
	response *probe.Response
	text     strings.Builder
	numbers  []int // of its lines in the file
	inLine   bool
	failure  *probe.End
}

// sections is the curl.Handler of a file.
type sections []*section

func (all *sections) last() *section { return (*all)[len(*all)-1] }

// Respond implements curl.Handler.
func (all *sections) Respond(response probe.Response) {
	response.At, response.Untimed = 0, true
	*all = append(*all, &section{response: &response})
}

// Read implements curl.Handler.
func (all *sections) Read(read probe.Read) {
	s := all.last()
	for number := range textfile.Lines(read.Data) {
		if number > 1 || !s.inLine {
			s.numbers = append(s.numbers, int(read.At))
		}
	}
	s.text.WriteString(read.Data)
	s.inLine = !strings.HasSuffix(read.Data, "\n")
}

// Fail implements curl.Handler.
func (all *sections) Fail(end probe.End) { all.last().failure = &end }

// traces returns the section's streams. A response with no events counts only if it is the file's last.
func (s *section) traces(options Options, isLast bool, others *strings.Builder) (traces []probe.Trace, err error) {
	text := s.text.String()
	isBlank := strings.TrimSpace(text) == ""
	if s.isPage() {
		others.WriteString(text + "\n")
	} else if !isBlank {
		if traces, err = readLines(text, s.numbers, options, others); err != nil {
			return nil, err
		}
	}
	if len(traces) == 0 {
		if !isLast || s.response == nil && !s.isPage() && (s.failure == nil || !isBlank) {
			return nil, nil
		}
		if traces = append(traces, untimedBody(text)); text == "" {
			traces[0].Reads = nil
		}
	}
	if traces[0].Response == nil {
		traces[0].Response = s.response
	}
	if end := traces[len(traces)-1].End; s.failure != nil {
		end.Cause, end.Detail = s.failure.Cause, s.failure.Detail
	}
	return traces, nil
}

// isPage knows a body that is to be kept as it is: binary, HTML, or an error that is neither JSON nor a log's lines.
func (s *section) isPage() bool {
	first, _, _ := strings.Cut(strings.TrimSpace(s.text.String()), "\n")
	if isBinary := first != "" && isBinaryBody(s.text.String()); isBinary || s.response == nil {
		return isBinary
	}
	if e := scanLine(first); e.stamp.shape > number || e.stamp.fraction || e.kind == bareJSON && e.prefix == "" {
		return false
	}
	return s.response.Status >= 300 || strings.HasPrefix(first, "<")
}
