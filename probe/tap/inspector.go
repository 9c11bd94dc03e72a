package tap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/transport"
)

var errHungUp = fmt.Errorf("the app hung up: %w", context.Canceled)

// An inspector decides whether one exchange is a stream, and if so inspects it on a goroutine of its own.
// The methods that the forwarding goroutine calls never wait.
type inspector struct {
	proxy   *Proxy
	request *http.Request
	sent    *requestBody
	began   time.Time
	remarks []string
	call    *Call // nil while the request is not known to be a call to a model
	queue   *transport.Queue
	endedAt chan time.Duration // gets one value, when forwarding ends

	// While a reply's headers leave it open whether it is a stream, its first bytes are kept to tell.
	undecided *transport.Exchange
	opening   string
}

func (p *Proxy) newInspector(request *http.Request, sent *requestBody, began time.Time) *inspector {
	in := &inspector{
		proxy:   p,
		request: request,
		sent:    sent,
		began:   began,
		queue:   transport.NewQueue(false),
		endedAt: make(chan time.Duration, 1),
	}
	if asksModel(request) {
		in.addToStreams()
	}
	return in
}

func (in *inspector) addRemark(text string) { in.remarks = append(in.remarks, text) }

func (in *inspector) addToStreams() {
	path := probe.SafePath(in.request.URL.Path)
	entry := probe.Entry{Name: "call", Started: in.began, Path: path, Stream: &probe.Stream{}}
	in.call = (*Call)(in.proxy.streams.AddLive(entry))
	in.proxy.inspecting.Add(1)
}

// fail ends an exchange that had no response.
func (in *inspector) fail(err error) {
	if in.call == nil && mayAskModel(in.request) {
		in.addToStreams()
	}
	if in.end(err); in.call != nil {
		go in.inspect("", nil)
	}
}

func (in *inspector) respond(exchange *transport.Exchange) {
	if in.call == nil && mustInspect(in.request, exchange.Response) {
		in.addToStreams()
	}
	if in.call != nil {
		go in.inspect(exchange.Clock, &exchange.Response)
	} else if mayBeMislabelled(in.request, exchange.Response) {
		in.undecided = exchange
	}
}

func (in *inspector) read(read probe.Read) {
	if in.call == nil && in.undecided == nil {
		return
	}
	in.queue.Push(read)
	if exchange := in.undecided; exchange != nil {
		in.opening += read.Data[:min(len(read.Data), openingBytes-len(in.opening))]
		if len(in.opening) < openingBytes && !strings.Contains(strings.TrimLeft(in.opening, "\r\n"), "\n") {
			return
		}
		if in.undecided = nil; opensStream(in.opening, in.proxy.options.Header.TextField) {
			in.addToStreams()
			go in.inspect(exchange.Clock, &exchange.Response)
		}
	}
}

func (in *inspector) end(err error) {
	in.endedAt <- time.Since(in.began).Round(time.Microsecond)
	in.queue.Close(err)
}

// inspect feeds the queued reads to the stream until it ends. response is nil if none came.
func (in *inspector) inspect(clock probe.Clock, response *probe.Response) {
	p, stream := in.proxy, in.call.Stream
	defer p.inspecting.Done()
	var record probe.Sink
	if p.options.Record != nil {
		record = p.options.Record(in.call)
	}
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	header := p.options.Header
	header.Started, header.Clock = in.began, clock
	header.Remarks = slices.Concat(header.Remarks, in.remarks)
	header.Request = client.Describe(probe.Request{
		URL:     in.request.URL.String(),
		Headers: body.Flatten(in.request.Header),
		Body:    in.sent.String(),
	})
	sink.Begin(header)

	var err error
	if response == nil {
		_, err = in.queue.Pop()
	} else {
		sink.Respond(*response)
		err = transport.Feed(response.Headers["content-encoding"], in.queue.Pop, sink, stream, nil)
	}
	in.queue.Close(io.ErrClosedPipe) // If the stream has passed a limit, forwarding goes on uninspected.
	if errors.Is(err, context.Canceled) && stream.Terminated() {
		err = transport.ErrTerminated // The app left with the whole reply, before the upstream had closed the body.
	}
	end := transport.EndOf(err, in.began, stream)
	// Inspection may be behind, so the end takes its time from forwarding.
	if end.Cause != probe.Limit && len(in.endedAt) > 0 {
		end.At = max(<-in.endedAt, stream.Trace().Duration())
	}
	sink.End(end)

	report := stream.Report()
	p.streams.Finish((*probe.Entry)(in.call), report)
	if p.options.Finished != nil {
		p.options.Finished(in.call, report)
	}
}
