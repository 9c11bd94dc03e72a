package capture

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var unitNames = map[time.Duration]string{
	time.Second:      "seconds",
	time.Millisecond: "milliseconds",
	time.Microsecond: "microseconds",
	time.Nanosecond:  "nanoseconds",
}

var (
	groupedInThousands = regexp.MustCompile(`^[1-9]\d{0,2}([.,]\d{3})+$`)
	dropSeparators     = strings.NewReplacer(",", "", ".", "")
)

// separatesThousands reports whether 1,010 in this file is a thousand and ten. It is if the file also has numbers below
// a thousand with no separator, and no number that fits neither form.
func separatesThousands(all []*series) bool {
	hasSmall := false
	for _, s := range all {
		for _, stamp := range s.stamps {
			isSmall := !stamp.hasSeparator && len(stamp.digits) <= 3
			if !isSmall && !groupedInThousands.MatchString(stamp.digits) {
				return false
			}
			hasSmall = hasSmall || isSmall
		}
	}
	return hasSmall
}

// thousandsMark returns the separator that comes first in a number with two, such as 1,010.5, or "" if there is none.
func thousandsMark(all []*series) string {
	for _, s := range all {
		for _, stamp := range s.stamps {
			if strings.Contains(stamp.digits, ",") && strings.Contains(stamp.digits, ".") {
				return stamp.digits[strings.IndexAny(stamp.digits, ".,"):][:1]
			}
		}
	}
	return ""
}

// normaliseNumbers rewrites a file's numbers with a decimal point and no thousands separator.
func normaliseNumbers(all []*series) {
	inThousands, mark := separatesThousands(all), thousandsMark(all)
	for _, s := range all {
		for i, stamp := range s.stamps {
			digits := strings.ReplaceAll(stamp.digits, mark, "")
			last := strings.LastIndexAny(digits, ".,")
			// A separator that comes twice in a number cannot be its decimal point.
			if last < 0 || inThousands && stamp.unit != time.Second || strings.Count(digits, digits[last:last+1]) > 1 {
				s.stamps[i].digits = dropSeparators.Replace(digits)
			} else {
				s.stamps[i].digits = dropSeparators.Replace(digits[:last]) + "." + digits[last+1:]
			}
		}
	}
}

// readNumbers gives numbers their values, and describes their unit for a remark. forcedUnit is 0 unless the user chose.
func readNumbers(all []*series, forcedUnit time.Duration) (description string, err error) {
	normaliseNumbers(all)
	fileUnit, caveat := cmp.Or(forcedUnit, all[0].stamps[0].unit), ""
	if fileUnit == 0 {
		if fileUnit, err = inferUnit(all[0]); err != nil {
			return "", err
		}
		caveat = " (the only unit that fits; --time-unit overrules it)"
	}
	for _, s := range all {
		for i, stamp := range s.stamps {
			s.values[i], s.stamps[i].tick, err = parseNumber(stamp.digits, cmp.Or(forcedUnit, stamp.unit, fileUnit))
			if err != nil {
				const tooLarge = "%s is too large for %s, far " + OverLimit + "; name the unit with --time-unit"
				return "", LineError{s.line(i), fmt.Errorf(tooLarge, stamp.digits, unitNames[fileUnit])}
			}
		}
	}
	if all[0].values[0] >= minEpoch {
		return unitNames[fileUnit] + " since 1970", nil
	}
	return unitNames[fileUnit] + caveat, nil
}

// parseNumber also returns what the last digit is worth. It avoids floats, which would lose an epoch's microseconds.
func parseNumber(digits string, unit time.Duration) (value, tick time.Duration, err error) {
	if strings.ContainsAny(digits, "eE") { // Python prints 0.00004 as 4e-05.
		number, _ := strconv.ParseFloat(digits, 64)
		digits = strconv.FormatFloat(number, 'f', 9, 64)
	}
	_, decimals, _ := strings.Cut(digits, ".")
	suffix := strings.TrimPrefix(unit.String(), "1")
	value, err = time.ParseDuration(digits + suffix)
	return value, time.Duration(float64(unit) / math.Pow10(len(decimals))), err
}

const (
	// In a stream that is not held, a chunk takes from fastestPace ms to slowestPace s. The two are over a thousand
	// times apart, so some numbers fit both units.
	fastestPace, slowestPace = 1, 5
	// No program prints a line in fewer seconds than this.
	shortestGap = 1e-6
	// A first time in this range is a usual wait in seconds, and one from longFirstTime on is a usual wait in ms.
	shortestWait, longestWait, longFirstTime = 0.05, 10, 100
)

// inferUnit returns the one unit in which bare numbers could be a stream's times, and fails if two fit or none does.
func inferUnit(s *series) (time.Duration, error) {
	values, decimals := s.bareNumbers(), 0
	for _, stamp := range s.stamps {
		_, fraction, _ := strings.Cut(stamp.digits, ".")
		decimals = max(decimals, len(fraction))
	}
	first := values[0]
	for unit := range unitNames {
		if since1970 := first * unit.Seconds(); since1970 >= minEpoch.Seconds() && since1970 < maxEpoch.Seconds() {
			return unit, nil
		}
	}
	mean, usual := meanGaps(values, s.stream.messages)
	// A reply that was held has hardly any gaps in ms, and a steady pace in seconds. Its first time tells the two
	// apart, and so do its decimals, since times in seconds are given at least two.
	isQuick := usual < fastestPace
	startsInSeconds := isQuick && first >= shortestWait && first < longestWait && decimals >= 2
	isHeldInMs := isQuick && first >= longFirstTime && decimals <= 2
	fitsSeconds := usual < slowestPace && (usual == 0 || usual >= shortestGap) && (!isHeldInMs || decimals == 2)
	fitsMs := isHeldInMs || mean >= fastestPace && usual < 1000*slowestPace && !startsInSeconds
	switch {
	case fitsSeconds && !fitsMs:
		return time.Second, nil
	case fitsMs && !fitsSeconds:
		return time.Millisecond, nil
	case fitsMs:
		return 0, fmt.Errorf("its times have no unit, and a chunk could take %.3g s or %.3[1]g ms; "+
			"pass --time-unit s or --time-unit ms", cmp.Or(usual, mean))
	}
	return 0, fmt.Errorf("its times have no unit, and their usual gap of %g fits neither seconds nor ms; "+
		"name the unit with --time-unit", usual)
}

// bareNumbers returns the series' numbers with no unit.
func (s *series) bareNumbers() []float64 {
	numbers := make([]float64, len(s.stamps))
	for i, stamp := range s.stamps {
		numbers[i], _ = strconv.ParseFloat(stamp.digits, 64)
	}
	return numbers
}

// meanGaps returns the mean gap between a stream's messages, and the same without the longest, which may be a stall.
func meanGaps(values []float64, messages int) (mean, usual float64) {
	areDeltas := looksLikeDeltas(values)
	var sum, longest float64
	for i, value := range values[1:] {
		if !areDeltas {
			value -= values[i]
		}
		sum, longest = sum+value, max(longest, value)
	}
	gaps := float64(max(messages-1, 1))
	if mean = sum / gaps; len(values) <= 2 || gaps < 2 {
		return mean, mean
	}
	return mean, max(0, sum-longest) / (gaps - 1)
}
