// Package transport is an HTTP client that knows when each byte arrived.
// It times reads at the socket, under TLS and HTTP/2. It follows no redirect,
// and sends a request again only if the server cannot have processed it.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// A Transport sends requests to one host. The zero value is ready to use.
type Transport struct {
	TLS   *tls.Config
	HTTP1 bool                             // do not offer HTTP/2
	Proxy func(*url.URL) (*url.URL, error) // returns the proxy for a target, or nil

	// Backpressure makes a slow consumer slow the server down, as a proxy must.
	// Without it the socket is always read at once, as a measurement must.
	Backpressure bool

	// Cautious reuses an HTTP/1 connection only if its server has said how long it stays open. Any other may close
	// just as a request leaves, and nothing would then show whether that request can be sent again.
	Cautious bool

	pool pool
}

// Options apply to one request.
type Options struct {
	T0    time.Time // what the times count from
	Reuse bool      // take an open connection if there is one, and leave this one open

	// OnRead is called for every read from the server.
	OnRead func()
	// OnResend is given a remark for the user each time that the request is sent again.
	OnResend func(remark string)
}

// Do sends a request and waits for the response's headers. When the request's
// context ends, so does the exchange, with the context's cause as its error.
func (t *Transport) Do(request *http.Request, options Options) (*Exchange, error) {
	stopMonitor := processLag.start()
	defer stopMonitor()
	conn, err := t.connect(request.Context(), request.URL, options.Reuse)
	if err != nil {
		return nil, err
	}
	exchange, err := t.try(conn, request, options)
	if refusal, ok := errors.AsType[unprocessedError](err); ok {
		return t.resend(request, options, refusal)
	}
	return exchange, err
}

// connect returns an idle connection if reuse allows one, or else a new one.
func (t *Transport) connect(ctx context.Context, target *url.URL, reuse bool) (*connection, error) {
	if reuse {
		if conn := t.pool.take(); conn != nil {
			return conn, nil
		}
	}
	conn, err := t.dial(ctx, target)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return conn, nil
}

// Open makes sure that a connection is waiting for the next request with Reuse.
func (t *Transport) Open(ctx context.Context, target *url.URL) error {
	conn, err := t.connect(ctx, target, true)
	if err == nil {
		t.pool.put(conn, false, time.Now().Add(idleTimeout))
	}
	return err
}

// Close closes the connections that are idle.
func (t *Transport) Close() { t.pool.close() }
