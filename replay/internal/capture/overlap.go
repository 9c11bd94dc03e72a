package capture

import (
	"errors"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
)

const noIDAdvice = "their events carry no id to part them by; keep the lines of one request, as with grep, " +
	"or pass --interleaved no if no two replies ran at once"

var (
	errStartsInside = errors.New("a second reply starts inside the first, and " + noIDAdvice)
	errMixed        = errors.New("the lines of several replies are mixed here, and " + noIDAdvice)
)

// checkNoOverlap fails where replies seem to be interleaved and no id tells which event is whose. Splitting such a log
// gives streams that look sound and have wrong figures. Each stream has its trace at the same index.
func checkNoOverlap(streams []*loggedStream, traces []probe.Trace) error {
	interruptedAt := 0 // the first line at which a reply opened while another was open
	for i, stream := range streams {
		if line := stream.findSecondReply(); line > 0 {
			return LineError{line, errMixed}
		}
		if i == 0 || areDistinct(streams[i-1], stream) {
			continue
		}
		previous := streams[i-1]
		interrupts := stream.hasOpener && !previous.hasTerminator
		if interrupts && interruptedAt == 0 {
			interruptedAt = stream.firstMessage().line
		}
		// A reply that interrupts another may be a retry. It is taken for one only if it is seen to end, and has no
		// more chunks than its server counted tokens.
		neverEnds := previous.hasOpener && !stream.hasTerminator && i == len(streams)-1
		hasFailed := previous.message(previous.messages - 1).isError() // Nothing of it is then still to come.
		isInside := interrupts && !hasFailed && (neverEnds || hasSurplusChunks(traces[i]))

		isSubstantial := stream.messages > 1 || stream.hasTerminator || stream.finishReasons > 0
		isRest := !stream.hasOpener && isSubstantial && stream.continues(previous, traces[i], traces[i-1])
		switch {
		case interruptedAt > 0 && (isInside || isRest):
			return LineError{interruptedAt, errStartsInside}
		case isRest:
			return LineError{stream.firstMessage().line, errMixed}
		}
	}
	return nil
}

// areDistinct reports whether a status line, tags or ids show two streams to be different replies. If the first's id
// keeps changing, a few messages with one id show nothing: they may be its own last ones.
func areDistinct(a, b *loggedStream) bool {
	return b.startsWithStatus() || a.tag != b.tag || a.id != b.id && (a.id != "" || b.messages > minMessagesPerID+1)
}

// continues reports whether the stream is the rest of a reply whose start was given to the previous stream.
func (s *loggedStream) continues(previous *loggedStream, trace, previousTrace probe.Trace) bool {
	first := s.firstMessage()
	if first.hasRole() {
		if !s.message(1).hasRole() {
			return false // The role is its own start, since this server does not put one in every message.
		}
	} else if previous.firstMessage().hasRole() && first.get("choices.0").Exists() {
		return true // This server starts a reply with a role, and the stream lacks one.
	}
	if previous.hasOpener {
		return first.get("type").Exists() // It is in the same dialect, and lacks an opener.
	}
	earlier, later := probe.Inspect(previousTrace).Report(), probe.Inspect(trace).Report()
	if earlierSurplus, known := surplusChunks(earlier); known {
		laterSurplus, _ := surplusChunks(later)
		return earlierSurplus > 0 && laterSurplus <= 0
	}
	// With no counts, the signs are that it is much the shorter, and either has no text or follows at once.
	if 2*later.Counts.OutputEvents >= earlier.Counts.OutputEvents {
		return false
	}
	return later.Counts.OutputEvents == 0 && s.finishReasons > 0 || s.followsAtOnce(previous)
}

// followsAtOnce reports whether the stream starts too soon after the previous one to have been requested after it.
func (s *loggedStream) followsAtOnce(previous *loggedStream) bool {
	if s.times == nil || previous.times == nil {
		return false
	}
	const maxMeanGaps = 2
	previousEnd := slices.Max(previous.times)
	span := previousEnd - previous.times[0]
	wait := s.zero + s.times[0] - previous.zero - previousEnd
	return wait.Abs() <= maxMeanGaps*span/time.Duration(previous.messages)
}

// surplusChunks returns how many more chunks a stream has than its server counted tokens. A chunk is at least one
// token, so a surplus belongs to another reply.
func surplusChunks(report *probe.Report) (chunks int, known bool) {
	if count := report.Tokens.Output; count.Known && !count.Estimated {
		return report.Counts.OutputEvents - int(count.Value), true
	}
	return 0, false
}

func hasSurplusChunks(trace probe.Trace) bool {
	chunks, _ := surplusChunks(probe.Inspect(trace).Report())
	return chunks > 0
}

// findSecondReply returns the line that shows the stream to hold more than one reply, or 0 if none does. There it ends
// for the second time, or its sequence numbers have gone back too often.
func (s *loggedStream) findSecondReply() (line int) {
	const maxFalls = 2 // A stream that was resumed repeats some events.
	var lastNumber int64
	var lastText string
	messages, identicalPairs, dones, falls := 0, 0, 0, 0
	for _, e := range s.entries {
		if !e.hasMessage() {
			continue
		}
		if messages++; e.text == lastText && messages%2 == 0 {
			identicalPairs++
		}
		lastText = e.text
		if e.isDone() {
			dones++
		} else if strings.Contains(e.text, `"sequence_number"`) {
			number := e.get("sequence_number").Int()
			if number < lastNumber {
				falls++
			}
			lastNumber = number
		}
		isLoggedTwice := 2*identicalPairs == messages // A logger with two handlers prints each line twice.
		if dones > 1 && s.finishReasons == dones && !isLoggedTwice || falls > maxFalls {
			return e.line
		}
	}
	return 0
}
