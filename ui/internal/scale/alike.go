package scale

import (
	"math"
	"slices"

	"tokbeat/probe"
)

// Alike reports whether two distributions would draw the same histogram, so that one of them is enough. A bucket that
// only one of them has samples in is a difference however few they are, since it may hold a stall, unless the two have
// the same longest sample.
func Alike(a, b probe.Distribution) bool {
	const bucketCount, unseenShare = 10, 0.02
	buckets := NewBuckets(bucketCount, a, b)
	sameLongest := math.Abs(a.Max-b.Max) < unseenShare*a.Max
	return a.N > 0 && b.N > 0 && slices.EqualFunc(buckets.Shares(a), buckets.Shares(b), func(x, y float64) bool {
		return math.Abs(x-y) < unseenShare && (sameLongest || (x == 0) == (y == 0))
	})
}
