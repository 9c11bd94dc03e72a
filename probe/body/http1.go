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

const (
	headStart         = "HTTP/"
	maxHeadBytes      = 1 << 20
	maxChunkLineBytes = 4096
	// untilClose is the length of a body that ends with the connection.
	untilClose = -1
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
	unread probe.Read // what is left of the current read

	chunked   bool
	remaining int64  // bytes of the body or of the chunk, or untilClose
	chunkLine string // the part so far of a line that gives a chunk's size, or a trailer
	inTrailer bool
	damaged   bool // the error waits for the next call, so that the bytes before the damage are delivered
	done      bool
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
	head, err := h.readUntilBlankLine()
	if err != nil {
		return probe.Response{}, nil, err
	}
	firstLine, fieldLines, _ := strings.Cut(head, "\n")
	match := statusLine.FindStringSubmatch(firstLine)
	fields, err := textproto.NewReader(bufio.NewReader(strings.NewReader(fieldLines))).ReadMIMEHeader()
	if match == nil || err != nil {
		return probe.Response{}, nil, errNotHTTP
	}
	header := http.Header(fields)
	status, _ := strconv.Atoi(match[2])
	h.expectBody(status, header)
	return probe.Response{At: h.unread.At, Status: status, Proto: match[1], Headers: Flatten(header)}, header, nil
}

// readUntilBlankLine returns a response's head. It fails as soon as the first bytes show another protocol, whose
// server might never send a blank line.
func (h *HTTP1) readUntilBlankLine() (string, error) {
	var head strings.Builder
	for lineStart := 0; ; {
		if err := h.fill(); err != nil {
			return "", err
		}
		part, rest, lineEnded := strings.Cut(h.unread.Data, "\n")
		head.WriteString(part)
		h.unread.Data = rest
		switch text := head.String(); {
		case !strings.HasPrefix(text, headStart[:min(len(text), len(headStart))]):
			return "", errNotHTTP
		case len(text) > maxHeadBytes:
			return "", errHeadSize
		case lineEnded && strings.TrimSpace(text[lineStart:]) == "":
			return text + "\n", nil
		case lineEnded:
			head.WriteByte('\n')
			lineStart = head.Len()
		}
	}
}

func (h *HTTP1) expectBody(status int, header http.Header) {
	h.chunked = strings.Contains(strings.ToLower(header.Get("Transfer-Encoding")), "chunked")
	h.remaining, h.chunkLine, h.inTrailer = untilClose, "", false
	if h.chunked {
		h.remaining = 0
	} else if length, err := strconv.ParseUint(header.Get("Content-Length"), 10, 63); err == nil {
		h.remaining = int64(length)
	}
	h.done = !h.chunked && h.remaining == 0 || status == http.StatusNoContent || status == http.StatusNotModified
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
	for len(h.unread.Data) < len(headStart) && h.unread.Data == headStart[:len(h.unread.Data)] {
		next, err := h.source()
		if err != nil {
			return false // A source that has ended repeats its error, so the next call reports it.
		}
		next.Data = h.unread.Data + next.Data
		h.unread = next
	}
	return strings.HasPrefix(h.unread.Data, headStart)
}

// Unframed takes the rest of the source as the body, whatever the headers said.
// That is how curl -i prints one.
func (h *HTTP1) Unframed() { h.chunked, h.remaining, h.done = false, untilClose, false }

// Reusable reports whether the body ended on its own, with nothing after it.
func (h *HTTP1) Reusable() bool { return h.done && h.unread.Data == "" }

// fill waits until there are unread bytes.
func (h *HTTP1) fill() (err error) {
	for h.unread.Data == "" && err == nil {
		h.unread, err = h.source()
	}
	return err
}

// Next is the Source of the body. A body that is cut ends in io.ErrUnexpectedEOF.
func (h *HTTP1) Next() (probe.Read, error) {
	for !h.done {
		if h.damaged {
			return probe.Read{}, errChunk
		}
		if err := h.fill(); errors.Is(err, io.EOF) && h.remaining != untilClose {
			return probe.Read{}, io.ErrUnexpectedEOF
		} else if err != nil {
			return probe.Read{}, err
		}
		read := h.unread
		if h.chunked {
			read.Data = h.dechunk()
		} else {
			read.Data = h.take()
			h.done = h.remaining == 0
		}
		if read.Data != "" {
			return read, nil
		}
	}
	return probe.Read{}, io.EOF
}

// take consumes as much of the current read as belongs to the body or the chunk.
func (h *HTTP1) take() string {
	data := h.unread.Data
	if h.remaining != untilClose {
		data = data[:min(h.remaining, int64(len(data)))]
		h.remaining -= int64(len(data))
	}
	h.unread.Data = h.unread.Data[len(data):]
	return data
}

// dechunk consumes the current read, and returns the data of its chunks, whole or not.
func (h *HTTP1) dechunk() string {
	parts := make([]string, 0, 4)
	for h.unread.Data != "" && !h.done && !h.damaged {
		if h.remaining > 0 {
			parts = append(parts, h.take())
			continue
		}
		part, rest, ended := strings.Cut(h.unread.Data, "\n")
		h.chunkLine, h.unread.Data = h.chunkLine+part, rest
		if len(h.chunkLine) > maxChunkLineBytes {
			h.damaged = true
		} else if ended {
			h.takeChunkLine()
		}
	}
	return strings.Join(parts, "")
}

func (h *HTTP1) takeChunkLine() {
	line, _, _ := strings.Cut(h.chunkLine, ";") // Chunk extensions mean nothing here.
	line, h.chunkLine = strings.TrimSpace(line), ""
	switch {
	case h.inTrailer:
		h.done = line == ""
	case line != "": // A blank line only closes the chunk before it.
		size, err := strconv.ParseUint(line, 16, 63)
		h.remaining, h.inTrailer, h.damaged = int64(size), size == 0, err != nil
	}
}
