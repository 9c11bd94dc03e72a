package transport

import (
	"io"
	"net"
	"time"

	"tokbeat/probe"
)

// receiveBytes takes the largest usual proxy buffer in one read.
const receiveBytes = 32 << 10

// A receiver is one read from the network. The data is valid until the next.
// waited is negative if the kernel gave no stamp.
type receiver func() (data []byte, now, waited time.Duration, err error)

func plainReceiver(from io.Reader) receiver {
	buffer := make([]byte, receiveBytes)
	return func() ([]byte, time.Duration, time.Duration, error) {
		n, err := from.Read(buffer)
		return buffer[:n], sinceEpoch(), -1, err
	}
}

// A socket is a connection that remembers when the bytes now being read from it arrived.
type socket struct {
	net.Conn
	receive    receiver
	fromKernel bool
	rest       []byte

	at, lag time.Duration
	// drained is called when all that one network read brought has been consumed.
	drained func()
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn, drained: func() {}}
	s.receive, s.fromKernel = newReceiver(conn)
	return s
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.rest) == 0 {
		s.drained()
		data, now, waited, err := s.receive()
		if len(data) == 0 {
			return 0, err
		}
		at, lag := stamp(now, waited)
		s.rest, s.at, s.lag = data, max(at, s.at), lag
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

// Stamp reads from any reader into a queue, with times counted from t0, and closes the queue with the reader's error.
func Stamp(from io.Reader, t0 time.Time, queue *Queue) {
	defer heart.hold()()
	receive := plainReceiver(from)
	for {
		data, now, waited, err := receive()
		if len(data) > 0 {
			at, lag := stamp(now, waited)
			queue.Push(probe.Read{At: (at - t0.Sub(epoch)).Round(time.Microsecond), Data: string(data), Lag: lag})
		}
		if _, open := queue.state(); err != nil || !open {
			queue.Close(err)
			return
		}
	}
}
