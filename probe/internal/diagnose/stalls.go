package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"tokbeat/probe/units"
)

// stalls gives one finding for the pauses in generation and one for those in delivery.
// The finding with the longest pause comes first.
func stalls(in *ruleInput) (findings []Finding) {
	remaining := in.pausesWhere(pause.isStall)
	for len(remaining) > 0 {
		longest := slices.MaxFunc(remaining, func(a, b pause) int { return cmp.Compare(a.Length, b.Length) })
		isSameKind := func(p pause) bool { return p.isStall() && p.CatchUp == longest.CatchUp }
		findings = append(findings, in.describeStalls(longest, in.pausesWhere(isSameKind)))
		remaining = slices.DeleteFunc(remaining, isSameKind)
	}
	return findings
}

func (p pause) isStall() bool { return p.activities == nil }

func (in *ruleInput) pausesWhere(wanted func(pause) bool) []pause {
	return slices.DeleteFunc(slices.Clone(in.pauses), func(p pause) bool { return !wanted(p) })
}

// withPauses adds pauses to a finding in the order of time. Their moments come before its others, the longest first.
func (f Finding) withPauses(pauses []pause) Finding {
	for _, p := range pauses {
		f.Pauses = append(f.Pauses, p.Pause)
	}
	f.Moments = append(valuesOf(longestFirst(f.Pauses), func(p Pause) float64 { return p.At }), f.Moments...)
	return f
}

func longestFirst(pauses []Pause) []Pause {
	byLength := func(a, b Pause) int { return cmp.Compare(b.Length, a.Length) }
	return slices.SortedStableFunc(slices.Values(pauses), byLength)
}

func (in *ruleInput) describeStalls(longest pause, all []pause) Finding {
	what := units.Time(longest.Length) + " of silence from " + units.Time(longest.At-longest.Length)
	if longest.aftermath == heldStartCame {
		wait := longest.At - in.Wait.Start
		what = fmt.Sprintf("%d tokens together after %s of waiting", longest.backlog, units.Time(wait))
	}
	then, advice := in.describeAftermath(longest)
	f := Finding{Advice: advice, CatchUp: longest.CatchUp}.withPauses(all)
	f.Summary = "Stall: " + what + ", then " + then + "."
	what += longest.describeChannel()
	if len(all) > 1 {
		f.Summary = SummariseStalls(f.Pauses)
		what = fmt.Sprintf("%d pauses, the longest %s", len(all), what)
	}
	if longest.usualGap > 0 {
		what += ", where the usual gap is " + units.Time(longest.usualGap)
	}
	f.Evidence = what + "; then " + then + "."
	return f
}

// SummariseStalls describes two or more pauses in one line.
func SummariseStalls(pauses []Pause) string {
	if len(pauses) == 2 {
		return "Two stalls: " + pauses[0].describe() + ", " + pauses[1].describe() + "."
	}
	return fmt.Sprintf("%d stalls, the longest %s.", len(pauses), longestFirst(pauses)[0].describe())
}

func (p Pause) describe() string {
	return units.Time(p.Length) + " at " + units.Time(p.At-p.Length) + p.describeChannel()
}

// describeChannel is empty for the answer, since that is where most pauses are.
func (p Pause) describeChannel() string {
	switch p.Channel {
	case reasoningChannel:
		return " while reasoning"
	case toolChannel:
		return " in a tool call"
	}
	return ""
}

// describeAftermath returns what followed a pause, in words that come after "then", and the advice for that case.
func (in *ruleInput) describeAftermath(p pause) (then, advice string) {
	checkLog := in.Path.unlessVendor("Repeat on an idle server, and match the moment against its log.")
	switch p.aftermath {
	case paceBegan:
		return "the rest of the reply",
			"The first token came out of prefill, " +
				"and the request then waited behind other prompts, so TTFT flatters it. " + checkLog
	case heldStartCame:
		return "the usual pace", "The start of the reply was held, so TTFT is too high and so is the decode rate: " +
			"a first buffer, a content filter or a parser. " +
			in.Path.holdAdvice(holdClues{bytes: in.Arrivals[0].Bytes})
	case backlogFollowed:
		return fmt.Sprintf("a backlog of %d tokens", p.backlog), in.backlogAdvice(p)
	case tooLittleFollowed:
		return "too little to tell why",
			"Too little followed to tell a pause in generation from one in delivery. Ask for a longer reply."
	case clientGaveUp:
		if idle := in.Ending.Idle; idle >= 0 && idle < p.Length/2 {
			return "the client gave up",
				"Other bytes kept coming, so the connection was alive and only the output had stopped. " +
					"Check the server's log, and wait longer."
		}
		return "the client gave up",
			"The stream may have died without closing, or only paused. " +
				"Check the server's log, and wait longer with --idle-timeout."
	}
	return "the old pace resumed",
		"Generation paused: " +
			"another prompt's prefill, preemption, garbage collection, or work that the events do not show. " +
			checkLog
}

func (in *ruleInput) backlogAdvice(p pause) string {
	const opening = "Generation went on and delivery did not: "
	switch {
	case p.Channel == toolChannel:
		return opening + "a parser most likely held the tool call until it was whole. " +
			"See if the server can stream a call's arguments."
	case in.Path.AtVendor || len(in.Path.Hops) > 0:
		return opening + "packet loss, a blocked event loop or a buffer. " + in.Path.holdAdvice(holdClues{})
	}
	return opening + "packet loss, a blocked event loop or a parser. " +
		"Run tokbeat next to the server to see if the pause is already there."
}

// slowFinish reports a stream that stayed open long after its last output.
func slowFinish(in *ruleInput) []Finding {
	p := in.Ending.BeforeFinish
	if in.NotStreamed || p.Length < max(slowFinishTime, slowFinishGaps*in.usualGap) {
		return nil
	}
	return []Finding{{
		Summary: "Slow finish: the stream stayed open for " + units.Time(p.Length) + " after its last output.",
		Evidence: fmt.Sprintf("The output ended at %s, and the stream finished %s later.",
			units.Time(p.At-p.Length), units.Time(p.Length)),
		Advice: "An app waits all that time with the reply on screen. " +
			"Something is done before the last event is sent, " +
			"such as counting usage, logging, a guardrail or tokens with no text, " +
			"or a relay leaves the body open. " +
			in.Path.unlessVendor(tryEachHop),
		Moments: []float64{p.At},
		Pauses:  []Pause{p},
	}}
}
