package curl

import (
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
	size     int
}

func (h *head) isOpen() bool { return h.size > 0 }

// takeHeadLine reports whether a line starts, continues or ends a head.
func (r *Reader) takeHeadLine(h *head, line string) bool {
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
	h.response.At = r.sources[len(r.sources)-1].At
	if h.size += len(line) + len("\r\n"); h.size > largestHead {
		r.err = errHeadSize
	} else if line == "" {
		r.endHead(h)
	}
	return true
}

func (r *Reader) endHeads() {
	r.endHead(&r.shown)
	r.endHead(&r.printed)
}

func (r *Reader) endHead(h *head) {
	if !h.isOpen() || r.err != nil {
		return
	}
	h.size = 0
	status, isShown := h.response.Status, h == &r.shown
	isTunnel := status/100 == 2 && (r.tunnel || strings.EqualFold(h.reason, "Connection established"))
	isRepeated := !isShown && r.wasShown && r.start == ""
	if status < 200 && status != 101 || isTunnel || isRepeated {
		return
	}
	h.response.Headers = map[string]string{}
	for name, values := range h.values {
		h.response.Headers[name] = strings.Join(values, ", ")
	}
	r.flush()
	r.transfer = transfer{response: h.response, wasShown: isShown}
	r.to.Respond(h.response)
}
