package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/units"
)

// toolsOf names each tool once. It is empty if all the activities are hidden reasoning.
func toolsOf(activities []Activity) (names []string) {
	const maxNames = 5
	for _, activity := range activities {
		if activity.Tool != "" && len(names) < maxNames && !slices.Contains(names, activity.Tool) {
			names = append(names, activity.Tool)
		}
	}
	return names
}

// toolsWithin returns the tools' runs that ended in a span of time, and how much of it they took.
func (in *ruleInput) toolsWithin(from, to float64) ([]Activity, float64) {
	within, _ := activitiesWithin(in.Activities, from, to)
	return activitiesWithin(slices.DeleteFunc(slices.Clone(within), func(a Activity) bool { return a.Tool == "" }), from, to)
}

// serverTool tells of tools that filled the wait, a pause, or the time after the last output.
func serverTool(in *ruleInput) []Finding {
	var f Finding
	var all []Activity
	var evidence []string
	total := 0.0
	add := func(runs []Activity, took float64, sentence string) {
		all, total = append(all, runs...), total+took
		evidence = append(evidence, fmt.Sprintf(sentence, units.Time(took), list(toolsOf(runs))))
	}
	first, last := in.Ending.At, in.Ending.At
	if len(in.Arrivals) > 0 {
		first, last = in.Arrivals[0].At, in.Arrivals[len(in.Arrivals)-1].At
	}
	wait := first - in.Wait.Start
	if runs, took := in.toolsWithin(in.Wait.Start, first); took >= max(noticeableGap, largeWaitShare*wait) {
		add(runs, took, "%s of a wait of "+units.Time(wait)+" went to %s.")
		f.Moments = append(f.Moments, first)
	}
	if pauses := in.pausesWhere(func(p pause) bool { return toolsOf(p.during) != nil }); len(pauses) > 0 {
		var runs []Activity
		paused := 0.0
		for _, p := range pauses {
			runs, paused = append(runs, p.during...), paused+p.Length
		}
		add(runs, paused, "The output paused for %s while the server ran %s.")
		f = f.withPauses(pauses)
		if rate := in.rateWithout(pauses); rate != "" {
			f.RateCaveat = fmt.Sprintf("without the %s that went to %s, the rate is %s", units.Time(paused), list(toolsOf(runs)), rate)
			evidence = append(evidence, "Apart from that, the text ran at "+rate+".")
		}
	}
	if runs, took := in.toolsWithin(last, in.Ending.At); took >= noticeableGap && in.Ending.Abandoned == 0 { // else it is a pause
		add(runs, took, "After the last output, %s went to %s.")
		f.Moments = append(f.Moments, runs[len(runs)-1].To)
	}
	if all == nil {
		return nil
	}
	f.Summary = fmt.Sprintf("The server spent %s on %s.", units.Time(total), list(toolsOf(all)))
	f.Evidence = strings.Join(evidence, " ")
	f.Advice = "The events say so, and nothing is at fault. An app can show them, so that the reader knows what the wait is for."
	return []Finding{f}
}

// rateWithout is the decode rate with a usual gap in the place of each pause, or "" if that changes nothing.
func (in *ruleInput) rateWithout(pauses []pause) string {
	if len(pauses) == 0 {
		return ""
	}
	whole := in.Arrivals[len(in.Arrivals)-1].At - in.Arrivals[0].At
	span := whole
	for _, p := range pauses {
		if p.sequel != clientGaveUp { // that one lies after the last output
			span -= p.Length - p.usual
		}
	}
	tokens := in.Counts.WindowTokens - max(1, in.Arrivals[0].Tokens) // a whole call that came first was written earlier
	if span == whole || span <= 0 || tokens < 1 {
		return ""
	}
	return units.StreamRate(float64(tokens)*1000/span, in.Counts.IsEstimate) + " tok/s"
}

func hiddenReasoning(in *ruleInput) []Finding {
	c := in.Counts
	if !c.HasHiddenReasoning {
		return nil
	}
	f := Finding{
		Summary:  fmt.Sprintf("%d tokens of reasoning were generated but not streamed.", max(0, c.Output-c.Unstreamed-c.WindowTokens)),
		Evidence: fmt.Sprintf("The server counts %d output tokens, and %d came as answer or tool text.", c.Output, c.WindowTokens),
		Advice: "The decode rate counts only those that came; dividing them all by the visible window would inflate it. " +
			"To shorten the wait, lower the reasoning effort.",
	}
	if len(in.Arrivals) > 0 {
		f.Moments = []float64{in.Arrivals[0].At}
	}
	pauses := in.pausesWhere(func(p pause) bool { return p.during != nil && toolsOf(p.during) == nil })
	if rate := in.rateWithout(pauses); rate != "" {
		f.RateCaveat = "without the pauses for hidden reasoning, the rate is " + rate
	}
	return []Finding{f.withPauses(pauses)}
}
