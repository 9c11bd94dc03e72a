package curl

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"tokbeat/probe"
)

var (
	statusLine = regexp.MustCompile(`^(HTTP/[\d.]+) +([1-9]\d\d)(?: +(.*))?$`)
	headerLine = regexp.MustCompile("^([\\w!#$%&'*+.^`|~-]+):(.*)$")
	eventLine  = regexp.MustCompile(`^(?:data|event):`)
)

// A head is a response's status line and headers, while they come in.
type head struct {
	response probe.Response
	reason   string
	values   map[string][]string
	size     int // in bytes so far, or 0 once the head has ended
}

func (h *head) isOpen() bool { return h.size > 0 }

// takeHeadLine reports whether a line starts, continues or ends a head.
func (r *Reader) takeHeadLine(h *head, line string) bool {
	if !h.isOpen() && !strings.HasPrefix(line, "HTTP/") {
		return false
	}
	status := statusLine.FindStringSubmatch(line)
	field := headerLine.FindStringSubmatch(line)
	switch {
	case status != nil:
		r.endHead(h)
		*h = head{response: probe.Response{Proto: status[1]}, reason: status[3], values: map[string][]string{}}
		h.response.Status, _ = strconv.Atoi(status[2])
	case !h.isOpen():
		return false
	case field != nil && !eventLine.MatchString(line): // A filter may have dropped the blank line.
		name := strings.ToLower(field[1])
		h.values[name] = append(h.values[name], strings.TrimSpace(field[2]))
	case line != "":
		return false
	}
	h.response.At = r.lastReadAt()
	if h.size += len(line) + len("\r\n"); h.size > maxHeadBytes {
		r.err = errHeadSize
	} else if line == "" {
		r.endHead(h)
	}
	return true
}

func (r *Reader) inHead() bool { return r.verboseHead.isOpen() || r.includedHead.isOpen() }

func (r *Reader) endHeads() {
	r.endHead(&r.verboseHead)
	r.endHead(&r.includedHead)
}

// endHead gives a head to the handler, unless it starts no new response.
func (r *Reader) endHead(h *head) {
	if !h.isOpen() || r.err != nil {
		return
	}
	h.size = 0
	status, fromVerbose := h.response.Status, h == &r.verboseHead
	isTunnel := status/100 == 2 && (r.isConnect || strings.EqualFold(h.reason, "Connection established"))
	isRepeated := !fromVerbose && r.fromVerbose && r.bodyStart == ""
	isInterim := status < http.StatusOK && status != http.StatusSwitchingProtocols
	if isInterim || isTunnel || isRepeated {
		return
	}
	h.response.Headers = map[string]string{}
	for name, values := range h.values {
		h.response.Headers[name] = strings.Join(values, ", ")
	}
	r.flush()
	r.transfer = transfer{response: h.response, fromVerbose: fromVerbose}
	r.handler.Respond(h.response)
}
