package client

import (
	"context"
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/internal/transport"
)

// Pipe feeds what another client prints to a new stream and to record, which may be nil.
// Times count from header.Started. Headers from curl -i are understood.
func Pipe(ctx context.Context, input io.Reader, header probe.Header, stream *probe.Stream, record probe.Sink) {
	queue := transport.NewQueue(false)
	go transport.Stamp(input, header.Started, queue)
	defer context.AfterFunc(ctx, func() { queue.Close(context.Canceled) })()

	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	header.Origin = probe.OriginProcess
	sink.Begin(header)

	first, err := queue.Pop()
	source := prepend([]probe.Read{first}, queue.Pop)
	if strings.HasPrefix(first.Data, "HTTP/") {
		reader := body.NewHTTP1(source)
		var response probe.Response
		if response, _, err = reader.Head(); err == nil {
			sink.Respond(response)
		}
		reader.Unframed()
		source = reader.Next
	}
	if err == nil {
		err = transport.Feed("", source, sink, stream, nil)
	}
	end := transport.EndOf(err, header.Started, stream)
	if err == io.EOF { //nolint:errorlint // readers return it bare
		end.Cause, end.Detail = probe.EOF, "nothing came on standard input"
	}
	sink.End(end)
	queue.Close(io.ErrClosedPipe)
}

// prepend returns a source that yields reads before those of rest.
func prepend(reads []probe.Read, rest body.Source) body.Source {
	first := body.FromReads(reads)
	return func() (probe.Read, error) {
		if read, err := first(); err == nil {
			return read, nil
		}
		return rest()
	}
}
