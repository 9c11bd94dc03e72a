// Package capture imports what other tools saw of a stream. It tells formats
// apart by content, and says in each trace's remarks what it recognised, what
// it skipped, and what the source cannot tell.
package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
)

// MaxDuration is 30 days. A later time is a mistake, such as an epoch or a clock that was set.
const MaxDuration = 720 * time.Hour

// OverLimit names MaxDuration in a message.
const OverLimit = "over the limit of 30 days"

var errTooLong = errors.New("a stream in it lasts " + OverLimit + ": its clock jumped, or the file is damaged")

// Options overrule the guesses about times in front of lines.
type Options struct{ TimeUnit, TimeKind string }

// A LineError is a fault at one line of a file.
type LineError struct {
	Line int
	Err  error
}

func (e LineError) Error() string { return fmt.Sprintf("%d: %v", e.Line, e.Err) }

// importers is in the order of detection. The last takes any text.
var importers = []struct {
	recognises func(content string) bool
	read       func(content string, options Options) ([]probe.Trace, error)
}{
	{isPacketCapture, readPacketCapture},
	{isBinaryBody, readBinaryBody},
	{isCurlTrace, readCurlTrace},
	{func(string) bool { return true }, readText},
}

var errNoStream = errors.New(`no stream found in it.
tokbeat reads:
  its own recordings
  response bodies (SSE, JSON lines, a JSON array, Bedrock frames), alone or from curl -i
  curl --trace and --trace-ascii, with --trace-time
  lines with a time in front, and rows from a browser's EventStream tab
  pcap and pcapng of plain HTTP/1.1
Text must be UTF-8, or UTF-16 with a byte-order mark. A file may be gzipped; unpack any other archive first`)

// Import returns a file's streams, at least one.
func Import(content string, options Options) ([]probe.Trace, error) {
	if strings.TrimSpace(content) == "" {
		return nil, errors.New("the file is empty")
	}
	for _, importer := range importers {
		if importer.recognises(content) {
			traces, err := importer.read(content, options)
			if err == nil && len(traces) == 0 {
				break
			}
			if slices.ContainsFunc(traces, func(trace probe.Trace) bool { return trace.Duration() > MaxDuration }) {
				return nil, errTooLong
			}
			return traces, err
		}
	}
	return nil, errNoStream
}

// isBinaryBody knows an AWS event stream by the header that every frame has.
func isBinaryBody(content string) bool {
	return content[0] == 0 && strings.Contains(content[:min(len(content), 512)], ":message-type")
}

func readBinaryBody(content string, _ Options) ([]probe.Trace, error) {
	return []probe.Trace{untimedBody(content)}, nil
}

const noTimes = "a response body with no times: it gives text, counts and labels, but no timing"

func untimedBody(body string) probe.Trace {
	return probe.Trace{
		Header: probe.Header{Clock: probe.ClockNone, Origin: probe.OriginUnknown, Remarks: []string{noTimes}},
		Reads:  []probe.Read{{Data: body}},
		End:    &probe.End{Cause: probe.EOF},
	}
}
