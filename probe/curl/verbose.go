package curl

import (
	"regexp"
	"strings"

	"tokbeat/probe"
)

// These match the informational lines of curl -v, after their "* ". Most such lines are told by their place alone.
// The patterns are for places where the body could have a line that starts the same way, and for how a transfer ended.
const (
	opening = `  Trying|Trying \S+\.\.\.|Host \S+ was resolved|Connected to \S+ \(|Established connection to |` +
		`Uses proxy env |About to connect\(\)|Rebuilt URL to|Establish(?:ing)? HTTP proxy |` +
		`CONNECT: |ALPN[:,] |\[[A-Z]+\] `
	closing = `Connection #\d+ to host |(?i:closing|shutting down) connection(?: #?-?\d+)?$`
	timeout = `(?:Operation|Connection|Resolving) timed out after \d|Operation too slow\. `
	failure = `transfer closed with |end of response with \d|(?:Recv|Send) failure: |\w+ SSL_read: |` +
		`HTTP/[23] stream \d+ (?:was not closed|reset)|Empty reply from server$|` +
		`Failed to connect to \S+ (?:port|after) \d|Could not resolve (?:host|proxy): `
	midBody = `TLSv[\d.]+ \((?:IN|OUT)\)|schannel: |\[[A-Z][A-Z\d/-]+\] |Ignoring the response-body|` +
		`We are completely uploaded|upload completely sent|old SSL session ID|Connection state changed|` +
		`connect to \S+ port \d|Leftovers after chunking|Excess found|HTTP error before end of send|abort upload`
)

var (
	openingInfo = regexp.MustCompile(`^(?:` + opening + `|` + failure + `|connect to \S+ port \d)`)
	closingInfo = regexp.MustCompile(`^(?:` + closing + `)`)
	timeoutInfo = regexp.MustCompile(`^(?:` + timeout + `)`)
	failureInfo = regexp.MustCompile(`^(?:` + failure + `)`)
	knownInfo   = regexp.MustCompile(`^(?:` + closing + `|` + timeout + `|` + failure + `|` + midBody + `)[^"]*$`)

	// --trace-time and -vv put the time and the transfer's number in front of curl's lines.
	timePrefix  = regexp.MustCompile(`^\d\d:\d\d:\d\d\.\d{6} (?:\[\w+-\w+\] )?`)
	requestLine = regexp.MustCompile(`^> ([A-Z]+) (\S+) HTTP/[\d.]+$`)
	dataMark    = regexp.MustCompile(`^[{}] \[(?:\d+ bytes data|data not shown)\]$`)
	errorLine   = regexp.MustCompile(`^curl: \((\d+)\) [^"\r]*$`)
	headingLine = regexp.MustCompile(`^` + heading + `$`)
	noteLine    = regexp.MustCompile(`^(?:Note|Warning): `)
	// curl does not interrupt its own lines, so an asterisk that any of these follows is the body's.
	interruption = regexp.MustCompile(`\r|\* |[{}] \[|curl: \(`)
	// Advice follows the error for a certificate that curl does not trust.
	adviceLine = regexp.MustCompile(`^(?:More details here: |curl failed to |establish a secure |how to fix it|$)`)
)

func withoutTimePrefix(line string) string {
	if end := len("00:00:00.000000"); len(line) <= end || line[end] != ' ' { // This only saves time.
		return line
	}
	return line[len(timePrefix.FindString(line)):]
}

// takeLine reports whether a whole line is curl's, or belongs to a head.
func (r *Reader) takeLine(whole string) bool {
	line := strings.TrimRight(whole, " \t\r\n")
	if bare := withoutTimePrefix(line); (bare == line || !r.InLog) && r.takeVerbose(bare) {
		r.verbose, r.hasTimePrefix = true, r.hasTimePrefix || bare != line
		return true
	}
	if headingLine.MatchString(line) {
		r.sawMeter = true
		return true
	}
	if !r.fitsErrorPage(whole) && r.takeHeadLine(&r.includedHead, line) {
		return true
	}
	return r.bodyStart == "" && r.response.Status == 0 &&
		(noteLine.MatchString(line) || r.failed && adviceLine.MatchString(line))
}

