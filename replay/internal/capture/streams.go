package capture

import (
	"cmp"
	"slices"
	"time"

	"tokbeat/probe"
)

// A loggedStream is one stream's entries in a log, from its first line to its last event.
type loggedStream struct {
	entries       []*entry
	tag           string // what its lines have in common, if that parted them from the others
	reply         *reply // nil until a message has given an id
	id            string // "" if it has none, or none that it keeps
	messages      int
	finishReasons int // the number of messages that have one
	hasOpener     bool
	hasTerminator bool

	// assignTimes fills in the rest.
	times        []time.Duration // of each entry; nil if there are none
	zero         time.Duration   // what its times count from, on the clock of the file
	started      time.Time
	localStart   probe.LocalStart
	untimedLines tally // the messages that have no time of their own
}

// splitStreams divides a log at each terminator or status line, and by id where replies are interleaved.
func splitStreams(entries []*entry) []*loggedStream {
	s := splitter{entries: entries, replies: findReplies(entries), byReply: map[*reply]*loggedStream{}}
	for i := range entries {
		s.take(i)
	}
	several := len(s.streams) > 1
	return slices.DeleteFunc(s.streams, func(stream *loggedStream) bool {
		isEmpty := stream.messages == 0 || several && stream.messages == 1 && stream.firstMessage().isDone()
		return isEmpty && !stream.startsWithStatus()
	})
}

// A splitter gives each entry of a log, in order, to a stream.
type splitter struct {
	entries []*entry
	replies []*reply // of each entry, or nil

	streams      []*loggedStream
	byReply      map[*reply]*loggedStream
	current      *loggedStream   // It took the last event.
	awaitingDone []*loggedStream // These have had a finish reason, and the latest is last.
	pendingName  string          // It comes from an event: line, and belongs to the next message.
	pending      []*entry        // These lines have come since the last event, and go with the next.
}

func (s *splitter) take(index int) {
	e, reply := s.entries[index], s.replies[index]
	if e.kind == eventName {
		s.pendingName = e.text
	} else if e.kind == blank && s.pendingName == "ping" {
		s.pendingName = "" // It had no data. Any other name stays, as printing may have put an empty line after each.
	}
	isErrorPage := e.kind == prose && s.current != nil && s.current.messages == 0 && s.current.startsWithStatus()
	if !e.isEvent() && e.kind != statusLine && e.kind != headerLine && !isErrorPage {
		s.pending = append(s.pending, e)
		return
	}
	if e.hasMessage() {
		e.name, s.pendingName = cmp.Or(e.name, s.pendingName), ""
	}
	switch known, last := s.byReply[reply], len(s.awaitingDone)-1; {
	case known != nil && (!known.hasTerminator || mayFollowTerminator(e)):
		s.current = known
	case e.isDone() && last >= 0 && s.awaitingDone[last].overlaps(s.current):
		// [DONE] has no id, and another reply's event may stand between it and its own reply's finish reason.
		s.current, s.awaitingDone = s.awaitingDone[last], s.awaitingDone[:last]
	case e.isDone() && s.current != nil && s.current.goesOnAfter(s.entries, index):
		// This [DONE] ends a reply of which the log has nothing else. Only its time is of use.
		s.pending = append(s.pending, &entry{line: e.line, time: e.time})
		return
	case s.current == nil || s.current.endsBefore(e, reply):
		s.startStream(e)
	}
	s.addToCurrent(e, reply)
}

// mayFollowTerminator reports whether a message, such as one with only usage, could still belong to a stream that has
// ended. Any other with that stream's id starts a new one, from a server that gives all replies the same id.
func mayFollowTerminator(e *entry) bool {
	return !e.hasOutput() && !e.hasRole() && !e.hasFinishReason() && !e.isOpener()
}

func (s *splitter) startStream(first *entry) {
	s.current = &loggedStream{}
	s.streams = append(s.streams, s.current)
	if above := timedLineAbove(s.pending); above != nil && first.isEvent() && !first.time.exists() {
		s.current.entries = append(s.current.entries, above)
	}
	s.pending = nil
}

