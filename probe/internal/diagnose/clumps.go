package diagnose

import (
	"math"
	"slices"

	"tokbeat/probe/internal/stats"
)

// A clump is a run of arrivals with next to no time between them.
type clump struct {
	arrival               int // the index of the first
	start, end            float64
	events, tokens, bytes int
}

// readClumps parts the arrivals into clumps, and returns their pattern too if they have one.
func readClumps(e *Evidence) ([]clump, *clumping) {
	together := togetherLimit(e)
	clumps := findClumps(e.Arrivals, together)
	if len(clumps) > EnoughGaps && comeTogether(e, clumps) {
		// The network may part a burst in two, by a gap that is still small beside the pauses between bursts.
		gaps := slices.Sorted(slices.Values(measure(stepsBetween(clumps), gapOf)))
		if limit := stats.Quantile(gaps, .75) / periodFactor; limit > together {
			wider := findClumps(e.Arrivals, limit)
			if pattern := findClumping(e, wider); pattern != nil && pattern.areBursts {
				return wider, pattern
			}
		}
	}
	pattern := findClumping(e, clumps)
	if pattern == nil && mostAreLong(clumps) { // a very fast engine, whose every gap is its pace
		return findClumps(e.Arrivals, 0), nil
	}
	return clumps, pattern
}

// togetherLimit is the longest gap within a clump.
func togetherLimit(e *Evidence) float64 {
	meanGap := (e.Arrivals[len(e.Arrivals)-1].At - e.Arrivals[0].At) / float64(max(e.Counts.WindowEvents-1, 1))
	return min(maxGapInClumpShare*meanGap, maxGapInClump)
}

func findClumps(arrivals []Arrival, together float64) []clump {
	clumps := make([]clump, 0, len(arrivals))
	for i, arrival := range arrivals {
		if i == 0 || arrival.At-arrivals[i-1].At > together {
			clumps = append(clumps, clump{arrival: i, start: arrival.At})
		}
		c := &clumps[len(clumps)-1]
		c.end, c.events, c.tokens, c.bytes = arrival.At, c.events+arrival.Events, c.tokens+arrival.Tokens, c.bytes+arrival.Bytes
	}
	return clumps
}

// innerGap is the mean gap between a clump's events.
func (c clump) innerGap() float64 { return (c.end - c.start) / float64(max(c.events-1, 1)) }

func mostAreLong(clumps []clump) bool {
	long := 0
	for _, c := range clumps {
		if c.end-c.start > maxShortClumpTime {
			long++
		}
	}
	return 2*long >= len(clumps)
}

// comeTogether reports whether a large share of the events come with others.
func comeTogether(e *Evidence, clumps []clump) bool {
	return float64(e.Counts.WindowEvents) >= minMeanClumpEvents*float64(len(clumps))
}

// A regularity is what stays the same from one clump to the next.
type regularity int

const (
	irregular     regularity = iota
	tooFewToTell             // there is only one whole clump
	sameSize                 // as from a buffer
	samePeriod               // as from a timer
	sizeAndPeriod            // as from either, at an even pace
)

// A clumping is a pattern of clumps, by its medians.
type clumping struct {
	clumps              []clump
	events, bytes, beat float64
	regularity          regularity
	steadyEvents        bool // the number of events varies by at most one
	mayBeTimer          bool // the period is fairly steady, and the size is not the same to the byte
	areBursts           bool // they are a fault of delivery, and not the way in which the server generates
}

