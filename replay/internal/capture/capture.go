// Package capture imports what other tools saw of a stream. It tells formats
// apart by content, and says in each trace's remarks what it recognised, what
// it skipped, and what the source cannot tell.
//
// Most captures are logs, with one event a line among other text. readLog takes a log through these stages:
//
//	lineScanner     says what each line holds, and turns printed objects and parts of events into whole ones
//	logCollector    keeps the events and the lines near them
//	resolveEntries  finds the timestamps, and corrects what only the whole file shows
//	splitByTag      parts replies that only the log's own tags tell apart
//	splitStreams    gives each entry to a stream, by terminators and by the ids that findReplies groups
//	checkIsStream   refuses a log whose objects are no model's events
//	assignTimes     works out what the timestamps mean, and when each stream began
//	checkNoOverlap  refuses replies that are interleaved and cannot be told apart
//
// Chunks with no JSON around them come as a list of times, a table, or lines of one layout. They share assignTimes.
package capture

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/replay/internal/document"
)

// MaxDuration is 30 days. A later time is a mistake, such as an epoch or a clock that was set.
const MaxDuration = 720 * time.Hour

// OverLimit names MaxDuration in a message.
const OverLimit = "over the limit of 30 days"

var errTooLong = errors.New("a stream in it lasts " + OverLimit + ": its clock jumped, or the file is damaged")

// Options settle what a log leaves open. replay.Options explains each.
type Options struct {
	TimeUnit, TimeKind   string
	TextField, TimeField string
	Lines                bool
	Interleaved          string
}

// A LineError is an error at one line of a file.
type LineError struct {
	Line int
	Err  error
}

func (e LineError) Error() string { return fmt.Sprintf("%d: %v", e.Line, e.Err) }

// StartBytes is how much of a file's start tells its format.
const StartBytes = 1 << 20

// PeekStart returns a file's first StartBytes, and the whole file, which is then still to be read.
func PeekStart(file io.Reader) (start string, whole io.Reader, err error) {
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(file, StartBytes))
	return text.String(), io.MultiReader(strings.NewReader(text.String()), file), err
}

// A readFunc reads a whole file of one format.
type readFunc func(file io.Reader, options Options) ([]probe.Trace, error)

// chooseFormat goes by a file's start. Whatever it does not know is read as a log.
func chooseFormat(start string, options Options) readFunc {
	if isPacketCapture(start) {
		return readingWhole(readPacketCapture)
	} else if isBinaryBody(start) {
		return readingWhole(readBinaryBody)
	}
	if !options.Lines {
		if read := document.Find(start); read != nil {
			return readingDocument(read)
		} else if isCurlTrace(start) {
			return readCurlTrace
		}
	}
	if startsTimeList(start) {
		return readTimeList
	} else if table, isTable := findTable(start, options); isTable {
		return table.read
	} else if layout, isPlain := findLineLayout(start, options); isPlain {
		return layout.read
	}
	return func(file io.Reader, options Options) ([]probe.Trace, error) { return readText(start, file, options) }
}

// readingWhole is for a format that is little else than its streams, so that holding all of it costs little more.
func readingWhole(read func(content string, options Options) ([]probe.Trace, error)) readFunc {
	return func(file io.Reader, options Options) ([]probe.Trace, error) {
		var content strings.Builder
		if _, err := io.Copy(&content, file); err != nil {
			return nil, err
		}
		return read(content.String(), options)
	}
}

// ErrNoStream is wrapped by each error that says why a file's text is taken for no stream.
var ErrNoStream = errors.New("no stream found in it")

var errNoKnownFormat = fmt.Errorf(`%w: no line holds an event, and the lines are not plainly chunks.
If each line is one chunk of plain text, with or without a time, pass --lines.
If it is JSON or CSV with a chunk in one field, pass --text-field, and --time-field for its time.
Or hand over a recording, a browser's HAR, a response body, a curl trace, a pcap or a benchmark's detailed results.
Text must be UTF-8, or UTF-16 with a byte-order mark. A file may be gzipped; unpack any other archive first`,
	ErrNoStream)

// Import returns the streams in a file, at least one. It takes what PeekStart returns.
func Import(start string, file io.Reader, options Options) ([]probe.Trace, error) {
	if len(start) < StartBytes && strings.TrimSpace(start) == "" {
		return nil, errors.New("the file is empty")
	}
	isNumbered := hasLineNumbers(start, options)
	if isNumbered {
		var err error
		if start, file, err = PeekStart(withoutLineNumbers(file)); err != nil {
			return nil, err
		}
	}
	traces, err := chooseFormat(start, options)(file, options)
	switch {
	case err != nil:
		return nil, err
	case len(traces) == 0:
		return nil, errNoKnownFormat
	case slices.ContainsFunc(traces, isTooLong):
		return nil, errTooLong
	}
	dateByServer(traces)
	if isNumbered {
		document.RemarkOnAll(traces, lineNumbersRemark)
	}
	return traces, nil
}

// IsOtherBinary reports whether a file's first bytes are neither text nor of a binary format that holds streams.
func IsOtherBinary(start []byte) bool {
	isText := strings.HasPrefix(http.DetectContentType(start), "text/")
	return !isText && !isPacketCapture(string(start)) && !strings.Contains(string(start), awsFrameHeader)
}

func isTooLong(trace probe.Trace) bool { return trace.Duration() > MaxDuration }

// isBinaryBody recognises an AWS event stream by its first frame: the highest byte of its length is zero, and it has
// the header that every frame has.
func isBinaryBody(content string) bool {
	return content[0] == 0 && strings.Contains(content[:min(len(content), 512)], ":message-type")
}

func readBinaryBody(content string, _ Options) ([]probe.Trace, error) {
	return []probe.Trace{untimedBody(content)}, nil
}

const noTimesRemark = "a response body with no times: it gives text, counts and labels, but no timing"

func untimedBody(body string) probe.Trace {
	return probe.Trace{
		Header: probe.Header{Clock: probe.ClockNone, Origin: probe.OriginUnknown, Remarks: []string{noTimesRemark}},
		Reads:  []probe.Read{{Data: body}},
		End:    &probe.End{Cause: probe.EOF},
	}
}
