package transport

import (
	"net"
	"net/http"
	"sync"
	"time"

	"tokbeat/probe"
)

// A protocol sends requests on a link, and finds the responses in its timed reads.
type protocol interface {
	// send starts a request and does not wait.
	send(*http.Request)
	head() (probe.Response, http.Header, error)
	next() (probe.Read, error)
	// sent reports whether any of the request may have left. The link must be closed first.
	sent() bool
	// reusable reports whether the last exchange left the link fit for another.
	reusable() bool
	// stale reports whether the server has given the link up since then.
	stale() bool
}

// A link is one connection. Whoever reads from it gets the plain bytes, and a
// copy of them goes to the queue with the time of the network read behind them.
type link struct {
	net.Conn // after TLS
	socket   *socket
	queue    *Queue
	protocol protocol
	setup    probe.Connection

	reading sync.Mutex
	pending []byte // plain bytes of the current network read

	onRead func() // set by the request that is using the link
}

func (l *link) Read(p []byte) (int, error) {
	l.reading.Lock()
	defer l.reading.Unlock()
	n, err := l.Conn.Read(p)
	l.pending = append(l.pending, p[:n]...)
	if err != nil {
		l.flush()
		l.fail(err)
	}
	return n, err
}

// Close is how the HTTP/2 library gives up. The bytes that made it do so are queued, for they hold the reason.
func (l *link) Close() error {
	err := l.Conn.Close()
	l.reading.Lock()
	defer l.reading.Unlock()
	l.flush()
	return err
}

// flush queues one network read's worth, however many TLS records it held.
func (l *link) flush() {
	if len(l.pending) == 0 {
		return
	}
	l.queue.Push(probe.Read{At: l.socket.at, Lag: l.socket.lag, Data: string(l.pending)})
	l.pending = l.pending[:0]
	if _, open := l.queue.state(); !open {
		_ = l.socket.Close()
	}
}

// fail closes the link. What was queued can still be read, and then comes err.
func (l *link) fail(err error) {
	l.queue.Close(err)
	_ = l.socket.Close() // not the TLS layer, whose goodbye could block
}

// lastWords is how long a server that broke off a request has to say why.
const lastWords = 100 * time.Millisecond

func (l *link) failSoon(err error) { time.AfterFunc(lastWords, func() { l.fail(err) }) }

// pop is the body.Source of the connection.
func (l *link) pop() (probe.Read, error) {
	read, err := l.queue.Pop()
	if err == nil {
		l.onRead()
	}
	return read, err
}

// drain is the goroutine that reads and stamps, and does nothing else.
func (l *link) drain() {
	const stepBytes = 1 << 10 // one network read may take many steps, and is still queued whole
	buffer := make([]byte, stepBytes)
	for err := error(nil); err == nil; {
		_, err = l.Read(buffer)
	}
}
