// Package curl splits what curl prints into responses, their bodies, and curl's own output.
//
// With 2>&1, curl's progress meter, its informational lines ("* Connected to…") and its errors can land between any
// two bytes of the body. What a Reader makes of the bytes does not depend on how they were cut into reads.
//
// It is public only so that tokbeat's own packages can share it. Other programs should call client.ReadPipe for live
// output, and replay.Open for saved output.
package curl

import (
	"errors"
	"strings"
	"time"

	"tokbeat/probe"
)

const (
	// undecided is returned in place of a length when only later bytes can tell whether some text is curl's.
	undecided = -1
	// maxInfoBytes bounds how far a Reader looks ahead for the end of a line of curl's that interrupts the body.
	maxInfoBytes = 1 << 10
	maxHeadBytes = 1 << 20
	// prefixBytes is enough of the start of a body or a line to tell its format.
	prefixBytes = 8
)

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

	handler Handler

	pending      strings.Builder // bytes that only later ones can classify
	pendingReads []probe.Read    // the reads that they came in, each cut down to its pending bytes
	bodyPart     []byte          // bytes of the body from pendingReads[0] that the handler has not been given

	sawMeter      bool
	verbose       bool // a line of -v has been seen
	hasTimePrefix bool // curl's lines start with the time
	afterCurl     bool // the last bytes were curl's own
	spinnerWidth  int  // of the last spinner, and so of the user's terminal
	requests      strings.Builder

	transfer
	verboseHead  head // as -v shows it, after "< "
	includedHead head // as -i prints it
	err          error
}

// A transfer is the state of one request and its response.
type transfer struct {
	response    probe.Response
	fromVerbose bool // -v showed the response's head, so a head from -i only repeats it
	inRequest   bool // -v is showing the request's headers
	isConnect   bool // the request asks a proxy for a tunnel
	closed      bool // curl has said that it is done with the connection
	failed      bool

	bodyBytes int
	bodyStart string // the first prefixBytes, after any blank space
	line      bodyLine
}

// NewReader returns a Reader that reports to a handler.
func NewReader(handler Handler) *Reader {
	return &Reader{handler: handler, spinnerWidth: maxMeterBytes}
}

// Requests returns the lines in which curl -v has shown its connections and requests so far, credentials and all.
func (r *Reader) Requests() string { return r.requests.String() }

// Feed takes the next read. After an error the Reader must not be used again.
func (r *Reader) Feed(read probe.Read) error {
	if read.Data != "" {
		r.pendingReads = append(r.pendingReads, read)
	}
	for line := range strings.Lines(read.Data) {
		r.parse(line, strings.HasSuffix(line, "\n"))
	}
	r.flush()
	return r.err
}

// Close reports whatever was waiting for later bytes, now that there are none.
func (r *Reader) Close() error {
	r.parse("", true)
	r.endHeads()
	return r.err
}

// parse classifies the pending bytes and more of the same line. ended says that the line is complete.
func (r *Reader) parse(more string, ended bool) {
	text := more
	if r.pending.Len() > 0 {
		r.pending.WriteString(more)
		text = r.pending.String()
	}
	for text != "" && r.err == nil {
		n := r.takeCurlOutput(text, ended)
		if n == undecided {
			break
		}
		if r.afterCurl = n > 0; n == 0 {
			n = r.bodyLength(text)
			r.takeBody(text[:n])
		}
		r.consume(n, !r.afterCurl)
		text = text[n:]
	}
	if len(text) != r.pending.Len() {
		r.pending.Reset()
		r.pending.WriteString(text)
	}
}

