// Package textfile turns the bytes of a user's file into text, and text into lines.
//
// It is public only so that packages load, replay and ui can share it. Other programs have no need of it.
package textfile

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the whole of a file, and fails if that is more than maxBytes once decoded.
//
// A file that starts with a byte-order mark is decoded to UTF-8, without the mark. Any other file is returned byte for
// byte, so a binary one is unharmed.
func Read(file io.Reader, maxBytes int64) (string, error) {
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	var content strings.Builder
	size, err := io.Copy(&content, io.LimitReader(decoded, maxBytes+1))
	if err != nil {
		return "", err
	}
	if size > maxBytes {
		return "", fmt.Errorf("the file is larger than the limit of %d MiB", maxBytes>>20)
	}
	return content.String(), nil
}

// lineEnds has CR CR LF because that is what CRLF becomes when a Windows program writes it in text mode.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Lines yields each line's number, from 1, and its text without the LF, CRLF or CR. The last line needs no line end.
func Lines(text string) iter.Seq2[int, string] {
	if strings.Contains(text, "\r") { // The replacer would copy a text that it does not change.
		text = lineEnds.Replace(text)
	}
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !yield(number, strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}
