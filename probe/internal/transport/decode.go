package transport

import (
	"tokbeat/probe"
	"tokbeat/probe/body"
)

// Feed decodes a body into a sink until the body ends or stream passes a limit. The sink must lead to stream.
// onTerminator, if not nil, is called once, when the dialect's last event has come.
func Feed(encoding string, source body.Source, sink probe.Sink, stream *probe.Stream, onTerminator func()) error {
	return body.Decode(encoding, source, func(read probe.Read) error {
		sink.Read(read)
		if onTerminator != nil && stream.Terminated() {
			onTerminator()
			onTerminator = nil
		}
		return stream.Err()
	})
}
