package probe

import "time"

// Clock says where a stream's times come from.
type Clock string

// The clocks, from the most exact to the least.
const (
	ClockKernel Clock = "kernel" // the kernel's receive timestamps
	ClockRead   Clock = "read"   // taken as each read returned
	ClockLine   Clock = "line"   // taken as another program printed each line
	ClockServer Clock = "server" // written into the events by the server
	ClockNone   Clock = "none"
)

// Origin says what a stream's time zero is.
type Origin string

// The origins.
const (
	OriginRequest Origin = "request"
	OriginProcess Origin = "process" // tokbeat's start, which is only near the request
	OriginUnknown Origin = "unknown"
)

// Unit says what each Read of a stream holds, and so where the stream enters the pipeline.
type Unit string

// The units. A stream of messages or events does not show how its bytes arrived, so its report counts no reads.
// Nor does it show that the body was cut: if it ends with EOF before any finish, its ending is unknown.
const (
	// UnitBytes is a part of the body, cut anywhere.
	UnitBytes Unit = ""
	// UnitMessage is one message of a dialect without its framing, such as the data of an SSE event.
	UnitMessage Unit = "message"
	// UnitEvent is one event that the source has already decoded. Its Item says which kind.
	UnitEvent Unit = "event"
)

// A Header is what is known of a stream before its response. Every field may be empty.
type Header struct {
	Started   time.Time
	Request   Request
	Clock     Clock         // ClockRead if empty
	Origin    Origin        // OriginRequest if empty
	Tick      time.Duration // of a clock that is coarser than a millisecond
	Dialect   string        // detected if empty
	TextField string        // a gjson path to each event's text, for JSON in no known dialect; found if empty
	Tokenizer string        // o200k_base if empty
	Note      string
	Remarks   []string // what the source recognised, skipped, or cannot tell
	Redaction *Redaction
	Unit      Unit
	Marks     []Mark // in any order

	// LocalStart is time zero as the source gave it, if that was without a date or a zone.
	LocalStart LocalStart

	// UntimedReads is the number of reads that came before the source began to keep time, as a browser's first do.
	// Their At only gives them a place on the screen, and no figure or finding uses it.
	UntimedReads int
	// MayLackLines says that the source is a log with a sign, such as a line of dots, that lines were cut out of it.
	MayLackLines bool
	// Benchmark is nil unless the stream is a request from another tool's results. A recording does not keep it.
	Benchmark *BenchmarkRun
}

// A Request is what was asked.
type Request struct {
	URL     string
	Model   string
	Dialect string
	Headers map[string]string // by lower-case name
	Body    string            // JSON
}

// A Response is the status line and headers.
type Response struct {
	At         time.Duration
	Untimed    bool // the source has the headers but not their time
	Status     int
	Proto      string
	Headers    map[string]string // by lower-case name
	Connection *Connection       // nil if the source did not see it
}

// A Connection is how the request reached the server.
type Connection struct {
	DNS, Connect, TLS time.Duration
	Reused            bool
	Proxied           bool
	TLSVersion        string
}

// A Read is the part of the body that arrived at one instant, after HTTP and content decoding.
// If the header's Unit is not UnitBytes, it is one message or one event.
type Read struct {
	At        time.Duration
	Data      string
	WireBytes int // its size before decoding or redaction, if that differs

	// Lag is how late the observer may have been in collecting it, or 0 if that was not measured.
	Lag time.Duration

	// Item describes a message or an event, and is nil for bytes. Nil means the same as the zero Item.
	Item *Item
}

// An Item is what a source knows of a message or an event beside its Data.
type Item struct {
	// Name is a message's SSE event name, if it had one.
	Name string `json:"name,omitempty"`

	// Kind is an event's kind, and KindAnswer if empty. It decides what Data holds:
	//
	//	KindAnswer, KindReasoning, KindTool  the chunk's text, or "" if the source lacks it
	//	KindFinish                           the finish reason
	//	KindError                            the error's message
	//	KindUsage, KindDone                  nothing
	Kind string `json:"kind,omitempty"`

	// Tokens is a chunk's own count or, for KindUsage, the count of the whole output. It is 0 if unknown.
	Tokens int `json:"tokens,omitempty"`
	// InputTokens is the count of the prompt, for KindUsage. It is 0 if unknown.
	InputTokens int `json:"input_tokens,omitempty"`
	// Source is SourceBenchmark for a KindUsage whose counts may not be the server's, and otherwise "".
	Source string `json:"source,omitempty"`
}

func (r Read) item() Item {
	if r.Item == nil {
		return Item{}
	}
	return *r.Item
}

// wireSize is the number of body bytes that a read took on the wire, or 0 if that is unknown.
func (u Unit) wireSize(r Read) int {
	if u == UnitBytes {
		return r.Size()
	}
	return r.WireBytes
}

// Size is the number of body bytes that the read took on the wire.
func (r Read) Size() int {
	if r.WireBytes > 0 {
		return r.WireBytes
	}
	return len(r.Data)
}

// Cause is why no more bytes came.
type Cause string

// The causes.
const (
	EOF       Cause = "eof"
	Reset     Cause = "reset"
	Timeout   Cause = "timeout"
	Cancelled Cause = "cancelled"
	Limit     Cause = "limit"
)

// An End closes a stream.
type End struct {
	At     time.Duration
	Cause  Cause
	Detail string

	// Masking is nil unless a credential was overwritten in the body.
	Masking *Masking
}

// A Trace is a whole stream as it was fed, with nothing derived. It holds all that a Sink is given.
type Trace struct {
	Header   Header
	Response *Response
	Reads    []Read
	End      *End // nil while the stream runs, or if its record was cut
}

// Play feeds the trace to a sink, without waiting.
func (t Trace) Play(sink Sink) {
	sink.Begin(t.Header)
	if t.Response != nil {
		sink.Respond(*t.Response)
	}
	for _, read := range t.Reads {
		sink.Read(read)
	}
	if t.End != nil {
		sink.End(*t.End)
	}
}

// Duration is the time of the last thing in the trace.
func (t Trace) Duration() time.Duration {
	var last time.Duration
	if t.Response != nil {
		last = t.Response.At
	}
	if len(t.Reads) > 0 {
		last = max(last, t.Reads[len(t.Reads)-1].At)
	}
	if t.End != nil {
		last = max(last, t.End.At)
	}
	return last
}
