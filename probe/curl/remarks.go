package curl

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
)

// What curl -v says after "* ". A remark needs to be listed only where the body could have a line like it.
const (
	opening = `  Trying|Trying \S+\.\.\.|Host \S+ was resolved|Connected to \S+ \(|Established connection to |` +
		`Uses proxy env |About to connect\(\)|Rebuilt URL to|Establish(?:ing)? HTTP proxy |` +
		`CONNECT: |ALPN[:,] |\[[A-Z]+\] `
	closing = `Connection #\d+ to host |(?i:closing|shutting down) connection(?: #?-?\d+)?$`
	timeout = `(?:Operation|Connection|Resolving) timed out after \d|Operation too slow\. `
	broken  = `transfer closed with |end of response with \d|(?:Recv|Send) failure: |\w+ SSL_read: |` +
		`HTTP/[23] stream \d+ (?:was not closed|reset)|Empty reply from server$|` +
		`Failed to connect to \S+ (?:port|after) \d|Could not resolve (?:host|proxy): `
	passing = `TLSv[\d.]+ \((?:IN|OUT)\)|schannel: |\[[A-Z][A-Z\d/-]+\] |Ignoring the response-body|` +
		`We are completely uploaded|upload completely sent|old SSL session ID|Connection state changed|` +
		`connect to \S+ port \d|Leftovers after chunking|Excess found|HTTP error before end of send|abort upload`
)

var (
	openingRemark = regexp.MustCompile(`^(?:` + opening + `|` + broken + `|connect to \S+ port \d)`)
	closingRemark = regexp.MustCompile(`^(?:` + closing + `)`)
	timeoutRemark = regexp.MustCompile(`^(?:` + timeout + `)`)
	brokenRemark  = regexp.MustCompile(`^(?:` + broken + `)`)
	knownRemark   = regexp.MustCompile(`^(?:` + closing + `|` + timeout + `|` + broken + `|` + passing + `)[^"]*$`)

	// --trace-time and -vv put the time and the transfer's number in front of curl's lines.
	stamp       = regexp.MustCompile(`^\d\d:\d\d:\d\d\.\d{6} (?:\[\w+-\w+\] )?`)
	requestLine = regexp.MustCompile(`^> ([A-Z]+) (\S+) HTTP/[\d.]+$`)
	dataMark    = regexp.MustCompile(`^[{}] \[(?:\d+ bytes data|data not shown)\]$`)
	errorLine   = regexp.MustCompile(`^curl: \((\d+)\) [^"\r]*$`)
	headingLine = regexp.MustCompile(`^` + heading + `$`)
	noteLine    = regexp.MustCompile(`^(?:Note|Warning): `)
	// A remark is never interrupted, so an asterisk before any of these is the body's.
	interruption = regexp.MustCompile(`\r|\* |[{}] \[|curl: \(`)
	// Advice follows the error for a certificate that curl does not trust.
	adviceLine = regexp.MustCompile(`^(?:More details here: |curl failed to |establish a secure |how to fix it|$)`)
)

func withoutStamp(line string) string { return line[len(stamp.FindString(line)):] }

// takeLine reports whether a whole line is curl's, or belongs to a head.
func (r *Reader) takeLine(whole string) bool {
	line := strings.TrimRight(whole, " \t\r\n")
	if bare := withoutStamp(line); (bare == line || !r.InLog) && r.takeVerbose(bare) {
		r.verbose, r.stamped = true, r.stamped || bare != line
		return true
	}
	if headingLine.MatchString(line) {
		r.metered = true
		return true
	}
	if !r.pageHolds(whole) && r.takeHeadLine(&r.printed, line) {
		return true
	}
	return r.start == "" && r.response.Status == 0 &&
		(noteLine.MatchString(line) || r.failed && adviceLine.MatchString(line))
}

