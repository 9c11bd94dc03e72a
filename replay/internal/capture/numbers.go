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

// isCounter knows line numbers and chunk numbers.
func isCounter(all []*series) bool {
	steps := 0
	for _, s := range all {
		for i, stamp := range s.stamps {
			step := atoi(stamp.text) - atoi(s.stamps[max(i-1, 0)].text)
			if stamp.rank() != 1 || i > 0 && step != 1 && step != s.log.entries[s.at[i]].line-s.log.entries[s.at[i-1]].line {
				return false
			}
		}
		steps += len(s.stamps) - 1
	}
	return steps > 0
}

var grouped = regexp.MustCompile(`^[1-9]\d{0,2}([.,]\d{3})+$`)

// plainNumbers rewrites a file's numbers with a decimal point and no thousands separator.
func plainNumbers(all []*series) {
	// A lone separator groups thousands if the smaller numbers do without it.
	anyBare, allGrouped := false, true
	for _, s := range all {
		for _, stamp := range s.stamps {
			anyBare = anyBare || !stamp.fraction
			allGrouped = allGrouped && (grouped.MatchString(stamp.text) || !stamp.fraction && len(stamp.text) <= 3)
		}
	}
	separators := strings.NewReplacer(",", "", ".", "")
	for _, s := range all {
		for i, stamp := range s.stamps {
			last := strings.LastIndexAny(stamp.text, ".,")
			if last < 0 || anyBare && allGrouped && stamp.unit != time.Second || strings.Count(stamp.text, stamp.text[last:last+1]) > 1 {
				s.stamps[i].text = separators.Replace(stamp.text)
			} else {
				s.stamps[i].text = separators.Replace(stamp.text[:last]) + "." + stamp.text[last+1:]
			}
		}
	}
}

// readNumbers gives numbers their values, and says in which unit.
func readNumbers(all []*series, forced time.Duration) (described string, err error) {
	plainNumbers(all)
	unit, how := forced, ""
	if unit == 0 {
		unit = all[0].stamps[0].unit
	}
	if unit == 0 {
		unit, how = guessUnit(all[0]), " (a guess; --time-unit overrules it)"
	}
	for _, s := range all {
		for i, stamp := range s.stamps {
			text := stamp.text
			if strings.Contains(text, "e") { // as Python prints 0.00004
				value, _ := strconv.ParseFloat(text, 64)
				text = strconv.FormatFloat(value, 'f', 9, 64)
			}
			_, decimals, _ := strings.Cut(text, ".")
			s.stamps[i].tick = time.Duration(float64(cmp.Or(forced, stamp.unit, unit)) / math.Pow10(len(decimals)))
			// Through the text and not a float, which would lose an epoch's microseconds.
			if s.values[i], err = time.ParseDuration(text + strings.TrimPrefix(cmp.Or(forced, stamp.unit, unit).String(), "1")); err != nil {
				const tooLarge = "%s is too large for %s, far " + OverLimit + "; name the unit with --time-unit"
				return "", LineError{s.log.entries[s.at[i]].line, fmt.Errorf(tooLarge, stamp.text, unitNames[unit])}
			}
		}
	}
	if all[0].values[0] >= earliestEpoch*time.Second {
		return unitNames[unit] + " since 1970", nil
	}
	return unitNames[unit] + how, nil
}

// guessUnit goes by an epoch's size or else by the pace, which for tokens is between 1.5 ms and 1.5 s.
func guessUnit(s *series) time.Duration {
	values, decimals := make([]float64, len(s.stamps)), 0
	for i, stamp := range s.stamps {
		values[i], _ = strconv.ParseFloat(stamp.text, 64)
		_, fraction, _ := strings.Cut(stamp.text, ".")
		decimals = max(decimals, len(fraction))
	}
	for _, unit := range []time.Duration{time.Nanosecond, time.Microsecond, time.Millisecond, time.Second} {
		if values[0]*unit.Seconds() >= earliestEpoch {
			return unit
		}
	}
	total := values[len(values)-1] - values[0]
	if goesBack(values) {
		total = 0
		for _, value := range values[1:] {
			total += value
		}
	}
	const slowestPace, lateStart = 1.5, 100
	if total/math.Max(float64(s.log.events-1), 1) >= slowestPace || decimals <= 2 && values[0] >= lateStart {
		return time.Millisecond
	}
	return time.Second
}
