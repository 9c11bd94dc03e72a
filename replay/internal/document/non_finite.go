package document

import (
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// withoutNonFinite turns the NaN and Infinity that Python writes, and that JSON lacks, into null.
func withoutNonFinite(file io.Reader) io.Reader { return transform.NewReader(file, &nonFiniteFilter{}) }

var nonFiniteWords = [][]byte{[]byte("NaN"), []byte("Infinity"), []byte("-Infinity")}

type nonFiniteFilter struct {
	transform.NopResetter
	inString, isEscaped bool
}

// Transform implements transform.Transformer.
func (f *nonFiniteFilter) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const null = "null"
nextByte:
	for read < len(src) {
		if written+len(null) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		switch c := src[read]; {
		case f.isEscaped:
			f.isEscaped = false
		case c == '"':
			f.inString = !f.inString
		case f.inString:
			f.isEscaped = c == '\\'
		case c == 'N' || c == 'I' || c == '-':
			for _, word := range nonFiniteWords {
				if bytes.HasPrefix(src[read:], word) {
					written, read = written+copy(dst[written:], null), read+len(word)
					continue nextByte
				} else if !atEOF && bytes.HasPrefix(word, src[read:]) {
					return written, read, transform.ErrShortSrc
				}
			}
		}
		dst[written] = src[read]
		written, read = written+1, read+1
	}
	return written, read, nil
}
