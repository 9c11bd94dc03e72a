// Package units writes durations, rates and sizes the same way everywhere in tokbeat.
//
// Every figure is a float64 in milliseconds, tokens a second or bytes. [Ms] and [FromMs] convert times to and from that
// form. The other functions round a figure to about three significant digits, and choose its unit after rounding, so
// that 999.6 ms is "1.00 s" and not "1000 ms".
//
// The package is public for the sake of tokbeat's own screen and reports. Other programs need it only to write a figure
// as tokbeat does.
package units

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Ms converts a duration to milliseconds, the unit of every figure.
func Ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// FromMs is the exact inverse of Ms for any duration under a month.
func FromMs(ms float64) time.Duration {
	return time.Duration(math.Round(ms * float64(time.Millisecond)))
}

// Time writes milliseconds to about three digits: "4.25 ms", "800 ms", "2.80 s".
func Time(ms float64) string {
	if math.Abs(ms) >= 999.5 {
		return Number(ms/1000) + " s"
	}
	return Number(ms) + " ms"
}

// Duration is Time for a time.Duration.
func Duration(d time.Duration) string { return Time(Ms(d)) }

// Number writes about three significant digits: "0", "4.25", "28.9", "1200".
func Number(value float64) string {
	decimals := 2
	switch size := math.Abs(value); {
	case size == 0 || size >= 99.95:
		decimals = 0
	case size >= 9.995:
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// FastestStream is a rate in tokens a second that is well above any engine's. One stream passes it only by being
// delivered all at once.
const FastestStream = 10_000

// StreamRate is Number for one stream's rate, with a ~ if it is estimated.
// Above FastestStream the digits would measure only the network, so it writes ">10k".
func StreamRate(rate float64, estimated bool) string {
	switch {
	case rate > FastestStream:
		return fmt.Sprintf(">%dk", FastestStream/1000)
	case rate > 0 && rate < 0.005: // Number would write it as zero.
		return "<0.01"
	case estimated:
		return "~" + Number(rate)
	}
	return Number(rate)
}

// Bytes writes a size in units of 1,024, as buffer sizes are spoken of: "241 B", "4 KB", "1.5 MB".
func Bytes(n int) string {
	size, unit := float64(n), "B"
	for _, larger := range []string{"KB", "MB", "GB"} {
		if size >= 1000 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%g %s", math.Round(size*10)/10, unit)
}

// Count writes "1 event" or "17 events". The noun must form its plural with an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// LongTime is Time for a span that may last minutes or days: "19.6 s", "4 min 5 s", "3 h 20 min", "2 d 4 h".
func LongTime(ms float64) string {
	const minute, hour, day = 60, 3600, 86400
	inTwoUnits := func(large, small float64, largeName, smallName string) string {
		whole, rest := math.Modf(math.Round(ms/1000/small) * small / large)
		if count := math.Round(rest * large / small); count > 0 {
			return fmt.Sprintf("%.0f %s %.0f %s", whole, largeName, count, smallName)
		}
		return fmt.Sprintf("%.0f %s", whole, largeName)
	}
	switch seconds := math.Round(ms / 1000); {
	case seconds < 2*minute:
		return Time(ms)
	case seconds < hour:
		return inTwoUnits(minute, 1, "min", "s")
	case seconds < day:
		return inTwoUnits(hour, minute, "h", "min")
	}
	return inTwoUnits(day, hour, "d", "h")
}

// Percent writes a share of a whole as "42%". It writes "0%" and "100%" only for nothing and for all.
func Percent(share float64) string {
	switch percent := math.Round(100 * share); {
	case percent == 0 && share > 0:
		return "<1%"
	case percent == 100 && share < 1:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}
