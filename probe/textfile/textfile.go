// Package textfile turns the bytes of a user's file into text, and text into lines.
//
// It is public only so that packages load, replay and ui can share it. Other programs have no need of it.
package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a file's text, and fails once that is more than maxBytes.
//
// A file that starts with a byte-order mark is decoded to UTF-8, without the mark. Any other file is passed on byte for
// byte, so a binary one is unharmed.
func NewReader(file io.Reader, maxBytes int64) io.Reader {
	return &limitedReader{from: transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit: maxBytes}
}

// A limitedReader differs from io.LimitedReader in that it ends with an error, so a long file cannot pass for whole.
type limitedReader struct {
	from        io.Reader
	size, limit int64
}

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if r.size += int64(n); r.size > r.limit {
		return 0, fmt.Errorf("the file is larger than the limit of %d MiB", r.limit>>20)
	}
	return n, err
}

// Read returns all that NewReader gives.
func Read(file io.Reader, maxBytes int64) (string, error) {
	var content strings.Builder
	if _, err := io.Copy(&content, NewReader(file, maxBytes)); err != nil {
		return "", err
	}
	return content.String(), nil
}

// lineEnds has CR CR LF because that is what CRLF becomes when a Windows program writes it in text mode.
// One that starts another comes after it.
var lineEnds = [...]string{"\n", "\r\n", "\r\r\n", "\r"}

// NewScanner splits text into lines as Lines does, and holds only one at a time.
func NewScanner(text io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 32<<10), math.MaxInt) // The limit on the file's size bounds a line.
	scanner.Split(new(lineSplitter).split)
	return scanner
}

// A lineSplitter remembers how far it has searched, since a long line is offered again after every read.
type lineSplitter struct{ searched int }

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	part, _, hasLF := bytes.Cut(data[s.searched:], []byte("\n"))
	part, _, hasCR := bytes.Cut(part, []byte("\r"))
	if !hasLF && !hasCR && atEOF && len(data) > 0 {
		s.searched = 0
		return len(data), data, nil
	} else if !hasLF && !hasCR {
		s.searched = len(data)
		return 0, nil, nil
	}
	end := s.searched + len(part)
	for _, lineEnd := range lineEnds {
		rest := string(data[end:min(len(data), end+len(lineEnd))])
		if rest == lineEnd {
			s.searched = 0
			return end + len(lineEnd), data[:end], nil
		} else if !atEOF && strings.HasPrefix(lineEnd, rest) {
			break
		}
	}
	s.searched = end
	return 0, nil, nil
}

// Lines yields each line's number, from 1, and its text without the LF, CRLF or CR. The last line needs no line end.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number, rest := 1, text; rest != ""; number++ {
			var line string
			if line, rest = CutLine(rest); !yield(number, line) {
				return
			}
		}
	}
}

// CutLine returns the first of a text's lines as Lines does, and the text after its line end.
func CutLine(text string) (line, rest string) {
	// Two searches for one byte are quicker than one for either. The steps keep a text with no LF from being searched
	// whole for each of its lines.
	const step = 1 << 10
	for from := 0; from < len(text); from += step {
		part, _, hasLF := strings.Cut(text[from:min(len(text), from+step)], "\n")
		if part, _, hasCR := strings.Cut(part, "\r"); hasLF || hasCR {
			line, rest = text[:from+len(part)], text[from+len(part):]
			break
		}
	}
	for _, lineEnd := range lineEnds {
		if strings.HasPrefix(rest, lineEnd) {
			return line, rest[len(lineEnd):]
		}
	}
	return text, ""
}
