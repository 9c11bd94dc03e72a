package body

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"tokbeat/probe"
)

const (
	// largestDecodedRead lets a sink see, and stop, a body that inflates without end.
	largestDecodedRead = 1 << 20
	largestZstdWindow  = 32 << 20
)

// Decode undoes a content encoding, and passes each read's output to emit with that read's time.
// It returns nil at the body's end, or the error of the source, of the decoder or of emit.
func Decode(encoding string, source Source, emit func(probe.Read) error) error {
	encoding = strings.ToLower(strings.TrimSpace(encoding))
	if encoding == "" || encoding == "identity" {
		return copyReads(source, emit)
	}
	input := &decoderInput{source: source, emit: emit}
	decoder, err := newDecoder(encoding, input)
	if err == nil {
		_, err = io.Copy(input, struct{ io.Reader }{decoder}) // hiding WriteTo, which may read ahead
		_ = decoder.Close()
	}
	flushErr := input.flush()
	switch {
	case input.err != nil && !errors.Is(input.err, io.EOF):
		return input.err
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("the %s body cannot be decoded: %w", encoding, err)
	}
	return flushErr
}

func copyReads(source Source, emit func(probe.Read) error) error {
	for {
		read, err := source()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = emit(read)
		}
		if err != nil {
			return err
		}
	}
}

func newDecoder(encoding string, input io.Reader) (io.ReadCloser, error) {
	switch encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(input)
	case "deflate":
		buffered := bufio.NewReader(input)
		const zlibMethod = 8 // some servers leave out the zlib wrapper that the name promises
		if first, err := buffered.Peek(1); err == nil && first[0]&0x0f != zlibMethod {
			return flate.NewReader(buffered), nil
		}
		return zlib.NewReader(buffered)
	case "br":
		return io.NopCloser(brotli.NewReader(input)), nil
	case "zstd":
		decoder, err := zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("tokbeat knows gzip, deflate, br and zstd")
}

// decoderInput sits on both sides of a decoder. When the decoder asks for the
// next read, all that the last one held has come out, and gets that read's time.
type decoderInput struct {
	source Source
	emit   func(probe.Read) error
	err    error

	rest    string
	current probe.Read
	output  strings.Builder
}

func (d *decoderInput) Read(p []byte) (int, error) {
	for d.rest == "" {
		if d.flush() != nil {
			return 0, d.err
		}
		var next probe.Read
		if d.err == nil {
			next, d.err = d.source()
		}
		if d.err != nil {
			return 0, d.err
		}
		d.rest, d.current = next.Data, probe.Read{At: next.At, Lag: next.Lag, WireBytes: len(next.Data)}
	}
	n := copy(p, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}

func (d *decoderInput) Write(p []byte) (int, error) {
	d.output.Write(p)
	if d.output.Len() < largestDecodedRead {
		return len(p), nil
	}
	return len(p), d.flush()
}

func (d *decoderInput) flush() error {
	if d.output.Len() == 0 && d.current.WireBytes == 0 {
		return nil
	}
	read := d.current
	read.Data, d.current.WireBytes = d.output.String(), 0
	d.output.Reset()
	err := d.emit(read)
	if err != nil {
		d.err = err
	}
	return err
}
