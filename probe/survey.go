package probe

import (
	"cmp"

	"tokbeat/probe/internal/wire"
)

// A survey is a stream's state with what one pass over its events finds. Every later stage reads it.
type survey struct {
	*streamState
	facts     wire.Facts        // as of the last event
	estimates [channelCount]int // the tokenizer's count of each channel's whole text

	nonComments    eventRange
	chunks         eventRange
	answerOrTool   eventRange // the chunks that are not reasoning alone
	answer         eventRange // the chunks with answer text
	text           eventRange // the chunks with answer or reasoning text
	outputOrCall   eventRange // the chunks, and the events that only name a tool
	withChoices    eventRange
	json           eventRange // the events that came as a JSON object
	emptyReasoning eventRange
	unread         unreadOutput
	terminator     *Event // nil if none has come

	knownEvents      int // those that a dialect read
	foreignEvents    int // those that no dialect could read
	malformedEvents  int
	jsonWithoutUsage int

	textlessChunks  int  // those whose text the source lacks
	uncountedChunks int  // those whose text and token count it both lacks
	chunkTokens     int  // the sum of the chunks' own counts
	hasNativeCounts bool // no chunk's count is an estimate
}

// An eventRange is the first and the last of the events that have something in common, and how many there are.
type eventRange struct {
	first, last *Event // nil if count is 0
	count       int
}

func (r *eventRange) addIf(belongs bool, e *Event) {
	if belongs {
		r.first, r.last = cmp.Or(r.first, e), e
		r.count++
	}
}

func surveyEvents(state *streamState) *survey {
	s := &survey{streamState: state, facts: state.lastFacts(), estimates: state.estimateTokens(), hasNativeCounts: true}
	for i := range state.events {
		e := &state.events[i]
		s.nonComments.addIf(e.Kind != string(wire.Remark), e)
		s.json.addIf(e.isJSON, e)
		s.outputOrCall.addIf(e.IsOutput() || e.Kind == KindTool, e)
		s.withChoices.addIf(!e.noChoices, e)
		s.emptyReasoning.addIf(e.IsEmptyReasoning, e)
		s.unread.add(e)
		s.countKnownOrForeign(e)
		if e.isJSON && e.Kind != KindUsage {
			s.jsonWithoutUsage++
		}
		switch {
		case e.IsOutput():
			s.addChunk(e)
		case e.Kind == KindDone:
			s.terminator = e
		case e.Kind == KindMalformed:
			s.malformedEvents++
		}
	}
	return s
}

func (s *survey) addChunk(e *Event) {
	s.chunks.addIf(true, e)
	s.answerOrTool.addIf(e.hasAnswerOrTool(), e)
	s.answer.addIf(e.hasChannel(answerChannel), e)
	s.text.addIf(e.hasChannel(answerChannel) || e.hasChannel(reasoningChannel), e)
	if e.Text == "" {
		s.textlessChunks++
		if e.Estimated {
			s.uncountedChunks++
		}
	}
	s.hasNativeCounts = s.hasNativeCounts && !e.Estimated
	s.chunkTokens += e.Tokens
}

func (s *survey) countKnownOrForeign(e *Event) {
	switch wire.Kind(e.Kind) {
	case wire.Ping, wire.Remark, wire.Error: // Every format has these, so they say nothing of the dialect.
	case wire.Done:
		if e.isJSON { // Formats that tokbeat does not know also end in a bare [DONE].
			s.knownEvents++
		}
	case wire.Unknown, wire.Malformed:
		if e.Seq < len(s.events) || !s.endsInsideEvent() {
			s.foreignEvents++
		}
	default:
		s.knownEvents++
	}
}

// endsInsideEvent reports whether the last event is JSON that was cut short.
func (s *survey) endsInsideEvent() bool {
	return len(s.events) > 0 && s.events[len(s.events)-1].Kind == KindMalformed && s.events[len(s.events)-1].isJSON
}

// isUnknownFormat reports whether no dialect reads the stream, even if a few of its events look like some dialect's.
func (s *survey) isUnknownFormat() bool {
	return s.chunks.count == 0 && s.foreignEvents > s.knownEvents
}

// isReadByField reports whether the text is taken from a field that was found or named, and not by a dialect.
func (s *survey) isReadByField() bool { return s.facts.Fields != wire.TextFields{} }

func (s *survey) dialect() string {
	if s.isReadByField() {
		return "unknown"
	}
	name := s.facts.Dialect
	if s.isUnknownFormat() {
		name = s.Header.Dialect
	}
	return cmp.Or(name, s.Header.Request.Dialect, "unknown")
}

// serverSaidFinished reports whether a finish reason or the dialect's terminator has come.
func (s *survey) serverSaidFinished() bool { return s.facts.Finish != "" || s.facts.Terminated }

func (s *survey) totalEstimate() int {
	return s.estimates[reasoningChannel] + s.estimates[answerChannel] + s.estimates[toolChannel]
}

// whyNoOutput is the reason for a figure that is unknown because there are no chunks.
func (s *survey) whyNoOutput() string {
	switch {
	case s.isUnknownFormat() && s.Header.TextField != "":
		return describeMissingField(s)
	case s.isUnknownFormat():
		return "the events are in no known dialect"
	case s.unread.likely.count > 0:
		return "there is only " + s.describeUnread()
	case s.End == nil:
		return "no token yet"
	}
	return "no tokens"
}

func (s *survey) counts(multiTokenEvents int) Counts {
	counts := Counts{
		Events:               len(s.events),
		OutputEvents:         s.chunks.count,
		MultiTokenEvents:     multiTokenEvents,
		EmptyReasoningEvents: s.emptyReasoning.count,
		MalformedEvents:      s.malformedEvents,
		ToolCalls:            s.facts.ToolCalls,
	}
	if s.Header.Unit == UnitBytes && s.Header.UntimedReads <= 0 { // With no times, reads cannot be told apart.
		counts.Reads = len(s.Reads)
	}
	return counts
}
