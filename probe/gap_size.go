package probe

// A GapSize says how one gap compares with the other gaps of its stream.
type GapSize int

// The sizes of a gap, in rising order.
const (
	UsualGap GapSize = iota
	SlowGap          // over twice the usual gap
	LongGap          // over four times the usual gap
)

// GapSize classifies a gap, given in milliseconds. It is for marking single gaps; stalls are found by other rules.
func (r *Report) GapSize(ms float64) GapSize {
	const (
		slowFactor, longFactor = 2, 4
		alwaysUsualBelowMs     = 10
	)
	usual := r.Gaps.P50
	if usual < r.Gaps.Mean/longFactor { // Most chunks arrive together, so the median is near zero and of no use.
		usual = r.Gaps.Mean
	}
	switch {
	case ms < alwaysUsualBelowMs || ms <= slowFactor*usual:
		return UsualGap
	case ms <= longFactor*usual:
		return SlowGap
	}
	return LongGap
}

// IsLongSilence reports whether a gap that is still growing, given in milliseconds, is long enough to point out.
func (r *Report) IsLongSilence(ms float64) bool {
	const noticedAboveMs = 200
	return ms > noticedAboveMs && r.GapSize(ms) == LongGap
}
