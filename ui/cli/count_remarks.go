package cli

import (
	"sync/atomic"

	"tokbeat/probe"
)

// countRemarks tells the user of a server that ignored --exact-counts, for the commands whose reports cover many
// streams and so have no place for one stream's remarks.
type countRemarks struct {
	isWanted bool
	first    atomic.Pointer[[]string] // the remarks of the first stream that had output and any remark
}

func (f requestFlags) newCountRemarks() *countRemarks { return &countRemarks{isWanted: f.ExactCounts} }

// add may be called from many goroutines.
func (c *countRemarks) add(reports ...*probe.Report) *countRemarks {
	for _, r := range reports {
		if c.isWanted && r.Counts.OutputEvents > 0 && len(r.Remarks) > 0 {
			c.first.CompareAndSwap(nil, new(r.Remarks))
		}
	}
	return c
}

// watch returns a function that adds a report, and passes it to next if that is not nil.
func (c *countRemarks) watch(next func(*probe.Report)) func(*probe.Report) {
	return func(r *probe.Report) {
		if c.add(r); next != nil {
			next(r)
		}
	}
}

func (c *countRemarks) sayTo(s *session, prefix string) {
	if remarks := c.first.Load(); remarks != nil {
		for _, remark := range *remarks {
			s.say("%s%s", prefix, remark)
		}
	}
}
