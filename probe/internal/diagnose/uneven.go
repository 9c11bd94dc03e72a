package diagnose

// IsNoticed reports whether a reader would notice a stream's longest gap, although it is no stall.
// A stream that is merely slow is even, unless its text comes in batches.
func IsNoticed(longest, upperQuartile float64, batched bool) bool {
	return longest > noticeableFirstGap && (batched || longest >= unevenFactor*upperQuartile)
}
