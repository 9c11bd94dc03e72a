package diagnose

import (
	"math"
	"slices"
)

// A hold is a wait that ended with nearly all of the output coming together.
type hold struct {
	arrivalRange
	arrival int     // the index of the arrival that ended the wait
	wait    float64 // 0 if the source does not show it
	instant bool    // the output came faster than any engine generates
}

// An arrivalRange is the arrivals from one index to another, with both ends included.
type arrivalRange struct {
	first, last    int
	length         float64 // the time from the first to the last
	events, tokens int
}

// findHold returns nil until the output has ended, since what came together before then may be only a first burst.
// A server's own times show nothing of delivery, and so show no hold.
func findHold(e *Evidence) *hold {
	if !e.Finished || e.Clock.Server {
		return nil
	}
	h := &hold{arrivalRange: shortestRange(e.Arrivals)}
	gapsBefore := h.findWait(e)
	wasStreaming := gapsBefore >= minStreamingGaps || longestGap(e.Arrivals[:h.first+1]) >= longSilence
	if wasStreaming || h.hasOnlyWholeCalls(e.Arrivals) || h.matchesServerTime(e.Server) {
		return nil
	}
	h.instant = h.isInstant()
	unexplained := h.unexplainedWait(e)
	isExplained := h.wait > 0 && unexplained <= (1-explainedWaitShare)*h.wait
	isLongReply := e.Counts.WindowTokens >= longReplyTokens && !e.Counts.isMostlyHidden()
	switch {
	case h.instant && isExplained && unexplained < maxUnexplainedWait && e.Server.Decode == 0:
		return nil
	case h.instant && h.wait >= max(minHeldWait, heldWaitFactor*h.length):
		return h
	case h.instant && e.Wait.TTFT == 0 && h.needsNoWait(e.Clock):
		h.wait = 0
		return h
	case isLongReply && h.isQuickAfterLongWait() && !isExplained:
		return h
	}
	return nil
}

// shortestRange finds the arrivals that bring heldTokenShare of the tokens in the least time.
func shortestRange(arrivals []Arrival) arrivalRange {
	total := 0
	for _, arrival := range arrivals {
		total += arrival.Tokens
	}
	wanted := int(math.Ceil(heldTokenShare * float64(total)))
	best, current := arrivalRange{length: math.Inf(1)}, arrivalRange{}
	for i, arrival := range arrivals {
		current.last = i
		current.events += arrival.Events
		current.tokens += arrival.Tokens
		for current.tokens-arrivals[current.first].Tokens >= wanted {
			current.events -= arrivals[current.first].Events
			current.tokens -= arrivals[current.first].Tokens
			current.first++
		}
		current.length = arrival.At - arrivals[current.first].At
		if current.tokens >= wanted && current.length < best.length {
			best = current
		}
	}
	return best
}

// findWait sets the wait to the longest silence before the range. It returns the number of ordinary gaps before that
// silence, together with those after it if the reply streamed for a while between the silence and the range.
func (h *hold) findWait(e *Evidence) (gapsBefore int) {
	h.wait = e.Arrivals[0].At - e.Wait.Start
	ordinaryGaps := 0
	for i := 1; i <= h.first; i++ {
		gap := e.Arrivals[i].At - e.Arrivals[i-1].At
		if gap > h.wait {
			h.arrival, h.wait, gapsBefore = i, gap, ordinaryGaps
		}
		if gap > maxGapInClump {
			ordinaryGaps++
		}
	}
	if streamedFor := e.Arrivals[h.first].At - e.Arrivals[h.arrival].At; heldWaitFactor*streamedFor > h.wait {
		return ordinaryGaps
	}
	return gapsBefore
}

// hasOnlyWholeCalls reports whether the range is all tool calls in one event each, which many servers never stream.
func (r arrivalRange) hasOnlyWholeCalls(arrivals []Arrival) bool {
	return !slices.ContainsFunc(arrivals[r.first:r.last+1], func(a Arrival) bool { return a.WholeCalls < a.Events })
}

// isInstant reports whether the events are too many and too close to have been sent as they were generated.
func (r arrivalRange) isInstant() bool {
	allowedGap := instantGap
	if arrivals := r.last - r.first + 1; float64(arrivals) <= (1-sharedReadShare)*float64(r.events) {
		allowedGap = instantGapOverNetwork
	}
	areEnough := r.events >= minHeldEvents || r.events >= minHeldLargeEvents && r.tokens >= minHeldTokens
	return areEnough && r.length <= allowedGap*float64(r.events-1)
}

// needsNoWait reports whether the events alone show a hold, for a source that does not show the wait.
func (r arrivalRange) needsNoWait(clock Clock) bool {
	return r.events >= minHeldEventsWithoutWait && max(r.length, clockErrorTicks*clock.Tick) <= maxShortClumpTime
}

func (h *hold) isQuickAfterLongWait() bool {
	return h.wait >= longReplyWait && h.length <= min(quickDeliveryShare*h.wait, quickTimePerToken*float64(h.tokens))
}

// matchesServerTime reports whether the server says that it generated the reply about as quickly as it came.
func (h *hold) matchesServerTime(server Server) bool {
	longest := max(explainedDecodeFactor*h.length, explainedDecodeShare*h.wait, maxShortClumpTime)
	return server.Decode > 0 && server.Decode <= longest
}

// unexplainedWait is the part of the wait that may have gone to generating the output that came.
func (h *hold) unexplainedWait(e *Evidence) float64 {
	at := e.Arrivals[h.arrival].At
	_, busy := activitiesWithin(e.Activities, at-h.wait, at)
	rest := h.wait - busy - e.Server.Load - e.Server.Queue - e.Server.Prefill
	if c := e.Counts; c.HasHiddenReasoning && c.Output > c.WindowTokens {
		return min(rest, h.wait*float64(c.WindowTokens)/float64(c.Output))
	}
	return rest
}

// isMostlyHidden reports whether at least half of the output is reasoning that was not streamed.
func (c Counts) isMostlyHidden() bool { return c.HasHiddenReasoning && c.Output >= 2*c.WindowTokens }
