package diagnose

import (
	"math"

	"tokbeat/probe/internal/stats"
)

// A gapLimit separates the pauses from the ordinary gaps in one stretch of a stream.
type gapLimit struct {
	usual   float64 // the median gap
	longest float64 // the longest gap that is no pause
}

func (l gapLimit) isPause(v interval) bool {
	isFirstGap := v.arrival <= 1
	return v.gap > l.longest && (!isFirstGap || v.gap > noticeableFirstGap)
}

// gapLimitOf takes the lowest of several limits that are relative to the gaps, but none that a reader would not notice.
func (t *timing) gapLimitOf(e *Evidence, intervals []interval) gapLimit {
	if len(intervals) == 0 || len(intervals) == 1 && intervals[0].gap >= longSilence {
		return gapLimit{longest: LongWait}
	}
	gaps := gapsOf(intervals)
	stats.Sort(gaps)
	usual := gaps[(len(gaps)-1)/2]
	decileLimit := max(noticeableLargeEventGap, stallDecileFactor*stats.Quantile(gaps, .9))
	longest := min(usual*jitterFactor(gaps), decileLimit, outlierLimit(gaps, usual))
	noticeable := float64(noticeableGap)
	if t.hasClumps {
		longest = min(longest, stallPeriods*usual)
	} else if e.Counts.WindowTokens >= largeEventTokens*e.Counts.WindowEvents {
		noticeable = noticeableLargeEventGap
	}
	return gapLimit{usual: usual, longest: max(longest, noticeable)}
}

// outlierLimit looks among the longest quarter of the gaps for one that is far longer than the next shorter one.
// It returns the length from which that holds, or infinity if there is no such gap.
func outlierLimit(sorted []float64, usual float64) float64 {
	for i := (len(sorted) - 1) * 3 / 4; i < len(sorted)-1; i++ {
		if limit := max(2*sorted[i]+outlierMargin, outlierFactor*usual); sorted[i+1] > limit {
			return limit
		}
	}
	return math.Inf(1)
}

// jitterFactor is how many times the median a gap must be before chance no longer explains it.
// It fits a log-normal distribution to the gaps' quantiles, which a few stalls do not move.
func jitterFactor(sorted []float64) float64 {
	n := float64(len(sorted))
	if n < EnoughGaps {
		return maxStallFactor
	}
	// A normal distribution's quartiles and deciles lie this many standard deviations from its median.
	const quartileScore, decileScore = 0.674, 1.282
	deviationAt := func(p, score float64) float64 {
		return math.Log(stats.Quantile(sorted, p)/stats.Quantile(sorted, .5)) / score
	}
	byLowerQuartile, byUpperQuartile := -deviationAt(.25, quartileScore), deviationAt(.75, quartileScore)
	// Stalls can reach the upper decile but not the quartiles, so the quartiles limit the estimate from the decile.
	deviation := min(deviationAt(.9, decileScore), 3*max(byUpperQuartile, byLowerQuartile)+0.1)
	// A small sample often understates the deviation, so it is raised by more the fewer gaps there are.
	deviation = max(deviation, byLowerQuartile/2) * (1 + 3/math.Sqrt(n))
	score := math.Sqrt2 * math.Erfcinv(2/(streamsPerFalseStall*n))
	return min(max(math.Exp(deviation*score), minStallFactor), maxStallFactor)
}
