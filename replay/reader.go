package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
	"tokbeat/probe/units"
	"tokbeat/replay/internal/capture"
)

const latestMs = float64(capture.LongestStream / time.Millisecond)

// recordingMark is a field that only a recording has, however the file was pasted or reformatted.
var recordingMark = regexp.MustCompile(`(?m)(^|\r)\s*(\[?\s*\{(.*,)?)?\s*"(tokbeat|t_ms)"\s*:\s*"?\d`)

// isRecording looks only at the start of a file, since the pattern is slow.
func isRecording(content string) bool {
	const searchedBytes = 64 << 10
	return strings.HasPrefix(content, `{"tokbeat"`) || recordingMark.MatchString(content[:min(len(content), searchedBytes)])
}

type recordingReader struct {
	trace   probe.Trace
	begun   bool
	last    time.Duration
	untimed bool // the reads have no t_ms
}

// readRecording reads up to the last whole line. A damaged line before that is an error.
func readRecording(content string) (probe.Trace, error) {
	var r recordingReader
	var damaged error
	for number, text := range textfile.Lines(content) {
		line := bytes.TrimSpace([]byte(text))
		if r.isPadding(line) {
			continue
		}
		if damaged != nil {
			return r.trace, damaged
		}
		var syntax *json.SyntaxError
		if err := r.take(line); errors.As(err, &syntax) && r.begun {
			damaged = capture.LineError{Line: number, Err: fmt.Errorf("the line is not valid JSON (%w); mend or delete it", err)}
		} else if err != nil {
			return r.trace, capture.LineError{Line: number, Err: err}
		}
	}
	if !r.begun {
		return r.trace, errFirstLine
	}
	r.finish(damaged != nil)
	return r.trace, nil
}

// isPadding knows blank lines, comments, code fences, and prose around a recording that was pasted.
func (r *recordingReader) isPadding(line []byte) bool {
	if len(line) == 0 || line[0] != '{' && (!r.begun || r.trace.End != nil) {
		return true
	}
	return line[0] == '#' || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```"))
}

var errFirstLine = errors.New("the recording's first line is cut, or is not one whole JSON object; each must be on a line of its own")

func (r *recordingReader) finish(cutInLine bool) {
	t := &r.trace
	if r.untimed {
		t.Header.Clock = probe.ClockNone
	}
	if t.End == nil {
		where := "before its end line"
		if cutInLine {
			where = "in the middle of a line"
		}
		t.Header.Remarks = append(t.Header.Remarks, "the recording was cut "+where+": it is read up to its last whole line")
		t.End = &probe.End{At: r.last, Cause: probe.EOF, Detail: probe.CutRecording}
	}
}

func (r *recordingReader) take(text []byte) error {
	if !r.begun {
		return r.takeFirst(text)
	}
	var line laterLine
	if err := decodeLine(text, &line); err != nil {
		return err
	}
	isRead := line.Data != nil || line.Base64 != nil
	if !isRead && line.Status == 0 && line.End == "" {
		if gjson.GetBytes(text, "tokbeat").Exists() {
			return errors.New("a second recording starts here; keep one stream a file")
		}
		return nil // a kind of line from a later version
	}
	if r.trace.End != nil {
		return errors.New("the stream has already ended")
	}
	if line.Status != 0 && len(r.trace.Reads) > 0 {
		return errors.New("the status comes after the first read; move this line above it")
	} else if line.Status != 0 && (line.Status < 100 || line.Status > 999) {
		return fmt.Errorf("%g is no HTTP status", line.Status)
	}
	if err := r.advance(line.At, isRead); err != nil {
		return err
	}
	if line.Status != 0 {
		r.trace.Response = line.response(r.last)
	}
	if isRead {
		data := string(line.Base64)
		if line.Data != nil {
			data = *line.Data
		}
		r.trace.Reads = append(r.trace.Reads, probe.Read{At: r.last, Data: data, WireBytes: max(0, line.WireBytes), Lag: span(line.Lag)})
	}
	if line.End != "" {
		r.trace.End = &probe.End{At: r.last, Cause: line.End, Detail: line.Detail, Masking: line.Masked}
	}
	return nil
}

// decodeLine names a field of the wrong type in the file's terms, not in Go's.
func decodeLine[T firstLine | laterLine](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the line"), wrong.Value)
	}
	return err
}

func (r *recordingReader) advance(ms *float64, isRead bool) error {
	if r.trace.Header.Clock == probe.ClockNone {
		return nil
	}
	if isRead && len(r.trace.Reads) == 0 {
		r.untimed = ms == nil
	}
	switch {
	case isRead && r.untimed != (ms == nil):
		return errors.New("some reads have t_ms and some do not")
	case ms == nil:
	case *ms > latestMs:
		return fmt.Errorf("t_ms is %g, which is %s; it counts milliseconds from the request", *ms, capture.OverLimit)
	case *ms < 0:
		return fmt.Errorf("t_ms is %g; it counts milliseconds from the request", *ms)
	case units.FromMs(*ms) < r.last:
		return fmt.Errorf("t_ms goes back from %g to %g; it counts from the request, not from the line before", units.Ms(r.last), *ms)
	default:
		r.last = units.FromMs(*ms)
	}
	return nil
}

func span(ms float64) time.Duration { return units.FromMs(min(max(ms, 0), latestMs)) }

func (l laterLine) response(at time.Duration) *probe.Response {
	response := &probe.Response{At: at, Untimed: l.At == nil, Status: int(l.Status), Proto: l.Proto, Headers: l.Headers}
	if c := l.Connection; c != nil {
		response.Connection = &probe.Connection{
			DNS: span(c.DNS), Connect: span(c.Connect), TLS: span(c.TLS), Reused: c.Reused, Proxied: c.Proxied, TLSVersion: c.TLSVersion,
		}
	}
	return response
}

func (r *recordingReader) takeFirst(text []byte) error {
	// The version comes first, because a later format may give other fields new types.
	if version := gjson.GetBytes(text, "tokbeat"); version.Num > formatVersion {
		return fmt.Errorf("this is a recording of format %s, and this tokbeat reads up to format %d: update tokbeat", version.Raw, formatVersion)
	}
	var line firstLine
	var syntax *json.SyntaxError
	switch err := decodeLine(text, &line); {
	case errors.As(err, &syntax):
		return errFirstLine
	case err != nil && line.Format == 0: // any other field of the wrong type is as good as unknown
		return err
	case line.Format < 1:
		return errors.New(`this looks like a recording without its first line, which is {"tokbeat":1}`)
	case !slices.Contains([]probe.Clock{"", probe.ClockKernel, probe.ClockRead, probe.ClockLine, probe.ClockServer, probe.ClockNone}, line.Clock):
		return fmt.Errorf("unknown clock %q: choose from kernel, read, line, server, none", line.Clock)
	case !slices.Contains([]probe.Origin{"", probe.OriginRequest, probe.OriginProcess, probe.OriginUnknown}, line.Origin):
		return fmt.Errorf("unknown origin %q: choose from request, process, unknown", line.Origin)
	}
	q := line.Request
	r.begun, r.trace.Header = true, probe.Header{
		Started: capture.ParseDate(line.Started), Clock: line.Clock, Origin: line.Origin, Tick: span(line.Tick), Dialect: line.Dialect, Tokenizer: line.Tokenizer,
		Note: line.Note, Remarks: line.Remarks, Redaction: line.Redacted,
		Request: probe.Request{URL: q.URL, Model: q.Model, Dialect: q.Dialect, Headers: q.Headers, Body: string(q.Body)},
	}
	return nil
}
