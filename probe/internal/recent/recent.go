// Package recent keeps the latest finished streams within a fixed amount of memory.
package recent

import (
	"slices"

	"tokbeat/probe"
)

const (
	mostStreams = 500
	mostBytes   = 16 << 20
	// bookkeeping is roughly what a read and its event cost beside their bytes.
	bookkeeping = 200
)

// A List holds items that each own a stream. It is not safe for concurrent use.
type List[T comparable] struct {
	items []T
	sizes []int
	total int
}

// Add keeps an item, and drops the oldest while there are too many or they are too large.
func (l *List[T]) Add(item T, trace probe.Trace) {
	size := len(trace.Header.Request.Body)
	for _, read := range trace.Reads {
		size += len(read.Data) + bookkeeping
	}
	l.items, l.sizes, l.total = append(l.items, item), append(l.sizes, size), l.total+size
	for len(l.items) > mostStreams || l.total > mostBytes && len(l.items) > 1 {
		l.total -= l.sizes[0]
		l.items, l.sizes = slices.Delete(l.items, 0, 1), l.sizes[1:]
	}
}

// Items returns a copy of the list, the oldest first.
func (l *List[T]) Items() []T { return slices.Clone(l.items) }
