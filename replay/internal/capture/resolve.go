package capture

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// resolveEntries corrects the entries whose meaning only the whole file shows.
func resolveEntries(entries []entry) []entry {
	rescanLiterals(entries)
	entries = joinDataLines(entries)
	takeTimesFromLinesBelow(entries)
	markUnrelatedJSON(entries)
	return entries
}

// rescanLiterals reads Python literals as lines, unless one has a line end, which shows that they are whole reads.
func rescanLiterals(entries []entry) {
	isRead := func(e entry) bool { return e.kind == rawBytes && strings.Contains(e.text, "\n") }
	if slices.ContainsFunc(entries, isRead) {
		return
	}
	for i, e := range entries {
		if e.kind == rawBytes {
			entries[i] = scanLine(e.text)
			entries[i].line, entries[i].time = e.line, e.time
		}
	}
}

// joinDataLines joins the data lines of one event, and leaves apart events whose blank line was lost.
func joinDataLines(entries []entry) []entry {
	isPartial := func(e entry) bool {
		return e.kind == sseData && e.text != probe.DoneMessage && (!e.startsObject() || !json.Valid([]byte(e.text)))
	}
	joined := entries[:0]
	for i := 0; i < len(entries); i++ {
		e, end := entries[i], i+1
		if end < len(entries) && entries[end].kind == sseData && isPartial(e) {
			parts := []string{e.text}
			for ; end < len(entries) && isPartial(entries[end]); end++ {
				parts = append(parts, entries[end].text)
			}
			if text := strings.Join(parts, "\n"); json.Valid([]byte(text)) {
				e.text, e.time = gjson.Get(text, "@ugly").Raw, entries[end-1].time
			} else { // Each line is a clipped event of its own.
				joined, e = append(joined, entries[i:end-1]...), entries[end-1]
			}
		}
		joined, i = append(joined, e), end-1
	}
	return joined
}

// takeTimesFromLinesBelow gives each message the time on the next line, if that is where every one of them has it.
// A browser's rows look like that when they are pasted with their last column wrapped.
func takeTimesFromLinesBelow(entries []entry) {
	isOnlyTime := func(i int) bool {
		return i >= 0 && i < len(entries) && entries[i].kind == blank && entries[i].time.exists()
	}
	if isOnlyTime(slices.IndexFunc(entries, entry.hasMessage) - 1) {
		return // The times stand above their events.
	}
	for i, e := range entries {
		if e.hasMessage() && (e.time.isSurelyTime() || !isOnlyTime(i+1)) {
			return
		}
	}
	for i, e := range entries {
		if e.hasMessage() {
			entries[i].time, entries[i+1].time = entries[i+1].time, timestamp{}
		}
	}
}

// markUnrelatedJSON turns into prose the objects that are no part of a stream: a request's body and, in a log of SSE,
// any bare object but the stream's own error.
func markUnrelatedJSON(entries []entry) {
	hasSSE := slices.ContainsFunc(entries, func(e entry) bool {
		return e.kind == rawBytes || e.kind == sseData && e.startsObject()
	})
	var nextEvent entry
	for i, e := range slices.Backward(entries) {
		if e.kind == sseData {
			nextEvent = e
		}
		if e.kind != bareJSON {
			continue
		}
		isRequest := e.get("messages").IsArray() || e.get("stream").IsBool()
		if isRequest || hasSSE && (!e.get("error").Exists() || isUnrelatedError(e, nextEvent)) {
			entries[i].kind = prose
		}
	}
}

// isUnrelatedError reports whether an error was logged by some other part of the program. The words in front of such
// an error differ from those in front of the stream's events, and the stream goes on after it.
func isUnrelatedError(e, nextEvent entry) bool {
	words := func(e entry) []string {
		return strings.FieldsFunc(e.prefix, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	streamGoesOn := nextEvent.hasMessage() && nextEvent.text != probe.DoneMessage
	return streamGoesOn && !atMostTime.MatchString(e.prefix) && !slices.Equal(words(e), words(nextEvent))
}
