package replay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"time"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A Recorder is a probe.Sink that writes a recording, one write for each line,
// so that a crash loses at most the last. After a failed write it does nothing.
type Recorder struct {
	encoder *json.Encoder
	version string
	timed   bool
	unit    probe.Unit
	err     error
}

// NewRecorder returns a Recorder that writes to w, and notes tokbeat's version in the first line.
func NewRecorder(w io.Writer, version string) *Recorder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return &Recorder{encoder: encoder, version: version}
}

// Write writes a whole trace as a recording.
func Write(w io.Writer, trace probe.Trace, version string) error {
	buffered := bufio.NewWriter(w)
	recorder := NewRecorder(buffered, version)
	trace.Play(recorder)
	return cmp.Or(recorder.Err(), buffered.Flush())
}

// Err returns the error of the first write that failed.
func (r *Recorder) Err() error { return r.err }

// Begin implements probe.Sink.
func (r *Recorder) Begin(h probe.Header) {
	r.timed, r.unit = h.Clock != probe.ClockNone, h.Unit
	line := firstLine{
		Format:    formatFor(h.Unit),
		Unit:      h.Unit,
		Version:   r.version,
		Clock:     h.Clock,
		Origin:    h.Origin,
		Tick:      units.Ms(h.Tick),
		Dialect:   h.Dialect,
		TextField: h.TextField,
		Tokenizer: h.Tokenizer,
		Note:      h.Note,
		Remarks:   h.Remarks,
		Redacted:  h.Redaction,
		Request: requestField{
			URL:     h.Request.URL,
			Model:   h.Request.Model,
			Dialect: h.Request.Dialect,
			Headers: h.Request.Headers,
			Body:    rawJSON(h.Request.Body),
		},
		LocalStart:   h.LocalStart,
		UntimedReads: float64(h.UntimedReads),
		MayLackLines: h.MayLackLines,
	}
	if !h.Started.IsZero() {
		line.Started = h.Started.UTC().Format(time.RFC3339Nano)
	}
	if line.Marks, r.err = encodeMarks(h.Marks); r.err == nil {
		r.err = r.encoder.Encode(line)
	}
}

// rawJSON returns nil for a text that is not JSON, which would make the encoder fail.
func rawJSON(text string) json.RawMessage {
	if !json.Valid([]byte(text)) {
		return nil
	}
	return json.RawMessage(text)
}

// Respond implements probe.Sink.
func (r *Recorder) Respond(response probe.Response) {
	line := laterLine{Status: float64(response.Status), Proto: response.Proto, Headers: response.Headers}
	if !response.Untimed {
		line.At = r.timeField(response.At)
	}
	if c := response.Connection; c != nil {
		line.Connection = &connectionField{
			DNS:        units.Ms(c.DNS),
			Connect:    units.Ms(c.Connect),
			TLS:        units.Ms(c.TLS),
			Reused:     c.Reused,
			Proxied:    c.Proxied,
			TLSVersion: c.TLSVersion,
		}
	}
	r.write(line)
}

// Read implements probe.Sink.
func (r *Recorder) Read(read probe.Read) {
	line := laterLine{At: r.timeField(read.At), Data: &read.Data, WireBytes: read.WireBytes, Lag: units.Ms(read.Lag)}
	if !utf8.ValidString(read.Data) {
		line.Data, line.Base64 = nil, []byte(read.Data)
	}
	if r.unit == probe.UnitBytes {
		r.write(line)
	} else if r.err == nil {
		r.err = r.encoder.Encode(itemLine{line, read.Item})
	}
}

// End implements probe.Sink.
func (r *Recorder) End(end probe.End) {
	r.write(laterLine{At: r.timeField(end.At), End: end.Cause, Detail: end.Detail, Masked: end.Masking})
}

// timeField returns the value of t_ms, or nil if the stream has no times.
func (r *Recorder) timeField(at time.Duration) *float64 {
	if !r.timed {
		return nil
	}
	return new(units.Ms(at))
}

func (r *Recorder) write(line laterLine) {
	if r.err == nil {
		r.err = r.encoder.Encode(line)
	}
}
