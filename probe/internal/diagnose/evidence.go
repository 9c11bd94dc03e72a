package diagnose

import (
	"tokbeat/probe/internal/hops"
	"tokbeat/probe/internal/textcheck"
)

// Evidence is all that the rules may judge by. A time that is not known is 0.
type Evidence struct {
	Arrivals    []Arrival // of the decode window; none if the source has no times
	Activities  []Activity
	Finished    bool // no more output will come
	NotStreamed bool // the body is one ordinary reply

	Clock  Clock
	Path   Path
	Counts Counts
	Wait   Wait
	Server Server
	Ending Ending

	// Faults are those of the text, and Unframed.
	Faults []Fault
}

// An Arrival is the output events that became ready at one instant.
type Arrival struct {
	At             float64
	Events, Tokens int
	Bytes          int     // read since the arrival before
	Lag            float64 // how late the observer may have been for it
	Event          int     // the Seq of the first
	Channel        string  // of the first: answer, reasoning or tool
	WholeCalls     bool    // each event holds all of a tool call's arguments
}

// An Activity is work that the events say the server was doing while it sent no output.
type Activity struct {
	Tool     string // "" for reasoning that is not streamed, and for output that is not read
	From, To float64
}

// Clock says how far the times can be trusted.
type Clock struct {
	Timed          bool
	Server, Kernel bool    // whose clock it is, if not the reader's
	Tick           float64 // of a coarse clock
}

// Path is what the request and the response's headers show of the way between.
type Path struct {
	Hops     []hops.Hop
	AtVendor bool // the request went straight to a hosted vendor's own address

	Encoding            string
	AskedForCompression bool
	VariesByEncoding    bool
	ForbidsBuffering    bool // X-Accel-Buffering: no has reached the client
}

// Counts are the reply's sizes. Those of the window leave hidden reasoning out.
type Counts struct {
	OutputEvents, MultiTokenEvents, ToolCalls          int
	Output, WindowTokens, WindowEstimate, WindowEvents int
	Unstreamed                                         int // the part of Output that is images, audio or rejected predictions
	HasHiddenReasoning                                 bool
	HasUncheckedServerCount                            bool // WindowTokens is the server's count, and nothing confirms or explains it
	IsEstimate                                         bool
}

// Wait is what came before the first output.
type Wait struct {
	Start                 float64 // the request or, if its time is not known, the first sign of the response
	Headers, TTFT         float64
	DNS, Connect, TLS     float64
	FirstEmpty, EmptyLead float64 // the first empty reasoning event, and its lead over the output
}

// Server is what the server says of its own times.
type Server struct {
	Load, Queue, Prefill float64
	Decode               float64 // its time for the tokens of the window
	StampedSpan          float64 // from the first output to the last, by the times that it wrote into them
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
