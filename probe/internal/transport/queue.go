package transport

import (
	"errors"
	"sync"

	"tokbeat/probe"
)

// ErrBacklog ends a queue whose consumer fell too far behind.
var ErrBacklog = errors.New("tokbeat fell behind the stream by more than the limit of 32 MiB")

const (
	backlogBytes = 32 << 20
	// heldBackBytes is enough to keep a forwarded stream flowing.
	heldBackBytes = 1 << 20
	readOverhead  = 64
)

// A Queue carries reads from the goroutine that stamps them to one that may be slow.
type Queue struct {
	holdBack bool

	mu      sync.Mutex
	changed sync.Cond
	reads   []probe.Read
	next    int
	bytes   int
	err     error
}

// NewQueue makes a queue that fails when it is full or, with holdBack, makes its producer wait.
func NewQueue(holdBack bool) *Queue {
	q := &Queue{holdBack: holdBack}
	q.changed.L = &q.mu
	return q
}

// Push adds a read, unless the queue is closed.
func (q *Queue) Push(read probe.Read) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.holdBack && q.bytes > heldBackBytes && q.err == nil {
		q.changed.Wait()
	}
	if q.bytes > backlogBytes && q.err == nil {
		q.err = ErrBacklog
	}
	if q.err == nil {
		q.reads, q.bytes = append(q.reads, read), q.bytes+len(read.Data)+readOverhead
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
	q.bytes -= len(read.Data) + readOverhead
	if q.next++; 2*q.next >= len(q.reads) {
		kept := copy(q.reads, q.reads[q.next:])
		clear(q.reads[kept:])
		q.reads, q.next = q.reads[:kept], 0
	}
	q.changed.Broadcast()
	return read, nil
}

// state reports whether reads are waiting, and whether more can come.
func (q *Queue) state() (waiting, open bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.next < len(q.reads), q.err == nil
}
