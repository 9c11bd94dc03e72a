package probe

import (
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/internal/wire"
)

// findFaults returns what is wrong with the text and the framing, which does not depend on when the events came.
func findFaults(s *survey, ending Ending) []textcheck.Fault {
	if redaction := s.Header.Redaction; redaction != nil {
		return redaction.faultsUpTo(len(s.events))
	}
	if len(s.events) == 0 || s.textlessChunks > 0 {
		return nil
	}
	faults := slices.DeleteFunc(textcheck.Check(replyToCheck(s, ending)), s.isFaultOfMasking)
	if seq := s.firstUnframed.seq; seq > 0 && hasExactBytes(s.Header) {
		const detail = "The next event follows it with no blank line."
		faults = append(faults, textcheck.Fault{ID: diagnose.Unframed, Event: seq, Detail: detail})
	}
	return faults
}

// hasExactBytes reports whether the bytes are as the server sent them. A log, or a filter in a pipe, may lose lines.
func hasExactBytes(h Header) bool {
	return h.Unit == UnitBytes && (h.Clock == ClockKernel || h.Clock == ClockRead) && h.Origin != OriginProcess
}

func replyToCheck(s *survey, ending Ending) textcheck.Reply {
	finishEvent, found := s.firstEventWhere(func(facts wire.Facts) bool { return facts.Finish != "" })
	if !found {
		finishEvent = len(s.events)
	}
	return textcheck.Reply{
		Reasoning: channelToCheck(s, reasoningChannel, "the reasoning"),
		Answer:    channelToCheck(s, answerChannel, "the answer"),
		Tool:      channelToCheck(s, toolChannel, "the tool arguments"),
		Calls:     s.callParts,
		Finish:    textcheck.Finish{Event: finishEvent, Reason: s.facts.Finish},
		Complete:  ending.Kind == Complete,
		Damaged:   s.malformedEvents > 0 || s.Header.MayLackLines,

		HasUnreadOutput: mayHaveOtherOutput(s),
		MayBeExcerpt:    !hasExactBytes(s.Header) && startsMidReply(s),
		MayBeTrimmed:    s.Header.Unit == UnitEvent,
	}
}

// mayHaveOtherOutput reports whether the server may have generated more than the text that was read.
func mayHaveOtherOutput(s *survey) bool {
	isOnlyTerminator := s.Response != nil && s.terminator != nil && s.nonComments.count == 1
	isPartlyRead := s.facts.Dialect == "" && !isOnlyTerminator || s.Header.Unit == UnitEvent || s.foreignEvents > 0
	hasOtherKinds := s.unread.possible.count > 0 || s.facts.Unstreamed.Value > 0 || len(s.serverTools) > 0
	return isPartlyRead || hasOtherKinds || s.facts.SeveralChoices
}

// startsMidReply reports whether the first event is a chunk, or repeats text that no chunk brought.
func startsMidReply(s *survey) bool {
	return s.events[0].IsOutput() || s.chunks.count == 0 && len(s.recaps) > 0 && s.recaps[0].seq == 1
}

func channelToCheck(s *survey, channel int, name string) textcheck.Channel {
	text := s.texts[channel]
	checked := textcheck.Channel{Name: name, Text: text}
	checked.Chunks = func(yield func(seq int, text string) bool) {
		for i, rest := 0, text; rest != ""; i++ {
			if size := s.events[i].textSizes[channel]; size > 0 {
				if !yield(i+1, rest[:size]) {
					return
				}
				rest = rest[size:]
			}
		}
	}
	for _, recap := range s.recaps {
		texts := [channelCount]string{recap.value.Reasoning, recap.value.Answer, recap.value.Tool}
		if texts[channel] != "" {
			checked.Recaps = append(checked.Recaps, textcheck.Recap{Event: recap.seq, Text: texts[channel]})
		}
	}
	return checked
}
