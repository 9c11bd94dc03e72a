package probe

// A Sink takes one stream in order: Begin, at most one Respond, any number of
// Reads, and End. Times count from the moment the request was sent, and never go back.
type Sink interface {
	Begin(Header)
	Respond(Response)
	Read(Read)
	End(End)
}

// A Collector is a Sink that only keeps what it is fed.
type Collector struct{ Trace Trace }

// Begin implements Sink.
func (c *Collector) Begin(h Header) { c.Trace.Header = h }

// Respond implements Sink.
func (c *Collector) Respond(r Response) { c.Trace.Response = &r }

// Read implements Sink.
func (c *Collector) Read(r Read) { c.Trace.Reads = append(c.Trace.Reads, r) }

// End implements Sink.
func (c *Collector) End(e End) { c.Trace.End = &e }

// Tee feeds several sinks alike, and skips any that is nil.
func Tee(sinks ...Sink) Sink {
	var kept tee
	for _, sink := range sinks {
		if sink != nil {
			kept = append(kept, sink)
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return kept
}

type tee []Sink

func (t tee) Begin(h Header) {
	for _, sink := range t {
		sink.Begin(h)
	}
}

func (t tee) Respond(r Response) {
	for _, sink := range t {
		sink.Respond(r)
	}
}

func (t tee) Read(r Read) {
	for _, sink := range t {
		sink.Read(r)
	}
}

func (t tee) End(e End) {
	for _, sink := range t {
		sink.End(e)
	}
}