// findClumping returns nil unless clumps are the rule in the stream.
func findClumping(e *Evidence, clumps []clump) *clumping {
	var grouped []clump
	for _, c := range clumps {
		if c.events > 1 {
			grouped = append(grouped, c)
		}
	}
	twoLarge := len(grouped) == 2 && min(grouped[0].events, grouped[1].events) >= largeClumpEvents
	isCommon := float64(len(grouped)) >= minPatternShare*float64(len(clumps)) && (len(grouped) >= minPatternClumps || twoLarge)
	if e.Clock.Server || !isCommon || !comeTogether(e, clumps) {
		return nil
	}
	whole := clumps[:len(clumps)-1] // the last is whatever was left
	periods := make([]float64, len(whole))
	for i := range whole {
		periods[i] = clumps[i+1].start - clumps[i].start
	}
	if len(whole) > 2 { // the first may share its buffer with the headers, or be a token that was sent ahead
		whole, periods = whole[1:], periods[1:]
	}
	events := measure(whole, func(c clump) float64 { return float64(c.events) })
	sizes := measure(whole, func(c clump) float64 { return float64(c.bytes) })
	c := &clumping{clumps: clumps, events: stats.Median(events), bytes: stats.Median(sizes), beat: lowerMedian(periods)}
	if c.bytes == 0 { // the source does not show the bytes, so a clump's size is its number of events
		sizes = events
	}
	sizeSpread, periodSpread := spread(sizes), spread(periods)
	isBufferToTheByte := c.bytes > 0 && len(sizes) > 1 && sizeSpread == 0 && int(c.bytes)%bufferUnit == 0
	c.regularity = c.regularityOf(sizes, periods, sizeSpread <= constantSpread, periodSpread <= constantSpread)
	c.steadyEvents, c.mayBeTimer = spread(events)*c.events <= 1, periodSpread <= timerSpread && !isBufferToTheByte

	inner := stats.Median(measure(grouped, clump.innerGap))
	if inner > maxForwardingGap || c.beat < periodFactor*inner || c.beat <= clockErrorTicks*max(e.Clock.Tick, 1) {
		return nil
	}
	if 2*inner*(c.events-1) > c.beat { // the clumps fill most of the time, so they are a fast engine's jitter
		return nil
	}
	enough := len(clumps) >= minLongClumps || len(clumps) == minLongClumps-1 && periodFactor*inner*(c.events-1) <= c.beat
	if mostAreLong(grouped) && (!enough || min(sizeSpread, periodSpread) > regularSpread) {
		return nil // a fast engine that stalls now and then
	}
	isNoticed := c.beat >= noticeablePeriod && c.events >= minBurstEvents || c.beat >= noticeableGap && c.events >= 2
	// A constant size alone shows no buffer, since a vendor that sends four events at a time has one too.
	isSizeBuffer := isBufferToTheByte || c.events > maxServerClumpEvents && (c.regularity == sameSize || c.regularity == sizeAndPeriod)
	c.areBursts = isNoticed || isSizeBuffer
	if !c.areBursts && (c.beat < minReportedPeriod || len(grouped) < minPatternClumps) {
		return nil
	}
	return c
}

func (c *clumping) regularityOf(sizes, periods []float64, constantSize, constantPeriod bool) regularity {
	_, isPowerOfTwo := nearestBuffer(c.bytes)
	switch {
	case len(sizes) == 1:
		return tooFewToTell
	case constantPeriod && (!constantSize || len(sizes) > 2 && timerSteadiness*variation(periods) < variation(sizes)):
		return samePeriod
	case constantSize && (isPowerOfTwo || !constantPeriod):
		return sameSize
	case constantSize:
		return sizeAndPeriod
	}
	return irregular
}

// nearestBuffer allows some slack, because an event that straddles a buffer's edge is counted with one side or the other.
func nearestBuffer(size float64) (buffer float64, isNear bool) {
	buffer = math.Exp2(math.Round(math.Log2(size)))
	return buffer, size > 0 && math.Abs(size-buffer) <= powerOfTwoSlack*buffer
}

// spread is the width of the samples' middle half, as a share of their median.
func spread(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (stats.Quantile(sorted, .75) - stats.Quantile(sorted, .25)) / stats.Quantile(sorted, .5)
}

// variation is the standard deviation as a share of the mean.
func variation(samples []float64) float64 {
	mean, std := stats.MeanStd(samples)
	return std / mean
}

// lowerMedian is always one of the samples, so that of two the longer, which may be a pause, plays no part.
func lowerMedian(samples []float64) float64 {
	sorted := slices.Clone(samples)
	stats.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}
