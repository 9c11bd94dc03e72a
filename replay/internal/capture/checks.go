package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tokbeat/probe"
)

const printAdvice = "print each chunk with JSON.stringify, or with console.dir(chunk, {depth: null})"

var (
	errAllClipped = errors.New("this event and all the others are clipped or not valid JSON; " +
		"copy the lines at their full length")
	errAbridged = errors.New("the text is not in the file, as Node has printed [Object] in its place; " + printAdvice)

	errNotEvents = fmt.Errorf("%w: it has objects, but in no known API, and no field of theirs reads as a model's "+
		"chunks.\nIf one does, name it with --text-field. If each line is one chunk of plain text, pass --lines",
		ErrNoStream)
	errNotEventsAtFirst = fmt.Errorf("%w: it has objects, but in no known API, and no field of the first ones reads "+
		"as a model's chunks.\nIf a field of the later ones does, name it with --text-field", ErrNoStream)
)

// checkEntries returns remarks on what was skipped or damaged, and fails if nothing else is left.
func (c *logCollector) checkEntries(entries []*entry) (remarks []string, err error) {
	var clipped, abridged tally
	whole, dotted, hasNamedTime := 0, 0, false
	for _, e := range entries {
		switch {
		case e.isSkipped():
			c.skipped.add(e.line)
		case e.hasMessage() && e.kind != rawBytes && e.startsObject() && !e.isWhole:
			clipped.add(e.line)
		case e.hasMessage() && e.text != probe.DoneMessage:
			whole, hasNamedTime = whole+1, hasNamedTime || e.hasNamedTime
			if !e.isAbridged || !e.isKnown && !e.isPart {
				continue
			}
			if hasOutput, _ := probe.MessageContent(e.text); !hasOutput && e.isPrinted {
				abridged.add(e.line)
			} else if !hasOutput {
				dotted++
			}
		}
	}
	switch field := c.scanner.TimeField; {
	case whole == 0 && clipped.count > 1:
		return nil, LineError{clipped.firstLine, errAllClipped}
	case abridged.count > whole/2:
		return nil, LineError{abridged.firstLine, errAbridged}
	case dotted > whole/2:
		return nil, errors.New("the text is not in the file, as most events have dots in its place")
	case whole > 0 && field != "" && !hasNamedTime:
		return nil, fmt.Errorf("no event has a time in the field %q that --time-field names", field)
	}
	if clipped.count > 0 {
		remarks = append(remarks, clipped.describe("event", "clipped or not valid JSON")+": their text is missing")
	}
	if abridged.count > 0 {
		remarks = append(remarks, abridged.describe("event", "with [Object] in place of a part")+": "+printAdvice)
	}
	if c.skipped.count > 0 {
		remarks = append(remarks, "skipped "+c.skipped.describe("line", "with no event"))
	}
	if c.hasInvalidUTF8 {
		remarks = append(remarks, invalidUTF8Remark)
	}
	return remarks, nil
}

const invalidUTF8Remark = "the file is not valid UTF-8, so some characters are lost: save it as UTF-8"

// fewLines are as many as a report of a fault has around what it quotes.
const fewLines = 20

// checkIsStream tells streams from a file that merely has some JSON, or the word "data:".
func (c *logCollector) checkIsStream(streams []*loggedStream) error {
	const maxTried = 20
	isCertain := func(e *entry) bool {
		return e.kind == statusLine || e.isKnown && e.kind != rawBytes && !e.isDone() && !e.mayBeWhole
	}
	// In a long log, a few objects may look like a dialect's by chance. A stream there has something to show.
	hasCertain := func(s *loggedStream) bool {
		return slices.ContainsFunc(s.entries, isCertain) && (c.skipped.count <= fewLines || s.showsSomething())
	}
	switch {
	case c.isAgentLog && !slices.ContainsFunc(streams, (*loggedStream).hasModelsEvents):
		return errAgentLog
	case slices.ContainsFunc(streams, hasCertain):
		return nil
	case c.droppedObjects == 0 && slices.ContainsFunc(streams[:min(len(streams), maxTried)], c.looksLikeStream):
		return nil
	case len(streams) == 0 || len(streams) == 1 && streams[0].messages < 2:
		return errNoKnownFormat
	}
	return c.notEventsError()
}

