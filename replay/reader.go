package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

const maxTimeMs = float64(capture.MaxDuration / time.Millisecond)

// The values that a recording's first line may have. The empty one stands for the default.
var (
	knownClocks = []probe.Clock{
		"", probe.ClockKernel, probe.ClockRead, probe.ClockLine, probe.ClockServer, probe.ClockNone,
	}
	knownOrigins = []probe.Origin{"", probe.OriginRequest, probe.OriginProcess, probe.OriginUnknown}
	knownUnits   = []probe.Unit{probe.UnitBytes, probe.UnitMessage, probe.UnitEvent}
)

var errFirstLine = errors.New("the recording's first line is cut, or is not one whole JSON object; " +
	"each must be on a line of its own")

// recordingField matches a field that only a recording has, however the file was pasted or reformatted.
var recordingField = regexp.MustCompile(`(?m)(^|\r)\s*(\[?\s*\{(.*,)?)?\s*"(tokbeat|t_ms)"\s*:\s*"?\d`)

// readField tells a recording's reads from another program's objects that have a t_ms too.
var readField = regexp.MustCompile(`"data(_base64)?"\s*:\s*"`)

// isRecording looks only at the start of a file, since the pattern is slow.
func isRecording(content string) bool {
	const searchedBytes = 64 << 10
	start := content[:min(len(content), searchedBytes)]
	if strings.HasPrefix(start, `{"tokbeat"`) {
		return true
	}
	hasOwnFields := strings.Contains(start, `"tokbeat"`) || readField.MatchString(start)
	return hasOwnFields && recordingField.MatchString(start)
}

// A recordingParser builds a trace from a recording's lines.
type recordingParser struct {
	trace     probe.Trace
	hasHeader bool
	now       time.Duration // the latest t_ms
	untimed   bool          // the reads have no t_ms
}

// readRecording reads up to the last whole line. A last line that is not JSON is what a crash leaves, but such a line
// anywhere else is an error.
func readRecording(file io.Reader) (probe.Trace, error) {
	var p recordingParser
	var invalidLine error
	lines := textfile.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(lines.Text())
		if p.ignores(line) {
			continue
		}
		if invalidLine != nil {
			return p.trace, invalidLine
		}
		err := p.parseLine(line)
		if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			err = fmt.Errorf("the line is not valid JSON (%w); mend or delete it", err)
			invalidLine = capture.LineError{Line: number, Err: err}
		} else if err != nil {
			return p.trace, capture.LineError{Line: number, Err: err}
		}
	}
	if lines.Err() != nil {
		return p.trace, lines.Err()
	} else if !p.hasHeader {
		return p.trace, errFirstLine
	}
	p.finish(invalidLine != nil)
	return p.trace, nil
}

// ignores reports whether a line is blank, a comment, a code fence, or prose around a recording that was pasted.
func (p *recordingParser) ignores(line string) bool {
	isOutside := !p.hasHeader || p.trace.End != nil
	if len(line) == 0 || line[0] != '{' && isOutside {
		return true
	}
	return line[0] == '#' || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "```")
}

// finish gives a recording that was cut the end that it lacks.
func (p *recordingParser) finish(isCutInLine bool) {
	if p.untimed {
		p.trace.Header.Clock = probe.ClockNone
	}
	if p.trace.End != nil {
		return
	}
	where := "before its end line"
	if isCutInLine {
		where = "in the middle of a line"
	}
	remark := "the recording was cut " + where + ": it is read up to its last whole line"
	p.trace.Header.Remarks = append(p.trace.Header.Remarks, remark)
	p.trace.End = &probe.End{At: p.now, Cause: probe.EOF, Detail: probe.CutRecording}
}

func (p *recordingParser) parseLine(text string) error {
	if p.hasHeader {
		return p.parseLaterLine(text)
	}
	header, err := parseFirstLine(text)
	p.trace.Header, p.hasHeader = header, err == nil
	return err
}

func parseFirstLine(text string) (probe.Header, error) {
	// The version is checked before the rest, because a later format may give other fields new types.
	if version := gjson.Get(text, "tokbeat"); version.Num > newestFormat {
		const tooNew = "this is a recording of format %s, and this tokbeat reads up to format %d: update tokbeat"
		return probe.Header{}, fmt.Errorf(tooNew, version.Raw, newestFormat)
	}
	var line firstLine
	err := decodeLine(text, &line)
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	// Format 1 has no unit, and ignores unknown fields. In format 2, a unit of the wrong type is named in the error.
	line.Unit = probe.UnitBytes
	if line.Format >= itemsFormat {
		line.Unit = probe.Unit(gjson.Get(text, "unit").String())
	}
	switch {
	case isSyntax:
		err = errFirstLine
	case err != nil && line.Format == 0: // The version has the wrong type. Other such fields are ignored.
	case line.Format < bytesFormat:
		err = errors.New(`this looks like a recording without its first line, which is {"tokbeat":1}`)
	case !slices.Contains(knownClocks, line.Clock):
		err = fmt.Errorf("unknown clock %q: choose from kernel, read, line, server, none", line.Clock)
	case !slices.Contains(knownOrigins, line.Origin):
		err = fmt.Errorf("unknown origin %q: choose from request, process, unknown", line.Origin)
	case line.Format >= itemsFormat && line.Unit == probe.UnitBytes:
		err = errors.New("a recording of format 2 must name its unit: choose from message, event")
	case !slices.Contains(knownUnits, line.Unit):
		err = fmt.Errorf("unknown unit %q: choose from message, event", line.Unit)
	default:
		return line.header()
	}
	return probe.Header{}, err
}

