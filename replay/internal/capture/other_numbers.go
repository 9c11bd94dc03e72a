package capture

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"tokbeat/probe/textfile"
)

// This file tells a line's time from the other numbers beside it, which only the whole file can do.

const lineNumbersRemark = "the lines start with their numbers, as grep -n writes them, and those are no times"

// lineNumber matches what grep -n puts in front of a line, with or without the file's name, and between two parts.
var lineNumber = regexp.MustCompile(`^(?:([^\s:]*[A-Za-z][^\s:]*)[:-])??([1-9]\d{0,6})[:-]|^--$`)

// hasLineNumbers reports whether a file's lines start with numbers that always rise, as no clock's first field does.
// Whole milliseconds look the same if they touch the line's text, and are taken for times if the user names a unit.
func hasLineNumbers(start string, options Options) bool {
	lines, _ := sampleLines(start)
	var previous []string
	var numbered, notTimes int
	for _, line := range lines {
		match := lineNumber.FindStringSubmatch(line)
		if match == nil || match[2] == "" {
			continue
		} else if previous != nil && match[1] == previous[1] && atoi(match[2]) <= atoi(previous[2]) {
			return false
		}
		previous, numbered = match, numbered+1
		rest := line[len(match[0]):]
		isTouching := !strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "   ") // Three spaces are an indent.
		if isTouching && options.TimeUnit == "" || findTimeInProse(rest[:min(len(rest), maxPrefixBytes)]).exists() {
			notTimes++
		}
	}
	return numbered >= minPlainLines && isMost(notTimes, len(lines))
}

func withoutLineNumbers(file io.Reader) io.Reader {
	return &lineFeeder{lines: textfile.NewScanner(file), edit: func(line string) string {
		line = stripEscapes(line)
		return line[len(lineNumber.FindString(line)):]
	}}
}

// isCounter reports whether the numbers count the chunks or the lines, and so are no times.
func isCounter(all []*series) bool {
	pairs := 0
	for _, s := range all {
		for i, stamp := range s.stamps {
			if stamp.rank() != rankWhole {
				return false
			}
			if i == 0 {
				continue
			}
			if rise := atoi(stamp.digits) - atoi(s.stamps[i-1].digits); rise != 1 && rise != s.line(i)-s.line(i-1) {
				return false
			}
			pairs++
		}
	}
	return pairs > 0
}

var (
	wordBefore = regexp.MustCompile(`\b([a-z][A-Za-z_]*)(?:[=:#] ?| )-?$`)
	wordAfter  = regexp.MustCompile(`^ ?(?:bytes|B|chars|characters|tokens)\b`)
)

// namesOtherThing takes the texts before and after a number, as in "length 91" and "79 bytes".
func namesOtherThing(before, after string) bool {
	word := wordBefore.FindStringSubmatch(before)
	return word != nil && !parseTimeName(word[1]).mentionsTime || wordAfter.MatchString(after)
}

// areOtherThings reports whether the numbers are sizes or scores by the words beside them. Decimals that keep rising
// are times whatever they are called.
func areOtherThings(s *series) bool {
	things := 0
	for _, stamp := range s.stamps {
		if stamp.isOtherThing {
			things++
		}
	}
	return isMost(things, len(s.stamps)) && (!s.stamps[0].hasSeparator || looksLikeDeltas(s.bareNumbers()))
}

// passOverConstants looks further along the lines if all of a stream's have the same time, since that may be a process
// id, a version or the request's start. A reply that came all at once has one time too, so what is surely a time gives
// way only to another of its kind.
func (s *loggedStream) passOverConstants(options Options) {
	timed := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return !e.isEvent() || !e.hasTime() })
	if len(timed) < minPlainLines {
		return
	}
	stamps := make([]timestamp, len(timed))
	for i, e := range timed {
		stamps[i] = e.time
	}
	first := stamps[0]
	isBare := !first.isClock() && first.rank() <= rankDecimal && options.TimeUnit == ""
	for stamps[0].exists() && !slices.ContainsFunc(stamps, stamps[0].differsFrom) {
		for i := range stamps {
			stamps[i] = findTimestamp(stamps[i].rest)
		}
	}
	if next := stamps[0]; isBare || next.format == first.format && (next.isClock() || next.rank() == first.rank()) {
		for i, e := range timed {
			e.time = stamps[i]
		}
	}
}

func (t timestamp) differsFrom(other timestamp) bool {
	return t.value != other.value || t.digits != other.digits
}

// contradictsLogger reports whether a logger's whole seconds show that the finer numbers after them measure something
// else, such as the time that a chunk took to handle. The stream must have its times.
func (s *series) contradictsLogger() bool {
	const tolerance = 2 * time.Second
	last := len(s.stamps) - 1
	var clock dayClock
	from := clock.unwrap(s.stamps[0].loggerClock)
	byLogger := clock.unwrap(s.stamps[last].loggerClock) - from
	byNumbers := s.stream.times[s.indexes[last]] - s.stream.times[s.indexes[0]]
	return from > 0 && s.stamps[last].loggerClock > 0 && byLogger-byNumbers > tolerance
}
