package diagnose

import (
	"math"
	"slices"
)

// A hold is a wait, and the run of arrivals with nearly all the output that ended it.
type hold struct {
	run
	arrival int     // the index of the one that ended the wait
	wait    float64 // 0 if the source does not show it
	instant bool    // it came faster than any engine generates
}

// A run is consecutive arrivals.
type run struct {
	first, last    int
	length         float64
	events, tokens int
}

// findHold waits for the end of the output, since until then the run may be only a first burst.
func findHold(e *Evidence) *hold {
	if !e.Finished || e.Clock.Server {
		return nil
	}
	h := &hold{run: shortestRun(e.Arrivals)}
	h.wait = e.Arrivals[0].At - e.Wait.Start
	gapsBefore, ordinaryGaps := 0, 0
	for i := 1; i <= h.first; i++ {
		gap := e.Arrivals[i].At - e.Arrivals[i-1].At
		if gap > h.wait {
			h.arrival, h.wait, gapsBefore = i, gap, ordinaryGaps
		}
		if gap > maxGapInClump {
			ordinaryGaps++
		}
	}
	onlyWholeCalls := !slices.ContainsFunc(e.Arrivals[h.first:h.last+1], func(a Arrival) bool { return !a.WholeCalls })
	if heldWaitFactor*(e.Arrivals[h.first].At-e.Arrivals[h.arrival].At) > h.wait { // it streamed for a while after the wait
		gapsBefore = ordinaryGaps
	}
	if gapsBefore >= minStreamingGaps || onlyWholeCalls || h.isServersOwnPace(e.Server) {
		return nil
	}
	h.instant = h.isInstant()
	unexplained := h.unexplainedWait(e)
	explained := h.wait > 0 && unexplained <= (1-explainedWaitShare)*h.wait
	switch {
	case h.instant && explained && unexplained < maxUnexplainedWait && e.Server.Decode == 0:
		return nil
	case h.instant && h.wait >= max(minHeldWait, heldWaitFactor*h.length):
	case h.instant && e.Wait.TTFT == 0 && h.events >= minHeldEventsWithoutWait && max(h.length, clockErrorTicks*e.Clock.Tick) <= maxShortClumpTime:
		h.wait = 0
	case e.Counts.WindowTokens >= longReplyTokens && h.isQuickAfterLongWait() && !explained && !e.Counts.isMostlyHidden():
	default:
		return nil
	}
	return h
}

// shortestRun is the run with nearly all the tokens that takes the least time.
func shortestRun(arrivals []Arrival) run {
	total := 0
	for _, arrival := range arrivals {
		total += arrival.Tokens
	}
	wanted := int(math.Ceil(heldTokenShare * float64(total)))
	best, current := run{length: math.Inf(1)}, run{}
	for i, arrival := range arrivals {
		current.last, current.events, current.tokens = i, current.events+arrival.Events, current.tokens+arrival.Tokens
		for first := arrivals[current.first]; current.tokens-first.Tokens >= wanted; first = arrivals[current.first] {
			current.first, current.events, current.tokens = current.first+1, current.events-first.Events, current.tokens-first.Tokens
		}
		if current.length = arrival.At - arrivals[current.first].At; current.tokens >= wanted && current.length < best.length {
			best = current
		}
	}
	return best
}

func (r run) isInstant() bool {
	allowed := instantGap
	if float64(r.last-r.first+1) <= (1-sharedReadShare)*float64(r.events) {
		allowed = instantGapOverNetwork
	}
	enough := r.events >= minHeldEvents || r.events >= minHeldLargeEvents && r.tokens >= minHeldTokens
	return enough && r.length <= allowed*float64(r.events-1)
}

func (h *hold) isQuickAfterLongWait() bool {
	return h.wait >= longReplyWait && h.length <= min(quickDeliveryShare*h.wait, quickTimePerToken*float64(h.tokens))
}

// isServersOwnPace reports whether the server says that it generated the reply about as quickly as it came.
func (h *hold) isServersOwnPace(server Server) bool {
	return server.Decode > 0 && server.Decode <= max(explainedDecodeFactor*h.length, explainedDecodeShare*h.wait, maxShortClumpTime)
}

// unexplainedWait is the part of the wait that may have gone to generating the reply that came.
func (h *hold) unexplainedWait(e *Evidence) float64 {
	at := e.Arrivals[h.arrival].At
	_, busy := activitiesWithin(e.Activities, at-h.wait, at)
	rest := h.wait - busy - e.Server.Load - e.Server.Queue - e.Server.Prefill
	if c := e.Counts; c.HasHiddenReasoning && c.Output > c.WindowTokens {
		return min(rest, h.wait*float64(c.WindowTokens)/float64(c.Output))
	}
	return rest
}

func (c Counts) isMostlyHidden() bool { return c.HasHiddenReasoning && c.Output >= 2*c.WindowTokens }
