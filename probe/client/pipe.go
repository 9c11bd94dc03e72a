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

	var chatter strings.Builder
	reader := body.NewHTTP1(withoutChatter(queue.Pop, &chatter))
	var response probe.Response
	var err error
	for err == nil && reader.AtHead() { // a proxy's answer and each redirect come before the one that counts
		response, _, err = reader.Head()
	}
	if keys := KeysIn(chatter.String()); keys != nil { // curl -v has shown its request by now
		header.Request.Headers = keys
	}
	header.Origin = probe.OriginProcess
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	sink.Begin(header)
	if reader.Unframed(); response.Status != 0 {
		sink.Respond(response)
	}
	if err == nil {
		err = transport.Feed("", withBlankLines(reader.Next), sink, stream, nil)
	}
	sink.End(transport.EndOf(err, header.Started, stream))
	queue.Close(io.ErrClosedPipe)
}

var (
	afterDataLine = regexp.MustCompile(`(?m)^data: ?\{.*\}\r?\n((?s:.?))`)
	endOfData     = regexp.MustCompile(`[}\]](\r?\n)`)
)

// withBlankLines puts back the line that ends each event, if a filter such as grep has taken it.
func withBlankLines(source body.Source) body.Source {
	var decided, missing bool
	return func() (probe.Read, error) {
		read, err := source()
		if err == nil && !decided {
			if match := afterDataLine.FindStringSubmatch(read.Data); match != nil {
				next := match[1]
				if next == "" { // only the next read can tell, and this one keeps its time
					if ahead, err := source(); err == nil { // a source that has ended repeats its error
						next, source = ahead.Data, prepend([]probe.Read{ahead}, source)
					}
				}
				decided, missing = true, strings.HasPrefix(next, "d") || strings.HasPrefix(next, "e")
			}
		}
		if missing {
			read.Data = endOfData.ReplaceAllString(read.Data, "$0$1")
		}
		return read, err
	}
}
