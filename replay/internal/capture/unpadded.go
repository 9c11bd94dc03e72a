package capture

import (
	"slices"
	"strings"
	"time"
)

const millisecondDigits = 3

// padMilliseconds mends a clock that a script joined from its parts, where 9:15:3.50 is 50 ms past the second.
// Only the whole file tells that from a clock that drops its trailing zeros. It reports whether it changed the times.
func padMilliseconds(all []*series) bool {
	var short, full, proven bool
	padded := make([][]time.Duration, len(all))
	for n, s := range all {
		for i, stamp := range s.stamps {
			digits := stamp.text
			if len(digits) > millisecondDigits || len(digits) > 1 && digits[0] == '0' {
				return false
			}
			short, full = short || len(digits) < millisecondDigits, full || len(digits) == millisecondDigits
			proven = proven || strings.HasSuffix(digits, "0")
			padded[n] = append(padded[n], s.values[i].Truncate(time.Second)+time.Duration(atoi(digits))*time.Millisecond)
		}
		if !slices.IsSorted(padded[n]) {
			return false
		}
		proven = proven || !slices.IsSorted(s.values)
	}
	if !short || !full || !proven {
		return false
	}
	for n, s := range all {
		s.values = padded[n]
	}
	return true
}
