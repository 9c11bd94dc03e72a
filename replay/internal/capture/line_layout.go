package capture

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
	"tokbeat/replay/internal/printed"
)

// sampledLines of a file's start decide what its lines or rows hold.
const sampledLines = 500

// onlyTime matches a line that has one time and nothing else.
var onlyTime = regexp.MustCompile(`^[\s>\[(+"']*(?:` + numeral + `\s?(?:` + unitSuffix + `)?|` +
	`(?:\d{4}[-/]\d\d[-/]\d\d[T _]+)?\d+:\d+(?::\d+)?(?:[.,:]\d+)?\s?(?:Z|UTC|[AP]M|[+-]\d\d:?\d\d)?)[\s\]),;"']*$`)

// A lineLayout describes a file with one chunk of plain text a line. Its lines start with the same words, apart from
// their numbers, and those words hold a time. The rest of each line is the text, which may be quoted.
type lineLayout struct {
	prefix         string // the shape of those words, or "" if they hold no time
	isQuoted       bool
	hasText        bool
	isPadded       bool // Every line ends with blank space, which is then no part of the text.
	isDoubleSpaced bool // Empty lines are then no part of the text.
}

// findLineLayout reports whether the file is plainly such lines, or the user has said that it is.
func findLineLayout(start string, options Options) (layout lineLayout, isPlain bool) {
	var lines []string
	emptyLines := 0
	for rest := start; rest != "" && len(lines) < sampledLines; {
		var line string
		if line, rest = textfile.CutLine(rest); strings.TrimSpace(line) == "" {
			emptyLines++
		} else if !strings.HasPrefix(line, "```") {
			lines = append(lines, stripEscapes(line[:min(len(line), 4*maxPrefixBytes)]))
		}
	}
	layout = lineLayout{isPadded: isPadded(lines), isDoubleSpaced: 2*emptyLines >= len(lines)}
	for i, line := range lines {
		lines[i] = layout.withoutPadding(line)
	}
	layout.prefix = commonPrefix(lines)
	var texts []string
	timed, quoted, alone, brief := 0, 0, 0, 0
	count := func(n *int, isSo bool) {
		if isSo {
			*n++
		}
	}
	for _, line := range lines {
		rest, fits := cutShape(line, layout.prefix)
		if !fits || timed >= minMessagesPerID && rest == "" && !onlyTime.MatchString(line) {
			count(&timed, fits)
			continue
		}
		text, isQuoted := unquoteWhole(rest)
		count(&timed, timed >= minMessagesPerID || findFinestTimestamp(line[:len(line)-len(rest)]).exists())
		count(&quoted, isQuoted)
		count(&alone, rest == "" && onlyTime.MatchString(line))
		count(&brief, len(strings.Fields(text)) <= 2)
		if text != "" {
			texts = append(texts, text)
		}
	}
	if !isMost(timed, len(lines)) {
		return untimedLayout(lines, options)
	}
	layout.isQuoted, layout.hasText = isMost(quoted, len(texts)), !isMost(timed-len(texts), timed)
	isRunningText := layout.hasText && looksLikeChunks(texts) && (layout.isQuoted || isMost(brief, timed))
	// An event in the file would be lost among the skipped lines, or taken for text.
	isPlain = timed >= minMessagesPerID && (isRunningText || isMost(alone, len(lines))) && !hasEvents(lines)
	return layout, isPlain || options.Lines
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

// untimedLayout is findLineLayout for lines that share no time. They are plain only if each is a quoted chunk.
func untimedLayout(lines []string, options Options) (layout lineLayout, isPlain bool) {
	var texts []string
	for _, line := range lines {
		if text, isQuoted := unquoteWhole(line); isQuoted {
			texts = append(texts, text)
		}
	}
	layout = lineLayout{hasText: true, isQuoted: isMost(len(texts), len(lines)), isDoubleSpaced: true}
	return layout, options.Lines || layout.isQuoted && looksLikeChunks(texts) && !hasEvents(lines)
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

// commonPrefix returns the shape that most lines start with, without any of it that may be the start of their text.
func commonPrefix(lines []string) string {
	shapes := make([]string, len(lines))
	for i, line := range lines {
		shapes[i] = shapeOf(line[:min(len(line), maxPrefixBytes)]) + "\n"
	}
	prefix := ""
	for isLonger := true; isLonger; {
		var votes [256]int
		isLonger = false
		for _, shape := range shapes {
			if rest, agrees := strings.CutPrefix(shape, prefix); agrees && rest != "" {
				if votes[rest[0]]++; isMost(votes[rest[0]], len(lines)) {
					prefix, isLonger = prefix+rest[:1], true
					break
				}
			}
		}
	}
	prefix, isWholeLine := strings.CutSuffix(prefix, "\n")
	if !isWholeLine {
		opening := strings.TrimRight(prefix, " \t")
		if strings.HasSuffix(opening, "'") || strings.HasSuffix(opening, `"`) {
			prefix = opening[:len(opening)-1]
		}
		prefix = strings.TrimRightFunc(prefix, func(r rune) bool { return unicode.IsLetter(r) || r > unicode.MaxASCII })
	}
	// Most tokens start with a space, so blank space belongs to the prefix only if every line has it.
	for prefix = strings.TrimRight(prefix, " \t"); ; {
		blank := commonBlank(lines, prefix)
		if blank == "" || len(prefix) > maxPrefixBytes {
			return prefix
		}
		prefix += blank
	}
}

// commonBlank returns the space or the tab that follows the prefix in all the lines that go on after it, or "".
func commonBlank(lines []string, prefix string) (blank string) {
	for _, line := range lines {
		if rest, fits := cutShape(line, prefix); fits && rest != "" {
			if rest[0] != ' ' && rest[0] != '\t' || blank != "" && rest[:1] != blank {
				return ""
			}
			blank = rest[:1]
		}
	}
	return blank
}

// read takes each line that fits the layout for a chunk, and with --lines every line that is not empty.
func (l lineLayout) read(file io.Reader, options Options) ([]probe.Trace, error) {
	var chunks chunkList
	var last *entry
	var between []numberedLine // since the last chunk
	lines := textfile.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := l.withoutPadding(stripEscapes(lines.Text()))
		time, text, isChunk := l.split(line, options.Lines)
		if isBlank := strings.TrimSpace(line) == ""; !isChunk && (!isBlank || !l.isDoubleSpaced) {
			if between = append(between, numberedLine{number: number, text: line}); len(between) > sampledLines {
				between = skipAll(between, &chunks.skipped)
			}
		}
		if !isChunk {
			continue
		}
		// A text that is not quoted prints its own line ends, so untimed lines between two chunks are the first's.
		for _, more := range between {
			if last != nil && l.hasText && !l.isQuoted && !findTimeInProse(more.text).exists() {
				last.text += "\n" + more.text
			} else {
				skipAll([]numberedLine{more}, &chunks.skipped)
			}
		}
		var err error
		if last, err = chunks.add("", number, time, text); err != nil {
			return nil, err
		}
		between = between[:0]
	}
	if skipAll(between, &chunks.skipped); lines.Err() != nil {
		return nil, lines.Err()
	}
	return chunks.traces("each line is taken for one chunk of plain text", options)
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

func (l lineLayout) split(line string, takesAny bool) (time timestamp, text string, isChunk bool) {
	text, fits := cutShape(line, l.prefix)
	time = findFinestTimestamp(line[:len(line)-len(text)])
	if strings.TrimSpace(line) == "" || !takesAny && (!fits || !time.exists() && l.prefix != "") {
		return time, "", false
	} else if !time.exists() && !l.isQuoted {
		time, text = findTimeInProse(line[:min(len(line), maxPrefixBytes)]), line
	}
	unquoted, isQuoted := unquoteWhole(text)
	switch {
	case !l.hasText:
		return time, "", takesAny || text == ""
	case l.isQuoted && !isQuoted && !takesAny:
		return time, "", false
	case !l.isQuoted && l.prefix == "":
		return time, text, true
	}
	return time, unquoted, true
}
