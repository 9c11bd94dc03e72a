package capture

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A timeFormat is how a time is written.
type timeFormat uint8

const (
	noTime     timeFormat = iota
	numberTime            // 0.42, 420ms or an epoch
	timeOfDay             // 09:15:02.420
	dateTime              // 2026-01-05T09:15:02.420Z
)

// A timestamp is a time as one line writes it. What a number means is clear only from the whole file.
type timestamp struct {
	format timeFormat
	rest   string        // the text after it, which may have another
	digits string        // all of a number, with its separators; of a clock, those after the seconds
	tick   time.Duration // what the last digit is worth

	// These are for a number.
	unit         time.Duration // 0 unless it is written
	hasSeparator bool
	isOtherThing bool          // It has no unit, and a word beside it calls it something other than a time.
	loggerClock  time.Duration // of a clock in whole seconds on the same line, or 0

	// These are for a time of day or a date.
	value   time.Duration // since midnight, or since 1970
	hasHour bool
	hasZone bool
}

func (t timestamp) exists() bool { return t.format != noTime }

// isClock reports whether the time is written in hours, minutes and seconds, with or without a date.
func (t timestamp) isClock() bool { return t.format == timeOfDay || t.format == dateTime }

// isSurelyTime rules out a whole number, which could as well be an id.
func (t timestamp) isSurelyTime() bool { return t.isClock() || t.hasSeparator }

