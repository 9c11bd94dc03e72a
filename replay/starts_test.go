package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// repliesAt writes one reply for each three times.
func repliesAt(format string, times ...string) (log string) {
	for three := range slices.Chunk(times, len(events)) {
		log += lines(format, three...) + strings.NewReplacer("<T>", three[2], "<E>", "[DONE]").Replace(format) + "\n"
	}
	return log
}

// curlTraceAt moves the sample trace from 09:15:02 to another second, and gives it a Date header unless that is "".
func curlTraceAt(second, date string) string {
	head := headWith("Content-Type: text/event-stream")
	if date != "" {
		head = headWith("Date: " + date + " GMT")
	}
	trace := curlExchange(hexRow, requestBytes, head, strings.SplitAfter(bareBody, "\n\n")[:3]...)
	return strings.ReplaceAll(trace, "09:15:02", second)
}

func curlVerboseAt(second string) string {
	const output = "T.000000 * Connected to h (127.0.0.1) port 80\nT.250000 > POST /v1/chat/completions HTTP/1.1\n" +
		"T.250000 > Host: h\nT.250000 > \nT.300000 < HTTP/1.1 200 OK\nT.300000 < \n"
	return strings.ReplaceAll(output, "T.", second+".") + bareBody + second + ".900000 * Connection #0 to host h left\n"
}

// startsOf gives each stream's start in UTC, or else on its local clock, or else "none".
func startsOf(traces []probe.Trace) string {
	var starts []string
	for _, trace := range traces {
		switch h := trace.Header; {
		case !h.Started.IsZero():
			starts = append(starts, h.Started.UTC().Format(time.RFC3339Nano))
		case h.LocalStart.Clock == probe.LocalDate:
			starts = append(starts, time.Unix(0, 0).UTC().Add(h.LocalStart.At).Format("2006-01-02 15:04:05.999"))
		case h.LocalStart.Clock != "":
			kind, _, _ := strings.Cut(h.LocalStart.Clock, "-")
			starts = append(starts, fmt.Sprint(kind, " ", h.LocalStart.At))
		default:
			starts = append(starts, "none")
		}
	}
	return strings.Join(starts, ", ")
}

func TestEachStreamKeepsItsStartThroughARecording(t *testing.T) {
	const (
		plain   = "<T> data: <E>"
		monday  = "Mon, 05 Jan 2026 "
		created = `{"created_at":"2026-01-05T09:15:%sZ","response":"a","done":%t}` + "\n"
	)
	morning := slices.Concat(timesOfDay, []string{"09:15:07.000", "09:15:07.020", "09:15:07.050"})
	midnight := []string{"23:59:58.400", "23:59:58.420", "23:59:58.450", "00:00:01.000", "00:00:01.020", "00:00:01.050"}
	for name, c := range map[string]struct{ content, want string }{
		"epochs": {
			repliesAt("176700000"+plain, "0.40", "0.42", "0.45", "9.00", "9.10", "9.20"),
			"2025-12-29T09:20:00.4Z, 2025-12-29T09:20:09Z",
		},
		"dates with a zone": {
			repliesAt("2026-01-05T<T>+01:00 <E>", morning...), "2026-01-05T08:15:02.4Z, 2026-01-05T08:15:07Z",
		},
		"dates with none":  {repliesAt("2026-01-05 "+plain, morning...), "2026-01-05 09:15:02.4, 2026-01-05 09:15:07"},
		"times of day":     {repliesAt(plain, morning...), "time 9h15m2.4s, time 9h15m7s"},
		"a browser's rows": {repliesAt("\tmessage\t<E>\t<T>", morning...), "time 9h15m2.4s, time 9h15m7s"},
		"over midnight":    {repliesAt(plain, midnight...), "time 23h59m58.4s, time 24h0m1s"},
		"whole seconds":    {repliesAt(plain, "09:15:02", "09:15:02", "09:15:03"), "time 9h15m2s"},
		"created_at": {
			fmt.Sprintf(strings.Repeat(created, 4), "02.5", false, "02.6", true, "08.5", false, "08.6", true),
			"2026-01-05T09:15:02.5Z, 2026-01-05T09:15:08.5Z",
		},
		"packets": {pcapOf(exchangeSegments()), "2025-12-29T09:20:00Z"},

		"a running clock": {repliesAt(plain, "0.400", "0.420", "0.450", "5.400", "5.420", "5.450"), "log 0s, log 5.4s"},
		"stopwatches":     {repliesAt(plain, "0.400", "0.420", "0.450", "0.300", "0.320", "0.350"), "none, none"},
		"deltas":          {repliesAt(plain, "0.400", "0.020", "0.030", "5.000", "0.020", "0.030"), "none, none"},
		"no hours":        {repliesAt(plain, "15:02.400", "15:02.420", "15:02.450"), "none"},

		"curl":          {curlTraceAt("09:15:02", "") + curlTraceAt("09:15:07", ""), "time 9h15m2s, time 9h15m7s"},
		"curl at night": {curlTraceAt("23:59:59", "") + curlTraceAt("00:00:03", ""), "time 23h59m59s, time 24h0m3s"},
		"curl -v":       {curlVerboseAt("09:15:02") + curlVerboseAt("09:15:07"), "time 9h15m2.25s, time 9h15m7.25s"},
		"one Date dates them all": {
			curlTraceAt("01:15:02", "") + curlTraceAt("01:15:07", "Sun, 04 Jan 2026 19:45:05"),
			"2026-01-04T19:45:02Z, 2026-01-04T19:45:07Z",
		},
		"a Date that fits no zone": {curlTraceAt("09:15:02", monday+"09:19:02"), "time 9h15m2s"},
		"Dates that disagree": {
			curlTraceAt("09:15:02", monday+"09:15:02") + curlTraceAt("09:15:07", monday+"10:15:07"),
			"time 9h15m2s, time 9h15m7s",
		},
	} {
		traces, err := Read(strings.NewReader(c.content), "f", Options{})
		if got := startsOf(traces); err != nil || got != c.want {
			t.Errorf("%s: %q, %v", name, got, err)
		}
		for i, trace := range traces {
			var recording bytes.Buffer
			_ = Write(&recording, trace, "")
			reread, err := Read(&recording, "f", Options{})
			if err != nil || startsOf(reread) != startsOf(traces[i:i+1]) {
				t.Errorf("%s: recorded, stream %d starts at %q, %v", name, i+1, startsOf(reread), err)
			}
		}
	}
}

func TestTwoLogsDoNotShareTheirRunningClocks(t *testing.T) {
	clockOf := func(last string) string {
		log := repliesAt("<T> data: <E>", "0.400", "0.420", "0.450", "5.400", "5.420", last)
		traces, _ := Read(strings.NewReader(log), "f", Options{})
		return traces[0].Header.LocalStart.Clock
	}
	if one, other := clockOf("5.450"), clockOf("5.451"); one == other {
		t.Errorf("both are on the clock %q", one)
	}
}
