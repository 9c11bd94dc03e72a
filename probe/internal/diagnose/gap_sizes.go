package diagnose

// AtLeastNoticeable raises the lengths above which gaps are marked as slow and as long to those that a reader notices:
// text that comes in pieces, and a pause.
func AtLeastNoticeable(slow, long float64) (float64, float64) {
	return max(slow, noticeablePeriod), max(long, noticeableGap)
}
