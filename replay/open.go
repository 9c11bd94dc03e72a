package replay

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
	"tokbeat/replay/internal/capture"
)

// maxFileBytes holds the largest stream that can be inspected, with room for its framing.
const maxFileBytes = 256 << 20

var errFileSize = fmt.Errorf("the file is larger than the limit of %d MiB", maxFileBytes>>20)

// Options overrule what Read guesses about the times in front of a log's lines.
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
	traces, err := readTraces(from, options)
	if errors.As(err, &capture.LineError{}) {
		return nil, fmt.Errorf("%s:%w", name, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for i, trace := range traces {
		traces[i] = withoutCredentials(trace)
	}
	return traces, nil
}

func readTraces(from io.Reader, options Options) ([]probe.Trace, error) {
	unpacked, err := gunzip(from)
	if err != nil {
		return nil, err
	}
	content, err := textfile.Read(unpacked, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if !isRecording(content) {
		return capture.Import(content, capture.Options(options))
	}
	trace, err := readRecording(content)
	// A recording that was exported from a log still has the remark that suggests --time-kind request.
	if options.TimeKind == capture.SinceRequest && trace.Header.Clock == probe.ClockLine {
		trace.Header.Origin = probe.OriginRequest
	}
	return []probe.Trace{trace}, err
}

// withoutCredentials overwrites the reads of the trace that it is given, so that a large one is not held twice.
// That is safe because a read is passed on only after it has been played.
func withoutCredentials(trace probe.Trace) probe.Trace {
	clean := probe.Collector{Trace: probe.Trace{Reads: trace.Reads[:0]}}
	trace.Play(probe.WithoutCredentials(&clean))
	return clean.Trace
}

// gunzip decompresses a gzip file, as rotated logs and large attachments are, and passes any other file on.
func gunzip(from io.Reader) (io.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReader(from)
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return buffered, nil
	}
	reader, err := gzip.NewReader(buffered)
	return gzipReader{reader}, explainGzipError(err)
}

// A gzipReader says in its errors that the gzip data is at fault, which "unexpected EOF" alone does not.
type gzipReader struct{ from io.Reader }

func (g gzipReader) Read(p []byte) (int, error) {
	n, err := g.from.Read(p)
	return n, explainGzipError(err)
}

func explainGzipError(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("its gzip data is cut or damaged (%w); zcat recovers what is whole", err)
}
