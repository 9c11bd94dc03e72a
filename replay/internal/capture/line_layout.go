package capture

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
	"tokbeat/replay/internal/printed"
)

// sampledLines of a file's start decide what its lines or rows hold.
const sampledLines = 500

// minPlainLines is the fewest lines that show a layout.
const minPlainLines = 3

// onlyTime matches a line that has one time and nothing else.
var onlyTime = regexp.MustCompile(`^[\s>\[(+"']*(?:` + numeral + `\s?(?:` + unitSuffix + `)?|` +
	`(?:\d{4}[-/]\d\d[-/]\d\d[T _]+)?\d+:\d+(?::\d+)?(?:[.,:]\d+)?\s?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d)?)[\s\]),;"']*$`)

// A lineLayout describes a file with one chunk of plain text a line. Its lines start and end with the same words, apart
// from their numbers, and those words hold a time. The rest of each line is the text, which may be quoted.
type lineLayout struct {
	prefix, suffix string // the shapes of those words
	isTimed        bool
	isQuoted       bool
	hasText        bool
	isPadded       bool // Every line ends with blank space, which is then no part of the text.
	isDoubleSpaced bool // Empty lines are then no part of the text.
}

// findLineLayout reports whether the file is plainly such lines, or the user has said that it is.
func findLineLayout(start string, options Options) (layout lineLayout, isPlain bool) {
	lines, emptyLines := sampleLines(start)
	if areSSELines(lines) {
		return layout, false
	}
	layout = lineLayout{isPadded: isPadded(lines), isDoubleSpaced: 2*emptyLines >= len(lines)}
	for i, line := range lines {
		lines[i] = layout.withoutPadding(line)
	}
	layout.prefix = commonPrefix(lines)
	layout.suffix = commonSuffix(lines, layout.prefix)
	var texts []string
	timed := 0
	for _, line := range lines {
		// The lines that fit have their numbers in the same places, so a few show whether one is a time.
		text, around, fits := layout.cut(line)
		if fits && (timed >= minPlainLines || findFinestTimestamp(around).exists()) {
			if timed++; text != "" {
				texts = append(texts, text)
			}
		}
	}
	if layout.isTimed = isMost(timed, len(lines)); !layout.isTimed {
		layout, texts = lineLayout{isDoubleSpaced: true}, slices.Clone(lines)
	}
	layout.isQuoted, layout.hasText = unquoteAll(texts), !isMost(timed-len(texts), timed)
	switch {
	case options.Lines:
		return layout, true
	case layout.hasText:
		isPlain = looksLikeChunks(texts, layout.isTimed) && (layout.isQuoted || layout.isTimed && startVariously(texts))
	default:
		isPlain = areTimesAlone(lines)
	}
	// Objects and events are for the log's reader. Here they would be skipped, or taken for text.
	hasObjects := strings.Contains(layout.prefix, "{")
	return layout, isPlain && len(lines) >= minPlainLines && !hasObjects && !hasEvents(lines)
}

// sampleLines returns the first lines that are neither empty nor a code fence.
func sampleLines(start string) (lines []string, emptyLines int) {
	for rest := start; rest != "" && len(lines) < sampledLines; {
		var line string
		if line, rest = textfile.CutLine(rest); strings.TrimSpace(line) == "" {
			emptyLines++
		} else if !strings.HasPrefix(line, "```") {
			lines = append(lines, stripEscapes(line[:min(len(line), 4*maxPrefixBytes)]))
		}
	}
	return lines, emptyLines
}

// areSSELines reports whether the lines are a body of SSE, which the log's reader takes with its names and its ending.
func areSSELines(lines []string) bool {
	var scanner lineScanner
	data := countWhere(lines, func(line string) bool {
		e := scanner.scan(line)[0]
		return e.kind == sseData && e.isAlone && strings.Contains(line, "data:")
	})
	return 3*data >= len(lines)
}

func countWhere(texts []string, isSo func(string) bool) (count int) {
	for _, text := range texts {
		if isSo(text) {
			count++
		}
	}
	return count
}

// unquoteAll undoes the quotes of each text that has them, and reports whether most do.
func unquoteAll(texts []string) (areQuoted bool) {
	quoted := 0
	for i, text := range texts {
		if value, isQuoted := unquoteWhole(text); isQuoted {
			texts[i], quoted = value, quoted+1
		}
	}
	return isMost(quoted, len(texts))
}

// startVariously tells chunks from the rest of a log's lines, which can start with spaces too: those that align a
// column, or that pad one of a few words such as INFO.
func startVariously(texts []string) bool {
	firstWords := make([]string, len(texts))
	for i, text := range texts {
		firstWords[i], _, _ = strings.Cut(strings.TrimPrefix(text, " "), " ")
	}
	isBrief := func(text string) bool { return len(strings.Fields(text)) <= 2 }
	return isMost(countWhere(texts, isBrief), len(texts)) || areVaried(firstWords, 2)
}

// areTimesAlone leaves out a column of numbers whose heading calls them something else. findTable takes any other.
func areTimesAlone(lines []string) bool {
	hasHeading := len(strings.Fields(lines[0])) == 1 && unicode.IsLetter(rune(lines[0][0])) &&
		!strings.HasSuffix(lines[0], ":")
	return !hasHeading && isMost(countWhere(lines, onlyTime.MatchString), len(lines))
}

