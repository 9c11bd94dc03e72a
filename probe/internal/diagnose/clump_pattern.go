package diagnose

import (
	"math"
	"slices"

	"tokbeat/probe/internal/stats"
)

// A regularity is what stays the same from one clump to the next.
type regularity int

const (
	irregular         regularity = iota
	tooFewToTell                 // there is only one whole clump
	sameSize                     // as from a buffer
	samePeriod                   // as from a timer
	sameSizeAndPeriod            // as from either of the two, if generation is even
)

// A clumpPattern describes a stream in which clumps are the rule.
type clumpPattern struct {
	clumps                []clump
	events, bytes, period float64 // the medians over the clumps; bytes is 0 if the source does not show them
	sizeSpread            float64
	periodSpread          float64
	regularity            regularity
	hasSteadyEvents       bool // the number of events a clump varies by at most one
	keepsPeriod           bool // most periods are near the median, as a timer's are even if the server pauses
	hasExactBufferSize    bool // the size is the same to the byte, and one that a buffer could have
	areBursts             bool // the clumps are a fault of delivery, and not the way in which the server generates
}

// findPattern returns nil unless clumps are the rule in the stream. A server's own times show nothing of delivery, and
// so have no pattern.
func findPattern(e *Evidence, clumps []clump) *clumpPattern {
	var multiEvent []clump
	for _, c := range clumps {
		if c.events > 1 {
			multiEvent = append(multiEvent, c)
		}
	}
	if e.Clock.Server || !areCommon(multiEvent, len(clumps)) || !areClumped(e, clumps) || isMostlyOneSilence(e) {
		return nil
	}
	p := measurePattern(clumps)
	innerGap := stats.Median(valuesOf(multiEvent, clump.innerGap))
	if !p.isDistinct(innerGap, e.Clock) || mostAreLong(multiEvent) && p.mayBeStalls(innerGap) {
		return nil
	}
	p.areBursts = p.isNoticeable() || p.showsBuffer()
	if !p.areBursts && (p.period < minReportedPeriod || len(multiEvent) < minPatternClumps) {
		return nil
	}
	return p
}

// areCommon reports whether there are more clumps of several events than jitter would cause.
func areCommon(multiEvent []clump, allClumps int) bool {
	areTwoLarge := len(multiEvent) == 2 && min(multiEvent[0].events, multiEvent[1].events) >= largeClumpEvents
	areEnough := len(multiEvent) >= minPatternClumps || areTwoLarge
	return areEnough && float64(len(multiEvent)) >= minPatternShare*float64(allClumps)
}

// isMostlyOneSilence reports whether one long silence takes nearly all of the output's time. Any clumps are then its
// backlog, and not the rhythm of the stream.
func isMostlyOneSilence(e *Evidence) bool {
	longest := longestGap(e.Arrivals)
	return longest >= longSilence && e.outputSpan()-longest <= backlogWindowShare*longest
}

// measurePattern needs at least two clumps. It leaves areBursts unset.
func measurePattern(clumps []clump) *clumpPattern {
	whole := clumps[:len(clumps)-1] // The last clump is only what was left of the reply.
	periods := make([]float64, len(whole))
	for i := range whole {
		periods[i] = clumps[i+1].start - clumps[i].start
	}
	if endedEarly(clumps, periods) {
		periods = periods[:len(periods)-1]
	}
	whole, periods = withoutFirst(whole), withoutFirst(periods)
	events := valuesOf(whole, func(c clump) float64 { return float64(c.events) })
	sizes := valuesOf(whole, func(c clump) float64 { return float64(c.bytes) })
	p := &clumpPattern{
		clumps: clumps,
		events: stats.Median(events),
		bytes:  stats.Median(sizes),
		period: lowerMedian(periods),
	}
	if p.bytes == 0 { // The source does not show the bytes, so a clump's size is its number of events.
		sizes = events
	}
	p.sizeSpread, p.periodSpread = spread(sizes), spread(periods)
	isOff := func(period float64) bool { return math.Abs(period-p.period) > timerSlack*p.period }
	p.keepsPeriod = 2*len(slices.DeleteFunc(slices.Clone(periods), isOff)) > len(periods)
	p.hasSteadyEvents = spread(events)*p.events <= 1
	p.hasExactBufferSize = p.bytes > 0 && len(sizes) > 1 && p.sizeSpread == 0 && int(p.bytes)%bufferUnit == 0
	p.regularity = p.regularityOf(sizes, periods)
	return p
}

