package replay

import (
	"bufio"
	"cmp"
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

// Options settle what a log leaves open.
type Options struct {
	// TimeUnit is that of the numbers in front of lines: one of TimeUnits, or "" for the only one that fits.
	TimeUnit string
	// TimeKind overrules the guess at what they count from: one of TimeKinds, or "".
	TimeKind string
	// TextField and TimeField are gjson paths to the text and the time of each JSON event, or "" to have them found.
	TextField, TimeField string
	// Lines takes each line for one chunk of plain text, after any time at its start.
	Lines bool
	// Interleaved says whether the replies of a log ran at once, where its lines leave that open: "yes", "no" or "".
	Interleaved string
}

// TimeUnits lists the values of Options.TimeUnit.
func TimeUnits() []string { return capture.Units() }

// TimeKinds lists the values of Options.TimeKind.
func TimeKinds() []string { return capture.Kinds() }

// InterleavedChoices lists the values of Options.Interleaved.
func InterleavedChoices() []string { return capture.InterleavedChoices() }

// A fileError is why a file cannot be read. Its text starts with the file's name.
type fileError struct {
	name string
	err  error
}

func (e fileError) Unwrap() error { return e.err }

func (e fileError) Error() string {
	if errors.As(e.err, &capture.LineError{}) {
		return fmt.Sprintf("%s:%v", e.name, e.err)
	}
	return fmt.Sprintf("%s: %v", e.name, withoutPath(e.err))
}

func withoutPath(err error) error {
	if pathErr, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return pathErr.Err
	}
	return err
}

// withoutName words an error for a list that has the file's name beside it, and room for one line.
func withoutName(err error) error {
	if named, hasName := errors.AsType[fileError](err); hasName {
		err = named.err
	}
	switch {
	case errors.Is(err, capture.ErrNoStream):
		return capture.ErrNoStream
	case errors.As(err, &capture.LineError{}):
		return fmt.Errorf("line %w", err)
	}
	return withoutPath(err)
}

// Open is Read for a file.
func Open(path string, options Options) ([]probe.Trace, error) {
	return fileReader{Options: options}.open(path)
}

// Read recognises a recording or a capture by its content, and returns its
// streams, at least one, without credentials. Errors start with name.
func Read(from io.Reader, name string, options Options) ([]probe.Trace, error) {
	return fileReader{Options: options}.read(from, name)
}

// A fileReader turns files into traces.
type fileReader struct {
	Options
	// refusesBinary goes by a file's first bytes, for the images, archives and models that lie among recordings.
	// It is off for a file that is named alone, which may be a log with some damage at its start.
	refusesBinary bool
}

// sniffedBytes is how much of a file's start is looked at to tell what it is.
const sniffedBytes = 4096

var errBinary = errors.New("it is a binary file of a kind that holds no stream")

func (r fileReader) open(path string) ([]probe.Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError{path, err}
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s is a folder: name a file in it", path)
	case err == nil && info.Size() > maxFileBytes:
		return nil, fileError{path, errFileSize}
	}
	return r.read(file, path)
}

func (r fileReader) read(from io.Reader, name string) ([]probe.Trace, error) {
	traces, err := r.readTraces(from)
	if err != nil {
		return nil, fileError{name, err}
	}
	for i, trace := range traces {
		trace.Header.TextField = cmp.Or(r.TextField, trace.Header.TextField)
		traces[i] = withoutCredentials(trace)
	}
	return traces, nil
}

func (r fileReader) readTraces(from io.Reader) ([]probe.Trace, error) {
	unpacked, err := gunzip(from)
	if err != nil {
		return nil, err
	}
	if r.refusesBinary {
		if start, _ := unpacked.Peek(sniffedBytes); capture.IsOtherBinary(start) {
			return nil, errBinary
		}
	}
	start, file, err := capture.PeekStart(textfile.NewReader(unpacked, maxFileBytes))
	if err != nil {
		return nil, err
	} else if !isRecording(start) {
		return capture.Import(start, file, capture.Options(r.Options))
	}
	trace, err := readRecording(file)
	// A recording that was exported from a log still has the remark that suggests --time-kind request.
	if r.TimeKind == capture.SinceRequest && trace.Header.Clock == probe.ClockLine {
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
func gunzip(from io.Reader) (*bufio.Reader, error) {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReader(from)
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) != gzipMagic {
		return buffered, nil
	}
	reader, err := gzip.NewReader(buffered)
	return bufio.NewReader(gzipReader{reader}), explainGzipError(err)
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