func (c *logCollector) notEventsError() error {
	switch field := c.scanner.TextField; {
	case field != "":
		return fmt.Errorf("%w: no object has the field %q that --text-field names", ErrNoStream, field)
	case c.isAgentLog:
		return errAgentLog
	case c.droppedObjects > 0:
		return errNotEventsAtFirst
	}
	return errNotEvents
}

// looksLikeStream judges a stream that has no event of a known dialect, by its start.
func (c *logCollector) looksLikeStream(stream *loggedStream) bool {
	alone := 0
	for _, e := range stream.entries {
		if e.isAlone && e.hasMessage() && e.text != "" {
			alone++
		}
	}
	isSSE := alone > 1 && (alone >= c.skipped.count || stream.firstMessage().startsObject())
	if isSSE || stream.id != "" && stream.messages >= minMessagesPerID {
		return true
	}
	report := stream.reportOnStart()
	var texts []string
	for i := range report.Counts.Events {
		if event := report.Event(i); event.IsOutput() {
			texts = append(texts, event.Text)
		}
	}
	isInDialect := report.Dialect != "unknown" && !stream.firstMessage().mayBeWhole && len(texts) > 0
	// After a logger's words, an error with no stream around it may be that of any part of the program.
	isOnlyError := report.Counts.Events == 1 && report.Event(0).Kind == probe.KindError &&
		(atMostTime(stream.firstMessage().prefix) || c.skipped.count == 0)
	return isInDialect || report.Counts.ToolCalls > 0 || looksLikeChunks(texts, stream.firstMessage().hasTime()) ||
		isOnlyError && c.skipped.count <= fewLines
}

// hasModelsEvents reports whether the stream has output in a known dialect, or is a body of SSE and so no agent's own.
func (s *loggedStream) hasModelsEvents() bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool {
		if e.kind != bareJSON {
			return e.hasMessage()
		}
		hasOutput, _ := probe.MessageContent(e.text)
		return hasOutput
	})
}

// showsSomething reports whether the stream has a response, output, an error or a finish.
func (s *loggedStream) showsSomething() bool {
	if s.startsWithStatus() || slices.ContainsFunc(s.entries, (*entry).hasOutput) {
		return true
	}
	report := s.reportOnStart()
	return report.Counts.OutputEvents > 0 || report.Ending.Kind == probe.Failed || report.Ending.Finish != ""
}

// judgedEntries at a stream's start show whether it is one.
const judgedEntries = 300

// reportOnStart analyses the stream's first entries, without their times.
func (s *loggedStream) reportOnStart() *probe.Report {
	start := loggedStream{entries: s.entries[:min(len(s.entries), judgedEntries)], messages: s.messages}
	return probe.Inspect(start.trace(untimed(""))).Report()
}

// looksLikeChunks tells the pieces of one running text from a log's messages or a list's labels, which stand alone.
// Pieces often have the space between two words. Without spaces, as in JSON and in Chinese, they are very short.
// Short words alone could be labels, unless each has a time.
func looksLikeChunks(texts []string, areTimed bool) bool {
	const maxShortRunes = 4
	spaced := countWhere(texts, func(text string) bool { return text != strings.Trim(text, " ") })
	short := countWhere(texts, func(text string) bool { return utf8.RuneCountInString(text) <= maxShortRunes })
	numbers := countWhere(texts, func(text string) bool { return text != "" && numberLength(text) == len(text) })
	noWords := countWhere(texts, func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsPunct(r) })
	})
	n := len(texts)
	areUnspaced := isMost(short, n) && (areTimed || 4*noWords >= n)
	if n > 1 && !isJSON(texts[0]) && strings.HasPrefix(texts[0]+texts[1], `{"`) {
		return true // They are the pieces of one object, as a tool's arguments are.
	}
	return areVaried(texts, 4) && !isMost(numbers, n) && (4*spaced >= n || areUnspaced)
}

// areVaried reports whether at least one text in so many differs from all the others before it.
func areVaried(texts []string, oneIn int) bool {
	const enough = 20
	distinct := len(slices.Compact(slices.Sorted(slices.Values(texts))))
	return distinct >= max(2, min(len(texts)/oneIn, enough))
}