// takeVerbose reports whether a line is one that -v adds.
func (r *Reader) takeVerbose(line string) bool {
	if line == "" || len(line) > 1 && line[1] != ' ' {
		return false
	}
	mark, text := line[0], line[min(len(line), len("* ")):]
	switch {
	case mark == '*' && r.verbose && (!r.mayBeProse() || knownRemark.MatchString(text)),
		mark == '*' && r.response.Status == 0 && openingRemark.MatchString(text):
		r.takeRemark(text)
		return true
	case mark == '>':
		return !r.pageHolds(line) && r.takeRequestLine(line, text)
	case mark == '<' && !r.pageHolds(line) && r.takeHeadLine(&r.shown, text):
		return true
	case mark == '<': // a trailer, a folded header, or the blank line after either
		return r.verbose && !r.mayBeProse()
	}
	return dataMark.MatchString(line)
}

func (r *Reader) takeRequestLine(line, text string) bool {
	request := requestLine.FindStringSubmatch(line)
	switch {
	case request != nil:
		r.inRequest, r.tunnel = true, request[1] == "CONNECT"
	case r.inRequest && (text == "" || headerLine.MatchString(text)):
		r.inRequest = text != ""
	case r.start != "" || r.response.Status != 0 || !pastedKey.MatchString(text) || strings.Contains(text, "{"):
		return false // It is a quotation, unless it shows a key before anything else has come.
	}
	r.keep(line)
	return true
}

func (r *Reader) keep(line string) {
	if r.requests.Len() < largestHead {
		r.requests.WriteString(line + "\n")
	}
}

// takeInterruption returns the length of a line of curl's that may stand in the middle of the body's, or 0.
func (r *Reader) takeInterruption(whole string) int {
	line := strings.TrimRight(whole, " \t\r\n")
	if failure := errorLine.FindStringSubmatch(line); failure != nil && !r.pageHolds(line) {
		const timedOut = "28"
		n := len(whole)
		if !r.line.isEmpty() && !r.line.isOpen() {
			n = len(line) // The newline stays, in case this is a line of a log.
		}
		r.fail(failure[1] == timedOut, line)
		return n
	}
	if !r.verbose {
		return 0
	}
	line = withoutStamp(line)
	if text, isRemark := strings.CutPrefix(line, "* "); isRemark {
		// JSON has an asterisk only in a string, and a string ends on its own line.
		inJSON := !r.mayBeProse() && r.line.holdsJSON() && !strings.Contains(text, `"`)
		if (inJSON || knownRemark.MatchString(text)) && !interruption.MatchString(text) {
			r.takeRemark(text)
			return len(whole)
		}
	} else if dataMark.MatchString(line) {
		return len(whole)
	}
	return 0
}

// takeRemark notes how a transfer ended, which with -s only the remarks tell.
func (r *Reader) takeRemark(text string) {
	if connectionRemark.MatchString("* " + text) {
		r.keep("* " + text)
	}
	if timedOut := timeoutRemark.MatchString(text); timedOut || brokenRemark.MatchString(text) {
		r.fail(timedOut, "curl: "+text)
	} else if closingRemark.MatchString(text) && r.start != "" {
		r.closed, r.line = true, bodyLine{}
	}
}

func (r *Reader) fail(timedOut bool, detail string) {
	end := probe.End{At: r.sources[len(r.sources)-1].At, Cause: probe.Reset, Detail: detail}
	if timedOut {
		end.Cause = probe.Timeout
	}
	r.endHeads()
	r.flush()
	r.failed = true
	r.to.Fail(end)
}

// mayBeProse reports whether the body could have a line that starts as curl's do, which events and JSON cannot.
func (r *Reader) mayBeProse() bool {
	status, kind := r.response.Status, r.response.Headers["content-type"]
	switch {
	case status == 0, status/100 == 3, r.closed, r.shown.isOpen():
		return false
	case r.start != "":
		starts := func(with string) bool { return strings.HasPrefix(r.start, with) }
		return !slices.ContainsFunc([]string{"data:", "event:", "id:", "retry:", ":", "{", "[{", "[\n", "\x00"}, starts)
	}
	return !strings.Contains(kind, "json") && !strings.Contains(kind, "stream") && (kind != "" || status >= 400)
}

// pageHolds reports whether an error page's declared length has room for text, which the page may be quoting.
func (r *Reader) pageHolds(text string) bool {
	if r.response.Status < 400 || r.start == "" || r.closed {
		return false
	}
	length, _ := strconv.Atoi(r.response.Headers["content-length"])
	return r.size+len(text) <= length
}