// endedEarly reports whether the end of the reply released the last clump before its period was over.
// With only one other period to go by, the clump must also be smaller than the one before.
func endedEarly(clumps []clump, periods []float64) bool {
	last := len(periods) - 1
	canTell := last > 1 || last == 1 && clumps[2].events < clumps[1].events
	return canTell && periods[last] < slices.Min(withoutFirst(periods[:last]))
}

// withoutFirst leaves out what is of the first clump, if two others remain. That clump may share its buffer with the
// headers, or be a token that was sent ahead.
func withoutFirst[T any](items []T) []T {
	if len(items) > 2 {
		return items[1:]
	}
	return items
}

func (p *clumpPattern) regularityOf(sizes, periods []float64) regularity {
	isConstantSize := p.sizeSpread <= constantSpread
	isConstantPeriod := len(periods) > 1 && p.periodSpread <= constantSpread
	isPeriodSteadier := len(sizes) > 2 && timerSteadiness*variation(periods) < variation(sizes)
	_, isPowerOfTwo := nearestPowerOfTwo(p.bytes)
	switch {
	case len(sizes) == 1:
		return tooFewToTell
	case isConstantPeriod && (!isConstantSize || isPeriodSteadier):
		return samePeriod
	case isConstantSize && (isPowerOfTwo || !isConstantPeriod):
		return sameSize
	case isConstantSize:
		return sameSizeAndPeriod
	}
	return irregular
}

// isDistinct reports whether the clumps stand apart, given the median gap within them. They do not if they are a fast
// engine's jitter or the ticks of a coarse clock.
func (p *clumpPattern) isDistinct(innerGap float64, clock Clock) bool {
	fillMostOfTheTime := 2*innerGap*(p.events-1) > p.period
	mayBeTicks := p.period <= clockErrorTicks*max(clock.Tick, 1)
	return innerGap <= maxForwardingGap && p.period >= periodFactor*innerGap && !fillMostOfTheTime && !mayBeTicks
}

// mayBeStalls reports whether long clumps are too few or too irregular to be told from a fast engine that stalls.
func (p *clumpPattern) mayBeStalls(innerGap float64) bool {
	needed := minLongClumps
	if periodFactor*innerGap*(p.events-1) <= p.period {
		needed--
	}
	return len(p.clumps) < needed || min(p.sizeSpread, p.periodSpread) > regularSpread
}

// isNoticeable reports whether a person would see the text come in pieces.
func (p *clumpPattern) isNoticeable() bool {
	return p.period >= noticeablePeriod && p.events >= minBurstEvents || p.period >= noticeableGap && p.events >= 2
}

// showsBuffer needs more than a constant size, since a vendor that sends four events at a time has one too.
func (p *clumpPattern) showsBuffer() bool {
	isConstantSize := p.regularity == sameSize || p.regularity == sameSizeAndPeriod
	return p.hasExactBufferSize || isConstantSize && p.events > maxServerClumpEvents
}

// mayBeTimer reports whether the period is steady enough to be a timer's, and no buffer is a likelier cause.
func (p *clumpPattern) mayBeTimer() bool { return p.keepsPeriod && !p.hasExactBufferSize }

// nearestPowerOfTwo returns the buffer size that is nearest to a size, and whether that is within powerOfTwoSlack.
func nearestPowerOfTwo(size float64) (power float64, isNear bool) {
	power = math.Exp2(math.Round(math.Log2(size)))
	return power, size > 0 && math.Abs(size-power) <= powerOfTwoSlack*power
}

// spread is the samples' interquartile range, as a share of their median.
func spread(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (stats.Quantile(sorted, .75) - stats.Quantile(sorted, .25)) / stats.Quantile(sorted, .5)
}

// variation is the standard deviation as a share of the mean.
func variation(samples []float64) float64 {
	mean, std := stats.MeanStd(samples)
	return std / mean
}

// lowerMedian takes the smaller of two middle samples and not their mean, because the larger may be a pause.
func lowerMedian(samples []float64) float64 {
	sorted := slices.Clone(samples)
	stats.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}
