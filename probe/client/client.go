// Package client sends prompts, and feeds the replies to probe with the time that each byte arrived.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
)

const (
	// lingering is how long a body may stay open after its terminator.
	lingering = 250 * time.Millisecond
	never     = time.Duration(math.MaxInt64)
)

// A Client sends prompts to one endpoint. Send may be called from many goroutines.
type Client struct {
	options   Options
	endpoint  endpoint
	header    http.Header
	model     string
	transport *transport.Transport

	noUsageOption atomic.Bool // the server has rejected stream_options
}

// A Call is one request.
type Call struct {
	Prompt    string
	Body      string // a recorded request to send instead of a prompt
	System    string // instead of the client's
	MaxTokens int    // instead of the client's
	Extra     string // a JSON object, merged into the request before Options.Body is
	Reuse     bool   // as the client's Options.Reuse, for this call alone

	// AcceptEncoding is sent instead of the client's, if it is not "".
	AcceptEncoding string

	// Due is when the request should have gone, if its clock is to start then.
	Due time.Time
	// Started is told what the stream's times count from, as soon as that is known.
	Started func(t0 time.Time)
}

// New checks the options. It sends nothing.
func New(o Options) (*Client, error) {
	if o.Getenv == nil {
		o.Getenv = func(string) string { return "" }
	}
	if wire.TooDeep(o.Body) {
		return nil, errors.New("--body is nested too deeply to be read")
	}
	if o.Body != "" && (!gjson.Valid(o.Body) || !gjson.Parse(o.Body).IsObject()) {
		return nil, errors.New(`--body must be a JSON object, such as '{"temperature":0}', or @FILE`)
	}
	endpoint, err := resolveEndpoint(o)
	if err != nil {
		return nil, err
	}
	header, err := buildHeader(o, endpoint)
	if err != nil {
		return nil, err
	}
	config, err := o.Network.TLS()
	return &Client{
		options: o, endpoint: endpoint, header: header,
		model:     cmp.Or(endpoint.model, o.Model, gjson.Get(o.Body, "model").Str),
		transport: &transport.Transport{TLS: config, HTTP1: o.Network.HTTP1, Proxy: ProxyFrom(o.Getenv)},
	}, err
}

// Close closes the connections that were kept.
func (c *Client) Close() { c.transport.Close() }

// Describe returns the request that a call would send, without credentials.
func (c *Client) Describe(call Call) probe.Request {
	var sent probe.Collector
	_, request := c.build(context.Background(), call)
	probe.WithoutCredentials(&sent).Begin(probe.Header{Request: request})
	return sent.Trace.Header.Request
}

// connect leaves a connection open for the next call that reuses one.
func (c *Client) connect(ctx context.Context) {
	ctx, _, stop := c.withTimeouts(ctx)
	defer stop(nil)
	_ = c.transport.Open(ctx, &c.endpoint.address) // the request meets the same fault, and reports it
}

// Send feeds the reply to a new stream and to record, which may be nil, and
// returns when it has ended. Whatever goes wrong is in the stream's report.
func (c *Client) Send(ctx context.Context, call Call, stream *probe.Stream, record probe.Sink) {
	probe.LoadTokenizer(c.options.Tokenizer)
	call.Reuse = call.Reuse || c.options.Reuse
	if call.Reuse && call.Due.IsZero() { // with Due the clock is already running, so there is nothing to gain
		c.connect(ctx)
	}
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	if !c.attempt(ctx, call, stream, sink) {
		c.noUsageOption.Store(true)
		call.Due = time.Time{}
		c.attempt(ctx, call, stream, sink)
	}
}

// attempt returns false, having fed nothing, if the server rejected stream_options.
func (c *Client) attempt(ctx context.Context, call Call, stream *probe.Stream, sink probe.Sink) bool {
	ctx, alive, stop := c.withTimeouts(ctx)
	defer stop(nil)
	request, described := c.build(ctx, call)
	header := probe.Header{Request: described, Note: c.options.Note, Tokenizer: c.options.Tokenizer}
	if c.noUsageOption.Load() {
		header.Remarks = []string{"the server rejected stream_options, so this is a fresh request without it"}
	}

	header.Started = cmp.Or(call.Due, time.Now())
	if call.Started != nil {
		call.Started(header.Started)
	}
	exchange, err := c.transport.Do(request, transport.Options{
		T0: header.Started, Reuse: call.Reuse, OnRead: alive,
		OnResend: func(remark string) { header.Remarks = append(header.Remarks, remark) },
	})
	if err != nil {
		sink.Begin(header)
		sink.End(transport.EndOf(err, header.Started, stream))
		return true
	}
	defer exchange.Close()

	source, response := exchange.Next, exchange.Response
	encoding := response.Headers["content-encoding"]
	if (response.Status == http.StatusBadRequest || response.Status == http.StatusUnprocessableEntity) &&
		gjson.Get(described.Body, "stream_options").Exists() {
		var text string
		if text, source = peek(encoding, source); strings.Contains(text, "stream_options") || strings.Contains(text, "include_usage") {
			return false
		}
	}
	if c.mayBeWrongPath(response.Status) {
		header.Remarks = append(header.Remarks, "the URL was taken for a base, and the dialect's path was added to it; "+
			"to send to the URL as it is, pass --exact-url")
	}
	header.Clock = exchange.Clock
	sink.Begin(header)
	sink.Respond(response)
	err = transport.Feed(encoding, source, sink, stream, func() {
		timer := time.AfterFunc(lingering, func() { stop(transport.ErrTerminated) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	})
	sink.End(transport.EndOf(err, header.Started, stream))
	return true
}

// mayBeWrongPath reports whether a status could come of tokbeat's adding a path to the user's own address.
func (c *Client) mayBeWrongPath(status int) bool {
	isPreset := c.endpoint.address.String() == c.endpoint.provider.url
	return !c.endpoint.full && !isPreset && (status == http.StatusNotFound || status == http.StatusMethodNotAllowed)
}

// withTimeouts applies both limits on time. alive restarts the idle one.
func (c *Client) withTimeouts(parent context.Context) (ctx context.Context, alive func(), stop func(cause error)) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	detach := context.AfterFunc(parent, func() { cancel(context.Canceled) })
	after := func(limit time.Duration, format string) *time.Timer {
		return time.AfterFunc(cmp.Or(limit, never), func() { cancel(transport.TimeoutError(fmt.Sprintf(format, limit))) })
	}
	whole := after(c.options.Timeout, "the request took over %s, which is tokbeat's own --timeout")
	idle := after(c.options.IdleTimeout, "nothing arrived for %s, which is tokbeat's own --idle-timeout")
	alive = func() { idle.Reset(cmp.Or(c.options.IdleTimeout, never)) }
	return ctx, alive, func(cause error) {
		detach()
		whole.Stop()
		idle.Stop()
		cancel(cause)
	}
}

// peekBytes holds any error message or list of models.
const peekBytes = 4 << 20

var errPeeked = errors.New("peeked far enough")

// peek decodes the start of a body, and returns a source that yields it again.
func peek(encoding string, source body.Source) (text string, again body.Source) {
	var taken []probe.Read
	var decoded strings.Builder
	_ = body.Decode(encoding, func() (probe.Read, error) {
		read, err := source()
		if err == nil {
			taken = append(taken, read)
		}
		return read, err
	}, func(read probe.Read) error {
		if decoded.WriteString(read.Data); decoded.Len() > peekBytes {
			return errPeeked
		}
		return nil
	})
	return decoded.String(), prepend(taken, source) // a source that has ended repeats its error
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
