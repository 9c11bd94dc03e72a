package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe/units"
)

// A streamLog is the entries of one stream, from its first line to its last event.
type streamLog struct {
	entries []entry
	events  int
	ended   bool
	named   bool // an event has given its id
	opened  bool // by an event that only ever comes first

	times     []time.Duration // of each entry; nil if there are none
	started   time.Time
	borrowing []int // the lines of the events that have no time of their own
}

// splitStreams parts a log at each terminator or status line, or by id where several replies have one.
func splitStreams(entries []entry) []*streamLog {
	var logs []*streamLog
	var current *streamLog
	byID, ids := map[string]*streamLog{}, replyIDs(entries)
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
		switch id := ids[i]; {
		case byID[id] != nil:
			current = byID[id]
		case current == nil || current.startsAnother(e, id != ""):
			current = &streamLog{}
			logs = append(logs, current)
			if n := len(lead); n > 0 && e.stamp.shape == noStamp && e.isEvent() { // its time may stand on the line above
				current.entries = append(current.entries, lead[n-1])
			}
			lead = nil
		}
		if ids[i] != "" {
			byID[ids[i]], current.named = current, true
		}
		current.entries, lead = append(append(current.entries, lead...), e), lead[:0]
		if isData(e) {
			current.events++
			current.ended, current.opened = current.ended || isTerminator(e), current.opened || isOpener(e)
		}
	}
	for _, log := range logs {
		if first := log.entries[0]; !first.isEvent() && first.kind != statusLine && first.stamp.shape == noStamp && len(log.entries) > 1 {
			log.entries = log.entries[1:]
		}
	}
	return slices.DeleteFunc(logs, func(l *streamLog) bool { return l.events == 0 && l.entries[0].kind != statusLine })
}

func (l *streamLog) startsAnother(e entry, hasNewID bool) bool {
	if e.kind == statusLine {
		return l.events > 0 // otherwise it follows a 100 Continue, a proxy's answer or a redirect
	}
	return isData(e) && e.text != "[DONE]" && (l.ended || hasNewID && l.named || l.opened && isOpener(e))
}

func isOpener(e entry) bool {
	return e.kind != rawBytes && slices.Contains([]string{"message_start", "message-start", "response.created"}, gjson.Get(e.text, "type").Str)
}

// checkApart fails if a reply broke off where another opened, and then events came that nothing had opened.
func checkApart(logs []*streamLog) error {
	broken := 0
	for i, log := range logs {
		if broken > 0 && !log.opened {
			return LineError{broken, errors.New("a second reply starts inside the first, and their events carry no id to part them by; keep the lines of one request, as with grep")}
		}
		if broken == 0 && log.opened && !log.ended && i+1 < len(logs) && logs[i+1].opened {
			broken = logs[i+1].entries[0].line
		}
	}
	return nil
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
		return strings.HasSuffix(e.text, "data: [DONE]\n\n")
	}
	last := []string{"message_stop", "message-end", "response.completed", "response.incomplete", "response.failed"}
	return e.text == "[DONE]" || gjson.Get(e.text, "done").Type == gjson.True || slices.Contains(last, gjson.Get(e.text, "type").Str)
}

// replyIDs gives the id of each entry's reply, unless ids change so often that they must name events.
func replyIDs(entries []entry) map[int]string {
	const eventsPerReply = 3
	ids, counts := map[int]string{}, map[string]int{}
	for i, e := range entries {
		if !isData(e) || e.kind == rawBytes {
			continue
		}
		id := gjson.Get(e.text, "responseId").Str
		if gjson.Get(e.text, "choices.0").Exists() {
			id = gjson.Get(e.text, "id").Str
		}
		if id != "" {
			ids[i] = id
			counts[id]++
		}
	}
	for _, count := range counts {
		if count < eventsPerReply {
			return nil
		}
	}
	return ids
}
