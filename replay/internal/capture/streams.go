package capture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A streamLog is the entries of one stream, from its first line to its last event.
type streamLog struct {
	entries  []entry
	events   int
	reply    *reply // nil until an event has given an id
	id       string // "" if it has none, or none that it keeps
	opened   bool   // by an event that only ever comes first
	ended    bool
	finishes int // events with a finish reason

	times     []time.Duration // of each entry; nil if there are none
	zero      time.Duration   // what its times count from, on the clock of the file
	started   time.Time
	borrowing []int // the lines of the events that have no time of their own
}

// splitStreams parts a log at each terminator or status line, or by id where several replies have one.
func splitStreams(entries []entry) []*streamLog {
	var logs []*streamLog
	var current *streamLog
	var finished []*streamLog // those that wait for a [DONE]
	byReply, replies := map[*reply]*streamLog{}, findReplies(entries)
	var name string
	var lead []entry // lines since the last event, which go with the next

	for i, e := range entries {
		if e.kind == eventName {
			name = e.text
		}
		isPage := e.kind == prose && current != nil && current.events == 0 && current.entries[0].kind == statusLine
		if !e.isEvent() && e.kind != statusLine && e.kind != headerLine && !isPage {
			lead = append(lead, e)
			continue
		}
		if isData(e) {
			e.name, name = cmp.Or(e.name, name), ""
		}
		r := replies[i]
		switch known := byReply[r]; {
		case known != nil && (!known.ended || !e.hasOutput() && !e.hasRole() && !e.finishes() && !isOpener(e)):
			current = known
		case e.isDone() && len(finished) > 0 && finished[len(finished)-1].overlaps(current):
			// It has no id, and another reply's event may stand between it and its own reply's last.
			current, finished = finished[len(finished)-1], finished[:len(finished)-1]
		case e.isDone() && current != nil && current.goesOn(entries, i):
			// It ends a reply of which the log has nothing else.
			lead = append(lead, entry{line: e.line, stamp: e.stamp})
			continue
		case current == nil || current.startsAnother(e, r):
			current = &streamLog{}
			logs = append(logs, current)
			if n := len(lead); n > 0 && e.stamp.shape == noStamp && e.isEvent() { // its time may stand on the line above
				current.entries = append(current.entries, lead[n-1])
			}
			lead = nil
		}
		if r != nil {
			byReply[r], current.reply, current.id = current, r, r.id
		}
		current.entries, lead = append(append(current.entries, lead...), e), lead[:0]
		if isData(e) {
			if current.events++; e.finishes() {
				if current.finishes++; current.finishes == 1 {
					finished = append(finished, current)
				}
			}
			current.ended, current.opened = current.ended || isTerminator(e), current.opened || isOpener(e)
		}
	}
	for _, log := range logs {
		if first := log.entries[0]; !first.isEvent() && first.kind != statusLine && first.stamp.shape == noStamp && len(log.entries) > 1 {
			log.entries = log.entries[1:]
		}
	}
	several := len(logs) > 1
	return slices.DeleteFunc(logs, func(l *streamLog) bool {
		isEmpty := l.events == 0 || several && l.events == 1 && l.firstEvent().isDone()
		return isEmpty && l.entries[0].kind != statusLine
	})
}

// goesOn reports whether a log's reply has more events after the entry at an index, and does not start anew.
func (l *streamLog) goesOn(entries []entry, at int) bool {
	if l.reply == nil || l.reply.last < at || l.ended {
		return false
	}
	const mostLines = 4
	next := entries[at+1 : min(at+1+mostLines, len(entries))]
	i := slices.IndexFunc(next, isData)
	return i < 0 || !next[i].hasRole() || next[i].get("id").Str != l.id || l.entries[len(l.entries)-1].hasRole()
}

func (l *streamLog) startsAnother(e entry, r *reply) bool {
	if e.kind == statusLine {
		return l.events > 0 // otherwise it follows a 100 Continue, a proxy's answer or a redirect
	}
	if !isData(e) || e.isDone() {
		return false
	}
	return l.ended || r != nil && l.reply != nil || isOpener(e) && (l.opened || slices.ContainsFunc(l.entries, isDelta))
}

// overlaps reports whether a log has a line after another's first.
func (l *streamLog) overlaps(other *streamLog) bool {
	return l.entries[len(l.entries)-1].line >= other.entries[0].line
}

// isTail knows the last lines of a chat reply whose text the file lacks, which would read as an empty answer.
func (l *streamLog) isTail() bool {
	hasMore := func(e entry) bool { return e.kind == statusLine || isData(e) && (e.hasOutput() || e.hasRole()) }
	reason := l.firstEvent().get("choices.0.finish_reason").Str
	return slices.Contains([]string{"stop", "length", "tool_calls"}, reason) && !slices.ContainsFunc(l.entries, hasMore)
}

// doneEvent is probe.DoneMessage as a read of raw bytes has it.
const doneEvent = "data: " + probe.DoneMessage + "\n\n"

func (e entry) isDone() bool { return e.text == probe.DoneMessage || e.text == doneEvent }

func isDelta(e entry) bool { return isData(e) && e.get("delta").Exists() }

func isOpener(e entry) bool {
	first, _ := probe.MessageBounds(e.text)
	return first && e.kind != rawBytes
}

// unstamped is a remark on the events whose times are borrowed, if there are any.
func (l *streamLog) unstamped() []string {
	if len(l.borrowing) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s with no time, the first at line %d: each takes that of the line before, which may bend the gaps",
		units.Count(len(l.borrowing), "event"), l.borrowing[0])}
}

func isTerminator(e entry) bool {
	if e.kind == rawBytes {
		return strings.HasSuffix(e.text, doneEvent)
	}
	_, last := probe.MessageBounds(e.text)
	return last || e.isDone()
}
