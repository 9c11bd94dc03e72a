package capture

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
)

const (
	// maxLineBytes is just over the limit on an event, so that an event that is cut here is still refused for its size.
	maxLineBytes = 16<<20 + 1<<10
	// maxBlankLines in a row are passed on. The rest mean nothing, and a small gzip file can hold millions.
	maxBlankLines = 1000
)

// loggedLine matches a line that ts has timed. Its times can look like those of curl --trace-time, but curl puts none
// in front of an event or of its progress meter.
var loggedLine = regexp.MustCompile(`^\d\d:\d\d:\d\d\.\d{6} (?:data:|\{"|\r)`)

// timedRequestLine matches the line with which curl -v --trace-time shows a request.
var timedRequestLine = regexp.MustCompile(`^(\d\d:\d\d:\d\d\.\d{6}) (?:\[\w+-\w+\] )?> [A-Z]+ \S+ HTTP/`)

// awsFrameHeader is in every frame of an AWS event stream, whose binary bytes may happen to look like escapes.
const awsFrameHeader = ":message-type\x07"

// A sectionReader takes curl's own output out of a text, and parts the rest into sections. It reads on only when a
// section is asked for a line that it lacks.
type sectionReader struct {
	lines                *bufio.Reader
	lineEnd              byte
	isBinary, isAgentLog bool
	curl                 *curl.Reader
	clock                dayClock

	number     int // of the last line that was read
	blankLines int // in a row
	last       *section
	isOver     bool
	err        error
}

// A section is the text that follows one response's head, or that comes before the first.
type section struct {
	from     *sectionReader
	next     *section
	response *probe.Response
	failure  *probe.End // from an error that curl printed

	nextRequest probe.LocalStart // when curl sent the request that the next section answers

	lines   []numberedLine // with their line ends; those from the index taken on are still to be read
	taken   int
	copyTo  *strings.Builder // if it is not nil, of what nextLine takes
	partial []string         // the start of a line, which curl has interrupted
	startAt int              // the number of that line
}

// A numberedLine has its place in the file, from 1.
type numberedLine struct {
	number   int
	text     string
	isUnread bool // It was taken before, and put back.
}

// firstSection starts to read a text. start is its first StartBytes.
func firstSection(start string, text io.Reader) *section {
	r := &sectionReader{lines: bufio.NewReaderSize(text, 64<<10), lineEnd: '\n', isAgentLog: isAgentLog(start)}
	// curl.Reader ends a line only at LF, since curl redraws its meter with CR. So a file saved with CR is converted.
	if !strings.Contains(start, "\n") && strings.Contains(start, "\r") {
		r.lineEnd = '\r'
	}
	r.isBinary, r.curl, r.last = strings.Contains(start, awsFrameHeader), curl.NewReader(r), &section{from: r}
	for line := range strings.SplitSeq(start, string(r.lineEnd)) {
		r.curl.InLog = r.curl.InLog || line != "" && loggedLine.MatchString(stripEscapes(line))
	}
	return r.last
}

// readLine returns the next line with its end, cut to maxLineBytes.
func (r *sectionReader) readLine() (string, error) {
	part, err := r.lines.ReadSlice(r.lineEnd)
	if !errors.Is(err, bufio.ErrBufferFull) {
		return string(part), err
	}
	var line strings.Builder
	for line.Write(part); errors.Is(err, bufio.ErrBufferFull); {
		part, err = r.lines.ReadSlice(r.lineEnd)
		line.Write(part[:min(len(part), maxLineBytes-line.Len())])
	}
	if line.Len() == maxLineBytes {
		return line.String()[:maxLineBytes-1] + "\n", err
	}
	return line.String(), err
}

// readOn passes one more line through the curl.Reader.
func (r *sectionReader) readOn() {
	line, err := r.readLine()
	if r.number++; strings.TrimSpace(line) != "" {
		r.blankLines = 0
	} else if r.blankLines++; r.blankLines > maxBlankLines && err == nil {
		r.skipBlankLines()
		return
	}
	if text, hasEnd := strings.CutSuffix(line, "\r"); hasEnd && r.lineEnd == '\r' {
		line = text + "\n"
	}
	if !r.isBinary {
		line = stripEscapes(line)
	}
	// The reader passes each read's time on. With the line's number in its place, the body's lines keep theirs.
	curlErr := r.curl.Feed(probe.Read{At: time.Duration(r.number), Data: line})
	if strings.Contains(line, " HTTP/") && strings.Contains(line, " > ") {
		if match := timedRequestLine.FindStringSubmatch(line); match != nil {
			at := r.clock.unwrap(findTimestamp(match[1]).value)
			r.last.nextRequest = probe.LocalStart{Clock: probe.LocalTimeOfDay, At: at}
		}
	}
	if errors.Is(err, io.EOF) && curlErr == nil {
		curlErr = r.curl.Close()
		r.last.endLine()
	}
	if r.isOver = err != nil || curlErr != nil; curlErr != nil {
		r.err = LineError{r.number, curlErr}
	} else if !errors.Is(err, io.EOF) {
		r.err = err
	}
}

