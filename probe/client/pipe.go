package client

import (
	"context"
	"io"
	"regexp"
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

	reader := body.NewHTTP1(withoutChatter(queue.Pop))
	var response probe.Response
	var err error
	for err == nil && reader.AtHead() { // a proxy's answer and each redirect come before the one that counts
		response, _, err = reader.Head()
	}
	if reader.Unframed(); response.Status != 0 {
		sink.Respond(response)
	}
	if err == nil {
		err = transport.Feed("", reader.Next, sink, stream, nil)
	}
	sink.End(transport.EndOf(err, header.Started, stream))
	queue.Close(io.ErrClosedPipe)
}

var chatterLine = regexp.MustCompile(`(?m)^([*<>]( .*)?\r?|[{}] \[\d+ bytes data\]|.*\r[*<>] .*)\n`)

// withoutChatter drops what curl -v says among the body when 2>&1 joins them. It has the credentials in it.
func withoutChatter(source body.Source) body.Source {
	var begun, verbose bool
	var open strings.Builder // a line that has not ended
	return func() (probe.Read, error) {
		read, err := source()
		if !begun && err == nil { // it opens with a remark, the request, a note or its progress meter
			begun, verbose = true, read.Data[0] == '*' || read.Data[0] == '>' || strings.HasPrefix(read.Data, "Note: ") || strings.HasPrefix(read.Data, "  %")
		}
		if !verbose || err != nil {
			return read, err
		}
		end := strings.LastIndexByte(read.Data, '\n') + 1
		lines, rest := "", read.Data[end:]
		if end > 0 || open.Len() > longestLine {
			lines = open.String() + read.Data[:end]
			open.Reset()
		}
		open.WriteString(rest)
		read.Data = chatterLine.ReplaceAllString(lines, "")
		return read, nil
	}
}

// longestLine is far beyond any of curl's own. A longer one is passed on, and meets the stream's limits.
const longestLine = 1 << 20
