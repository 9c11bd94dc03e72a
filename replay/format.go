package replay

import (
	"encoding/json"

	"tokbeat/probe"
)

// The versions of the recording format. A stream is written in the oldest that can hold it, so that as many releases
// as possible open it.
const (
	bytesFormat  = 1 // holds the reads of a body
	itemsFormat  = 2 // also holds messages and events, which a reader of format 1 would take for a broken body
	newestFormat = itemsFormat
)

// formatFor returns the version in which a stream of a unit is written.
func formatFor(unit probe.Unit) float64 {
	if unit == probe.UnitBytes {
		return bytesFormat
	}
	return itemsFormat
}

// firstLine opens a recording. Its whole numbers, like those of laterLine, are floats so that 1.0 is accepted too.
type firstLine struct {
	Format    float64          `json:"tokbeat"`
	Unit      probe.Unit       `json:"unit,omitempty"`
	Version   string           `json:"version,omitempty"`
	Started   string           `json:"started,omitempty"`
	Clock     probe.Clock      `json:"clock,omitempty"`
	Origin    probe.Origin     `json:"origin,omitempty"`
	Tick      float64          `json:"tick_ms,omitempty"`
	Dialect   string           `json:"dialect,omitempty"`
	TextField string           `json:"text_field,omitempty"`
	Tokenizer string           `json:"tokenizer,omitempty"`
	Note      string           `json:"note,omitempty"`
	Marks     json.RawMessage  `json:"marks,omitempty"`
	Remarks   []string         `json:"remarks,omitempty"`
	Request   requestField     `json:"request,omitzero"`
	Redacted  *probe.Redaction `json:"redacted,omitempty"`

	LocalStart   probe.LocalStart `json:"local_start,omitzero"`
	UntimedReads float64          `json:"untimed_reads,omitempty"`
	MayLackLines bool             `json:"may_lack_lines,omitempty"`
}

type requestField struct {
	URL     string            `json:"url,omitempty"`
	Model   string            `json:"model,omitempty"`
	Dialect string            `json:"dialect,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

// laterLine is any line after the first. The fields that it has make it a response, a read or an end.
type laterLine struct {
	At *float64 `json:"t_ms,omitempty"`

	Status     float64           `json:"status,omitempty"`
	Proto      string            `json:"proto,omitempty"`
	Headers    map[string]string `json:"headers,omitempty"`
	Connection *connectionField  `json:"connection,omitempty"`

	Data      *string `json:"data,omitempty"`
	Base64    []byte  `json:"data_base64,omitempty"`
	WireBytes int     `json:"wire_bytes,omitempty"`
	Lag       float64 `json:"lag_ms,omitempty"`

	End    probe.Cause    `json:"end,omitempty"`
	Detail string         `json:"detail,omitempty"`
	Masked *probe.Masking `json:"masked,omitempty"`
}

// itemLine is the line of a message or an event in format 2. Item may be nil.
type itemLine struct {
	laterLine
	*probe.Item
}

type connectionField struct {
	DNS        float64 `json:"dns_ms"`
	Connect    float64 `json:"connect_ms"`
	TLS        float64 `json:"tls_ms"`
	Reused     bool    `json:"reused,omitempty"`
	Proxied    bool    `json:"proxied,omitempty"`
	TLSVersion string  `json:"tls_version,omitempty"`
}
