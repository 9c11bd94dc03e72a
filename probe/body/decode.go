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
	// maxDecodedReadBytes lets a sink see, and stop, a body that inflates without end.
	maxDecodedReadBytes = 1 << 20
	maxZstdWindowBytes  = 32 << 20
)

// Decode undoes a content encoding, and passes each read's output to emit with that read's time.
// It returns nil at the body's end, or the error of the source, of the decoder or of emit.
func Decode(encoding string, source Source, emit func(probe.Read) error) error {
	encoding = strings.ToLower(strings.TrimSpace(encoding))
	if encoding == "" || encoding == "identity" {
		return copyReads(source, emit)
	}
	pipe := &decoderPipe{source: source, emit: emit}
	decoder, err := newDecoder(encoding, pipe)
	if err == nil {
		_, err = io.Copy(pipe, struct{ io.Reader }{decoder}) // The struct hides WriteTo, which may read ahead.
		_ = decoder.Close()
	}
	flushErr := pipe.flush()
	switch {
	case pipe.err != nil && !errors.Is(pipe.err, io.EOF):
		return pipe.err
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
		const zlibMethod = 8 // Some servers leave out the zlib wrapper that "deflate" should have.
		if first, err := buffered.Peek(1); err == nil && first[0]&0x0f != zlibMethod {
			return flate.NewReader(buffered), nil
		}
		return zlib.NewReader(buffered)
	case "br":
		return io.NopCloser(brotli.NewReader(input)), nil
	case "zstd":
		noReadAhead := zstd.WithDecoderConcurrency(1)
		decoder, err := zstd.NewReader(input, noReadAhead, zstd.WithDecoderMaxWindow(maxZstdWindowBytes))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.New("tokbeat knows gzip, deflate, br and zstd")
}

// A decoderPipe is both the input and the output of a decoder. When the decoder asks for the next read, it has
// written all that it can make of the current one, so that output is emitted with the current read's time.
type decoderPipe struct {
	source Source
	emit   func(probe.Read) error
	err    error

	unread  string     // of the current read
	current probe.Read // its time and size, without the data
	output  strings.Builder
}

func (d *decoderPipe) Read(p []byte) (int, error) {
	for d.unread == "" {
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
		d.unread, d.current = next.Data, probe.Read{At: next.At, Lag: next.Lag, WireBytes: len(next.Data)}
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *decoderPipe) Write(p []byte) (int, error) {
	d.output.Write(p)
	if d.output.Len() < maxDecodedReadBytes {
		return len(p), nil
	}
	return len(p), d.flush()
}

func (d *decoderPipe) flush() error {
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
