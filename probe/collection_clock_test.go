package probe

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestOnlyStreamsOnOneClockAreLinedUp(t *testing.T) {
	monday := time.Date(2026, time.January, 5, 0, 0, 0, 0, time.UTC)
	on := func(clock, at string) Header {
		since, _ := time.ParseDuration(at)
		return Header{LocalStart: LocalStart{Clock: clock, At: since}}
	}
	day := func(at string) Header { return on(LocalTimeOfDay, at) }
	dated := func(days int, at string) Header {
		h := day(at)
		h.Started = monday.AddDate(0, 0, days).Add(h.LocalStart.At)
		return h
	}
	for want, headers := range map[string][]Header{
		"b 0, a 2":                      {day("9h2s"), day("9h")},
		"b 0, a 3":                      {day("1s"), day("23h59m58s")},
		"a 0, b 46800":                  {day("8h"), day("21h")},
		"b 0, a other":                  {day("9h"), {Started: monday}},
		"b 0, c 4, a other, d none":     {{Started: monday}, day("9h"), day("9h4s"), {}},
		"a 0, c 5, b other":             {on("log-1", "0s"), on("log-2", "1s"), on("log-1", "5s")},
		"a 0, b 6":                      {dated(0, "9h"), day("9h6s")},
		"a 0, b 86400, c other":         {dated(0, "9h"), dated(1, "9h"), day("9h6s")},
		"a 0, b 86407, c other, d none": {on(LocalDate, "9h"), on(LocalDate, "33h7s"), day("9h"), {}},
	} {
		var streams Collection
		for i, header := range headers {
			streams.AddStored(Entry{Name: string(rune('a' + i))}, func() (Trace, error) {
				return Trace{Header: header, End: &End{At: time.Second, Cause: EOF}}, nil
			})
		}
		_ = streams.Load(t.Context(), nil)
		var starts []string
		for _, row := range streams.Report().Rows {
			unknown := map[string]string{reasonOtherClock: "other", reasonNoStart: "none"}[row.Start.Reason]
			starts = append(starts, row.Entry.Name+" "+cmp.Or(unknown, fmt.Sprint(row.Start.Value/1000)))
		}
		if got := strings.Join(starts, ", "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
