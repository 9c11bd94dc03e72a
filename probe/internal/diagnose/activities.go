package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/units"
)

// toolNames names the first few tools, each once. It returns nil if none of the activities is a tool's.
func toolNames(activities []Activity) (names []string) {
	const maxNames = 5
	for _, activity := range activities {
		if activity.Tool != "" && len(names) < maxNames && !slices.Contains(names, activity.Tool) {
			names = append(names, activity.Tool)
		}
	}
	return names
}

func describeTools(activities []Activity) string { return JoinWithAnd(toolNames(activities)) }

// toolsWithin returns the tools' activities that ended in a span of time, and how much of the span they took.
func (in *ruleInput) toolsWithin(from, to float64) (tools []Activity, busy float64) {
	within, _ := activitiesWithin(in.Activities, from, to)
	tools = slices.DeleteFunc(slices.Clone(within), func(a Activity) bool { return a.Tool == "" })
	return activitiesWithin(tools, from, to)
}

// serverTool notes tools that the server ran during the wait, during a pause, or after the last output.
func serverTool(in *ruleInput) []Finding {
	var f Finding
	var allTools []Activity
	var evidence []string
	total := 0.0
	add := func(tools []Activity, busy float64, format string) {
		allTools, total = append(allTools, tools...), total+busy
		evidence = append(evidence, fmt.Sprintf(format, units.Time(busy), describeTools(tools)))
	}
	first, last := in.Ending.At, in.Ending.At
	if len(in.Arrivals) > 0 {
		first, last = in.Arrivals[0].At, in.lastArrival().At
	}
	wait := first - in.Wait.Start
	if tools, busy := in.toolsWithin(in.Wait.Start, first); busy >= max(noticeableGap, largeWaitShare*wait) {
		add(tools, busy, "%s of a wait of "+units.Time(wait)+" went to %s.")
		f.Moments = append(f.Moments, first)
	}
	if pauses := in.pausesWhere(pause.isForTool); len(pauses) > 0 {
		var tools []Activity
		paused := 0.0
		for _, p := range pauses {
			tools, paused = append(tools, p.activities...), paused+p.Length
		}
		add(tools, paused, "The output paused for %s while the server ran %s.")
		f = f.withPauses(pauses)
		if rate, differs := in.rateWithout(pauses); differs {
			f.RateCaveat = fmt.Sprintf("without the %s that went to %s, the rate is %s",
				units.Time(paused), describeTools(tools), rate)
			evidence = append(evidence, "Apart from that, the text ran at "+rate+".")
		}
	}
	// If the client gave up, the time after the last output is a pause, and has been dealt with as one.
	if tools, busy := in.toolsWithin(last, in.Ending.At); busy >= noticeableGap && in.Ending.Abandoned == 0 {
		add(tools, busy, "After the last output, %s went to %s.")
		f.Moments = append(f.Moments, tools[len(tools)-1].To)
	}
	if allTools == nil {
		return nil
	}
	f.Summary = fmt.Sprintf("The server spent %s on %s.", units.Time(total), describeTools(allTools))
	f.Evidence = strings.Join(evidence, " ")
	f.Advice = "The events say so, and nothing is at fault. " +
		"An app can show them, so that the reader knows what the wait is for."
	return []Finding{f}
}

func (p pause) isForTool() bool { return toolNames(p.activities) != nil }

func (p pause) isForHiddenReasoning() bool { return !p.isStall() && !p.isForTool() }

// rateWithout writes the decode rate with a usual gap in the place of each pause.
// It reports false if that is the decode rate itself, or if there is no such rate.
func (in *ruleInput) rateWithout(pauses []pause) (rate string, differs bool) {
	if len(pauses) == 0 {
		return "", false
	}
	span := in.outputSpan()
	for _, p := range pauses {
		if p.aftermath != clientGaveUp { // Such a pause lies after the last output, and so outside the span.
			span -= p.Length - p.usualGap
		}
	}
	// The first arrival's tokens were generated before the span began, and may be as many as a whole tool call.
	tokens := in.Counts.WindowTokens - max(1, in.Arrivals[0].Tokens)
	if span == in.outputSpan() || span <= 0 || tokens < 1 {
		return "", false
	}
	return units.StreamRate(float64(tokens)*1000/span, in.Counts.IsEstimate) + " tok/s", true
}

// hiddenReasoning notes tokens that the server counts as output but did not stream.
func hiddenReasoning(in *ruleInput) []Finding {
	c := in.Counts
	if !c.HasHiddenReasoning {
		return nil
	}
	hidden := max(0, c.Output-c.Unstreamed-c.WindowTokens)
	f := Finding{
		Summary: fmt.Sprintf("%d tokens of reasoning were generated but not streamed.", hidden),
		Evidence: fmt.Sprintf("The server counts %d output tokens, and %d came as answer or tool text.",
			c.Output, c.WindowTokens),
		Advice: "The decode rate counts only those that came; " +
			"dividing them all by the visible window would inflate it. " +
			"To shorten the wait, lower the reasoning effort.",
	}
	if len(in.Arrivals) > 0 {
		f.Moments = []float64{in.Arrivals[0].At}
	}
	pauses := in.pausesWhere(pause.isForHiddenReasoning)
	if rate, differs := in.rateWithout(pauses); differs {
		f.RateCaveat = "without the pauses for hidden reasoning, the rate is " + rate
	}
	return []Finding{f.withPauses(pauses)}
}