// cut parts a line into its text and the words around that.
func (l lineLayout) cut(line string) (text, around string, fits bool) {
	rest, fits := cutShape(line, l.prefix)
	text, ends := cutSuffixShape(rest, l.suffix)
	return text, line[:len(line)-len(rest)] + " " + rest[len(text):], fits && ends
}

// isPadded tells padding from words that each end with a space: where tokens start with one, some lines have two in a
// row before their end.
func isPadded(lines []string) bool {
	hasTwoSpaces := func(line string) bool { return strings.Contains(strings.TrimSpace(line), "  ") }
	endsBare := func(line string) bool { return line == strings.TrimRight(line, " \t") }
	return !slices.ContainsFunc(lines, endsBare) && slices.ContainsFunc(lines, hasTwoSpaces)
}

func (l lineLayout) withoutPadding(line string) string {
	if l.isPadded {
		return strings.TrimRight(line, " \t")
	}
	return line
}

// isMost reports whether a part is at least two thirds of the whole.
func isMost(part, whole int) bool { return part > 0 && 3*part >= 2*whole }

func hasEvents(lines []string) bool {
	var scanner lineScanner
	for _, line := range lines {
		e := scanner.scan(line)[0]
		if e.isKnown && !e.isDone() || e.kind == statusLine || e.isAlone && e.startsObject() {
			return true
		}
	}
	return false
}

// unquoteWhole undoes the quotes of a text that is one string literal, and returns any other as it is.
func unquoteWhole(text string) (_ string, isQuoted bool) {
	if value, rest, isClosed := printed.Unquote(text); isClosed && strings.TrimSpace(rest) == "" {
		return value, true
	}
	return text, false
}

// read takes each line that fits the layout for a chunk, and with --lines every line that is not empty.
func (l lineLayout) read(file io.Reader, options Options) ([]probe.Trace, error) {
	var chunks chunkList
	var excerpt curl.Excerpt // A line of a log may have a key in it.
	var last *entry
	var between []numberedLine // since the last chunk
	lines := textfile.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := l.withoutPadding(stripEscapes(lines.Text()))
		excerpt.Add(line)
		time, text, around, isChunk := l.split(line, options.Lines)
		if isBlank := strings.TrimSpace(line) == ""; !isChunk && (!isBlank || !l.isDoubleSpaced) {
			if between = append(between, numberedLine{number: number, text: line}); len(between) > sampledLines {
				between = skipAll(between, &chunks.skipped)
			}
		}
		if !isChunk {
			continue
		}
		for _, more := range between {
			switch {
			case last != nil && isOmission(more.text):
				chunks.addOmission(more.number)
			case last != nil && l.continuesText(more.text):
				last.text += "\n" + more.text
			default:
				skipAll([]numberedLine{more}, &chunks.skipped)
			}
		}
		var err error
		if last, err = chunks.add("", number, time, text); err != nil {
			return nil, err
		}
		last.prefix, between = around, between[:0]
	}
	if skipAll(between, &chunks.skipped); lines.Err() != nil {
		return nil, lines.Err()
	}
	recognised := "each line is taken for one chunk of plain text"
	if !l.hasText {
		recognised = "each line is taken for the time of one chunk"
	}
	traces, err := chunks.traces(recognised, options)
	addRequest(traces, excerpt.String())
	return traces, err
}

// continuesText reports whether a line between two chunks is the first's. A text that is not quoted prints its own line
// ends, and what follows one within a chunk is short.
func (l lineLayout) continuesText(line string) bool {
	return l.hasText && !l.isQuoted && len(strings.Fields(line)) <= 2 && !findTimeInProse(line).exists()
}

// skipAll counts the lines as skipped, and returns their slice emptied.
func skipAll(lines []numberedLine, skipped *tally) []numberedLine {
	for _, line := range lines {
		if text := strings.TrimSpace(line.text); text != "" && !strings.HasPrefix(text, "```") {
			skipped.add(line.number)
		}
	}
	return lines[:0]
}

func (l lineLayout) split(line string, takesAny bool) (time timestamp, text, around string, isChunk bool) {
	text, around, fits := l.cut(line)
	time = findFinestTimestamp(around)
	switch isUntimed := !time.exists(); {
	case strings.TrimSpace(line) == "", l.isTimed && isUntimed && isOmission(line):
		return time, "", around, false
	case !takesAny && (!fits || l.isTimed && isUntimed):
		return time, "", around, false
	case isUntimed && !l.isQuoted:
		time, text = findTimeInProse(line[:min(len(line), maxPrefixBytes)]), line
	}
	unquoted, isQuoted := unquoteWhole(text)
	switch {
	case !l.hasText:
		return time, "", around, takesAny || text == ""
	case l.isQuoted && !isQuoted: // Some loggers quote a text only if it has a space.
		return time, text, around, takesAny || l.isTimed && !strings.Contains(text, " ")
	case !l.isQuoted && !l.isTimed:
		return time, text, around, true
	}
	return time, unquoted, around, true
}
