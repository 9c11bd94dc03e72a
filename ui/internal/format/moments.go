package format

import (
	"fmt"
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
