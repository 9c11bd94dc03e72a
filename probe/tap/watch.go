package tap

import (
	"context"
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

// A watch hands one exchange to a goroutine of its own. None of its methods waits.
type watch struct {
	proxy   *Proxy
	request *http.Request
	sent    *requestBody
	began   time.Time
	remarks []string
	call    *Call // nil while the request is not known to be a call to a model
	queue   *transport.Queue
	ended   chan time.Duration

	// While a reply's headers leave it open whether it is a stream, its first bytes are kept to tell.
	undecided *transport.Exchange
	opening   string
}

func (p *Proxy) newWatch(request *http.Request, sent *requestBody, began time.Time) *watch {
	w := &watch{proxy: p, request: request, sent: sent, began: began, queue: transport.NewQueue(false), ended: make(chan time.Duration, 1)}
	if asksModel(request) {
		w.list()
	}
	return w
}

func (w *watch) remark(text string) { w.remarks = append(w.remarks, text) }

func (w *watch) list() {
	entry := probe.Entry{Name: "call", Started: w.began, Path: w.request.URL.Path, Stream: &probe.Stream{}}
	w.call = (*Call)(w.proxy.streams.AddLive(entry))
	w.proxy.inspecting.Add(1)
}

func (w *watch) fail(err error) {
	if w.call == nil && mayAskModel(w.request) {
		w.list()
	}
	if w.end(err); w.call != nil {
		go w.inspect("", nil)
	}
}

func (w *watch) respond(exchange *transport.Exchange) {
	if w.call == nil && mustInspect(w.request, exchange.Response) {
		w.list()
	}
	if w.call != nil {
		go w.inspect(exchange.Clock, &exchange.Response)
	} else if mayBeMislabelled(w.request, exchange.Response) {
		w.undecided = exchange
	}
}

func (w *watch) read(read probe.Read) {
	if w.call == nil && w.undecided == nil {
		return
	}
	w.queue.Push(read)
	if exchange := w.undecided; exchange != nil {
		w.opening += read.Data[:min(len(read.Data), openingBytes-len(w.opening))]
		if len(w.opening) < openingBytes && !strings.Contains(strings.TrimLeft(w.opening, "\r\n"), "\n") {
			return
		}
		if w.undecided = nil; opensStream(w.opening) {
			w.list()
			go w.inspect(exchange.Clock, &exchange.Response)
		}
	}
}

func (w *watch) end(err error) {
	w.ended <- time.Since(w.began).Round(time.Microsecond)
	w.queue.Close(err)
}

func (w *watch) inspect(clock probe.Clock, response *probe.Response) {
	p, stream := w.proxy, w.call.Stream
	defer p.inspecting.Done()
	var record probe.Sink
	if p.options.Record != nil {
		record = p.options.Record(w.call)
	}
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	header := p.options.Header
	header.Started, header.Clock = w.began, clock
	header.Remarks = slices.Concat(header.Remarks, w.remarks)
	header.Request = client.Describe(probe.Request{URL: w.request.URL.String(), Headers: body.Flatten(w.request.Header), Body: w.sent.String()})
	sink.Begin(header)

	var err error
	if response == nil {
		_, err = w.queue.Pop()
	} else {
		sink.Respond(*response)
		err = transport.Feed(response.Headers["content-encoding"], w.queue.Pop, sink, stream, nil)
	}
	w.queue.Close(io.ErrClosedPipe) // past a limit, forwarding goes on alone
	end := transport.EndOf(err, w.began, stream)
	if end.Cause != probe.Limit && len(w.ended) > 0 {
		end.At = max(<-w.ended, stream.Trace().Duration()) // when it ended, not when we got to it
	}
	sink.End(end)

	report := stream.Report()
	p.streams.Finish((*probe.Entry)(w.call), report)
	if p.options.Finished != nil {
		p.options.Finished(w.call, report)
	}
}
