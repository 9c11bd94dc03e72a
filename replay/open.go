package replay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tokbeat/probe"
	"tokbeat/replay/internal/capture"
)

// maxFileBytes holds the largest stream that can be inspected, with room for its framing.
const maxFileBytes = 256 << 20

var errFileSize = fmt.Errorf("the file is larger than the limit of %d MiB", maxFileBytes>>20)

// Options settle what a file's content leaves open.
type Options struct {
	// TimeUnit overrules the guess at the numbers in front of lines: one of TimeUnits, or "".
	TimeUnit string
	// TimeKind overrules the guess at what they count from: one of TimeKinds, or "".
	TimeKind string
}

// TimeUnits lists the values of Options.TimeUnit.
func TimeUnits() []string { return capture.Units() }

// TimeKinds lists the values of Options.TimeKind.
func TimeKinds() []string { return capture.Kinds() }

// Open is Read for a file.
func Open(path string, options Options) ([]probe.Trace, error) {
	file, err := os.Open(path)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return nil, fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a file in it", path)
	case err == nil && info.Size() > maxFileBytes:
		return nil, fmt.Errorf("%s: %w", path, errFileSize)
	}
	return Read(file, path, options)
}

// Read recognises a recording or a capture by its content, and returns its
// streams, at least one, without credentials. Errors start with name.
func Read(from io.Reader, name string, options Options) ([]probe.Trace, error) {
	const sniffBytes = 64 << 10
	content, err := unpack(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	input := bufio.NewReaderSize(transform.NewReader(&limited{content, maxFileBytes}, unicode.BOMOverride(transform.Nop)), sniffBytes)
	head, _ := input.Peek(sniffBytes) // a fault shows again on reading
	var traces []probe.Trace
	if bytes.HasPrefix(head, []byte(`{"tokbeat"`)) || recordingMark.Match(head) {
		traces = make([]probe.Trace, 1)
		if traces[0], err = readRecording(input); options.TimeKind == "request" && traces[0].Header.Clock == probe.ClockLine {
			traces[0].Header.Origin = probe.OriginRequest // as the remark of an exported log suggests
		}
	} else {
		traces, err = capture.Import(input, capture.Options(options))
	}
	if errors.As(err, &capture.LineError{}) {
		return nil, fmt.Errorf("%s:%w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i, trace := range traces {
		clean := probe.Collector{Trace: probe.Trace{Reads: trace.Reads[:0]}} // in place: reads only ever lag behind
		trace.Play(probe.WithoutCredentials(&clean))
		traces[i] = clean.Trace
	}
	return traces, nil
}

// unpack undoes gzip, which is how logs are rotated and large files are sent.
func unpack(from io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	packed := bufio.NewReader(from)
	if magic, _ := packed.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return packed, nil
	}
	reader, err := gzip.NewReader(packed)
	return gzipped{reader}, gzipFault(err)
}

// gzipped says whose fault an error is, which "unexpected EOF" alone does not.
type gzipped struct{ from io.Reader }

func (g gzipped) Read(p []byte) (int, error) {
	n, err := g.from.Read(p)
	return n, gzipFault(err)
}

func gzipFault(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("its gzip data is cut or damaged (%w); zcat recovers what is whole", err)
}

// limited is io.LimitReader with an error in place of a quiet end.
type limited struct {
	from io.Reader
	left int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if l.left -= n; l.left < 0 {
		return 0, errFileSize
	}
	return n, err
}
