package capture

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"tokbeat/probe/curl"
	"tokbeat/probe/units"
)

const (
	// maxLogEvents is four times the limit on one stream.
	maxLogEvents = 2_000_000
	// nearLines on each side of an event are always kept, since they may have its time or belong to its stream.
	nearLines = 3
	// Other lines are kept until they fill this much, once for objects and once for prose. The objects may be a stream
	// in no known dialect, and the prose may have times that count from the line before.
	maxOptionalBytes = 12 << 20
	entryBytes       = 200
)

var errEventCount = errors.New("the log has more events than the limit of 2,000,000; split it")

var headerField = regexp.MustCompile(`(?:^|\s)([A-Za-z][\w-]*):(?: (.*))?$`)

// A tally counts the things that stand at some lines.
type tally struct{ count, firstLine int }

func (t *tally) add(line int) {
	t.count, t.firstLine = t.count+1, min(line, cmp.Or(t.firstLine, line))
}

// describe names the first line, as in "2 events with no time, the first at line 7".
func (t tally) describe(noun, description string) string {
	return fmt.Sprintf("%s %s, the first at line %d", units.Count(t.count, noun), description, t.firstLine)
}

// A logCollector keeps the entries of a log that its streams may need, so that its other lines cost no memory.
type logCollector struct {
	scanner  lineScanner
	excerpt  *curl.Excerpt // It is given all but the events, since other lines may show the request.
	entries  []*entry
	events   int // the entries that were kept whatever their cost
	messages int

	waiting                 []entry // the latest lines that will be dropped unless an event comes
	linesToKeep             int     // after the last event
	objectBytes, proseBytes int
	inHeaders, inErrorPage  bool
	hasJudgedObjects        bool
	keepsObjects            bool // The objects in no known dialect have shown that they are a stream.
	isAgentLog              bool

	skipped        tally // checkEntries adds the prose that was kept.
	droppedObjects int
	droppedLine    int // the first line that was dropped after a message, or 0
	hasInvalidUTF8 bool
}

// addLine scans a line, and any further lines that its object takes.
func (c *logCollector) addLine(line numberedLine) error {
	c.scanner.wantsOnlyKnown = c.droppedObjects > 0 && c.linesToKeep == 0 && c.scanner.TextField == ""
	for _, e := range c.scanner.scan(line.text) {
		switch e.line = line.number; {
		case e.kind == statusLine:
			c.inHeaders, c.inErrorPage = true, true
		case e.hasMessage():
			c.inHeaders, c.inErrorPage = false, false
			c.hasInvalidUTF8 = c.hasInvalidUTF8 || e.isSure() && !utf8.ValidString(line.text)
		case e.kind == blank:
			c.inHeaders = false
		case c.inHeaders:
			if field := headerField.FindStringSubmatch(line.text); field != nil {
				e.kind, e.name, e.text = headerLine, strings.ToLower(field[1]), strings.TrimSpace(field[2])
				e.prefix = strings.TrimSuffix(line.text, field[0])
			}
		}
		c.add(e)
	}
	if c.events > maxLogEvents {
		return LineError{line.number, errEventCount}
	}
	return nil
}

func (c *logCollector) add(e entry) {
	if e.kind == prose || e.hasMessage() && !e.isSure() {
		c.excerpt.Add(e.text)
	}
	spent := &c.proseBytes
	if e.hasMessage() {
		spent = &c.objectBytes
	}
	if c.objectBytes >= maxOptionalBytes && !c.hasJudgedObjects {
		c.keepsObjects, c.hasJudgedObjects = c.otherObjectsAreAStream(), true
	}
	switch {
	case e.kind == blank && strings.TrimSpace(e.text) == "" && !c.mayEndEvent():
	case e.isSure(), c.keepsObjects && e.hasMessage():
		for _, near := range c.waiting {
			c.keep(near)
		}
		c.keep(e)
		c.waiting, c.linesToKeep, c.events = c.waiting[:0], nearLines, c.events+1
	case c.linesToKeep > 0:
		c.keep(e)
		c.linesToKeep--
	case *spent < maxOptionalBytes && (e.hasMessage() || c.messages > 0 || c.inErrorPage):
		for _, near := range c.waiting {
			*spent += c.keep(near)
		}
		c.waiting, *spent = c.waiting[:0], *spent+c.keep(e)
	default:
		if len(c.waiting) == nearLines {
			c.drop(&c.waiting[0])
			c.waiting = append(c.waiting[:0], c.waiting[1:]...)
		}
		c.waiting = append(c.waiting, e)
	}
}

// otherObjectsAreAStream judges by the first of the messages that were kept only because there was room.
func (c *logCollector) otherObjectsAreAStream() bool {
	var others loggedStream
	for _, e := range c.entries {
		if e.hasMessage() && !e.isSure() && others.messages < judgedEntries {
			e.findTime()
			others.entries, others.messages = append(others.entries, e), others.messages+1
		}
	}
	return others.messages > 0 && c.scanner.TextField == "" && c.looksLikeStream(&others)
}

// mayEndEvent reports whether an empty line here would say something: that an SSE event has no more data.
func (c *logCollector) mayEndEvent() bool {
	var last entry
	if n := len(c.waiting); n > 0 {
		last = c.waiting[n-1]
	} else if n := len(c.entries); n > 0 {
		last = *c.entries[n-1]
	}
	return last.kind == eventName || last.kind == sseData && !last.isWhole
}

// keep returns the bytes that the entry takes.
func (c *logCollector) keep(e entry) int {
	if e.kind == prose && !c.inErrorPage && len(e.text) > maxPrefixBytes {
		e.text, e.prefix = strings.Clone(e.head()), strings.Clone(e.prefix)
	}
	if e.hasMessage() {
		c.messages++
	}
	c.entries = append(c.entries, &e)
	return entryBytes + len(e.prefix) + len(e.text)
}

func (c *logCollector) drop(e *entry) {
	if e.hasMessage() {
		c.droppedObjects++
	}
	if e.hasMessage() || e.isSkipped() {
		c.skipped.add(e.line)
	}
	if c.messages > 0 {
		c.droppedLine = cmp.Or(c.droppedLine, e.line)
	}
}

// finish drops the lines that still wait for an event, and returns the entries.
func (c *logCollector) finish() []*entry {
	for i := range c.waiting {
		c.drop(&c.waiting[i])
	}
	c.waiting = nil
	return c.entries
}
