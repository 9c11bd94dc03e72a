package transport

import (
	"net"
	"net/http"
	"sync"
	"time"

	"tokbeat/probe"
)

// A protocol is HTTP/1 or HTTP/2. It sends requests on a connection, and finds the responses in its timed reads.
type protocol interface {
	// send starts a request and does not wait.
	send(*http.Request)
	// readHead waits for the response's status and headers.
	readHead() (probe.Response, http.Header, error)
	// readBody waits for the next read of the response's body, and returns io.EOF after the last.
	readBody() (probe.Read, error)
	// mayHaveSent reports whether any of the request may have left. The connection must be closed first.
	mayHaveSent() bool
	// isReusable reports whether the last exchange left the connection fit for another.
	isReusable() bool
	// isStale reports whether the server has given the connection up since the last exchange.
	isStale() bool
}

// A connection carries one request at a time. Whoever reads from it gets the decrypted bytes, and a copy of them
// goes to the queue with the time of the socket's read that brought them.
type connection struct {
	net.Conn // the TLS layer if there is one, or else the socket
	socket   *socket
	queue    *Queue
	protocol protocol
	setup    probe.Connection

	readMu   sync.Mutex
	unqueued []byte // decrypted bytes of the socket's current read

	onRead func() // Options.OnRead of the current request, or nil
}

func (c *connection) Read(p []byte) (int, error) {
	c.readMu.Lock()
	defer c.readMu.Unlock()
	n, err := c.Conn.Read(p)
	c.unqueued = append(c.unqueued, p[:n]...)
	if err != nil {
		c.flush()
		c.fail(err)
	}
	return n, err
}

// Close is called by the HTTP/2 library when it gives up.
// The bytes that it read last are still queued, because they hold the reason.
func (c *connection) Close() error {
	err := c.Conn.Close()
	c.readMu.Lock()
	defer c.readMu.Unlock()
	c.flush()
	return err
}

// flush queues the socket's current read as one, however many TLS records it held.
func (c *connection) flush() {
	if len(c.unqueued) == 0 {
		return
	}
	c.queue.Push(probe.Read{At: c.socket.at, Lag: c.socket.lag, Data: string(c.unqueued)})
	c.unqueued = c.unqueued[:0]
	if !c.queue.isOpen() {
		_ = c.socket.Close()
	}
}

// fail closes the connection. The reads that were queued can still be taken, and then comes err.
// It closes the socket and not the TLS layer, whose closing alert could block.
func (c *connection) fail(err error) {
	c.queue.Close(err)
	_ = c.socket.Close()
}

// errorGracePeriod is how long a server that broke off a request has to send a response that says why.
const errorGracePeriod = 100 * time.Millisecond

func (c *connection) failAfterGrace(err error) {
	time.AfterFunc(errorGracePeriod, func() { c.fail(err) })
}

// nextRead is the body.Source of the whole connection.
func (c *connection) nextRead() (probe.Read, error) {
	read, err := c.queue.Pop()
	if err == nil && c.onRead != nil {
		c.onRead()
	}
	return read, err
}

// readLoop fills the queue until the connection ends. It does nothing else, so that the socket is read promptly.
func (c *connection) readLoop() {
	// A small buffer saves memory. A larger read of the socket takes several turns, and is still queued whole.
	buffer := make([]byte, 1<<10)
	for {
		if _, err := c.Read(buffer); err != nil {
			return
		}
	}
}
