package probe

import (
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/wire"
)

// faults are what is wrong with the events themselves, whenever they came.
func (a *analysis) faults() (faults []textcheck.Fault) {
	if redaction := a.log.Header.Redaction; redaction != nil { // its text says nothing, so it lists what the original had
		for _, kept := range redaction.Findings {
			if kept.Event >= 1 && kept.Event <= len(a.events) {
				faults = append(faults, textcheck.Fault{ID: kept.ID, Event: kept.Event})
			}
		}
		return faults
	}
	if len(a.events) == 0 || a.textless > 0 {
		return nil
	}
	faults = slices.DeleteFunc(textcheck.Check(a.reply()), a.log.isFalseFault)
	if seq := a.log.firstUnframed.seq; seq > 0 && a.isOffTheWire() {
		faults = append(faults, textcheck.Fault{ID: diagnose.Unframed, Event: seq, Detail: "The next event follows it with no blank line."})
	}
	return faults
}

// isOffTheWire reports whether the bytes are as the server sent them. A log, or a filter before pipe, may lose lines.
func (a *analysis) isOffTheWire() bool {
	return a.log.Header.Unit == UnitBytes && (a.Clock == ClockKernel || a.Clock == ClockRead) && a.Origin != OriginProcess
}

func (a *analysis) reply() textcheck.Reply {
	reply := textcheck.Reply{
		Reasoning: a.channel(reasoningChannel, "the reasoning", func(r wire.Recap) string { return r.Reasoning }),
		Answer:    a.channel(answerChannel, "the answer", func(r wire.Recap) string { return r.Answer }),
		Tool:      a.channel(toolChannel, "the tool arguments", func(r wire.Recap) string { return r.Tool }),
		Calls:     a.log.callParts,
		Finish:    textcheck.Finish{Event: len(a.events), Reason: a.facts.Finish},
		Complete:  a.Ending.Kind == Complete,
		Damaged:   a.Counts.MalformedEvents > 0,

		HasUnreadOutput: a.facts.Dialect == "" || a.log.Header.Unit == UnitEvent || a.facts.SeveralChoices || a.foreign > 0 ||
			a.unread.possible.count > 0 || a.facts.Unstreamed.Value > 0 || len(a.log.serverTools) > 0,
		MayBeExcerpt: !a.isOffTheWire() && (a.events[0].IsOutput() || a.output.count == 0 && len(a.log.recaps) > 0 && a.log.recaps[0].seq == 1),
	}
	if i := slices.IndexFunc(a.log.facts, func(f atEvent[wire.Facts]) bool { return f.value.Finish != "" }); i >= 0 {
		reply.Finish.Event = a.log.facts[i].seq
	}
	return reply
}

func (a *analysis) channel(channel int, name string, recapped func(wire.Recap) string) textcheck.Channel {
	c := textcheck.Channel{Name: name, Text: a.log.texts[channel]}
	c.Chunks = func(yield func(int, string) bool) {
		for i, rest := 0, c.Text; rest != ""; i++ {
			if size := a.events[i].sizes[channel]; size > 0 {
				if !yield(i+1, rest[:size]) {
					return
				}
				rest = rest[size:]
			}
		}
	}
	for _, recap := range a.log.recaps {
		if text := recapped(recap.value); text != "" {
			c.Recaps = append(c.Recaps, textcheck.Recap{Event: recap.seq, Text: text})
		}
	}
	return c
}

// wholeCallEvents has the Seq of each event that holds all of a tool call's arguments.
func (l *log) wholeCallEvents() map[int]bool {
	pieces, whole := map[int]int{}, map[int]bool{}
	for _, part := range l.callParts {
		if part.Arguments != "" {
			pieces[part.Number]++
		}
	}
	for _, part := range l.callParts {
		if part.Arguments != "" && pieces[part.Number] == 1 {
			whole[part.Event] = true
		}
	}
	return whole
}
