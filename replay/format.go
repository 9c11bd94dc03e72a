package replay

import (
	"encoding/json"

	"tokbeat/probe"
)

// formatVersion is the recording format that this build writes. It reads this one and every earlier one.
const formatVersion = 1

// firstLine opens a recording.
type firstLine struct {
	Format    float64          `json:"tokbeat"`
	Version   string           `json:"version,omitempty"`
	Started   string           `json:"started,omitempty"`
	Clock     probe.Clock      `json:"clock,omitempty"`
	Origin    probe.Origin     `json:"origin,omitempty"`
	Tick      float64          `json:"tick_ms,omitempty"`
	Dialect   string           `json:"dialect,omitempty"`
	Tokenizer string           `json:"tokenizer,omitempty"`
	Note      string           `json:"note,omitempty"`
	Remarks   []string         `json:"remarks,omitempty"`
	Request   requestField     `json:"request,omitzero"`
	Redacted  *probe.Redaction `json:"redacted,omitempty"`
}

type requestField struct {
	URL     string            `json:"url,omitempty"`
	Model   string            `json:"model,omitempty"`
	Dialect string            `json:"dialect,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    json.RawMessage   `json:"body,omitempty"`
}

// laterLine is a response, a read or an end, by which fields it has.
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

type connectionField struct {
	DNS        float64 `json:"dns_ms"`
	Connect    float64 `json:"connect_ms"`
	TLS        float64 `json:"tls_ms"`
	Reused     bool    `json:"reused,omitempty"`
	Proxied    bool    `json:"proxied,omitempty"`
	TLSVersion string  `json:"tls_version,omitempty"`
}
