package capture

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// resolveEntries corrects the entries whose meaning only the whole file shows.
func resolveEntries(entries []*entry, options Options, ofAgent bool) []*entry {
	entries = joinDataLines(rescanLiterals(entries, options))
	skipWholeCopies(entries, ofAgent)
	resolveParts(entries)
	markUnrelatedJSON(entries, ofAgent)
	findTimes(entries)
	takeTimesFromLinesBelow(entries)
	return entries
}

// findTimes leaves out the lines that are far before the first event or after the last, since it is slow.
func findTimes(entries []*entry) {
	first, last := len(entries), 0
	for i, e := range entries {
		if e.isEvent() || e.isSure() {
			first, last = min(first, i), i
		}
	}
	for i := max(0, first-nearLines); i < min(len(entries), last+1+nearLines); i++ {
		entries[i].findTime()
	}
}

// rescanLiterals reads quoted strings as lines, unless one has a line end, which shows that they are whole reads.
func rescanLiterals(entries []*entry, options Options) (rescanned []*entry) {
	isLiteral := func(e *entry) bool { return e.kind == rawBytes }
	isRead := func(e *entry) bool { return isLiteral(e) && strings.Contains(e.text, "\n") }
	if !slices.ContainsFunc(entries, isLiteral) || slices.ContainsFunc(entries, isRead) {
		return entries
	}
	scanner := lineScanner{Options: options}
	for _, e := range entries {
		if !isLiteral(e) {
			rescanned = append(rescanned, e)
			continue
		}
		for _, inner := range scanner.scan(e.text) {
			if inner.line = e.line; !inner.hasNamedTime {
				inner.prefix = e.prefix
			}
			rescanned = append(rescanned, &inner)
		}
	}
	return rescanned
}

// resolveParts completes the bare deltas, unless they have only content and so may be any program's own events.
// If the log has whole events with text too, all the parts only repeat those.
func resolveParts(entries []*entry) {
	isOpenAIs := func(e *entry) bool { return e.isBareDelta && (e.isPrinted || e.get("@keys.#").Int() > 1) }
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.isPart || isOpenAIs(e) }) {
		return
	}
	isRepeated := slices.ContainsFunc(entries, func(e *entry) bool { return e.isKnown && !e.isPart && e.hasOutput() })
	hasOriginals := slices.ContainsFunc(entries, func(e *entry) bool { return e.isPart && !e.isRepeat })
	for _, e := range entries {
		if isRepeated && (e.isPart || e.isBareDelta) || e.isRepeat && hasOriginals {
			e.kind = prose
		} else if e.isBareDelta {
			e.text, e.isPart = `{"choices":[{"delta":`+e.text+`}]}`, true
		}
	}
}

// joinDataLines joins the data lines of one event, and leaves apart events whose blank line was lost.
func joinDataLines(entries []*entry) []*entry {
	isPartial := func(e *entry) bool {
		return e.kind == sseData && e.text != probe.DoneMessage && !e.isWhole
	}
	joined := entries[:0]
	for i := 0; i < len(entries); i++ {
		e, end := entries[i], i+1
		if end < len(entries) && entries[end].kind == sseData && isPartial(e) {
			parts := []string{e.text}
			for ; end < len(entries) && isPartial(entries[end]); end++ {
				parts = append(parts, entries[end].text)
			}
			if text := strings.Join(parts, "\n"); isJSON(text) {
				e.text, e.prefix = gjson.Get(text, "@ugly").Raw, entries[end-1].prefix
				e.isWhole, e.isKnown = true, probe.IsKnownMessage(e.text)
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
func takeTimesFromLinesBelow(entries []*entry) {
	isOnlyTime := func(i int) bool {
		return i >= 0 && i < len(entries) && entries[i].kind == blank && entries[i].time.exists()
	}
	if isOnlyTime(slices.IndexFunc(entries, (*entry).hasMessage) - 1) {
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

// markUnrelatedJSON turns into prose the objects that are no part of a stream. Those are a request's body; in a log of
// SSE, any bare object but the stream's own error; and beside a dialect's events, those that were logged otherwise,
// as all of an agent's own records are.
func markUnrelatedJSON(entries []*entry, ofAgent bool) {
	isKnown := func(e *entry) bool { return e.hasMessage() && (e.isKnown || e.isPart) && !e.isDone() }
	hasKnown := slices.ContainsFunc(entries, isKnown)
	hasSSE := slices.ContainsFunc(entries, func(e *entry) bool {
		isSSE := e.kind == sseData && e.startsObject() || e.kind == rawBytes
		return isSSE && (e.isSure() || !hasKnown)
	})
	nextEvent := &entry{}
	for _, e := range slices.Backward(entries) {
		if e.kind == sseData && e.isSure() || !hasSSE && isKnown(e) {
			nextEvent = e
		}
		if e.kind != bareJSON || !hasSSE && isKnown(e) {
			continue
		}
		isRequest, isError := e.get("messages").IsArray() || e.get("stream").IsBool(), e.get("error").Exists()
		if isRequest || hasSSE && !isError || isError && isUnrelatedError(e, nextEvent) || ofAgent && hasKnown {
			e.kind = prose
		}
	}
	var lastEvent *entry
	for _, e := range entries {
		if isKnown(e) {
			lastEvent = e
		} else if hasKnown && e.hasMessage() && !e.isSure() && e.kind != rawBytes && !e.get("error").Exists() {
			if lastEvent == nil || lastEvent.isWrapped || !slices.Equal(prefixWords(e), prefixWords(lastEvent)) {
				e.kind = prose
			}
		}
	}
}

func prefixWords(e *entry) []string {
	return strings.FieldsFunc(e.prefix, func(r rune) bool { return !unicode.IsLetter(r) })
}

// isUnrelatedError reports whether an error was logged by some other part of the program. The words in front of such
// an error differ from those in front of the stream's events, and the stream goes on after it.
func isUnrelatedError(e, nextEvent *entry) bool {
	streamGoesOn := nextEvent.hasMessage() && nextEvent.text != probe.DoneMessage
	return streamGoesOn && !atMostTime(e.prefix) && !slices.Equal(prefixWords(e), prefixWords(nextEvent))
}
