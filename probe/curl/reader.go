// Package curl parts what curl prints into the responses, their bodies, and what curl says itself.
//
// With 2>&1, curl's meter, remarks and errors land between any two bytes of the body. What a Reader
// makes of the bytes does not depend on how they were cut into reads.
//
// It is public because client.Pipe and package replay both use it. Other programs should call those.
package curl

import (
	"errors"
	"strings"

	"tokbeat/probe"
)

const (
	// undecided is the length of what could be curl's, when only later bytes can tell.
	undecided = -1
	// longestRemark bounds how far a Reader looks ahead in the middle of a line.
	longestRemark = 1 << 10
	largestHead   = 1 << 20
)

// SecondResponse is the Detail of the End of a piped stream that another response followed.
const SecondResponse = "a second response followed, and was not read; save the output and replay it to see each"

var errHeadSize = errors.New("the response headers are larger than the limit of 1 MiB")

// A Handler is told what a Reader finds, in order.
type Handler interface {
	// Respond starts a response. Each redirect is one, but a 100 Continue or a proxy's answer to CONNECT is not.
	Respond(probe.Response)
	// Read is a part of the body, with the time of the read that brought it.
	Read(probe.Read)
	// Fail says why curl gave up. The body that curl had buffered may still follow.
	Fail(probe.End)
}

// A Reader reads the output of one or more runs of curl, with or without -i, -v and a progress meter.
// It passes any other text on as a body.
type Reader struct {
	// InLog says that the times in front of lines are another program's, and not those of --trace-time.
	// Such lines are passed on, since their times matter.
	InLog bool

	to Handler

	held    strings.Builder // bytes that later ones will decide
	sources []probe.Read    // the reads that they came in, each cut down to its bytes among them
	out     []string        // bytes of the body that came in sources[0]

	metered, verbose bool
	stamped          bool // curl's lines start with the time
	afterCurl        bool // the last bytes were curl's own
	spinnerWidth     int
	requests         strings.Builder

	transfer
	shown, printed head // by -v and by -i
	err            error
}

// A transfer is the state of one request and its response.
type transfer struct {
	response  probe.Response
	wasShown  bool // by -v, so that -i can only repeat it
	inRequest bool
	tunnel    bool // the request is a CONNECT
	closed    bool
	failed    bool

	size  int    // of the body so far
	start string // its first few bytes that are not blank
	line  bodyLine
}

// NewReader returns a Reader that reports to a handler.
func NewReader(to Handler) *Reader { return &Reader{to: to, spinnerWidth: widestMeter} }

// Requests returns the lines in which curl -v has shown its connections and requests so far, credentials and all.
func (r *Reader) Requests() string { return r.requests.String() }

// Feed takes the next read. After an error the Reader is spent.
func (r *Reader) Feed(read probe.Read) error {
	if read.Data != "" {
		r.sources = append(r.sources, read)
	}
	for line := range strings.Lines(read.Data) {
		r.decide(line, strings.HasSuffix(line, "\n"))
	}
	r.flush()
	return r.err
}

// Close decides what the end of the output leaves open.
func (r *Reader) Close() error {
	r.decide("", true)
	r.endHeads()
	return r.err
}

// decide works through the held bytes and more of the same line, which may have ended.
func (r *Reader) decide(more string, ended bool) {
	text := more
	if r.held.Len() > 0 {
		r.held.WriteString(more)
		text = r.held.String()
	}
	for text != "" && r.err == nil {
		n := r.curlsAt(text, ended)
		if n == undecided {
			break
		}
		if r.afterCurl = n > 0; n == 0 {
			n = r.nextCandidate(text)
			r.takeBody(text[:n])
		}
		r.consume(n, !r.afterCurl)
		text = text[n:]
	}
	if len(text) != r.held.Len() {
		r.held.Reset()
		r.held.WriteString(text)
	}
}

// curlsAt takes what is curl's own at the start of text, and returns its length, or undecided.
func (r *Reader) curlsAt(text string, ended bool) int {
	if text == "\n" && r.afterCurl && r.metered && !r.shown.isOpen() && !r.printed.isOpen() &&
		(r.start == "" || r.start[0] == 0 || r.line.isOpen()) {
		return 1 // It ends the meter's line. Anywhere else it does no harm, and may be the body's.
	}
	if text[0] == '\r' || strings.IndexByte(spinnerBytes, text[0]) >= 0 || r.line.isEmpty() {
		if n := r.meterAt(text, ended); n != 0 {
			r.metered = r.metered || n > 0
			return n
		}
	}
	first, longest := r.mayStartLine(text), longestRemark
	if first {
		longest = largestHead
	} else if !r.mayInterrupt(text) {
		return 0
	}
	switch {
	case len(text) > longest && (r.shown.isOpen() || r.printed.isOpen()):
		r.err = errHeadSize
	case len(text) > longest:
	case !ended:
		return undecided
	case first && r.takeLine(text):
		return len(text)
	case len(text) <= longestRemark:
		return r.takeInterruption(text)
	}
	return 0
}

// mayStartLine reports whether text stands where any line of curl's could, and starts like one.
func (r *Reader) mayStartLine(text string) bool {
	if !r.line.isEmpty() && !r.line.isWhole() {
		return false
	}
	return r.start == "" && text[0] != 0 || strings.IndexByte("*<>H 0123456789", text[0]) >= 0
}

// mayInterrupt reports whether text starts like something that curl writes into the middle of a line.
func (r *Reader) mayInterrupt(text string) bool {
	starts := func(with string) bool { return strings.HasPrefix(with, text[:min(len(text), len(with))]) }
	switch c := text[0]; c {
	case 'c':
		return starts("curl: (")
	case '*':
		return r.verbose && starts("* ")
	case '{', '}':
		return r.verbose && starts(text[:1]+" [")
	default:
		return r.stamped && c >= '0' && c <= '9'
	}
}

// nextCandidate returns the length of the body that text starts with, up to where curl might speak.
func (r *Reader) nextCandidate(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\r':
			return i
		case ' ', '-', '#', '=', 'O':
			end := i + span(text[i:], spinnerBytes)
			if end == len(text) || text[end] == '\r' {
				return max(i, end-r.spinnerWidth)
			}
			if last := text[i-1]; last == '}' || last == ']' {
				return i
			}
			i = end - 1
		default:
			if last := text[i-1]; last == '}' || last == ']' || r.mayInterrupt(text[i:]) {
				return i
			}
		}
	}
	return len(text)
}

func (r *Reader) takeBody(text string) {
	const kept = 8
	r.endHeads()
	r.inRequest, r.size = false, r.size+len(text)
	r.line.add(text)
	if r.start == "" {
		text = strings.TrimLeft(text, " \t\r\n")
	}
	r.start += text[:min(len(text), kept-len(r.start))]
}

// consume moves on by n bytes, and gives those of the body back to the reads that they came in.
func (r *Reader) consume(n int, isBody bool) {
	for n > 0 {
		source := &r.sources[0]
		taken := min(n, len(source.Data))
		if isBody {
			r.out = append(r.out, source.Data[:taken])
		}
		if source.Data, n = source.Data[taken:], n-taken; source.Data == "" {
			r.flush()
			r.sources = r.sources[1:]
		}
	}
}

func (r *Reader) flush() {
	if len(r.out) > 0 {
		read := r.sources[0]
		read.Data, r.out = strings.Join(r.out, ""), r.out[:0]
		r.to.Read(read)
	}
}
