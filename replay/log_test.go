package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestHowTheTimesInALogAreRead(t *testing.T) {
	const (
		slow       = "Tide café 1.5 [1020 1030] complete"
		uneven     = "Tide café 1.5 [20 31] complete"
		isDelta    = "since the line before"
		mayBeDelta = "f:2: the time goes back here; if the times count from the line before"
	)
	afterEach := func(line string, times ...string) string { return lines("<T> data: <E>\n"+line, times...) }
	wholeSecondsAnd := func(times ...string) string { return lines("09:15:02 <T> data: <E>", times...) }
	ollama := func(first, second string) string {
		const line = `{"created_at":"2026-01-05T09:15:%sZ","response":%q,"done":%t}` + "\n"
		return fmt.Sprintf(line, first, "a", false) + fmt.Sprintf(line, second, "b", true)
	}
	checkCases(t, map[string]fileCase{
		"an epoch":             {epochLog, wholeReply, "timed lines: seconds since 1970"},
		"near zero":            {dataLines("0.400", "0.420", "0.450"), wholeReply, "pass --time-kind request"},
		"Python's exponent":    {dataLines("4e-05", "0.02004", "0.05004"), wholeReply, ""},
		"millions":             {dataLines("1,000,400", "1,000,420", "1,000,450"), wholeReply, ""},
		"seconds with a comma": {dataLines("0s", "1,020s", "2,050s"), slow, ""},
		"minutes and seconds":  {dataLines("01:02.400", "01:02.420", "01:02.450"), wholeReply, "times of day"},

		"a count of chunks": {afterEach("", "1", "2", "3"), untimedReply, "count up by one"},
		"line numbers":      {afterEach("", "1", "3", "5"), untimedReply, "count up by one"},

		"a late burst in ms":      {dataLines("900.1", "900.2", "900.4"), sampleAnswer + " [0.1 0.2] complete", ""},
		"a late start in seconds": {dataLines("900.400", "900.420", "900.450"), wholeReply, ""},
		"deltas in ms":            {dataLines("40", "20", "30"), wholeReply, isDelta},
		"deltas that end higher":  {dataLines("25", "20", "30"), wholeReply, isDelta},

		"ms after whole seconds":     {wholeSecondsAnd("400ms", "420ms", "450ms"), wholeReply, ""},
		"seconds after whole ones":   {wholeSecondsAnd("1s", "5s", "9s"), untimedReply, "whole seconds"},
		"a duration after the clock": {lines("<T> took 5ms data: <E>", timesOfDay...), wholeReply, ""},
		"an address first":           {lines("10.0.0.1 <T> data: <E>", "400", "420", "450"), wholeReply, ""},
		"a port first":               {lines("12:34 <T> data: <E>", "0.400", "0.420", "0.450"), wholeReply, ""},
		"a decimal before an epoch":  {strings.ReplaceAll(epochLog, "1767", "v1 0.5 1767"), wholeReply, ""},
		"one number in prose":        {"7 " + bareBody, untimedReply, "no times"},
		"elapsed on the line above":  {lines("<T> got\n<E>", "0.400", "0.420", "0.450"), wholeReply, ""},
		"a clock on the line above":  {lines("got at <T>\n<E>", timesOfDay...), wholeReply, ""},
		"times alone, above":         {lines("<T>\n<E>", timesOfDay...) + "09:15:02.900\n", wholeReply, ""},

		"tenths and hundredths":   {dataLines("9:15:2.40", "9:15:2.42", "9:15:2.45"), wholeReply, ""},
		"no last zeros":           {dataLines("9:15:2.1", "9:15:2.12", "9:15:2.151"), uneven, ""},
		"a leading zero":          {dataLines("9:15:2.07", "9:15:2.090", "9:15:2.120"), wholeReply, ""},
		"a zero shows no padding": {dataLines("9:15:2.60", "9:15:2.80", "9:15:2.110"), wholeReply, "leading zeros"},

		"a clock that goes back": {dataLines(timesOfDay[1], timesOfDay[0]), "f:2: the time goes back here; put", ""},

		"created_at in whole seconds": {ollama("02", "03"), "ab [] complete", "no times"},
		"created_at that stands":      {ollama("02.5", "02.5"), "ab [] complete", "no times"},
		"created_at, whole at last":   {ollama("02.5", "03"), "ab [500] complete", "server's own clock"},
	})
	_, err := Read(strings.NewReader(dataLines("40", "20", "30")), "f", Options{TimeKind: "elapsed"})
	if !strings.HasPrefix(fmt.Sprint(err), mayBeDelta) {
		t.Error(err)
	}
}

