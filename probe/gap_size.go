package probe

import (
	"math"

	"tokbeat/probe/internal/diagnose"
)

// A GapSize says how one gap compares with the other gaps of its stream.
type GapSize int

// The sizes of a gap, in rising order.
const (
	UsualGap GapSize = iota
	SlowGap          // over twice the usual gap
	LongGap          // over four times the usual gap
)

const slowGapFactor, longGapFactor = 2, 4

// GapLimits are the lengths above which a gap is slow and long, in milliseconds.
type GapLimits struct{ Slow, Long float64 }

// Size classifies a gap, given in milliseconds.
func (l GapLimits) Size(ms float64) GapSize {
	switch {
	case ms <= l.Slow:
		return UsualGap
	case ms <= l.Long:
		return SlowGap
	}
	return LongGap
}

// SharedGapLimits are for streams that are shown together, where one length must be marked alike in all of them.
// A gap is measured against the usual gap of the quickest stream, and is marked only if a reader would notice it.
func SharedGapLimits(reports ...*Report) GapLimits {
	usual := math.Inf(1)
	for _, r := range reports {
		if r.Gaps.N > 0 {
			usual = min(usual, r.usualGap())
		}
	}
	if math.IsInf(usual, 1) {
		usual = 0
	}
	slow, long := diagnose.AtLeastNoticeable(slowGapFactor*usual, longGapFactor*usual)
	return GapLimits{Slow: slow, Long: long}
}

// GapSize classifies a gap, given in milliseconds. It is for marking single gaps; stalls are found by other rules.
func (r *Report) GapSize(ms float64) GapSize {
	const alwaysUsualBelowMs = 10
	if ms < alwaysUsualBelowMs {
		return UsualGap
	}
	usual := r.usualGap()
	return GapLimits{Slow: slowGapFactor * usual, Long: longGapFactor * usual}.Size(ms)
}

func (r *Report) usualGap() float64 {
	if r.Gaps.P50 < r.Gaps.Mean/longGapFactor { // Most chunks arrive together, so the median is of no use.
		return r.Gaps.Mean
	}
	return r.Gaps.P50
}

// IsLongSilence reports whether a gap that is still growing, given in milliseconds, is long enough to point out.
func (r *Report) IsLongSilence(ms float64) bool {
	const noticedAboveMs = 200
	return ms > noticedAboveMs && r.GapSize(ms) == LongGap
}
