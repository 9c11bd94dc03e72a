package client

import (
	"context"
	"io"

	"tokbeat/probe"
)

// Pipe feeds what another client prints to a new stream and to record, which may be nil.
//
// Deprecated: Use ReadPipe, which also says when it left a second response unread.
func Pipe(ctx context.Context, input io.Reader, header probe.Header, stream *probe.Stream, record probe.Sink) {
	_ = ReadPipe(ctx, input, header, stream, record)
}