func TestBareNumbersThatFitTwoUnitsAreRefused(t *testing.T) {
	const either = "f: its times have no unit, and a chunk could take "
	const neither = "f: its times have no unit, and their usual gap of "
	slow := dataLines("83422.1", "83423.7", "83425.3")
	checkCases(t, map[string]fileCase{
		"slow seconds, or quick ms": {slow, either + "1.6 s or 1.6 ms; pass --time-unit s or --time-unit ms", ""},
		"from near zero":            {dataLines("1.000", "2.020", "3.040"), either + "1.02 s", ""},
		"every other line's number": {dataLines("102", "104", "106"), either + "2 s", ""},
		"a stall, or two bursts":    {dataLines("5000.000", "5000.020", "5060.020"), either + "0.02 s", ""},
		"held, or ten a second":     {dataLines("900.10", "900.20", "900.30"), either + "0.1 s", ""},
		"microseconds":              {dataLines("400000", "420000", "450000"), neither + "20000 fits", ""},
		"nanoseconds from boot":     {dataLines("83422100000000", "83422120000000", "83422150000000"), neither, ""},
		"a spreadsheet's days":      {dataLines("46085.3854213", "46085.3854216", "46085.3854220"), neither, ""},

		"just under a second": {dataLines("20.000", "20.990", "21.980"), sampleAnswer + " [990 990] complete", ""},
		"five ms":             {dataLines("400", "405", "410"), sampleAnswer + " [5 5] complete", ""},
		"held, in whole ms":   {dataLines("2310", "2310", "2311"), sampleAnswer + " [0 1] complete", ""},
	})
	if r := imported(t, slow, Options{TimeUnit: "s"}); fmt.Sprint(r.Gaps.Samples) != "[1600 1600]" {
		t.Errorf("gaps %v", r.Gaps.Samples)
	}
}

