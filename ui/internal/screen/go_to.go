package screen

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/panel"
)

const goToExamples = "49.9s, 1m30s, 14:02:51 or #7201"

func (in *inspector) askWhereToGo() {
	t := in.tab()
	in.ask(":", "", "a time or an event: "+goToExamples, "go there", func(text string) error {
		text = strings.TrimSpace(text)
		if text == "" {
			return nil
		}
		if digits, isEvent := strings.CutPrefix(text, "#"); isEvent {
			seq, err := strconv.Atoi(digits)
			if err != nil || seq < 1 || seq > t.events.Len() {
				return fmt.Errorf("there is no event %s: the stream has %s", text, units.Count(t.events.Len(), "event"))
			}
			in.show(panel.Place{Event: seq - 1})
			return nil
		}
		at, err := parseMoment(text, t.events.Report, max(t.at, t.events.End()))
		if err == nil {
			t.goToMoment(at)
			if in.viewIndex == requestView {
				in.showAList()
			}
		}
		return err
	})
}

// parseMoment reads a time since the request, a time of day, or a date and time, in a stream that lasts until end.
// A time that names no zone is in UTC, as on the screen.
func parseMoment(text string, report *probe.Report, end time.Duration) (time.Duration, error) {
	const rounding = 10 * time.Millisecond // the screen gives the end to a hundredth of a second
	if !report.Timed() {
		return 0, errors.New("the source has no times; go to an event, such as #12")
	}
	if strings.Contains(text, ":") {
		return parseWallClock(text, report, end)
	}
	text = strings.ReplaceAll(text, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	switch at, err := time.ParseDuration(text); {
	case err != nil || at < 0:
		return 0, errors.New("write it like " + goToExamples)
	case at > end+rounding:
		return 0, fmt.Errorf("the stream ends at %.2f s; an event's number starts with #", end.Seconds())
	default:
		return min(at, end), nil
	}
}

func parseWallClock(text string, report *probe.Report, end time.Duration) (time.Duration, error) {
	const day = 24 * time.Hour
	start, isKnown := report.WallClock(0)
	if !isKnown {
		return 0, errors.New("the source lacks the time of day; write the time since the request, like 1m30s")
	}
	text = strings.TrimSpace(strings.TrimSuffix(text, "UTC"))
	for _, form := range []struct {
		layout    string
		precision time.Duration // a time that is rounded down by this much may lie before the start
	}{
		{"15:04", time.Minute}, {time.TimeOnly, time.Second}, {"15:04:05Z07:00", time.Second},
		{time.RFC3339, time.Second}, {time.DateTime, time.Second}, {"2006-01-02T15:04:05", time.Second},
	} {
		wall, err := time.Parse(form.layout, text)
		if err != nil {
			continue
		}
		if wall.Year() == 0 { // It has no date, so it is the first such time from just before the start.
			year, month, date := start.Date()
			wall = wall.AddDate(year, int(month)-1, date-2)
			for !wall.After(start.Add(-form.precision)) {
				wall = wall.Add(day)
			}
		}
		if at := wall.Sub(start); at > -form.precision && at <= end {
			return max(at, 0), nil
		}
		return 0, fmt.Errorf("it runs from %s to %s UTC; elapsed time is like 1m30s",
			start.Format(time.DateTime), start.Add(end).Format(time.TimeOnly))
	}
	return 0, errors.New("write it like " + goToExamples)
}