// takeCurlOutput takes what is curl's own at the start of text, and returns its length, or undecided.
func (r *Reader) takeCurlOutput(text string, ended bool) int {
	if text == "\n" && r.newlineEndsMeter() {
		return 1
	}
	if text[0] == '\r' || strings.IndexByte(spinnerBytes, text[0]) >= 0 || r.line.isEmpty() {
		if n := r.meterLength(text, ended); n != 0 {
			r.sawMeter = r.sawMeter || n > 0
			return n
		}
	}
	atLineStart, limit := r.mayStartLine(text), maxInfoBytes
	if atLineStart {
		limit = maxHeadBytes
	} else if !r.mayInterrupt(text) {
		return 0
	}
	switch {
	case len(text) > limit && r.inHead():
		r.err = errHeadSize
	case len(text) > limit:
	case !ended:
		return undecided
	case atLineStart && r.takeLine(text):
		return len(text)
	case len(text) <= maxInfoBytes:
		return r.takeInterruption(text)
	}
	return 0
}

// newlineEndsMeter reports whether a newline at this point is the one that curl prints after its meter. Between two
// lines of a text body it may be the body's own, and an extra one does no harm, so there it is passed on.
func (r *Reader) newlineEndsMeter() bool {
	wouldDamageBody := r.bodyStart == "" || startsBinaryMessage(r.bodyStart) || r.line.isOpen()
	return r.afterCurl && r.sawMeter && !r.inHead() && wouldDamageBody
}

// mayStartLine reports whether text stands where any line of curl's could, and starts like one.
func (r *Reader) mayStartLine(text string) bool {
	if !r.line.isEmpty() && !r.line.isWhole() {
		return false
	}
	const firstBytes = "*<>H 0123456789" // of a line of -v, a status line, the meter's heading, or a time
	return r.bodyStart == "" && !startsBinaryMessage(text) || strings.IndexByte(firstBytes, text[0]) >= 0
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
		return r.hasTimePrefix && c >= '0' && c <= '9'
	}
}

// bodyLength returns the length of the body that text starts with, up to where curl's output might begin.
func (r *Reader) bodyLength(text string) int {
	if r.isAllBody(text) {
		return len(text)
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\r':
			return i
		case ' ', '-', '#', '=', 'O':
			end := i + prefixLength(text[i:], spinnerBytes)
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

// isAllBody is a quick test for the end of a line in which nothing of curl's can start, as most of a log's are.
// Without -v and a carriage return, that takes an error, or a line of curl's that follows an event.
func (r *Reader) isAllBody(text string) bool {
	line, isEnded := strings.CutSuffix(text, "\n")
	if !isEnded || r.verbose || r.hasTimePrefix || strings.Contains(line, "\r") || strings.Contains(line, "curl: (") {
		return false
	}
	mayBeEvent := !r.line.isEmpty() || strings.HasPrefix(line, "data:") || (&bodyLine{start: line}).holdsJSON()
	return !mayBeEvent || strings.HasSuffix(line, "}")
}

func (r *Reader) takeBody(text string) {
	r.endHeads()
	r.inRequest, r.bodyBytes = false, r.bodyBytes+len(text)
	r.line.add(text)
	if r.bodyStart == "" {
		text = strings.TrimLeft(text, " \t\r\n")
	}
	r.bodyStart += text[:min(len(text), prefixBytes-len(r.bodyStart))]
}

// consume drops n pending bytes. Those of the body go to the handler, each with the time of the read that brought it.
func (r *Reader) consume(n int, isBody bool) {
	for n > 0 {
		read := &r.pendingReads[0]
		taken := min(n, len(read.Data))
		if isBody {
			r.bodyPart = append(r.bodyPart, read.Data[:taken]...)
		}
		if read.Data, n = read.Data[taken:], n-taken; read.Data == "" {
			r.flush()
			if len(r.pendingReads) == 1 { // Its room is used again, which saves an allocation for most reads.
				r.pendingReads = r.pendingReads[:0]
			} else {
				r.pendingReads = r.pendingReads[1:]
			}
		}
	}
}

// lastReadAt returns the time of the latest read. Some bytes must be pending.
func (r *Reader) lastReadAt() time.Duration { return r.pendingReads[len(r.pendingReads)-1].At }

func (r *Reader) flush() {
	if len(r.bodyPart) > 0 {
		read := r.pendingReads[0]
		read.Data, r.bodyPart = string(r.bodyPart), r.bodyPart[:0]
		r.handler.Read(read)
	}
}