// timedLineAbove takes the entries before an event. It returns the nearest that has a time and is no event itself, or
// nil if there is none within a few lines.
func timedLineAbove(before []*entry) *entry {
	for _, e := range slices.Backward(before[max(0, len(before)-nearLines):]) {
		if e.isEvent() {
			break
		} else if e.time.exists() {
			return e
		}
	}
	return nil
}

func (s *splitter) addToCurrent(e *entry, reply *reply) {
	stream := s.current
	if reply != nil {
		s.byReply[reply], stream.reply, stream.id = stream, reply, reply.id
	}
	stream.entries = append(append(stream.entries, s.pending...), e)
	s.pending = s.pending[:0]
	if !e.hasMessage() {
		return
	}
	stream.messages++
	if e.hasFinishReason() {
		if stream.finishReasons++; stream.finishReasons == 1 {
			s.awaitingDone = append(s.awaitingDone, stream)
		}
	}
	stream.hasTerminator = stream.hasTerminator || e.isTerminator()
	stream.hasOpener = stream.hasOpener || e.isOpener()
}

// goesOnAfter reports whether the stream's id comes again after the entry at an index, and not as a new reply's start.
func (s *loggedStream) goesOnAfter(entries []*entry, index int) bool {
	if s.reply == nil || s.reply.lastIndex < index || s.hasTerminator {
		return false
	}
	const lookAhead = 4
	next := entries[index+1 : min(index+1+lookAhead, len(entries))]
	i := slices.IndexFunc(next, (*entry).hasMessage)
	// A role marks a new start, unless the server puts one in every message.
	restarts := i >= 0 && next[i].hasRole() && next[i].get("id").Str == s.id && !s.lastEntry().hasRole()
	return !restarts
}

// endsBefore reports whether an entry starts another stream. reply is the entry's, and no open stream has it yet.
func (s *loggedStream) endsBefore(e *entry, reply *reply) bool {
	if e.kind == statusLine {
		return s.messages > 0 // Otherwise it follows a 100 Continue, a proxy's answer or a redirect.
	}
	// A gateway writes its error into whatever event it was sending, even the last.
	if !e.hasMessage() || e.isDone() || !s.lastEntry().isWhole && !s.lastEntry().isDone() && e.isError() {
		return false
	}
	// An SDK hides [DONE], and a part of an event has no id.
	restarts := e.isDecoded() && s.reply == nil && e.hasRole() && s.messages > 0 && !s.lastEntry().hasRole() &&
		!e.hasFinishReason()
	return s.hasTerminator || reply != nil && s.reply != nil || restarts ||
		e.isOpener() && (s.hasOpener || slices.ContainsFunc(s.entries, (*entry).isDelta))
}

// overlaps reports whether the stream has a line at or after another's first.
func (s *loggedStream) overlaps(other *loggedStream) bool {
	return s.lastEntry().line >= other.entries[0].line
}

// isBareEnding reports whether these are the last lines of a chat reply whose text the file lacks. They would read as
// an empty answer.
func (s *loggedStream) isBareEnding() bool {
	isMore := func(e *entry) bool {
		hasOutput, _ := probe.MessageContent(e.text)
		return e.kind == statusLine || e.hasMessage() && (hasOutput || e.hasOutput() || e.hasRole())
	}
	reason := s.firstMessage().get("choices.0.finish_reason").Str
	return slices.Contains([]string{"stop", "length", "tool_calls"}, reason) && !slices.ContainsFunc(s.entries, isMore)
}

func (s *loggedStream) startsWithStatus() bool { return s.entries[0].kind == statusLine }

func (s *loggedStream) lastEntry() *entry { return s.entries[len(s.entries)-1] }

func (s *loggedStream) firstMessage() *entry { return s.message(0) }

// message returns the stream's nth message, counted from 0, or an empty entry.
func (s *loggedStream) message(n int) *entry {
	for _, e := range s.entries {
		if e.hasMessage() {
			if n--; n < 0 {
				return e
			}
		}
	}
	return &entry{}
}
