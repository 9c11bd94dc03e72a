package diagnose

import (
	"fmt"
	"math"

	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

func slowdown(in *ruleInput) []Finding {
	describe := func(early, late []step, whenEarly, whenLate string) []Finding {
		f := describeChange("Slowdown", early, late, whenEarly, whenLate)
		f.Advice = "Longer context, rising load, or a hop that handles the whole text again for each token. " +
			in.Path.nextStep("Repeat on an idle server, then at each hop.")
		f.Moments = []float64{in.Arrivals[late[0].arrival].At}
		return []Finding{f}
	}
	if len(in.slowEnd) > 0 && len(in.steps) > 0 {
		return describe(in.steps, in.slowEnd, "until "+units.Time(in.Arrivals[in.slowEnd[0].arrival-1].At), "from then on")
	}
	if len(in.steps) < minPaceChangeGaps {
		return nil
	}
	quarter := len(in.steps) / 4
	first, last := in.steps[:quarter], in.steps[len(in.steps)-quarter:]
	early, late := timePerToken(first), timePerToken(last)
	if late < slowdownFactor*early || late < noticeableTimePerToken {
		return nil
	}
	// Speculative decoding gives fewer tokens a beat for some kinds of text, and the server is no slower for that.
	if in.clumping != nil && stats.Median(measure(last, gapOf)) < slowdownFactor*stats.Median(measure(first, gapOf)) {
		return nil
	}
	earlyMean, earlyError := logPace(first)
	lateMean, lateError := logPace(last)
	if lateMean-earlyMean < slowdownStandardErrors*math.Hypot(earlyError, lateError) {
		return nil
	}
	return describe(first, last, "in the first quarter of the reply", "in the last")
}

// logPace returns the mean logarithm of the time per token, and its standard error.
func logPace(steps []step) (mean, standardError float64) {
	mean, std := stats.MeanStd(measure(steps, func(s step) float64 { return math.Log(s.length / float64(s.tokens)) }))
	return mean, std / math.Sqrt(float64(len(steps)-1))
}

func speedup(in *ruleInput) []Finding {
	early, late := in.slowStart, in.steps
	if len(early) == 0 && len(in.steps) >= minPaceChangeGaps {
		lastFifth := len(in.steps) - len(in.steps)/5
		n, lasted := 0, 0.0
		for ; n < lastFifth && (lasted < slowStartTime || n < EnoughGaps); n++ {
			lasted += in.steps[n].length
		}
		early, late = in.steps[:n], in.steps[lastFifth:]
		if lasted < slowStartTime || timePerToken(early) < speedupFactor*timePerToken(late) {
			return nil
		}
	}
	if len(early) == 0 || len(late) == 0 {
		return nil
	}
	turn := in.Arrivals[early[len(early)-1].arrival].At
	f := describeChange("Speedup", early, late, "until "+units.Time(turn), "at the end")
	f.Advice = "A server under load does this: the reply shared it with other prompts' prefill, or with streams that then ended. " +
		"The decode rate is the mean of both paces. " + in.Path.nextStep("Repeat on an idle server.")
	f.Moments = []float64{turn}
	return []Finding{f}
}

func describeChange(name string, early, late []step, whenEarly, whenLate string) Finding {
	from, to := timePerToken(early), timePerToken(late)
	how := fmt.Sprintf("%.1f times as long", to/from)
	if to < from {
		how = fmt.Sprintf("%.1f times as fast", from/to)
	}
	return Finding{
		Summary:  fmt.Sprintf("%s: from %s to %s a token.", name, units.Time(from), units.Time(to)),
		Evidence: fmt.Sprintf("A token took %s %s and %s %s, %s.", units.Time(from), whenEarly, units.Time(to), whenLate, how),
	}
}

// findLastRush finds the rest of a reply landing at once, as when a slow relay flushes what it had fallen behind by.
func (r *rhythm) findLastRush(e *Evidence, clumps []clump) {
	if !e.Finished || e.Clock.Server || len(r.steps) <= EnoughGaps {
		return
	}
	// A hiccup may part the rush into several clumps, so it reaches back to the last ordinary gap.
	rush, steps := clumps[len(clumps)-1], r.steps
	if steps[len(steps)-1].arrival != rush.arrival { // a pause came before it, and tells of it
		return
	}
	for i := len(clumps) - 2; len(steps) > 1 && finalBacklogFactor*(rush.start-clumps[i].end) < r.pace; i-- {
		rush.arrival, rush.start, steps = clumps[i].arrival, clumps[i].start, steps[:len(steps)-1]
		rush.events, rush.tokens = rush.events+clumps[i].events, rush.tokens+clumps[i].tokens
	}
	steps = steps[:len(steps)-1]
	worth, took := float64(rush.tokens)*timePerToken(steps), rush.end-rush.start+r.pace
	if rush.events > maxServerClumpEvents && rush.innerGap() <= maxForwardingGap && worth >= max(behindTime, finalBacklogFactor*took) &&
		e.Arrivals[rush.arrival].Channel != "tool" {
		r.lastRush, r.steps = &rush, steps
	}
}

func fallingBehind(in *ruleInput) []Finding {
	f := Finding{
		Advice: "Something takes longer over each event than the model does: a relay or a reader that sleeps, logs or draws for each, " +
			"or a smoother that is set too slow. " + in.Path.nextStep("Run tokbeat next to the server, and then after each step."),
		RateCaveat: "delivery fell behind, so this mixes its speed with that of generation",
	}
	if rush := in.lastRush; rush != nil {
		f.Summary = fmt.Sprintf("Falling behind: the last %d of %d chunks landed at once.", rush.events, in.Counts.WindowEvents)
		f.Evidence = fmt.Sprintf("A token took %s until %s, and then the last %d events came within %s.",
			units.Time(timePerToken(in.steps)), units.Time(rush.start), rush.events, units.Time(rush.end-rush.start))
		f.Moments = []float64{rush.start}
		return []Finding{f}
	}
	if in.Server.StampedSpan == 0 || len(in.Arrivals) == 0 {
		return nil
	}
	last := in.Arrivals[len(in.Arrivals)-1].At
	span := last - in.Arrivals[0].At
	behind := span - in.Server.StampedSpan
	if behind < max(behindTime, behindShare*span) {
		return nil
	}
	f.Summary = "Falling behind: the reader ended " + units.Time(behind) + " behind the server."
	f.Evidence = fmt.Sprintf("The output took %s by the server's own times, and %s to be read.",
		units.Time(in.Server.StampedSpan), units.Time(span))
	f.Moments = []float64{last}
	return []Finding{f}
}
