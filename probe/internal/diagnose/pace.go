package diagnose

import (
	"fmt"
	"math"

	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

// slowdown reports a slow end if there is one, and otherwise compares the reply's first quarter with its last.
// It is a problem only if the text ends up slow enough for a reader to wait for it.
func slowdown(in *ruleInput) []Finding {
	describe := func(early, late []interval, whenEarly, whenLate string) []Finding {
		f := describePaceChange("Slowdown", early, late, whenEarly, whenLate)
		f.Advice = "Longer context, rising load, or a hop that handles the whole text again for each token. " +
			in.Path.unlessVendor("Repeat on an idle server, then at each hop.")
		f.Moments = []float64{in.Arrivals[late[0].arrival].At}
		if timePerToken(late) >= feltTimePerToken || stats.Median(gapsOf(late)) > noticeableLargeEventGap {
			f.Severity = Problem
		}
		return []Finding{f}
	}
	if len(in.slowEnd) > 0 && len(in.intervals) > 0 {
		changedAt := in.Arrivals[in.slowEnd[0].arrival-1].At
		return describe(in.intervals, in.slowEnd, "until "+units.Time(changedAt), "from then on")
	}
	if len(in.intervals) < minPaceChangeGaps {
		return nil
	}
	quarter := len(in.intervals) / 4
	first, last := in.intervals[:quarter], in.intervals[len(in.intervals)-quarter:]
	early, late := timePerToken(first), timePerToken(last)
	if late < slowdownFactor*early || late < noticeableTimePerToken {
		return nil
	}
	// Speculative decoding gives fewer tokens a clump for some kinds of text, so in a clumped stream only longer gaps
	// show that the server has slowed.
	if in.pattern != nil && stats.Median(gapsOf(last)) < slowdownFactor*stats.Median(gapsOf(first)) {
		return nil
	}
	earlyMean, earlyError := logTimePerToken(first)
	lateMean, lateError := logTimePerToken(last)
	if lateMean-earlyMean < slowdownStandardErrors*math.Hypot(earlyError, lateError) {
		return nil
	}
	return describe(first, last, "in the first quarter of the reply", "in the last")
}

// logTimePerToken returns the mean logarithm of the time per token, and its standard error.
func logTimePerToken(intervals []interval) (mean, standardError float64) {
	mean, std := stats.MeanStd(valuesOf(intervals, func(v interval) float64 { return math.Log(v.timePerToken()) }))
	return mean, std / math.Sqrt(float64(len(intervals)-1))
}

// speedup reports a slow start if there is one, and otherwise compares the reply's first seconds with its last fifth.
func speedup(in *ruleInput) []Finding {
	early, late := in.slowStart, in.intervals
	if len(early) == 0 && len(in.intervals) >= minPaceChangeGaps {
		lastFifth := len(in.intervals) - len(in.intervals)/5
		n, elapsed := 0, 0.0
		for ; n < lastFifth && (elapsed < slowStartTime || n < EnoughGaps); n++ {
			elapsed += in.intervals[n].length
		}
		early, late = in.intervals[:n], in.intervals[lastFifth:]
		if elapsed < slowStartTime || timePerToken(early) < speedupFactor*timePerToken(late) {
			return nil
		}
	}
	if len(early) == 0 || len(late) == 0 {
		return nil
	}
	changedAt := in.Arrivals[early[len(early)-1].arrival].At
	f := describePaceChange("Speedup", early, late, "until "+units.Time(changedAt), "at the end")
	f.Advice = "A server under load does this: " +
		"the reply shared it with other prompts' prefill, or with streams that then ended. " +
		"The decode rate is the mean of both paces. " + in.Path.unlessVendor("Repeat on an idle server.")
	f.Moments = []float64{changedAt}
	return []Finding{f}
}

func describePaceChange(name string, early, late []interval, whenEarly, whenLate string) Finding {
	from, to := timePerToken(early), timePerToken(late)
	ratio := fmt.Sprintf("%.1f times as long", to/from)
	if to < from {
		ratio = fmt.Sprintf("%.1f times as fast", from/to)
	}
	before, after := units.Time(from), units.Time(to)
	return Finding{
		Summary:  fmt.Sprintf("%s: from %s to %s a token.", name, before, after),
		Evidence: fmt.Sprintf("A token took %s %s and %s %s, %s.", before, whenEarly, after, whenLate, ratio),
	}
}

// fallingBehind reports delivery that is slower than generation. A final backlog shows that, and so do the times that
// the server wrote into the events.
func fallingBehind(in *ruleInput) []Finding {
	f := Finding{
		Advice: "Something takes longer over each event than the model does: " +
			"a relay or a reader that sleeps, logs or draws for each, or a smoother that is set too slow. " +
			in.Path.unlessVendor("Run tokbeat next to the server, and then after each step."),
		RateCaveat: "delivery fell behind, so this mixes its speed with that of generation",
	}
	if backlog := in.finalBacklog; backlog != nil {
		f.Summary = fmt.Sprintf("Falling behind: the last %d of %d chunks landed at once.",
			backlog.events, in.Counts.WindowEvents)
		perToken, deliveryTime := timePerToken(in.intervals), backlog.end-backlog.start
		f.Evidence = fmt.Sprintf("A token took %s until %s, and then the last %d events came within %s.",
			units.Time(perToken), units.Time(backlog.start), backlog.events, units.Time(deliveryTime))
		f.Moments = []float64{backlog.start}
		return []Finding{f}
	}
	if in.Server.StampedSpan == 0 || len(in.Arrivals) == 0 {
		return nil
	}
	span := in.outputSpan()
	behind := span - in.Server.StampedSpan
	if behind < max(behindTime, behindShare*span) {
		return nil
	}
	f.Summary = "Falling behind: the reader ended " + units.Time(behind) + " behind the server."
	f.Evidence = fmt.Sprintf("The output took %s by the server's own times, and %s to be read.",
		units.Time(in.Server.StampedSpan), units.Time(span))
	f.Moments = []float64{in.lastArrival().At}
	return []Finding{f}
}
