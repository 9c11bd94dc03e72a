package diagnose

import (
	"math"
	"slices"
)

// A backlog is output that was generated while none was being delivered, and that then came much faster than usual.
// It can follow a pause, come with the first token, or end the reply.

// backlogWindow is how long after a pause its backlog may take to come.
func backlogWindow(pauseLength, usualGap float64) float64 {
	return max(backlogWindowShare*pauseLength, backlogWindowGaps*usualGap)
}

// timePerTokenAwayFromPauses leaves out what follows each pause, since a backlog there would pass for a quick pace.
// It returns 0 if nothing shows the pace.
func timePerTokenAwayFromPauses(e *Evidence, intervals []interval, limit gapLimit) float64 {
	var away []interval
	until := 0.0
	for _, v := range intervals {
		if at := e.Arrivals[v.arrival].At; limit.isPause(v) {
			until = max(until, at+backlogWindow(v.gap, limit.usual))
		} else if at > until {
			away = append(away, v)
		}
	}
	if len(away) == 0 && !isMostlyOneSilence(e) {
		away = slices.DeleteFunc(slices.Clone(intervals), limit.isPause)
	}
	return timePerToken(away)
}

// measureBacklog sets the pause's backlog and CatchUp, which tells a pause in delivery from one in generation.
// It takes the usual time per token.
func (p *pause) measureBacklog(arrivals []Arrival, perToken float64) {
	after, until := arrivals[p.arrival:], p.At+backlogWindow(p.Length, p.usualGap)
	tokens, timeGained := 0, 0.0
	for i := 0; i < len(after) && after[i].At <= until; i++ {
		tokens += after[i].Tokens
		generationTime, deliveryTime := float64(tokens)*perToken, after[i].At-p.At+p.usualGap
		timeGained = generationTime - deliveryTime
		isRush, endsReply := generationTime >= finalBacklogFactor*deliveryTime, i == len(after)-1
		p.CatchUp = p.CatchUp || isRush && (endsReply || timeGained >= longBacklogTime)
	}
	p.backlog = int(math.Round(timeGained / perToken))
	p.CatchUp = p.CatchUp || timeGained >= backlogShare*(p.Length-p.usualGap)
}

// findHeldStart adds a pause for a backlog that came with the first token, if the wait was long enough to generate it.
func (t *timing) findHeldStart(e *Evidence, clumps []clump) {
	first := clumps[0]
	if len(t.intervals) < EnoughGaps || first.events < heldStartEvents || first.innerGap() > maxForwardingGap {
		return
	}
	usualEvents := float64(e.Counts.WindowEvents-first.events) / float64(len(clumps)-1)
	generationTime := float64(first.events) / usualEvents * t.usualGap
	wait := first.start - e.Wait.Start
	isLarge := float64(first.events) >= heldStartFactor*usualEvents && generationTime >= noticeableGap
	if !isLarge || wait < backlogShare*generationTime {
		return
	}
	if t.delays.explain(e, 0, generationTime, "the first events arriving together") {
		return
	}
	p := pause{usualGap: t.usualGap, aftermath: heldStartCame, backlog: first.tokens}
	p.Pause = pauseEndedBy(e.Arrivals[0], min(generationTime, wait))
	p.CatchUp = true
	t.pauses = slices.Insert(t.pauses, 0, p)
}

// findFinalBacklog finds the rest of a reply coming at once, as when a slow relay flushes what it has not yet sent.
func (t *timing) findFinalBacklog(e *Evidence, clumps []clump) {
	if !e.Finished || e.Clock.Server || len(t.intervals) <= EnoughGaps {
		return
	}
	backlog, intervals := clumps[len(clumps)-1], t.intervals
	if intervals[len(intervals)-1].arrival != backlog.arrival {
		return // A pause came before the last clump, and is reported with its backlog.
	}
	// Short delays may split the backlog into several clumps, so it is extended back to the last ordinary gap.
	for _, earlier := range slices.Backward(clumps[:len(clumps)-1]) {
		if len(intervals) == 1 || finalBacklogFactor*(backlog.start-earlier.end) >= t.usualGap {
			break
		}
		backlog.arrival, backlog.start = earlier.arrival, earlier.start
		backlog.events += earlier.events
		backlog.tokens += earlier.tokens
		intervals = intervals[:len(intervals)-1]
	}
	intervals = intervals[:len(intervals)-1]
	generationTime := float64(backlog.tokens) * timePerToken(intervals)
	deliveryTime := backlog.end - backlog.start + t.usualGap
	wasForwarded := backlog.events > maxServerClumpEvents && backlog.innerGap() <= maxForwardingGap
	isToolCall := e.Arrivals[backlog.arrival].Channel == toolChannel // A parser often holds a call until it is whole.
	if wasForwarded && !isToolCall && generationTime >= max(behindTime, finalBacklogFactor*deliveryTime) {
		t.finalBacklog, t.intervals = &backlog, intervals
	}
}
