package capture

import (
	"slices"
	"strings"
	"time"
)

const millisecondDigits = 3

// padMilliseconds corrects a clock that a script joined from its parts, where 9:15:3.50 is 50 ms past the second.
// Only the whole file tells that from a clock that drops its trailing zeros. It reports whether it changed the times.
func padMilliseconds(all []*series) bool {
	var hasShort, hasFull, isProven bool
	padded := make([][]time.Duration, len(all))
	for n, s := range all {
		for i, stamp := range s.stamps {
			digits := stamp.digits
			if len(digits) > millisecondDigits || len(digits) > 1 && digits[0] == '0' {
				return false // No whole number of milliseconds is written like this.
			}
			hasShort = hasShort || len(digits) < millisecondDigits
			hasFull = hasFull || len(digits) == millisecondDigits
			isProven = isProven || strings.HasSuffix(digits, "0") // This clock does not drop its trailing zeros.
			milliseconds := time.Duration(atoi(digits)) * time.Millisecond
			padded[n] = append(padded[n], s.values[i].Truncate(time.Second)+milliseconds)
		}
		if !slices.IsSorted(padded[n]) {
			return false
		}
		isProven = isProven || !slices.IsSorted(s.values) // Only the padded times are in order.
	}
	if !hasShort || !hasFull || !isProven {
		return false
	}
	for n, s := range all {
		s.values = padded[n]
	}
	return true
}