// takeVerbose reports whether a line is one that -v adds.
func (r *Reader) takeVerbose(line string) bool {
	if line == "" || len(line) > 1 && line[1] != ' ' {
		return false
	}
	mark, text := line[0], line[min(len(line), len("* ")):]
	switch {
	case mark == '*' && r.verbose && (!r.mayBePlainText() || knownInfo.MatchString(text)),
		mark == '*' && r.response.Status == 0 && openingInfo.MatchString(text):
		r.takeInfo(text)
		return true
	case mark == '>':
		return !r.fitsErrorPage(line) && r.takeRequestLine(line, text)
	case mark == '<' && !r.fitsErrorPage(line) && r.takeHeadLine(&r.verboseHead, text):
		return true
	case mark == '<': // a trailer, a folded header, or the blank line after either
		return r.verbose && !r.mayBePlainText()
	}
	return dataMark.MatchString(line)
}

// takeRequestLine reports whether a line that starts with "> " shows the request. text is the rest of the line.
func (r *Reader) takeRequestLine(line, text string) bool {
	request := requestLine.FindStringSubmatch(line)
	switch {
	case request != nil:
		r.inRequest, r.isConnect = true, request[1] == "CONNECT"
	case r.inRequest && (text == "" || headerLine.MatchString(text)):
		r.inRequest = text != ""
	case r.bodyStart != "" || r.response.Status != 0 || !pastedKey.MatchString(text) || strings.Contains(text, "{"):
		return false // The body quotes something. Only a key that comes before any response is taken for curl's.
	}
	r.keepRequestLine(line)
	return true
}

func (r *Reader) keepRequestLine(line string) {
	if r.requests.Len() < maxHeadBytes {
		r.requests.WriteString(line + "\n")
	}
}

// takeInterruption returns the length of a line of curl's that may stand in the middle of the body's, or 0.
func (r *Reader) takeInterruption(whole string) int {
	line := strings.TrimRight(whole, " \t\r\n")
	if match := errorLine.FindStringSubmatch(line); match != nil && !r.fitsErrorPage(line) {
		const timedOut = "28" // curl's exit status
		n := len(whole)
		if !r.line.isEmpty() && !r.line.isOpen() {
			n = len(line) // The newline stays, in case this is a line of a log.
		}
		r.fail(match[1] == timedOut, line)
		return n
	}
	if !r.verbose {
		return 0
	}
	line = withoutTimePrefix(line)
	if text, isInfo := strings.CutPrefix(line, "* "); isInfo {
		// JSON has an asterisk only in a string, and a string ends on its own line.
		inJSON := !r.mayBePlainText() && r.line.holdsJSON() && !strings.Contains(text, `"`)
		if (inJSON || knownInfo.MatchString(text)) && !interruption.MatchString(text) {
			r.takeInfo(text)
			return len(whole)
		}
	} else if dataMark.MatchString(line) {
		return len(whole)
	}
	return 0
}

// takeInfo notes how a transfer ended, since with -s only the informational lines tell that.
func (r *Reader) takeInfo(text string) {
	if connectionInfo.MatchString("* " + text) {
		r.keepRequestLine("* " + text)
	}
	if timedOut := timeoutInfo.MatchString(text); timedOut || failureInfo.MatchString(text) {
		r.fail(timedOut, "curl: "+text)
	} else if closingInfo.MatchString(text) && r.bodyStart != "" {
		r.closed, r.line = true, bodyLine{}
	}
}

func (r *Reader) fail(timedOut bool, detail string) {
	end := probe.End{At: r.lastReadAt(), Cause: probe.Reset, Detail: detail}
	if timedOut {
		end.Cause = probe.Timeout
	}
	r.endHeads()
	r.flush()
	r.failed = true
	r.handler.Fail(end)
}
