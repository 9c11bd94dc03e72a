// Package transport is an HTTP client that knows when each byte arrived.
// It stamps reads at the socket, under TLS and HTTP/2. It follows no redirect,
// and sends a request again only if the server cannot have processed it.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"tokbeat/probe"
)

// A Transport sends requests to one host. The zero value is ready to use.
type Transport struct {
	TLS   *tls.Config
	HTTP1 bool
	Proxy func(*url.URL) (*url.URL, error)

	// HoldBack makes a slow consumer slow the server down, as a proxy must.
	// Without it the socket is always read at once, as a measurement must.
	HoldBack bool

	pool pool
}

// Options are one request's terms.
type Options struct {
	T0    time.Time // what the times count from
	Reuse bool      // take an open connection if there is one, and leave this one open

	// OnRead is called for every read from the server.
	OnRead func()
	// OnResend is given a remark for the user each time that the request is sent again.
	OnResend func(remark string)
}

// An Exchange is a response whose body is still arriving.
type Exchange struct {
	Response probe.Response
	Header   http.Header
	Clock    probe.Clock

	transport *Transport
	link      *link
	options   Options
	last      time.Duration
	complete  bool
	release   func() bool // false if the context has already closed the link
}

// Do sends a request and waits for the response's headers. When the request's
// context ends, so does the exchange, with the context's cause as its error.
func (t *Transport) Do(request *http.Request, options Options) (*Exchange, error) {
	defer heart.hold()()
	l, err := t.connect(request.Context(), request.URL, options.Reuse)
	if err != nil {
		return nil, err
	}
	exchange, err := t.try(l, request, options)
	if refusal, ok := errors.AsType[unprocessedError](err); ok {
		return t.resend(request, options, refusal)
	}
	return exchange, err
}

// connect returns a waiting connection if reuse allows one, or else a new one.
func (t *Transport) connect(ctx context.Context, target *url.URL, reuse bool) (*link, error) {
	if reuse {
		if l := t.pool.take(); l != nil {
			return l, nil
		}
	}
	l, err := t.dial(ctx, target)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return l, nil
}

// try sends a request once.
func (t *Transport) try(l *link, request *http.Request, options Options) (_ *Exchange, err error) {
	ctx, stopBeating := request.Context(), heart.hold()
	l.onRead = func() {}
	if options.OnRead != nil {
		l.onRead = options.OnRead
	}
	stopWatching := context.AfterFunc(ctx, func() { l.fail(context.Cause(ctx)) })
	e := &Exchange{transport: t, link: l, options: options, Clock: probe.ClockRead, release: func() bool {
		stopBeating()
		return stopWatching()
	}}
	if l.socket.fromKernel {
		e.Clock = probe.ClockKernel
	}
	l.protocol.send(request.WithContext(context.WithoutCancel(ctx))) // the link is what gets cancelled
	if e.Response, e.Header, err = l.protocol.head(); err != nil {
		e.Close()
		// A new connection that closes at once is a fault to report, and is not one that had gone stale.
		if l.setup.Reused && ctx.Err() == nil && !errors.As(err, new(unprocessedError)) && !l.protocol.sent() {
			err = errUnsent
		}
		return nil, err
	}
	setup := l.setup
	e.Response.At, e.Response.Connection = e.sinceT0(e.Response.At), &setup
	return e, nil
}

// sinceT0 also rounds, so that a time survives being written as milliseconds.
func (e *Exchange) sinceT0(at time.Duration) time.Duration {
	e.last = max(e.last, (at - e.options.T0.Sub(epoch)).Round(time.Microsecond))
	return e.last
}

// Next is the body.Source of the response. The bytes are still content-encoded.
func (e *Exchange) Next() (probe.Read, error) {
	read, err := e.link.protocol.next()
	if err != nil {
		e.complete = errors.Is(err, io.EOF)
		return read, err
	}
	read.At = e.sinceT0(read.At)
	return read, nil
}

// Close frees the connection, for another request if its body was read to the end.
func (e *Exchange) Close() {
	if e.release() && e.options.Reuse && e.complete && e.link.protocol.reusable() {
		e.transport.pool.park(e.link, e.Response.Status == http.StatusOK && e.Header.Get("Content-Length") == "")
		return
	}
	e.link.fail(net.ErrClosed)
}

// Open makes sure that a connection is waiting for the next request with Reuse.
func (t *Transport) Open(ctx context.Context, target *url.URL) error {
	l, err := t.connect(ctx, target, true)
	if err == nil {
		t.pool.park(l, false)
	}
	return err
}

// Close closes the connections that are waiting.
func (t *Transport) Close() { t.pool.close() }
