package transport

import (
	"io"
	"net"
	"time"

	"tokbeat/probe"
)

// receiveBytes takes the largest usual proxy buffer in one read.
const receiveBytes = 32 << 10

// A rawRead is the result of one read from the operating system.
type rawRead struct {
	data       []byte        // valid until the next read
	returnedAt time.Duration // since epoch
	waited     time.Duration // in the kernel before the read, or unknownWait
}

// A receiver waits for the next read.
type receiver func() (rawRead, error)

// plainReceiver reads without kernel timestamps.
func plainReceiver(from io.Reader) receiver {
	buffer := make([]byte, receiveBytes)
	return func() (rawRead, error) {
		n, err := from.Read(buffer)
		return rawRead{data: buffer[:n], returnedAt: sinceEpoch(), waited: unknownWait}, err
	}
}

// A socket is a TCP connection that remembers when the bytes now being read from it arrived.
type socket struct {
	net.Conn
	receive receiver
	clock   probe.Clock

	unread  []byte        // what is left of the current read
	at, lag time.Duration // of the current read

	// beforeReceive is called once the current read has been consumed, while at and lag still describe it.
	beforeReceive func()
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn, beforeReceive: func() {}}
	s.receive, s.clock = newReceiver(conn)
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		s.beforeReceive()
		read, err := s.receive()
		if len(read.data) == 0 {
			return 0, err
		}
		at, lag := processLag.arrival(read)
		s.unread, s.at, s.lag = read.data, max(at, s.at), lag
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// QueueReads copies a reader into a queue, with times counted from t0, and closes the queue with the reader's error.
// If the queue is closed first, it returns after the next read.
func QueueReads(from io.Reader, t0 time.Time, queue *Queue) {
	stopMonitor := processLag.start()
	defer stopMonitor()
	receive := plainReceiver(from)
	for {
		read, err := receive()
		if len(read.data) > 0 {
			at, lag := processLag.arrival(read)
			queue.Push(probe.Read{At: countFrom(t0, at), Data: string(read.data), Lag: lag})
		}
		if err != nil || !queue.isOpen() {
			queue.Close(err)
			return
		}
	}
}
