package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"tokbeat/probe/units"
)

// stalls gives one finding for pauses in generation and one for pauses in delivery, that with the longest first.
func stalls(in *ruleInput) (findings []Finding) {
	left := in.pausesWhere(func(p pause) bool { return p.during == nil })
	for len(left) > 0 {
		longest := slices.MaxFunc(left, func(a, b pause) int { return cmp.Compare(a.Length, b.Length) })
		alike := in.pausesWhere(func(p pause) bool { return p.during == nil && p.CatchUp == longest.CatchUp })
		findings = append(findings, in.describeStalls(longest, alike))
		left = slices.DeleteFunc(left, func(p pause) bool { return p.CatchUp == longest.CatchUp })
	}
	return findings
}

func (in *ruleInput) pausesWhere(wanted func(pause) bool) []pause {
	return slices.DeleteFunc(slices.Clone(in.pauses), func(p pause) bool { return !wanted(p) })
}

// withPauses lists pauses in the order of time, and points to the longest first.
func (f Finding) withPauses(pauses []pause) Finding {
	for _, p := range pauses {
		f.Pauses = append(f.Pauses, p.Pause)
	}
	f.Moments = append(measure(longestFirst(f.Pauses), func(p Pause) float64 { return p.At }), f.Moments...)
	return f
}

func longestFirst(pauses []Pause) []Pause {
	return slices.SortedStableFunc(slices.Values(pauses), func(a, b Pause) int { return cmp.Compare(b.Length, a.Length) })
}

func (in *ruleInput) describeStalls(longest pause, all []pause) Finding {
	what := units.Time(longest.Length) + " of silence from " + units.Time(longest.At-longest.Length)
	if longest.sequel == openingCame {
		what = fmt.Sprintf("%d tokens together after %s of waiting", longest.backlog, units.Time(longest.At-in.Wait.Start))
	}
	then, advice := in.describeSequel(longest)
	f := Finding{Summary: "Stall: " + what + ", then " + then + ".", Advice: advice, CatchUp: longest.CatchUp}.withPauses(all)
	if what += longest.inChannel(); len(all) > 1 {
		f.Summary, what = SummariseStalls(f.Pauses), fmt.Sprintf("%d pauses, the longest %s", len(all), what)
	}
	if longest.usual > 0 {
		what += ", where the usual gap is " + units.Time(longest.usual)
	}
	f.Evidence = what + "; then " + then + "."
	return f
}

// SummariseStalls words two or more pauses in a line.
func SummariseStalls(pauses []Pause) string {
	brief := func(p Pause) string { return units.Time(p.Length) + " at " + units.Time(p.At-p.Length) + p.inChannel() }
	if len(pauses) == 2 {
		return "Two stalls: " + brief(pauses[0]) + ", " + brief(pauses[1]) + "."
	}
	return fmt.Sprintf("%d stalls, the longest %s.", len(pauses), brief(longestFirst(pauses)[0]))
}

// inChannel is empty for the answer, where most pauses are.
func (p Pause) inChannel() string {
	return map[string]string{"reasoning": " while reasoning", "tool": " in a tool call"}[p.Channel]
}

func (in *ruleInput) describeSequel(p pause) (then, advice string) {
	matchTheLog := in.Path.nextStep("Repeat on an idle server, and match the moment against its log.")
	switch p.sequel {
	case paceBegan:
		return "the rest of the reply",
			"The first token came out of prefill, and the request then waited behind other prompts, so TTFT flatters it. " + matchTheLog
	case openingCame:
		return "the usual pace", "The start of the reply was held, so TTFT is too high and so is the decode rate: " +
			"a first buffer, a content filter or a parser. " + in.Path.cureForHolding(signature{bytes: in.Arrivals[0].Bytes})
	case backlogCame:
		return fmt.Sprintf("a backlog of %d tokens", p.backlog), in.backlogAdvice(p)
	case littleCame:
		return "too little to tell why", "Too little followed to tell a pause in generation from one in delivery. Ask for a longer reply."
	case clientGaveUp:
		if idle := in.Ending.Idle; idle >= 0 && idle < p.Length/2 {
			return "the client gave up",
				"Other bytes kept coming, so the connection was alive and only the output had stopped. Check the server's log, and wait longer."
		}
		return "the client gave up",
			"The stream may have died without closing, or only paused. Check the server's log, and wait longer with --idle-timeout."
	}
	return "the old pace resumed",
		"Generation paused: another prompt's prefill, preemption, garbage collection, or work that the events do not show. " + matchTheLog
}

func (in *ruleInput) backlogAdvice(p pause) string {
	const opening = "Generation went on and delivery did not: "
	switch {
	case p.Channel == "tool":
		return opening + "a parser most likely held the tool call until it was whole. See if the server can stream a call's arguments."
	case in.Path.AtVendor || len(in.Path.Hops) > 0:
		return opening + "packet loss, a blocked event loop or a buffer. " + in.Path.cureForHolding(signature{})
	}
	return opening + "packet loss, a blocked event loop or a parser. Run tokbeat next to the server to see if the pause is already there."
}

func slowFinish(in *ruleInput) []Finding {
	p := in.Ending.BeforeFinish
	if in.NotStreamed || p.Length < max(slowFinishTime, slowFinishGaps*in.pace) {
		return nil
	}
	return []Finding{{
		Summary: "Slow finish: the stream stayed open for " + units.Time(p.Length) + " after its last output.",
		Evidence: fmt.Sprintf("The output ended at %s, and the stream finished %s later.",
			units.Time(p.At-p.Length), units.Time(p.Length)),
		Advice: "An app waits all that time with the reply on screen. Something is done before the last event is sent, such as " +
			"counting usage, logging, a guardrail or tokens with no text, or a relay leaves the body open. " + in.Path.nextStep(tryEachHop),
		Moments: []float64{p.At}, Pauses: []Pause{p},
	}}
}
