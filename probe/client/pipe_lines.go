package client

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
)

// feedLines makes a chunk of each line that is not empty, without its ending, at the time of the read that ends it.
func feedLines(next body.Source, header probe.Header, stream *probe.Stream, record probe.Sink) {
	header.Origin, header.Clock = probe.OriginProcess, probe.ClockLine
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	sink.Begin(header)
	var line strings.Builder
	var latest probe.Read
	endLine := func() {
		if text := strings.TrimRight(line.String(), "\r\n"); text != "" {
			sink.Read(probe.Read{At: latest.At, Data: text, Lag: latest.Lag})
		}
		line.Reset()
	}
	read, err := next()
	for ; err == nil && stream.Err() == nil && line.Len() <= wire.MaxEventBytes; read, err = next() {
		latest = read
		for part := range strings.Lines(read.Data) {
			if line.WriteString(part); strings.HasSuffix(part, "\n") {
				endLine()
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	isTooLong := line.Len() > wire.MaxEventBytes
	if !isTooLong {
		endLine()
	}
	end := transport.EndOf(err, header.Started, stream)
	if isTooLong {
		end.Cause = probe.Limit
		end.Detail = fmt.Sprintf("a line is longer than the limit of %d MiB", wire.MaxEventBytes>>20)
	}
	sink.End(end)
}
