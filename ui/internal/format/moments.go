package format

import (
	"fmt"
	"math"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// TimeOfDay writes a moment of a stream as "14:39:44.661 UTC", or as "" if the time of day is not known. The zone is
// always UTC, so that a report reads the same wherever it was made.
func TimeOfDay(report *probe.Report, at time.Duration) string {
	if wall, known := report.WallClock(at); known {
		return wall.Format("15:04:05.000 MST")
	}
	return ""
}

// Moment writes the elapsed time, and the time of day if that is known: "49.90 s (14:40:34.561 UTC)".
// It is "" if the stream has no times.
func Moment(report *probe.Report, at time.Duration) string {
	return strings.TrimSpace(paddedMoment(report, at))
}

func paddedMoment(report *probe.Report, at time.Duration) string {
	if !report.Timed() {
		return ""
	}
	text := fmt.Sprintf("%7.2f s", at.Seconds())
	if timeOfDay := TimeOfDay(report, at); timeOfDay != "" {
		text += " (" + timeOfDay + ")"
	}
	return text
}

// Pause gives a pause's length, start, channel and event, padded so that several line up in columns.
func Pause(report *probe.Report, pause probe.Pause) string {
	length, start := units.Time(pause.Length), paddedMoment(report, units.FromMs(pause.At-pause.Length))
	return fmt.Sprintf("%7s from %s  %-9s  event %d", length, start, pause.Channel, pause.Event)
}

// MarkFacts has a row for each mark, with its moment and its note. They are safe for a terminal.
func MarkFacts(report *probe.Report) (facts Facts) {
	for _, mark := range report.Marks {
		note := theme.Safe(mark.Note)
		if strings.TrimSpace(note) == "" {
			note = "(no note)"
		}
		facts.Add(Moment(report, mark.At), note)
	}
	return facts
}

// Offset writes a moment of a collection's clock, which counts from its first request: "8.50 s", "4:05" or "3:20:00".
func Offset(ms float64) string {
	seconds := int64(ms / 1000)
	switch {
	case seconds < 120:
		return units.Number(ms/1000) + " s"
	case seconds < 3600:
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// TickLabel is Offset for the tick of an axis. A round one has just the decimals that it needs: "5 s" or "4:05.5".
func TickLabel(ms float64, isRound bool) string {
	switch {
	case !isRound:
		return Offset(ms)
	case ms < 120_000:
		return Compact(ms/1000) + " s"
	}
	fraction := math.Mod(math.Round(ms), 1000)
	return Offset(math.Round(ms)) + strings.TrimPrefix(Compact(fraction/1000), "0")
}

// StartOf is as much as is known of the date, the time of day and the zone at which a stream of a collection began.
func StartOf(row probe.Row) string {
	layouts := map[string]string{
		"": time.DateTime + " MST", probe.LocalDate: time.DateTime, probe.LocalTimeOfDay: time.TimeOnly,
	}
	if !row.Start.Known {
		return ""
	}
	return row.Started.UTC().Format(layouts[row.LocalClock])
}

// ShortStartOf is the time of day at which a stream of a collection began, or else its Offset, or else a dash.
func ShortStartOf(row probe.Row) string {
	switch {
	case !row.Start.Known:
		return Dash
	case StartOf(row) == "":
		return Offset(row.Start.Value)
	}
	return row.Started.UTC().Format(time.TimeOnly)
}
