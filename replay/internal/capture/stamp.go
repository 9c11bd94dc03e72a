package capture

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A shape is how a time is written.
type shape uint8

const (
	noStamp shape = iota
	number
	clockTime
	dateTime
)

// A stamp is a time as one line has it. A number's meaning is only clear from the whole file.
type stamp struct {
	shape    shape
	text     string        // of a number, with its separators; of a clock, the digits after the seconds
	unit     time.Duration // of a number, if it is written
	time     time.Duration // since midnight, or for a date since 1970
	zoned    bool          // a date names its zone
	fraction bool          // a number has a separator
	tick     time.Duration // what its last digit is worth
}

var (
	datePattern   = regexp.MustCompile(`((?:19|20|21)\d\d)[-/](\d\d)[-/](\d\d)[T _]+`) // the years that a Duration holds
	zonePattern   = regexp.MustCompile(`^ ?(Z\b|UTC\b|([+-])(\d\d):?(\d\d))`)
	clockPattern  = regexp.MustCompile(`(?:(\d{1,2}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,9}))?(?:\s?([AaPp])[Mm]\b)?`)
	numberPattern = regexp.MustCompile(`(?:^|[^\w.,])(\d+(?:[.,]\d+)*(?:e-0?\d)?)(?:\s?(ms|msec|[uµμ]s|ns|seconds|secs?|s))?(?:\b|$)`)
	goMinutes     = regexp.MustCompile(`\b(\d{1,2})m(\d\d?)(\.\d+)?s\b`) // as Go prints a minute or more
	stampFirst    = regexp.MustCompile(`^[\s>\[(<+]*(?:t=)?(?:[A-Z][a-z]{2} +\d+ )?\d`)

	writtenUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "secs": time.Second, "seconds": time.Second, "ms": time.Millisecond, "msec": time.Millisecond,
		"us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "ns": time.Nanosecond,
	}
)

// findStamp picks the time out of whatever stands in front of an event.
func findStamp(prefix string) (stamp, bool) {
	for _, at := range clockPattern.FindAllStringSubmatchIndex(prefix, 4) {
		hour, fraction, padded := at[2] >= 0, at[8] >= 0, at[7]-at[4] == len("00:00")
		if hour && fraction || padded && (hour || fraction) { // "12:34" alone could be a port or a line number
			return readClock(prefix, at), true
		}
	}
	return findNumber(prefix)
}

// findFinestStamp is findStamp, but passes over a logger's whole seconds if a time with a unit follows them.
func findFinestStamp(prefix string) stamp {
	found, _ := findStamp(prefix)
	if found.shape > number && found.tick == time.Second {
		if finer, _ := findNumber(prefix[clockPattern.FindStringIndex(prefix)[1]:]); finer.unit != 0 && (finer.fraction || finer.unit < time.Second) {
			return finer
		}
	}
	return found
}

func findNumber(prefix string) (stamp, bool) {
	if match := goMinutes.FindStringSubmatch(prefix); match != nil {
		return stamp{shape: number, text: strconv.Itoa(60*atoi(match[1])+atoi(match[2])) + match[3], unit: time.Second, fraction: match[3] != ""}, true
	}
	var best stamp
	bestRank := 0
	for _, match := range numberPattern.FindAllStringSubmatch(prefix, 8) {
		found := stamp{shape: number, text: match[1], unit: writtenUnits[match[2]], fraction: strings.ContainsAny(match[1], ".,e")}
		if rank := found.rank(); rank > bestRank {
			best, bestRank = found, rank
		}
	}
	return best, bestRank > 0
}

// rank says how surely a number is a time, and not a counter, a process id or an address.
func (s stamp) rank() int {
	const epochDigits = 10
	switch whole, _, _ := strings.Cut(strings.ReplaceAll(s.text, ",", "."), "."); {
	case strings.Count(s.text, ".") > 2:
		return 0
	case len(whole) >= epochDigits:
		return 4
	case s.unit != 0:
		return 3
	case s.fraction:
		return 2
	}
	return 1
}

func readClock(prefix string, at []int) stamp {
	group := func(n int) string {
		if at[2*n] < 0 {
			return ""
		}
		return prefix[at[2*n]:at[2*n+1]]
	}
	hour := atoi(group(1))
	if half := strings.ToLower(group(5)); half != "" {
		hour = hour%12 + map[string]int{"a": 0, "p": 12}[half]
	}
	s := stamp{shape: clockTime, text: group(4), tick: time.Second / time.Duration(math.Pow10(len(group(4))))}
	s.time = time.Duration(hour*3600+atoi(group(2))*60+atoi(group(3)))*time.Second + time.Duration(atoi((group(4) + "000000000")[:9]))
	if date := datePattern.FindStringSubmatch(prefix[:at[0]]); date != nil {
		s.shape = dateTime
		s.time += time.Duration(time.Date(atoi(date[1]), time.Month(atoi(date[2])), atoi(date[3]), 0, 0, 0, 0, time.UTC).UnixNano())
		if zone := zonePattern.FindStringSubmatch(prefix[at[1]:]); zone != nil {
			s.zoned = true
			s.time -= time.Duration(atoi(zone[2]+"1")*(atoi(zone[3])*60+atoi(zone[4]))) * time.Minute
		}
	}
	return s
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
	if s, _ := findStamp(text); s.shape == dateTime {
		return time.Unix(0, int64(s.time)).UTC()
	}
	return time.Time{}
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// A dayClock turns times of day into a count that goes on past midnight.
type dayClock struct{ last, days time.Duration }

func (c *dayClock) unwrap(sinceMidnight time.Duration) time.Duration {
	const day = 24 * time.Hour
	if c.last-sinceMidnight > day/2 {
		c.days += day
	}
	c.last = sinceMidnight
	return c.days + sinceMidnight
}
