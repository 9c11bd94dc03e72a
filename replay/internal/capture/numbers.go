package capture

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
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
		fileUnit, caveat = guessUnit(all[0]), " (a guess; --time-unit overrules it)"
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

// guessUnit goes by the size of an epoch, or else by the mean gap, which for tokens is between 1.5 ms and 1.5 s.
func guessUnit(s *series) time.Duration {
	values, decimals := make([]float64, len(s.stamps)), 0
	for i, stamp := range s.stamps {
		values[i], _ = strconv.ParseFloat(stamp.digits, 64)
		_, fraction, _ := strings.Cut(stamp.digits, ".")
		decimals = max(decimals, len(fraction))
	}
	for _, unit := range []time.Duration{time.Nanosecond, time.Microsecond, time.Millisecond, time.Second} {
		if values[0]*unit.Seconds() >= minEpoch.Seconds() {
			return unit
		}
	}
	span := values[len(values)-1] - values[0]
	if looksLikeDeltas(values) {
		span = 0
		for _, value := range values[1:] {
			span += value
		}
	}
	const maxMeanGapSeconds, maxFirstSeconds = 1.5, 100
	meanGap := span / math.Max(float64(s.stream.messages-1), 1)
	// A buffered reply has hardly any gaps. Its unit shows in a first time that would be a very long wait in seconds,
	// with fewer decimals than anyone gives to seconds.
	startsLate := values[0] >= maxFirstSeconds && decimals <= 2
	// One long stall raises the mean. A first time of about a second, with decimals, still shows the unit.
	const minFirstSeconds, likelyFirstSeconds = 0.05, 10
	startsInSeconds := values[0] >= minFirstSeconds && values[0] < likelyFirstSeconds && decimals >= 2 &&
		len(values) > 2 && medianRise(values) < maxMeanGapSeconds && !looksLikeDeltas(values)
	if meanGap >= maxMeanGapSeconds && !startsInSeconds || startsLate {
		return time.Millisecond
	}
	return time.Second
}

func medianRise(values []float64) float64 {
	rises := make([]float64, len(values)-1)
	for i := range rises {
		rises[i] = values[i+1] - values[i]
	}
	slices.Sort(rises)
	return rises[len(rises)/2]
}