func TestATimeIsMatchedWholeOrNotAtAll(t *testing.T) {
	numbered := func(format, log string) (grepped string) {
		for i, line := range slices.Collect(strings.Lines(log)) {
			grepped += fmt.Sprintf(format, 9+7*i) + line
		}
		return grepped
	}
	const isNumbered, areOther = "as grep -n writes them", "do not call them times"
	const atOnce = sampleAnswer + " [0 0] complete"
	seconds, ms := []string{"10.400", "10.420", "10.450"}, []string{"400", "420", "450"}
	accessLog := lines("10.0.0.1 - - [04/Mar/2026:<T> +0100] data: <E>", timesOfDay...)
	checkCases(t, map[string]fileCase{
		"an access log":         {accessLog, wholeReply, "dates"},
		"a colon before the ms": {dataLines("09:15:02:400", "09:15:02:420", "09:15:02:450"), wholeReply, ""},
		"a process id touches":  {lines("4711:<T> data: <E>", timesOfDay...), wholeReply, ""},
		"noon, as Safari has it": {
			content: dataLines("11:59:59.990\u202fAM", "12:00:00.010\u202fPM", "12:00:00.040\u202fPM"),
			want:    wholeReply,
		},

		"grep -n and a clock":   {numbered("%d:", dataLines(timesOfDay...)), wholeReply, isNumbered},
		"grep -n and seconds":   {numbered("%d:", dataLines(seconds...)), wholeReply, isNumbered},
		"grep -n and whole ms":  {numbered("%d:", dataLines(ms...)), wholeReply, isNumbered},
		"grep -n and no time":   {numbered("%d:", lines("data: <E>", ms...)), untimedReply, isNumbered},
		"grep -Hn, coloured":    {numbered("\x1b[35mapp-2.log\x1b[m:%d:", epochLog), wholeReply, isNumbered},
		"grep -n and a table":   {numbered("%d:", "time,text\n"+textLines("<T>,<X>")), openReply, isNumbered},
		"grep -n and some text": {numbered("%d:", textLines("<T> <X>")), openReply, isNumbered},
		"ms and a colon":        {lines("<T>: data: <E>", ms...), wholeReply, ""},

		"a finer clock later": {lines("Mar 04 09:15:02 app: <T> data: <E>", timesOfDay...), wholeReply, ""},
		"sizes":               {lines("<T> bytes: data: <E>", "79", "91", "80"), untimedReply, areOther},
		"lengths":             {lines("length=<T> data: <E>", ms...), untimedReply, areOther},
		"scores":              {lines("logprob -<T> data: <E>", "0.9", "0.1", "0.3"), untimedReply, areOther},
		"a name for a time":   {lines("elapsed=<T> data: <E>", ms...), wholeReply, ""},
		"a process id alone":  {lines("[4711] data: <E>", ms...), untimedReply, "no times"},
		"a process id first":  {lines("[4711] <T> data: <E>", ms...), wholeReply, ""},
		"a version first":     {lines("gpt-4.1 <T> data: <E>", seconds...), wholeReply, ""},
		"the start first":     {lines("sent 09:15:02.000 got <T> data: <E>", timesOfDay...), wholeReply, ""},
		"all at one instant":  {lines("09:15:02.400 #<T> data: <E>", "1", "2", "3"), atOnce, ""},
		"a duration, no time": {dataLines("09:15:02 4ms", "09:15:02 3ms", "09:15:11 4ms"), untimedReply, "too coarse"},
	})
	if got := imported(t, accessLog, Options{}).Request.Started; got != "2026-03-04T08:15:02.4Z" {
		t.Errorf("the access log starts at %s", got)
	}
}

func TestALogGivesItsStartOnlyIfTheZoneIsKnown(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{epochLog, "2025-12-29T09:20:00.4Z"},
		{lines("2026-01-05T<T>+01:00 data: <E>", timesOfDay...), "2026-01-05T08:15:02.4Z"},
		{lines("2026-01-05T<T>-05:30 data: <E>", timesOfDay...), "2026-01-05T14:45:02.4Z"},
		{lines("2026-01-05T<T> data: <E>", timesOfDay...), ""},
		{dataLines("86400.400", "86400.420", "86400.450"), ""},
	} {
		if got := imported(t, c.content, Options{}).Request.Started; got != c.want {
			t.Errorf("%.30s: %q", c.content, got)
		}
	}
}

func TestTimesSinceTheRequestMayStartUpToAnHourLate(t *testing.T) {
	options := Options{TimeKind: "request"}
	r := imported(t, dataLines("3600.000", "3600.020", "3600.050"), options)
	if r.Metrics.TTFT.Value != 3_600_000 {
		t.Errorf("TTFT = %+v", r.Metrics.TTFT)
	}
	_, err := Read(strings.NewReader(dataLines("3600.001", "3600.020")), "f", options)
	if !strings.HasPrefix(fmt.Sprint(err), "f:1: this time is too far from the start") {
		t.Error(err)
	}
}

func TestAUnitMakesACounterATime(t *testing.T) {
	if r := imported(t, dataLines("1", "2", "3"), Options{TimeUnit: "ms"}); fmt.Sprint(r.Gaps.Samples) != "[1 1]" {
		t.Errorf("gaps %v", r.Gaps.Samples)
	}
}

