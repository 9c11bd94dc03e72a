package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"tokbeat/probe"
)

// An Exchange is a response whose body is still arriving.
type Exchange struct {
	Response probe.Response
	Header   http.Header
	Clock    probe.Clock

	from     *Transport
	conn     *connection
	options  Options
	latest   time.Duration // the latest time given out
	complete bool          // the body has been read to its end

	stopMonitor  func()
	stopWatching func() bool // returns false if the request's context has already closed the connection
}

// try sends a request once, and waits for the response's headers.
func (t *Transport) try(conn *connection, request *http.Request, options Options) (_ *Exchange, err error) {
	ctx := request.Context()
	conn.onRead = options.OnRead
	e := &Exchange{
		Clock:        conn.socket.clock,
		from:         t,
		conn:         conn,
		options:      options,
		stopMonitor:  processLag.start(),
		stopWatching: context.AfterFunc(ctx, func() { conn.fail(context.Cause(ctx)) }),
	}
	// The context ends the exchange by closing the connection, so the protocol need not see it.
	conn.protocol.send(request.WithContext(context.WithoutCancel(ctx)))
	if e.Response, e.Header, err = conn.protocol.readHead(); err != nil {
		e.Close()
		// Only a reused connection can have gone stale. A new one that closes at once is a fault to report.
		wentStale := conn.setup.Reused && ctx.Err() == nil && !conn.protocol.mayHaveSent()
		if wentStale && !errors.As(err, new(unprocessedError)) {
			err = errUnsent
		}
		return nil, err
	}
	setup := conn.setup
	e.Response.At, e.Response.Connection = e.sinceT0(e.Response.At), &setup
	return e, nil
}

// sinceT0 turns a time since epoch into one since Options.T0. Its results are never negative, and never go back.
func (e *Exchange) sinceT0(at time.Duration) time.Duration {
	e.latest = max(e.latest, countFrom(e.options.T0, at))
	return e.latest
}

// Next is the body.Source of the response. The bytes are still content-encoded.
func (e *Exchange) Next() (probe.Read, error) {
	read, err := e.conn.protocol.readBody()
	if err != nil {
		e.complete = errors.Is(err, io.EOF)
		return read, err
	}
	read.At = e.sinceT0(read.At)
	return read, nil
}

// Close closes the connection, or keeps it for another request if Options.Reuse is set and the body was all read.
func (e *Exchange) Close() {
	e.stopMonitor()
	// The server's timer has run since the last read arrived, however long that read took to be passed on.
	until := e.options.T0.Add(e.latest + e.from.idleLimit(e.Response))
	if e.stopWatching() && e.options.Reuse && e.complete && time.Now().Before(until) && e.conn.protocol.isReusable() {
		wasStream := e.Response.Status == http.StatusOK && e.Header.Get("Content-Length") == ""
		e.from.pool.put(e.conn, wasStream, until)
		return
	}
	e.conn.fail(net.ErrClosed)
}
