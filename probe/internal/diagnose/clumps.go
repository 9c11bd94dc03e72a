package diagnose

import (
	"slices"

	"tokbeat/probe/internal/stats"
)

// A clump is a series of arrivals with almost no time between them. It may be a single event.
type clump struct {
	arrival               int // the index of the first arrival
	start, end            float64
	events, tokens, bytes int
	wholeCalls            int
}

// innerGap is the mean gap between a clump's events.
func (c clump) innerGap() float64 { return (c.end - c.start) / float64(max(c.events-1, 1)) }

// analyseClumps divides the arrivals into clumps, and returns their pattern too if they have one.
func analyseClumps(e *Evidence) ([]clump, *clumpPattern) {
	maxGap := gapLimitInClump(e)
	clumps := findClumps(e.Arrivals, maxGap)
	if len(clumps) > EnoughGaps && areClumped(e, clumps) {
		// The network may split a burst in two, by a gap that is still small beside those between bursts.
		gaps := slices.Sorted(slices.Values(gapsOf(intervalsBetween(clumps))))
		if widerGap := stats.Quantile(gaps, .75) / periodFactor; widerGap > maxGap {
			wider := findClumps(e.Arrivals, widerGap)
			if pattern := findPattern(e, wider); pattern != nil && pattern.areBursts {
				return wider, pattern
			}
		}
	}
	pattern := findPattern(e, clumps)
	if pattern == nil && mostAreLong(clumps) {
		// Long clumps with no pattern are the output of a very fast engine, so even their short gaps are its pace.
		return findClumps(e.Arrivals, 0), nil
	}
	return clumps, pattern
}

// gapLimitInClump is the longest gap between two events of one clump in this stream.
func gapLimitInClump(e *Evidence) float64 {
	meanGap := e.outputSpan() / float64(max(e.Counts.WindowEvents-1, 1))
	return min(maxGapInClumpShare*meanGap, maxGapInClump)
}

// findClumps starts a new clump after each gap that is longer than maxGap.
func findClumps(arrivals []Arrival, maxGap float64) []clump {
	clumps := make([]clump, 0, len(arrivals))
	for i, arrival := range arrivals {
		if i == 0 || arrival.At-arrivals[i-1].At > maxGap {
			clumps = append(clumps, clump{arrival: i, start: arrival.At})
		}
		c := &clumps[len(clumps)-1]
		c.end = arrival.At
		c.events += arrival.Events
		c.tokens += arrival.Tokens
		c.bytes += arrival.Bytes
		c.wholeCalls += arrival.WholeCalls
	}
	return clumps
}

// mostAreLong reports whether at least half of the clumps last longer than maxShortClumpTime.
func mostAreLong(clumps []clump) bool {
	long := 0
	for _, c := range clumps {
		if c.end-c.start > maxShortClumpTime {
			long++
		}
	}
	return 2*long >= len(clumps)
}

// areClumped reports whether a large share of the events come together with others.
func areClumped(e *Evidence, clumps []clump) bool {
	return float64(e.Counts.WindowEvents) >= minMeanClumpEvents*float64(len(clumps))
}
