// Package body turns a connection's timed reads into a response's timed reads.
// Each byte of the body keeps the time of the read that brought it, which
// net/http cannot offer: it waits for the rest of a chunk that it has begun.
package body

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"

	"tokbeat/probe"
)

// A Source yields timed reads, and then io.EOF or the reason why it stopped.
type Source func() (probe.Read, error)

// FromReads is the Source of reads that have all arrived.
func FromReads(reads []probe.Read) Source {
	return func() (probe.Read, error) {
		if len(reads) == 0 {
			return probe.Read{}, io.EOF
		}
		read := reads[0]
		reads = reads[1:]
		return read, nil
	}
}

const (
	maxHeadBytes = 1 << 20
	maxChunkLine = 4096
)

var (
	statusLine = regexp.MustCompile(`^(HTTP/[\d.]+) +(\d{3})\b`)

	errNotHTTP  = errors.New("the reply is not HTTP; check the port, and whether it needs https://")
	errHeadSize = errors.New("the response headers are larger than the limit of 1 MiB")
	errChunk    = errors.New("the response's chunked encoding is damaged")
)

// An HTTP1 reads the responses of one HTTP/1 connection, in turn.
type HTTP1 struct {
	source Source
	rest   probe.Read // what is left of the last read

	chunked bool
	left    int64 // of the body or of the chunk; -1 for a body that ends with the connection
	line    string
	trailer bool
	damaged bool // noted and not returned at once, so that the bytes before it are delivered
	done    bool
}

// NewHTTP1 reads from the start of a connection.
func NewHTTP1(source Source) *HTTP1 { return &HTTP1{source: source} }

// Head reads the next response up to its body, skipping any that are informational.
// The time is that of the read that completed the headers.
func (h *HTTP1) Head() (probe.Response, http.Header, error) {
	for {
		response, header, err := h.readHead()
		if err != nil || response.Status >= http.StatusOK || response.Status == http.StatusSwitchingProtocols {
			return response, header, err
		}
	}
}

func (h *HTTP1) readHead() (probe.Response, http.Header, error) {
	var head strings.Builder
	for scanned, blank := 0, false; !blank; {
		if err := h.fill(); err != nil {
			return probe.Response{}, nil, err
		}
		part, rest, ended := strings.Cut(h.rest.Data, "\n")
		head.WriteString(part)
		h.rest.Data = rest
		if text := head.String(); !strings.HasPrefix(text, "HTTP/"[:min(len(text), len("HTTP/"))]) {
			return probe.Response{}, nil, errNotHTTP
		} else if len(text) > maxHeadBytes {
			return probe.Response{}, nil, errHeadSize
		} else if ended {
			blank = strings.TrimSpace(text[scanned:]) == ""
			head.WriteByte('\n')
			scanned = head.Len()
		}
	}
	first, fields, _ := strings.Cut(head.String(), "\n")
	match := statusLine.FindStringSubmatch(first)
	header, err := textproto.NewReader(bufio.NewReader(strings.NewReader(fields))).ReadMIMEHeader()
	if match == nil || err != nil {
		return probe.Response{}, nil, errNotHTTP
	}
	status, _ := strconv.Atoi(match[2])
	h.expectBody(status, http.Header(header))
	return probe.Response{At: h.rest.At, Status: status, Proto: match[1], Headers: Flatten(http.Header(header))}, http.Header(header), nil
}

func (h *HTTP1) expectBody(status int, header http.Header) {
	h.chunked = strings.Contains(strings.ToLower(header.Get("Transfer-Encoding")), "chunked")
	h.left, h.line, h.trailer = -1, "", false
	if h.chunked {
		h.left = 0
	} else if length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 63); err == nil {
		h.left = int64(length)
	}
	h.done = !h.chunked && h.left == 0 || status == http.StatusNoContent || status == http.StatusNotModified
}

// Flatten gives headers the form that a probe.Response has.
func Flatten(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

// AtHead waits for more bytes, and reports whether a response starts with them.
func (h *HTTP1) AtHead() bool {
	const start = "HTTP/"
	for len(h.rest.Data) < len(start) && h.rest.Data == start[:len(h.rest.Data)] {
		next, err := h.source()
		if err != nil {
			return false // a source that has ended repeats its error
		}
		next.Data = h.rest.Data + next.Data
		h.rest = next
	}
	return strings.HasPrefix(h.rest.Data, start)
}

// Unframed takes the rest of the source as the body, whatever the headers said.
// That is how curl -i prints one.
func (h *HTTP1) Unframed() { h.chunked, h.left, h.done = false, -1, false }

// Reusable reports whether the body ended on its own, with nothing after it.
func (h *HTTP1) Reusable() bool { return h.done && h.rest.Data == "" }

func (h *HTTP1) fill() (err error) {
	for h.rest.Data == "" && err == nil {
		h.rest, err = h.source()
	}
	return err
}

// Next is the Source of the body. A body that is cut ends in io.ErrUnexpectedEOF.
func (h *HTTP1) Next() (probe.Read, error) {
	for !h.done {
		if h.damaged {
			return probe.Read{}, errChunk
		}
		if err := h.fill(); errors.Is(err, io.EOF) && h.left >= 0 {
			return probe.Read{}, io.ErrUnexpectedEOF
		} else if err != nil {
			return probe.Read{}, err
		}
		read := h.rest
		if h.chunked {
			read.Data = h.dechunk()
		} else {
			read.Data = h.take()
			h.done = h.left == 0
		}
		if read.Data != "" {
			return read, nil
		}
	}
	return probe.Read{}, io.EOF
}

// take consumes as much of the current read as belongs to the body or the chunk.
func (h *HTTP1) take() string {
	data := h.rest.Data
	if h.left >= 0 {
		data = data[:min(h.left, int64(len(data)))]
		h.left -= int64(len(data))
	}
	h.rest.Data = h.rest.Data[len(data):]
	return data
}

func (h *HTTP1) dechunk() string {
	parts := make([]string, 0, 4)
	for h.rest.Data != "" && !h.done && !h.damaged {
		if h.left > 0 {
			parts = append(parts, h.take())
			continue
		}
		part, rest, ended := strings.Cut(h.rest.Data, "\n")
		h.line, h.rest.Data = h.line+part, rest
		if len(h.line) > maxChunkLine {
			h.damaged = true
		} else if ended {
			h.takeChunkLine()
		}
	}
	return strings.Join(parts, "")
}

func (h *HTTP1) takeChunkLine() {
	line, _, _ := strings.Cut(h.line, ";") // extensions mean nothing here
	line, h.line = strings.TrimSpace(line), ""
	switch {
	case h.trailer:
		h.done = line == ""
	case line != "": // a blank line only closes the chunk before
		size, err := strconv.ParseUint(line, 16, 63)
		h.left, h.trailer, h.damaged = int64(size), size == 0, err != nil
	}
}

// Describe says in a few words why a Source stopped early.
func Describe(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection closed in the middle of the body"
	}
	return err.Error()
}
