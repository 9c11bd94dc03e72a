package probe

import (
	"cmp"
	"fmt"
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// An analysis is the working state behind one Report.
type analysis struct {
	*Report
	log       log
	facts     wire.Facts
	estimates [channels]int

	// Runs of events, found in one pass.
	all, output, visible, answer, text, choices, json, emptyReasoning span
	unread                                                            unreadOutput
	understood, foreign                                               int // the events that a dialect read, and those that none could
	jsonWithoutUsage                                                  int
	hasReasoningEvents, allNative                                     bool
	textless, uncounted                                               int // the chunks that lack their text, and those of them that lack a count too
	nativeTokens                                                      int
	terminator                                                        *Event

	arrivals []diagnose.Arrival // of the decode window
}

// A span is the first and last of the events that have something in common.
type span struct {
	first, last *Event
	count       int
}

func (s *span) addIf(belongs bool, e *Event) {
	if belongs {
		s.first, s.last = cmp.Or(s.first, e), e
		s.count++
	}
}

func analyse(l log, estimates [channels]int) *Report {
	facts, header := l.lastFacts(), l.Header
	a := &analysis{log: l, facts: facts, estimates: estimates, Report: &Report{
		Schema:  Schema,
		Dialect: cmp.Or(facts.Dialect, header.Request.Dialect, "unknown"),
		Clock:   header.Clock, Origin: header.Origin,
		Remarks: append([]string{}, header.Remarks...),
		Request: summariseRequest(header, cmp.Or(header.Request.Model, facts.Model)),
		Answer:  l.texts[answerChannel], Reasoning: l.texts[reasoningChannel],
		Trace: l.Trace, events: slices.Clip(l.events),
	}}
	a.survey()
	a.addRemarks()
	a.Ending = a.ending()
	a.countTokens()
	a.walkWindow()
	a.measure()
	a.Server = a.serverTimes()
	a.Wait = a.waitPhases()
	a.Tools = a.toolRows()
	a.diagnose()
	a.explain()
	return a.Report
}

func (a *analysis) survey() {
	a.allNative = true
	for i := range a.events {
		e := &a.events[i]
		a.all.addIf(e.Kind != string(wire.Remark), e)
		a.json.addIf(e.isJSON, e)
		a.choices.addIf(!e.noChoices, e)
		a.emptyReasoning.addIf(e.IsEmptyReasoning, e)
		a.unread.add(e)
		a.noteWhetherUnderstood(e)
		if e.isJSON && e.Kind != string(wire.Usage) {
			a.jsonWithoutUsage++
		}
		switch {
		case e.IsOutput():
			a.output.addIf(true, e)
			a.visible.addIf(e.isVisible(), e)
			a.answer.addIf(e.hasChannel(answerChannel), e)
			a.text.addIf(e.hasChannel(answerChannel) || e.hasChannel(reasoningChannel), e)
			if e.Text == "" {
				a.textless++
				if e.Estimated {
					a.uncounted++
				}
			}
			a.allNative = a.allNative && !e.Estimated
			a.nativeTokens += e.Tokens
		case e.Kind == string(wire.Done):
			a.terminator = e
		case e.Kind == KindMalformed:
			a.Counts.MalformedEvents++
		}
	}
	a.hasReasoningEvents = a.emptyReasoning.count > 0 || a.Reasoning != ""
	a.Counts.Reads, a.Counts.Events, a.Counts.ToolCalls = len(a.log.Reads), len(a.events), a.facts.ToolCalls
	if a.log.Header.Unit != UnitBytes {
		a.Counts.Reads = 0
	}
	a.Counts.OutputEvents, a.Counts.EmptyReasoningEvents = a.output.count, a.emptyReasoning.count
	if a.unrecognised() {
		a.Dialect = cmp.Or(a.log.Header.Dialect, a.log.Header.Request.Dialect, "unknown")
	}
}

// addRemarks says what could not be read as it was meant.
func (a *analysis) addRemarks() {
	const longestName = 40
	add := func(applies bool, remark string) {
		if applies {
			a.Remarks = append(a.Remarks, remark)
		}
	}
	if name := a.log.Header.Tokenizer; name != "" && name != tokenizerFor(name).Name() {
		add(true, fmt.Sprintf("the source names the tokenizer %q, which this tokbeat lacks: estimates use %s",
			shorten(name, longestName), tokenizerFor(name).Name()))
	}
	add(a.log.Header.Unit != UnitBytes, noReads+", so the number of reads is unknown")
	add(a.textless > 0, "the source lacks the text of "+units.Count(a.textless, "chunk")+", so no text is checked")
	add(a.uncounted > 0, "the source lacks the token count of "+units.Count(a.uncounted, "chunk")+
		": labels and findings take each for one token")
	add(a.log.End != nil && a.log.End.Masking != nil, maskingRemark)
	add(a.Counts.MalformedEvents > 0, units.Count(a.Counts.MalformedEvents, "event")+" could not be parsed, so text may be missing")
	add(a.unrecognised(), "the events are in no dialect that tokbeat knows: they are shown as they came, and none counts as output")
}

func (a *analysis) noteWhetherUnderstood(e *Event) {
	switch wire.Kind(e.Kind) {
	case wire.Ping, wire.Remark, wire.Error: // every format has these
	case wire.Done:
		if e.isJSON {
			a.understood++
		}
	case wire.Unknown, wire.Malformed:
		if isCut := e.Seq == len(a.events) && e.Kind == KindMalformed && e.isJSON; !isCut {
			a.foreign++
		}
	default:
		a.understood++
	}
}

// unrecognised reports whether the events are in a format that no dialect reads, even if a few look like one's.
func (a *analysis) unrecognised() bool { return a.output.count == 0 && a.foreign > a.understood }

// walkWindow gathers the gaps of the whole output, and the arrivals of the decode window.
func (a *analysis) walkWindow() {
	gaps := make([]float64, 0, a.output.count)
	a.arrivals = make([]diagnose.Arrival, 0, a.output.count)
	wholeCalls := a.log.wholeCallEvents()
	counted := 0 // reads whose bytes belong to an arrival already
	for i := range a.events {
		e := &a.events[i]
		count, estimated := a.tokensOf(e)
		if count > 1 {
			a.Counts.MultiTokenEvents++
		}
		if e.HasGap {
			gaps = append(gaps, units.Ms(e.Gap))
		}
		if !a.inWindow(e) {
			continue
		}
		if len(a.arrivals) == 0 || a.arrivals[len(a.arrivals)-1].At != units.Ms(e.At) {
			a.arrivals = append(a.arrivals, diagnose.Arrival{At: units.Ms(e.At), Event: e.Seq, Channel: e.Kind, WholeCalls: true})
		}
		arrival := &a.arrivals[len(a.arrivals)-1]
		arrival.Events++
		arrival.Tokens += count
		arrival.WholeCalls = arrival.WholeCalls && e.Kind == KindTool && wholeCalls[e.Seq]
		for ; counted < e.Read; counted++ {
			arrival.Bytes += a.log.Header.Unit.wireSize(a.log.Reads[counted])
			arrival.Lag = max(arrival.Lag, units.Ms(a.log.Reads[counted].Lag))
		}
		a.ITL.Estimated = a.ITL.Estimated || estimated && count > 1
	}
	a.Gaps = Summarise(gaps)
}
