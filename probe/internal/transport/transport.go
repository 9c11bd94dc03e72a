// Package transport is an HTTP client that knows when each byte arrived.
// It stamps reads at the socket, under TLS and HTTP/2, and never retries or follows a redirect.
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
	ctx, stopBeating := request.Context(), heart.hold()
	var l *link
	if options.Reuse {
		l = t.pool.take()
	}
	var err error
	if l == nil {
		if l, err = t.dial(ctx, request.URL); err != nil {
			stopBeating()
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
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
func (t *Transport) Open(ctx context.Context, target *url.URL) (err error) {
	l := t.pool.take()
	if l == nil {
		if l, err = t.dial(ctx, target); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	t.pool.park(l, false)
	return nil
}

// Close closes the connections that are waiting.
func (t *Transport) Close() { t.pool.close() }
