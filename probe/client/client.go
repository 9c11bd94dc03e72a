package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
)

// terminatorGracePeriod is how long a body may stay open after the dialect's last event.
const terminatorGracePeriod = 250 * time.Millisecond

// A Client sends prompts to one endpoint. Send may be called from many goroutines.
type Client struct {
	options   Options
	endpoint  endpoint
	header    http.Header
	model     string
	counts    string // a JSON object that asks for exact counts, or ""
	transport *transport.Transport

	rejected [len(optionalFields)]atomic.Bool // which of those the server has rejected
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

	// Due, if set, is when the request was scheduled to go. Times then count from it, and so include any lateness.
	Due time.Time
	// Started is told what the stream's times count from, as soon as that is known.
	Started func(t0 time.Time)
}

// New checks the options. It sends nothing.
func New(o Options) (*Client, error) {
	if o.Getenv == nil {
		o.Getenv = noEnvironment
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
	if !endpoint.dialect.CanBeSpoken() {
		const readOnly = "tokbeat can read the %s dialect but cannot make its requests: inspect the app's own with " +
			"tap or pipe, or leave --dialect out and give the request with --exact-url and --body"
		return nil, fmt.Errorf(readOnly, endpoint.dialect.Name)
	}
	header, err := buildHeader(o, endpoint)
	if err != nil {
		return nil, err
	}
	counts, err := countsPatch(o, endpoint)
	if err = cmp.Or(checkNoReasoning(o, endpoint), err); err != nil {
		return nil, err
	}
	config, err := o.Network.TLS()
	return &Client{
		options: o, endpoint: endpoint, header: header, counts: counts,
		model:     cmp.Or(endpoint.model, o.Model, gjson.Get(o.Body, "model").Str),
		transport: &transport.Transport{TLS: config, HTTP1: o.Network.HTTP1, Proxy: ProxyFrom(o.Getenv)},
	}, err
}

// Close closes the connections that were kept.
func (c *Client) Close() { c.transport.Close() }

// Note returns the client's note as a stream would have it: without the credentials that the client sends.
func (c *Client) Note() string {
	var sent probe.Collector
	_, request := c.build(context.Background(), Call{})
	probe.WithoutCredentials(&sent).Begin(probe.Header{Request: request, Note: c.options.Note})
	return sent.Trace.Header.Note
}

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
	_ = c.transport.Open(ctx, &c.endpoint.address) // The request will meet the same fault, and report it.
}

// Send feeds the reply to a new stream and to record, which may be nil, and
// returns when it has ended. Whatever goes wrong is in the stream's report.
func (c *Client) Send(ctx context.Context, call Call, stream *probe.Stream, record probe.Sink) {
	probe.LoadTokenizer(c.options.Tokenizer)
	call.Reuse = call.Reuse || c.options.Reuse
	if call.Reuse && call.Due.IsZero() { // With Due the clock is already running, so there is nothing to gain.
		c.connect(ctx)
	}
	sink := probe.WithoutCredentials(probe.Tee(record, stream))
	for !c.attempt(ctx, call, stream, sink) {
		call.Due = time.Time{}
	}
}

// attempt returns false, having fed nothing, if the server rejected one of the optionalFields.
func (c *Client) attempt(ctx context.Context, call Call, stream *probe.Stream, sink probe.Sink) bool {
	ctx, resetIdle, stop := c.withTimeouts(ctx)
	defer stop(nil)
	request, described := c.build(ctx, call)
	header := probe.Header{
		Request: described, Note: c.options.Note, Tokenizer: c.options.Tokenizer,
		TextField: c.options.TextField, Remarks: c.remarks(),
	}

	header.Started = cmp.Or(call.Due, time.Now())
	if call.Started != nil {
		call.Started(header.Started)
	}
	exchange, err := c.transport.Do(request, transport.Options{
		T0: header.Started, Reuse: call.Reuse, OnRead: resetIdle,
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
	if response.Status == http.StatusBadRequest || response.Status == http.StatusUnprocessableEntity {
		var text string
		if text, source = peek(encoding, source); c.giveUpField(described.Body, text) {
			return false
		}
	}
	if c.mayBeWrongPath(response.Status) {
		header.Remarks = append(header.Remarks, addedPathRemark)
	}
	header.Clock = exchange.Clock
	sink.Begin(header)
	sink.Respond(response)
	err = transport.Feed(encoding, source, sink, stream, func() {
		timer := time.AfterFunc(terminatorGracePeriod, func() { stop(transport.ErrTerminated) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	})
	sink.End(transport.EndOf(err, header.Started, stream))
	return true
}

// remarks say how the requests depart from what the options ask for.
func (c *Client) remarks() (remarks []string) {
	for i, field := range optionalFields {
		if c.rejected[i].Load() {
			remarks = append(remarks, "the server rejected "+field.name+", so this is a fresh request without it")
		}
	}
	if _, onlyLessens := c.endpoint.noReasoningPatch(c.model); onlyLessens && c.options.NoReasoning {
		remarks = append(remarks, "this model cannot switch reasoning off, so it was asked for the least")
	}
	return remarks
}

const addedPathRemark = "the URL was taken for a base, and the dialect's path was added to it; " +
	"to send to the URL as it is, pass --exact-url"

// mayBeWrongPath reports whether a status could come of tokbeat's adding a path to the user's own address.
func (c *Client) mayBeWrongPath(status int) bool {
	isPreset := c.endpoint.address.String() == c.endpoint.provider.url
	isMissing := status == http.StatusNotFound || status == http.StatusMethodNotAllowed
	return isMissing && !c.endpoint.isExact && !isPreset
}
