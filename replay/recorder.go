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
	err     error
}

// NewRecorder notes tokbeat's version in what it writes.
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

// Err is the first write that failed.
func (r *Recorder) Err() error { return r.err }

// Begin implements probe.Sink.
func (r *Recorder) Begin(h probe.Header) {
	r.timed = h.Clock != probe.ClockNone
	q, started := h.Request, ""
	if !h.Started.IsZero() {
		started = h.Started.UTC().Format(time.RFC3339Nano)
	}
	r.err = r.encoder.Encode(firstLine{
		Format: formatVersion, Version: r.version, Started: started, Clock: h.Clock, Origin: h.Origin, Tick: units.Ms(h.Tick),
		Dialect: h.Dialect, Tokenizer: h.Tokenizer, Note: h.Note, Remarks: h.Remarks, Redacted: h.Redaction,
		Request: requestField{q.URL, q.Model, q.Dialect, q.Headers, rawJSON(q.Body)},
	})
}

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
		line.At = r.stamp(response.At)
	}
	if c := response.Connection; c != nil {
		line.Connection = &connectionField{units.Ms(c.DNS), units.Ms(c.Connect), units.Ms(c.TLS), c.Reused, c.Proxied, c.TLSVersion}
	}
	r.write(line)
}

// Read implements probe.Sink.
func (r *Recorder) Read(read probe.Read) {
	line := laterLine{At: r.stamp(read.At), Data: &read.Data, WireBytes: read.WireBytes, Lag: units.Ms(read.Lag)}
	if !utf8.ValidString(read.Data) {
		line.Data, line.Base64 = nil, []byte(read.Data)
	}
	r.write(line)
}

// End implements probe.Sink.
func (r *Recorder) End(end probe.End) {
	r.write(laterLine{At: r.stamp(end.At), End: end.Cause, Detail: end.Detail, Masked: end.Masking})
}

func (r *Recorder) stamp(at time.Duration) *float64 {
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
