package diagnose

import (
	"tokbeat/probe/internal/hops"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/wire"
)

// Evidence is all that the rules may judge by. A time that is not known is 0.
type Evidence struct {
	Arrivals    []Arrival // those of the decode window; empty if the source has no times
	Activities  []Activity
	Finished    bool // no more output will come
	NotStreamed bool // the body is one ordinary reply
	// AskedForNoStream says that the reply came in one piece, and that the request asked for nothing else.
	AskedForNoStream bool

	Clock  Clock
	Path   Path
	Counts Counts
	Wait   Wait
	Server Server
	Ending Ending

	// Faults are what textcheck found in the text, and a fault with the id Unframed if the events lack blank lines.
	Faults []Fault
}

// lastArrival needs at least one arrival.
func (e *Evidence) lastArrival() Arrival { return e.Arrivals[len(e.Arrivals)-1] }

// outputSpan is the time from the first arrival to the last. It needs at least one.
func (e *Evidence) outputSpan() float64 { return e.lastArrival().At - e.Arrivals[0].At }

// The channels that the rules treat differently from the answer.
const (
	reasoningChannel = string(wire.Reasoning)
	toolChannel      = string(wire.Tool)
)

// An Arrival is the output events that became ready at one instant.
type Arrival struct {
	At             float64
	Events, Tokens int
	Bytes          int     // the bytes that were read since the previous arrival
	Lag            float64 // how late the observer may have been for it
	Event          int     // the Seq of the first event
	Channel        string  // that of the first event: answer, reasoning or tool
	WholeCalls     int     // the events that hold all of a tool call's arguments
}

// An Activity is work that the events say the server was doing while it sent no output.
type Activity struct {
	Tool     string // "" for reasoning that is not streamed, and for output that is not read
	From, To float64
}

// Clock says how far the times can be trusted.
type Clock struct {
	Timed          bool    // the source has times
	Server, Kernel bool    // the times are the server's or the kernel's, and not those of the reading program
	Tick           float64 // the resolution of a coarse clock, or 0
}

// Path is what the request and the response's headers show of the route between the client and the server.
type Path struct {
	Hops     []hops.Hop
	AtVendor bool // the request went straight to a hosted vendor's own address

	Encoding            string // the response's Content-Encoding
	AskedForCompression bool
	VariesByEncoding    bool // the response has Vary: Accept-Encoding
	ForbidsBuffering    bool // X-Accel-Buffering: no has reached the client
}

// Counts are the reply's sizes. The window is the decode window, which leaves hidden reasoning out.
type Counts struct {
	OutputEvents, MultiTokenEvents int

	Output     int // all the output tokens
	Unstreamed int // the part of Output that is images, audio or rejected predictions

	WindowTokens, WindowEvents int
	// Unseen is the part of WindowTokens that the text does not account for, such as the syntax of tool calls.
	Unseen int

	HasHiddenReasoning bool
	IsEstimate         bool // WindowTokens is an estimate

	Server ServerCount
}

// A ServerCount is the server's count for the window, beside the tokenizer's count and the number of output events.
// It is the zero value if there is no such count, or if something else confirms or explains it.
type ServerCount struct {
	Tokens, Estimate, Events int

	IsDistrusted bool // the estimate has taken its place
	IsSummed     bool // it is distrusted, and looks like the sum of the running totals
}

// Wait is what came before the first output.
type Wait struct {
	Start                 float64 // when the request was sent or, if that is not known, when the response began
	Headers, TTFT         float64
	DNS, Connect, TLS     float64
	FirstEmpty, EmptyLead float64 // the first empty reasoning event, and its lead over the output
}

// Server is what the server says of its own times.
type Server struct {
	Load, Queue, Prefill float64
	Decode               float64 // its time for the tokens of the window
	StampedSpan          float64 // from the first output to the last, by the times that it wrote into the events
}

// Ending is how the stream stopped.
type Ending struct {
	Truncated, Failed bool
	Status            int
	Detail            string // for findings to quote, and never to judge by

	// At most one of these is true. They are the reasons that have advice of their own.
	RecordingCut bool // the file stops before the stream ended
	OverLimit    bool // the reply passed one of tokbeat's limits on size
	HTMLPage     bool // the body is a web page
	Unprocessed  bool // the server refused the request, and promised that it had not acted on it

	At        float64
	Idle      float64 // the time before At without any bytes, or -1
	Abandoned float64 // the time without output in which the client gave up

	// BeforeFinish is the time from the last sign of output until a client could tell that the reply was over.
	BeforeFinish Pause
}

// A Fault is something wrong with an event, and when that event came.
type Fault struct {
	textcheck.Fault
	At float64
}