// skipBlankLines passes over those that have been buffered.
func (r *sectionReader) skipBlankLines() {
	buffered, _ := r.lines.Peek(r.lines.Buffered())
	blank := buffered[:len(buffered)-len(bytes.TrimLeft(buffered, " \t\r\n"))]
	r.number += bytes.Count(blank, []byte{r.lineEnd})
	_, _ = r.lines.Discard(bytes.LastIndexByte(blank, r.lineEnd) + 1) // It cannot fail for what is buffered.
}

// stripEscapes removes a terminal's colours and other escape sequences from one line. A line with no escape is left
// alone, as ansi.Strip drops invalid UTF-8.
func stripEscapes(line string) string {
	if strings.IndexByte(line, ansi.ESC) < 0 {
		return line
	}
	text := strings.TrimRight(line, "\r\n")
	return ansi.Strip(text) + line[len(text):]
}

// Respond implements curl.Handler.
func (r *sectionReader) Respond(response probe.Response) {
	response.At, response.Untimed = 0, true
	r.last.endLine()
	r.last.next = &section{from: r, response: &response}
	r.last = r.last.next
}

// Read implements curl.Handler. Each read lies within one line, as it was fed.
func (r *sectionReader) Read(read probe.Read) {
	s := r.last
	if len(s.partial) == 0 {
		s.startAt = int(read.At)
	}
	if s.partial = append(s.partial, read.Data); strings.HasSuffix(read.Data, "\n") {
		s.endLine()
	}
}

// Fail implements curl.Handler.
func (r *sectionReader) Fail(end probe.End) { r.last.failure = &end }

func (s *section) endLine() {
	if len(s.partial) > 0 {
		s.lines = append(s.lines, numberedLine{number: s.startAt, text: strings.Join(s.partial, "")})
		s.partial = s.partial[:0]
	}
}

// has reads on until the section has that many lines that are not yet taken, and reports whether it does.
func (s *section) has(lines int) bool {
	for len(s.lines)-s.taken < lines && s.next == nil && !s.from.isOver {
		s.lines, s.taken = slices.Delete(s.lines, 0, s.taken), 0
		s.from.readOn()
	}
	return len(s.lines)-s.taken >= lines
}

// peek returns the next lines, as many as hold a few hundred bytes that are not blank, and leaves them to be taken.
func (s *section) peek() string {
	const enoughBytes = 512
	var text strings.Builder
	for n, filled := 0, 0; filled < enoughBytes && s.has(n+1); n++ {
		line := s.lines[s.taken+n].text
		text.WriteString(line)
		filled += len(strings.TrimSpace(line))
	}
	return text.String()
}

// rest takes all that is left, as it is.
func (s *section) rest() string {
	var text strings.Builder
	for ; s.has(1); s.taken++ {
		text.WriteString(s.lines[s.taken].text)
	}
	return text.String()
}

// nextLine takes one line, and returns it without its end. A lone CR ends a line too.
func (s *section) nextLine() (line numberedLine, ok bool) {
	if !s.has(1) {
		return line, false
	}
	whole := &s.lines[s.taken]
	text, rest := textfile.CutLine(whole.text)
	if s.copyTo != nil && !whole.isUnread {
		s.copyTo.WriteString(whole.text[:len(whole.text)-len(rest)])
	}
	if whole.text = rest; rest == "" {
		s.taken++
	}
	line = numberedLine{number: whole.number, text: text}
	return line, true
}

// unread puts lines back, to be taken next.
func (s *section) unread(lines []numberedLine) {
	for _, line := range slices.Backward(lines) {
		s.lines = slices.Insert(s.lines, s.taken, numberedLine{line.number, line.text + "\n", true})
	}
}