func TestTheBodyThatALogGives(t *testing.T) {
	a, b := events[0], events[2]
	dataA, dataB := "data: "+a+"\n", "data: "+b+"\n"
	eventA, eventB := dataA+"\n", dataB+"\n"
	const (
		done       = "data: [DONE]\n\n"
		failure    = `{"error":"full"}`
		errorEvent = "data: " + failure + "\n\n"
		geminiList = `[{"candidates":[{"content":{"parts":[{"text":"a"}]}}]}` + "\n,\n{}\n]"
	)
	asBytes := func(read string) string { return "b'" + strings.ReplaceAll(read, "\n", `\n`) + "'\n" }
	for name, c := range map[string]struct{ log, want string }{
		"a name":                  {"event: delta\n" + dataA + dataB, "event: delta\n" + eventA + eventB},
		"a name in prose":         {"event: not a name\n" + dataA + dataB, eventA + eventB},
		"a ping with no data":     {"event: ping\n\n" + dataA + dataB, eventA + eventB},
		"many comments first":     {strings.Repeat(": wait\n\n", 5) + dataA, strings.Repeat(": wait\n\n", 5) + eventA},
		"a comment":               {dataA + ": ping\n" + dataB, eventA + ": ping\n\n" + eventB},
		"a colon after words":     {dataA + "note : ping\n" + dataB, eventA + eventB},
		"a colon after a time":    {"0.40: " + dataA + "0.41: ping\n0.42 : " + dataB, eventA + eventB},
		"a comment in JSON lines": {a + "\n: ping\n" + b, a + "\n" + b + "\n"},
		"a status in prose":       {dataA + "got HTTP/1.1 200 OK\n" + dataB, eventA + eventB},
		"an error in prose":       {dataA + "cache error: {\"a\":1}\n" + dataB, eventA + eventB},
		"[DONE] alone":            {dataA + "got [DONE]\n", eventA + done},
		"words after [DONE]":      {dataA + "got data: [DONE] (req=7)\n", eventA + done},
		"words after an event":    {"data: " + a + " (req=7)\n" + dataB, eventA + eventB},
		"a request's messages":    {`{"messages":[]}` + "\n" + a + "\n" + b, a + "\n" + b + "\n"},
		"a request's stream":      {`{"stream":true}` + "\n" + a + "\n" + b, a + "\n" + b + "\n"},
		"other JSON among SSE":    {dataA + dataB + `{"hits":3}`, eventA + eventB},
		"an error with no words":  {"got " + dataA + failure + "\ngot " + dataB, eventA + errorEvent + eventB},
		"an error before [DONE]":  {dataA + "bad " + failure + "\n" + done, eventA + errorEvent + done},
		"a browser's type":        {"1\tdelta\t" + a + "\t09:15:02.4\n", "event: delta\n" + eventA},
		"a browser's [DONE]":      {"message\t" + a + "\t09:15:02.4\n[DONE]\t09:15:02.5\n", eventA + done},
		"Gemini's array":          {"Here:\n" + geminiList + "\nThanks", geminiList},
		"reads of bytes":          {asBytes(eventA[:15]) + asBytes(eventA[15:]+eventB), eventA + eventB},
		"a Python string":         {`'data: {"error":"\xe9"}'`, `data: {"error":"é"}` + "\n\n"},
		"only an error":           {failure, failure + "\n"},
		"colours":                 {"\x1b[1mdata:\x1b[0m " + a + "\n", eventA},
	} {
		var body string
		for _, read := range imported(t, c.log, Options{}).Trace.Reads {
			body += read.Data
		}
		if body != c.want {
			t.Errorf("%s: %q", name, body)
		}
	}
}

func TestRemarksNameWhatALogLost(t *testing.T) {
	for _, c := range []struct{ log, want string }{
		{"```\nid: 7\nretry: 5\n" + bareBody + "data: [DONE]\n```\n", ""},
		{bareBody + "Thanks,\nAnn\n", "skipped 2 lines with no event, the first at line 7"},
		{strings.Replace(bareBody, "é", "\xe9", 1), "the file is not valid UTF-8"},
		{bareBody + "data: {\"a\ndata: {\"b\n", "2 events clipped or not valid JSON, the first at line 7"},
		{"{'id': 7}\n" + bareBody, "skipped 1 line with no event, the first at line 1"},
	} {
		// The first remark says that the log has no times.
		got := strings.Join(imported(t, c.log, Options{}).Trace.Header.Remarks[1:], "; ")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q: %s", c.log, got)
		}
	}
}