var (
	// datePattern takes only the years that a Duration since 1970 can hold.
	// It leaves out 3/4/2026, whose order of day and month is not known and changes no gap.
	datePattern = regexp.MustCompile(`((?:19|20|21)\d\d)[-/](\d\d)[-/](\d\d)|(\d\d?)[-/ ]([A-Z][a-z]{2})[-/ ](20\d\d)`)
	zonePattern = regexp.MustCompile(`^ ?(Z\b|UTC\b|([+-])(\d\d):?(\d\d))`)
	// clockPattern matches all of a series of numbers with colons between them, so that no part passes for the whole.
	clockPattern = regexp.MustCompile(`(\d+(?::\d+)+)(?:[.,](\d{1,9})\d*)?(?:[\s\pZ]?([AaPp])\.?[Mm]\b)?`)

	numberPattern        = regexp.MustCompile(`(?:^|[^\w.,])(` + numeral + `)(?:\s?(` + unitSuffix + `))?(?:\b|$)`)
	thousandsAndDecimals = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+\.|(?:\.\d{3})+,)\d+$`)
	// goMinutesPattern matches a minute or more as Go prints it, such as 1m0.03s.
	goMinutesPattern = regexp.MustCompile(`\b(\d{1,2})m(\d\d?)(\.\d+)?s\b`)
	startsWithTime   = regexp.MustCompile(`^[\s>\[(<+]*(?:t=)?(?:[A-Z][a-z]{2} +\d+ )?\d`)
)

const (
	numeral    = `\d+(?:[.,]\d+)*(?:[eE][-+]\d\d?)?`
	unitSuffix = `ms|msec|[uµμ]s|ns|seconds|secs?|s`
)

var unitsBySuffix = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "secs": time.Second, "seconds": time.Second,
	"ms": time.Millisecond, "msec": time.Millisecond,
	"us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, // the micro sign, and the Greek mu
	"ns": time.Nanosecond,
}

// findTimestamp picks the time out of whatever stands in front of an event. It returns the zero value if there is none.
func findTimestamp(prefix string) timestamp {
	const maxMatches = 4
	for _, at := range clockPattern.FindAllStringSubmatchIndex(prefix, maxMatches) {
		group := func(n int) string { return prefix[max(0, at[2*n]):max(0, at[2*n+1])] }
		if clock := parseClock(strings.Split(group(1), ":"), group(2), group(3)); clock.exists() {
			clock.rest = prefix[at[1]:]
			return clock.withDate(prefix[:at[3]])
		}
	}
	return findNumber(prefix)
}

// parseClock returns the zero value unless the fields end with a clock. A year or a line's number may come before it.
func parseClock(fields []string, fraction, amPM string) timestamp {
	const clockFields, maxFractionDigits = 3, 9
	if last := len(fields) - 1; fraction == "" && last >= clockFields && len(fields[last]) != len("59") {
		fields, fraction = fields[:last], fields[last] // as in 09:15:02:400
	}
	fields = fields[max(0, len(fields)-clockFields):]
	hour, minute, second := "", fields[len(fields)-2], fields[len(fields)-1]
	if len(fields) == clockFields {
		hour = fields[0]
	}
	// "12:34" alone could be a port or a line number, so it takes two of the three signs to make a clock.
	hasHour, hasFraction, isPadded := hour != "", fraction != "", len(minute) == 2 && len(second) == 2
	hasSigns := hasHour && hasFraction || isPadded && (hasHour || hasFraction)
	if !hasSigns || max(len(hour), len(minute), len(second)) > 2 || len(fraction) > maxFractionDigits {
		return timestamp{}
	}
	hours := atoi(hour)
	switch amPM {
	case "a", "A":
		hours %= 12
	case "p", "P":
		hours = hours%12 + 12
	}
	tick := time.Second / time.Duration(math.Pow10(len(fraction)))
	seconds := hours*3600 + atoi(minute)*60 + atoi(second)
	value := time.Duration(seconds)*time.Second + time.Duration(atoi(fraction))*tick
	return timestamp{format: timeOfDay, digits: fraction, tick: tick, value: value, hasHour: hasHour}
}

// findFinestTimestamp is findTimestamp, but passes over a logger's whole seconds if a finer clock, or a finer time with
// a unit, follows.
func findFinestTimestamp(prefix string) timestamp {
	found := findTimestamp(prefix)
	if !found.isClock() || found.tick < time.Second {
		return found
	}
	switch next := findTimestamp(found.rest); {
	case next.isClock() && next.tick < time.Second:
		return next
	case next.unit != 0 && (next.hasSeparator || next.unit < time.Second):
		next.loggerClock = found.value
		return next
	}
	return found
}

// findTimeInProse is findTimestamp for a text that is full of numbers. One counts only at the start, and only if it
// looks like a time.
func findTimeInProse(text string) timestamp {
	if isFirst := startsWithTime.MatchString(text); isFirst || strings.Contains(text, ":") {
		if found := findTimestamp(text); found.isClock() || isFirst && found.rank() > rankWhole {
			return found
		}
	}
	return timestamp{}
}

// findNumber returns the number in a text that is likeliest to be a time.
func findNumber(text string) (best timestamp) {
	if match := goMinutesPattern.FindStringSubmatch(text); match != nil {
		seconds, fraction := strconv.Itoa(60*atoi(match[1])+atoi(match[2])), match[3]
		digits := seconds + fraction
		return timestamp{format: numberTime, digits: digits, unit: time.Second, hasSeparator: fraction != ""}
	}
	const maxMatches = 8
	bestRank := rankAddress
	for _, at := range numberPattern.FindAllStringSubmatchIndex(text, maxMatches) {
		found := timestamp{format: numberTime, digits: text[at[2]:at[3]], rest: text[at[1]:]}
		hasBothMarks := strings.Contains(found.digits, ",") && strings.Contains(found.digits, ".")
		if hasBothMarks && !thousandsAndDecimals.MatchString(found.digits) { // They are several cells of a table.
			return findNumber(text[:at[2]] + strings.ReplaceAll(found.digits, ",", " ") + text[at[3]:])
		}
		found.unit = unitsBySuffix[strings.TrimSpace(text[at[3]:at[1]])]
		found.hasSeparator = strings.ContainsAny(found.digits, ".,eE")
		if rank := found.rank(); rank > bestRank {
			best, bestRank = found, rank
			best.isOtherThing = rank <= rankDecimal && namesOtherThing(text[:at[2]], found.rest)
		}
	}
	return best
}

// The ranks of a number, from the least to the most likely to be a time.
const (
	rankAddress = iota // 10.0.0.1
	rankWhole          // It may be a counter or a process id.
	rankDecimal
	rankWithUnit
	rankEpoch
)

func (t timestamp) rank() int {
	const epochDigits = 10
	switch whole, _, _ := strings.Cut(strings.ReplaceAll(t.digits, ",", "."), "."); {
	case strings.Count(t.digits, ".") > 2:
		return rankAddress
	case len(whole) >= epochDigits:
		return rankEpoch
	case t.unit != 0:
		return rankWithUnit
	case t.hasSeparator:
		return rankDecimal
	}
	return rankWhole
}

// withDate adds to a time of day any date in the text up to it, and then any zone after it.
func (t timestamp) withDate(text string) timestamp {
	date := datePattern.FindStringSubmatch(text)
	if date == nil {
		return t
	}
	midnight := time.Date(atoi(date[1]), time.Month(atoi(date[2])), atoi(date[3]), 0, 0, 0, 0, time.UTC)
	if date[1] == "" {
		var err error
		if midnight, err = time.Parse("2 Jan 2006", strings.Join(date[4:], " ")); err != nil {
			return t
		}
	}
	t.format, t.value = dateTime, t.value+time.Duration(midnight.UnixNano())
	if zone := zonePattern.FindStringSubmatch(t.rest); zone != nil {
		offset := time.Duration(atoi(zone[3])*60+atoi(zone[4])) * time.Minute
		if zone[2] == "-" {
			offset = -offset
		}
		t.hasZone, t.value = true, t.value-offset
	}
	return t
}

// hasISOYear reports whether a recording can hold the date, which takes a year of four digits.
func hasISOYear(date time.Time) bool {
	year := date.UTC().Year()
	return year >= 1 && year <= 9999
}

// ParseDate reads an ISO date and time however loosely it is written, as UTC if it has no zone.
// It returns the zero time for anything else.
func ParseDate(text string) time.Time {
	if exact, err := time.Parse(time.RFC3339Nano, text); err == nil && hasISOYear(exact) {
		return exact.UTC()
	}
	if t := findTimestamp(text); t.format == dateTime {
		return time.Unix(0, int64(t.value)).UTC()
	}
	return time.Time{}
}

// atoi returns 0 for a text that is no number, such as a pattern's group that did not match.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// A dayClock turns successive times of day into a count that goes on past midnight.
type dayClock struct{ last, days time.Duration }

func (c *dayClock) unwrap(sinceMidnight time.Duration) time.Duration {
	const day = 24 * time.Hour
	switch {
	case c.last-sinceMidnight > day/2:
		c.days += day
	case c.days > 0 && sinceMidnight-c.last > day-time.Second: // Two threads have swapped their lines at midnight.
		c.days -= day
	}
	c.last = sinceMidnight
	return c.days + sinceMidnight
}