func (p *recordingParser) parseLaterLine(text string) error {
	line, item, err := p.decodeLaterLine(text)
	if err != nil {
		return err
	}
	isRead := line.Data != nil || line.Base64 != nil || item != nil
	isResponse, isEnd := line.Status != 0, line.End != ""
	switch {
	case !isRead && !isResponse && !isEnd:
		if gjson.Get(text, "tokbeat").Exists() {
			return errors.New("a second recording starts here; keep one stream a file")
		}
		return nil // This is a kind of line that a later release added.
	case p.trace.End != nil:
		return errors.New("the stream has already ended")
	case isResponse && len(p.trace.Reads) > 0:
		return errors.New("the status comes after the first read; move this line above it")
	case isResponse && (line.Status < 100 || line.Status > 999):
		return fmt.Errorf("%g is no HTTP status", line.Status)
	}
	if err := p.advanceTime(line.At, isRead); err != nil {
		return err
	}
	if isResponse {
		p.trace.Response = line.response(p.now)
	}
	if isRead {
		p.trace.Reads = append(p.trace.Reads, line.read(p.now, item))
	}
	if isEnd {
		p.trace.End = &probe.End{At: p.now, Cause: line.End, Detail: line.Detail, Masking: line.Masked}
	}
	return nil
}

// decodeLaterLine also returns what a line says of its message or event, or nil if it says nothing. In a stream of
// bytes those fields are unknown ones, and so are ignored whatever they hold.
func (p *recordingParser) decodeLaterLine(text string) (_ laterLine, item *probe.Item, err error) {
	if read, isPlain := decodePlainRead(text); isPlain {
		return read, item, nil
	}
	var line laterLine
	if err := decodeLine(text, &line); err != nil || p.trace.Header.Unit == probe.UnitBytes {
		return line, item, err
	}
	var fields probe.Item
	if err = decodeLine(text, &fields); fields != (probe.Item{}) {
		item = &fields
	}
	return line, item, err
}

// decodeLine is json.Unmarshal, but names a field of the wrong type in the file's terms and not in Go's.
func decodeLine[T firstLine | laterLine | probe.Item](text string, into *T) error {
	err := json.Unmarshal([]byte(text), into)
	if wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err); isWrongType {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the line"), wrong.Value)
	}
	return err
}

// advanceTime checks a line's t_ms, which is nil if it has none. Such a line takes the time of the one before.
func (p *recordingParser) advanceTime(ms *float64, isRead bool) error {
	if p.trace.Header.Clock == probe.ClockNone {
		return nil
	}
	if isRead && len(p.trace.Reads) == 0 {
		p.untimed = ms == nil
	}
	switch {
	case isRead && p.untimed != (ms == nil):
		return errors.New("some reads have t_ms and some do not")
	case ms == nil:
	case *ms > maxTimeMs:
		return fmt.Errorf("t_ms is %g, which is %s; it counts milliseconds from the request", *ms, capture.OverLimit)
	case *ms < 0:
		return fmt.Errorf("t_ms is %g; it counts milliseconds from the request", *ms)
	case units.FromMs(*ms) < p.now:
		const goesBack = "t_ms goes back from %g to %g; it counts from the request, not from the line before"
		return fmt.Errorf(goesBack, units.Ms(p.now), *ms)
	default:
		p.now = units.FromMs(*ms)
	}
	return nil
}

// clampedDuration converts milliseconds from a file, which may be negative or too large for a Duration.
func clampedDuration(ms float64) time.Duration { return units.FromMs(min(max(ms, 0), maxTimeMs)) }

func (l firstLine) header() (probe.Header, error) {
	marks, err := decodeMarks(l.Marks)
	return probe.Header{
		Unit:      l.Unit,
		Started:   capture.ParseDate(l.Started),
		Clock:     l.Clock,
		Origin:    l.Origin,
		Tick:      clampedDuration(l.Tick),
		Dialect:   l.Dialect,
		TextField: l.TextField,
		Tokenizer: l.Tokenizer,
		Note:      l.Note,
		Marks:     marks,
		Remarks:   l.Remarks,
		Redaction: l.Redacted,
		Request: probe.Request{
			URL:     l.Request.URL,
			Model:   l.Request.Model,
			Dialect: l.Request.Dialect,
			Headers: l.Request.Headers,
			Body:    string(l.Request.Body),
		},
		LocalStart:   l.LocalStart,
		UntimedReads: int(l.UntimedReads),
		MayLackLines: l.MayLackLines,
	}, err
}

func (l laterLine) response(at time.Duration) *probe.Response {
	response := &probe.Response{At: at, Untimed: l.At == nil, Status: int(l.Status), Proto: l.Proto, Headers: l.Headers}
	if c := l.Connection; c != nil {
		response.Connection = &probe.Connection{
			DNS:        clampedDuration(c.DNS),
			Connect:    clampedDuration(c.Connect),
			TLS:        clampedDuration(c.TLS),
			Reused:     c.Reused,
			Proxied:    c.Proxied,
			TLSVersion: c.TLSVersion,
		}
	}
	return response
}

func (l laterLine) read(at time.Duration, item *probe.Item) probe.Read {
	data := string(l.Base64)
	if l.Data != nil {
		data = *l.Data
	}
	return probe.Read{At: at, Data: data, WireBytes: max(0, l.WireBytes), Lag: clampedDuration(l.Lag), Item: item}
}