func TestATimedLogKeepsItsResponse(t *testing.T) {
	const head = "0.100 HTTP/1.1 502 Bad Gateway\n0.101 Server: nginx\n0.102 \n"
	r := imported(t, head+"0.103 Reason: no upstream\n", Options{})
	headers := fmt.Sprint(r.Trace.Response.Headers)
	if !strings.Contains(r.Ending.Detail, "no upstream") || headers != "map[server:nginx]" {
		t.Errorf("%+v, %s", r.Ending, headers)
	}
}

func TestWhereALogIsSplit(t *testing.T) {
	const (
		isInside = "f:3: a second reply starts inside the first"
		done     = "data: [DONE]\n"
		failure  = `data: {"type":"error","error":{"message":"overloaded"}}` + "\n"
		start    = anthropicStart + anthropicDelta
		cut      = sampleAnswer + " [] truncated"
		retried  = cut + " | " + untimedReply
		twice    = untimedReply + " | " + untimedReply
	)
	chat := func(id, choice string) string { return `data: {"id":"` + id + `","choices":[{` + choice + "}]}\n" }
	role := func(id string) string { return chat(id, `"delta":{"role":"assistant"}`) }
	word := func(id string) string { return chat(id, `"delta":{"content":"`+id+`"}`) }
	stop := func(id string) string { return chat(id, `"delta":{},"finish_reason":"stop"`) }
	words := func(id string) string { return strings.Repeat(word(id), 3) }
	counted := func(tokens int) string {
		return fmt.Sprintf(`data: {"type":"message_delta","usage":{"output_tokens":%d}}`+"\n", tokens) + anthropicStop
	}
	numbered := func(numbers ...int) (log string) {
		for _, n := range numbers {
			log += fmt.Sprintf(`data: {"type":"response.output_text.delta","delta":"a","sequence_number":%d}`+"\n", n)
		}
		return log
	}
	empty, oneChunk := role("a")+stop("a")+done, "data: "+events[2]+"\n"
	rawReads := lines(`b'data: <E>\n\n'`, "", "", "") + `b'data: [DONE]\n\n'` + "\n"
	timedResponse := lines("<T> HTTP/1.1 200 OK\n<T> ", "09:15:02.100") + dataLines(timesOfDay...)
	checkCases(t, map[string]fileCase{
		"reads of bytes":      {rawReads + rawReads, twice, ""},
		"at a status line":    {timedResponse + timedResponse, wholeReply + " | " + wholeReply, ""},
		"after a lone [DONE]": {done + bareBody, untimedReply, ""},
		"after a lone ending": {stop("a") + done + stop("b") + done, "[] complete | [] complete", ""},
		"no text":             {empty + role("b") + word("b"), "[] complete | b [] truncated", ""},
		"one chunk":           {oneChunk + done + bareBody, "1.5 [] complete | " + untimedReply, ""},
		"usage after [DONE]": {
			content: words("a") + stop("a") + done + words("b") + `data: {"id":"a","choices":[],"usage":{}}` + "\n",
			want:    "aaa [] complete | bbb [] truncated",
		},
		"a retry with the same id": {
			content: role("a") + words("a") + done + role("a") + words("a") + stop("a") + done,
			want:    "aaa [] complete | aaa [] complete",
		},
		"each line logged twice": {
			content: word("a") + word("a") + stop("a") + stop("a") + done + done,
			want:    "aa [] complete",
		},

		"an error in a half-sent last event": {
			content: start + `data: {"type":"message_stop","usa` + "\n" + failure,
			want:    sampleAnswer + " [] error",
		},
		"a retry that is cut, after an error": {start + failure + start, sampleAnswer + " [] error | " + cut, ""},
		"a retry that is cut, after no error": {start + start, isInside, ""},
		"a retry with a token a chunk":        {start + start + counted(1), retried, ""},
		"a retry with a chunk too many":       {start + start + anthropicDelta + counted(1), isInside, ""},
		"two retries":                         {start + start + start + anthropicStop, cut + " | " + retried, ""},
		"a start after a lone delta":          {anthropicDelta + start + anthropicStop, retried, ""},

		"numbers that go back twice":       {numbered(2, 1, 2, 1), "aaaa [] truncated", ""},
		"numbers that go back three times": {numbered(2, 1, 2, 1, 2, 1), "f:6: the lines of several replies", ""},
	})
}
