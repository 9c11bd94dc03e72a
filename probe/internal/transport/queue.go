package transport

import (
	"errors"
	"sync"

	"tokbeat/probe"
)

// ErrBacklog ends a queue whose consumer fell too far behind.
var ErrBacklog = errors.New("tokbeat fell behind the stream by more than the limit of 32 MiB")

const (
	maxBacklogBytes = 32 << 20
	// backpressureBytes is the backlog at which a producer is made to wait. It keeps a forwarded stream flowing.
	backpressureBytes = 1 << 20
	// readOverheadBytes is the memory that a read takes beside its data, so that tiny reads are bounded too.
	readOverheadBytes = 64
)

// A Queue carries reads from the goroutine that times them to one that may be slow.
type Queue struct {
	backpressure bool

	mu      sync.Mutex
	changed sync.Cond
	reads   []probe.Read
	next    int   // the index in reads of the first that has not been taken
	bytes   int   // of the reads that have not been taken
	err     error // nil while the queue is open
}

// NewQueue makes a queue that fails when it is full or, with backpressure, makes its producer wait.
func NewQueue(backpressure bool) *Queue {
	q := &Queue{backpressure: backpressure}
	q.changed.L = &q.mu
	return q
}

// Push adds a read, unless the queue is closed.
func (q *Queue) Push(read probe.Read) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.backpressure && q.bytes > backpressureBytes && q.err == nil {
		q.changed.Wait()
	}
	if q.bytes > maxBacklogBytes && q.err == nil {
		q.err = ErrBacklog
	}
	if q.err == nil {
		q.reads, q.bytes = append(q.reads, read), q.bytes+len(read.Data)+readOverheadBytes
	}
	q.changed.Broadcast()
}

// Close makes Pop return err once the reads before it are taken. The first error stays.
func (q *Queue) Close(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil {
		q.err = err
	}
	q.changed.Broadcast()
}

// Pop waits for the next read.
func (q *Queue) Pop() (probe.Read, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.next == len(q.reads) && q.err == nil {
		q.changed.Wait()
	}
	if q.next == len(q.reads) {
		return probe.Read{}, q.err
	}
	read := q.reads[q.next]
	q.reads[q.next] = probe.Read{}
	q.bytes -= len(read.Data) + readOverheadBytes
	q.next++
	if 2*q.next >= len(q.reads) { // Moving the rest only when half is taken costs a constant for each read.
		kept := copy(q.reads, q.reads[q.next:])
		clear(q.reads[kept:])
		q.reads, q.next = q.reads[:kept], 0
	}
	q.changed.Broadcast()
	return read, nil
}

// hasReads reports whether any reads are waiting to be taken.
func (q *Queue) hasReads() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.next < len(q.reads)
}

// isOpen reports whether more reads can be pushed.
func (q *Queue) isOpen() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.err == nil
}
