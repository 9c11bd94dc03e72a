package probe

import (
	"cmp"
	"slices"
	"time"
)

// MaxMarks is the most marks that a recording can hold.
const MaxMarks = 1000

// A Mark is a moment that the user has pointed out. Like the header's Note, its note stays when a stream is redacted.
type Mark struct {
	At   time.Duration
	Note string // may be empty
}

// sortedMarks returns a copy with the earliest first.
func sortedMarks(marks []Mark) []Mark {
	return slices.SortedStableFunc(slices.Values(marks), func(a, b Mark) int { return cmp.Compare(a.At, b.At) })
}
