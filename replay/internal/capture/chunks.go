package capture

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// kindMeta is the kind of an event that carries no text.
const kindMeta = "meta"

const noTextRemark = "the file has no text, so each time is taken for one chunk, and the tokens are not counted"

// A chunkList gathers the chunks of a file that has no JSON around them, and makes traces of events from them.
type chunkList struct {
	streams []*loggedStream
	byName  map[string]*loggedStream
	items   map[*entry]*probe.Item // of the chunks that are more than an answer's text
	count   int
	skipped tally
}

// add adds a chunk to the stream of that name.
func (l *chunkList) add(name string, line int, time timestamp, text string) (*entry, error) {
	if l.count++; l.count > maxLogEvents {
		return nil, LineError{line, errEventCount}
	}
	if l.byName == nil {
		l.byName, l.items = map[string]*loggedStream{}, map[*entry]*probe.Item{}
	}
	stream := l.byName[name]
	if stream == nil {
		stream = &loggedStream{}
		l.byName[name], l.streams = stream, append(l.streams, stream)
	}
	e := &entry{kind: plainChunk, line: line, time: time, text: text}
	stream.entries, stream.messages = append(stream.entries, e), stream.messages+1
	return e, nil
}

// addOmission notes that lines were cut out of the only stream.
func (l *chunkList) addOmission(line int) {
	l.streams[0].entries = append(l.streams[0].entries, &entry{kind: omission, line: line})
}

// traces starts each stream's remarks with what was recognised.
func (l *chunkList) traces(recognised string, options Options) (traces []probe.Trace, err error) {
	if len(l.streams) == 1 {
		if l.streams, err = splitByTag(l.streams[0].entries, options, asOneStream); err != nil {
			return nil, err
		}
	}
	timing, err := assignTimes(l.streams, options)
	if err != nil {
		return nil, err
	}
	if slices.Equal(timing.remarks, []string{noTimesRemark}) {
		timing.remarks = []string{"the file has no times: it gives text, counts and labels, but no timing"}
	}
	for _, stream := range l.streams {
		trace := probe.Trace{Header: stream.header(timing)}
		remarks := slices.Concat([]string{recognised}, timing.remarks, stream.untimedRemarks())
		hasText := slices.ContainsFunc(stream.entries, func(e *entry) bool { return e.text != "" })
		if !hasText && timing.clock == probe.ClockNone && len(l.items) == 0 {
			return nil, errors.New("it has no text, and its times are of no use: " + timing.remarks[0])
		} else if !hasText && len(l.items) == 0 {
			remarks = append(remarks, noTextRemark)
		}
		var soFar strings.Builder
		for i, e := range stream.entries {
			if e.kind == omission {
				continue
			}
			read := probe.Read{At: stream.timeAt(i), Data: e.text, Item: l.items[e]}
			isNoChunk := e.text == "" || isMissingText(e.text, i, len(stream.entries)) || isCopy(e.text, &soFar)
			if read.Item == nil && hasText && isNoChunk {
				read.Item = &probe.Item{Kind: kindMeta}
			} else {
				soFar.WriteString(e.text)
			}
			trace.Reads = append(trace.Reads, read)
		}
		if untimed := slices.IndexFunc(stream.entries, (*entry).hasTime); untimed > 0 && stream.times != nil {
			trace.Header.UntimedReads = untimed
			remarks = append(remarks, "the file has no time for the first "+units.Count(untimed, "event"))
		}
		if l.skipped.count > 0 {
			remarks = append(remarks, "skipped "+l.skipped.describe("line", "with no chunk"))
		}
		if slices.ContainsFunc(stream.entries, func(e *entry) bool { return !utf8.ValidString(e.text) }) {
			remarks = append(remarks, invalidUTF8Remark)
		}
		trace.Header.Unit, trace.Header.Remarks = probe.UnitEvent, remarks
		stream.noteOmissions(&trace.Header)
		trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
		traces = append(traces, trace)
	}
	return traces, nil
}

func asOneStream(entries []*entry) []*loggedStream {
	stream := &loggedStream{entries: entries}
	for _, e := range entries {
		if e.hasMessage() {
			stream.messages++
		}
	}
	return []*loggedStream{stream}
}

// isCopy reports whether a text is all the chunks before it, as a program prints the reply when it has it whole.
func isCopy(text string, soFar *strings.Builder) bool {
	const shortest = 16 // Less can come again by chance.
	return len(text) >= shortest && strings.TrimSpace(text) == strings.TrimSpace(soFar.String())
}

// isMissingText reports whether the chunk at an index is what a program prints for an event with no text. Those open
// and close a reply, and anywhere else the word may be the model's.
func isMissingText(text string, index, count int) bool {
	const closingEvents = 2
	isAtEdge := index == 0 || index >= count-closingEvents
	return isAtEdge && slices.Contains([]string{"None", "null", "undefined"}, text)
}
