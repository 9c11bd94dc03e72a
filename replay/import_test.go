package replay

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// timedCaptures returns the sample reply in many forms, each of which shows its gaps.
func timedCaptures() map[string]string {
	var (
		seconds      = []string{"0.400", "0.420", "0.450"}
		milliseconds = []string{"400", "420", "450"}
		epochMs      = []string{"1767000000400", "1767000000420", "1767000000450"}
		epochNs      = []string{"1767000000400000000", "1767000000420000000", "1767000000450000000"}

		indent       = strings.NewReplacer(`{"choices":`, "{\n  \"choices\":\n    ", "]}\n", "]\n}\n").Replace
		escapeAccent = strings.NewReplacer("é", `\xc3\xa9`).Replace
		withCRLF     = strings.ReplaceAll(epochLog, "\n", "\r\n")
	)
	const (
		colouredLogger = "2026-01-05 09:15:02,<T> \x1b[36mDEBUG\x1b[0m [pid 12] relay.py:88: got <E>"
		cacheError     = `1767000000.410 WARN cache {"error":"timeout"}`
		introduction   = "Here is the data: at 10:30:00 it took 3 s.\n$ curl -d '{\"stream\":true}' | ts\n"
	)
	var jsonLog string
	for i, at := range timesOfDay {
		jsonLog += fmt.Sprintf(`{"ts":"2026-01-05T%sZ","msg":%q}`+"\n", at, "data: "+events[i])
	}
	return map[string]string{
		"epoch":               epochLog,
		"epoch in ms":         lines("<T> data: <E>\n<T> ", epochMs...),
		"epoch in ns":         lines("<T>: <E>", epochNs...),
		"elapsed":             lines("[+<T>s] data: <E>", "0.4", "0.42", "0.45"),
		"elapsed ms":          dataLines(milliseconds...),
		"decimal ms":          lines("<T>\tdata: <E>", "400.25", "420.25", "450.25"),
		"Go's durations":      dataLines("59.98s", "1m0s", "1m0.03s"),
		"thousands":           lines("<T>ms data: <E>", "990", "1,010", "1,040"),
		"decimal commas":      dataLines("0,400", "0,420", "0,450"),
		"since the last line": lines("<T> data: <E>\n0.001000 ", "0.400000", "0.019000", "0.029000"),

		"clock":                          dataLines(timesOfDay...),
		"past midnight":                  dataLines("23:59:59.990", "00:00:00.010", "00:00:00.040"),
		"a clock that is not padded":     dataLines("9:5:2.990", "9:5:3.10", "9:5:3.40"),
		"unpadded milliseconds":          dataLines("14:15:22.989", "14:15:23.9", "14:15:23.39"),
		"a clock without its last zeros": dataLines("14:15:22.4", "14:15:22.42", "14:15:22.45"),
		"ISO with a zone":                lines("2026-01-05T<T>+01:00 data:<E>", timesOfDay...),

		"with a counter":                  lines("chunk 7 at <T> ms: <E>", milliseconds...),
		"a counter and a bare time":       strings.TrimSpace(dataLines("1 0.400", "2 0.420", "3 0.450")),
		"a logger's whole seconds too":    lines("2026-01-05 09:15:02 INFO [+<T>s] data: <E>", seconds...),
		"a file and line before a number": lines("relay.go:8:1 <T> data: <E>", seconds...),
		"logger":                          lines(colouredLogger, milliseconds...),
		"a JSON logger":                   jsonLog,
		"time on the line above":          lines("2026-01-05 <T> DEBUG got\n<E>", timesOfDay...),
		"another part's error":            strings.Replace(epochLog, "\n", "\n"+cacheError+"\n", 1),
		"lines out of order":              strings.Replace(epochLog, "\n", "\n1767000000.900 a\n1767000000.100 b\n", 1),
		"the app's own lines":             "got token: finish_reason\n" + epochLog,
		"text after the event":            lines("<T> data: <E> (req=abc)", timesOfDay...),

		"indented JSON":           indent(lines("<T> got <E>", timesOfDay...)),
		"bytes, a line each":      escapeAccent(lines("<T> b'data: <E>'\n<T> b''", timesOfDay...)),
		"bytes, a read each":      escapeAccent(lines(`<T> b'data: <E>\n\n'`, timesOfDay...)),
		"browser rows":            "Id\tType\tData\tTime\n" + lines("\tmessage\t<E>\t<T>", timesOfDay...),
		"browser rows, wrapped":   lines("message\t<E>\n<T>", timesOfDay...),
		"browser rows, tabs lost": lines("1  message  <E>  <T>", timesOfDay...),

		"CRLF, BOM":        "\ufeff" + withCRLF,
		"UTF-16":           utf16(withCRLF),
		"gzipped":          gzipOf(epochLog),
		"prose and fences": introduction + "```text\n" + epochLog + "```\nThanks!\n",
		"quoted":           lines("> <T> data: <E>", timesOfDay...),

		"curl trace":    curlTrace(hexRow),
		"pcap":          pcapOf(exchangeSegments()),
		"pcap, gzipped": gzipOf(pcapOf(exchangeSegments())),
		"pcapng":        pcapngOf(exchangeSegments()),
	}
}

func TestTimedCaptures(t *testing.T) {
	for name, content := range timedCaptures() {
		t.Run(name, func(t *testing.T) {
			r := imported(t, content, Options{})
			got := fmt.Sprintf("%s %v %s %d", r.Answer, r.Gaps.Samples, r.Ending.Kind, r.Counts.Events)
			if got != "Tide café 1.5 [20 30] complete 3" {
				t.Errorf("%s; %q", got, r.Remarks)
			}
			hasRequest, ttft := name == "curl trace" || strings.HasPrefix(name, "pcap"), r.Metrics.TTFT
			if ttft.Known != hasRequest || hasRequest && (ttft.Value != 400 || r.Request.Model != "m") {
				t.Errorf("TTFT = %+v, request %+v", ttft, r.Request)
			}
			if strings.Contains(encoded(r.Trace), "sk-secret") {
				t.Error("the key is kept")
			}
		})
	}
}

func TestWhatASourceCannotTell(t *testing.T) {
	// Each of these is a report's clock, answer and gaps.
	const (
		untimed  = "none Tide café 1.5 []"
		withDots = "read Tide caf.. 1.5 [20 30]"
	)
	const (
		heads     = "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\ndate: Mon, 05 Jan 2026 09:15:02 GMT\r\n\r\n"
		heading   = "  % Total    % Received % Xferd\n  Dload  Upload   Total\n"
		meter     = "\r100   944    0   868  100    76   1709    149 --:--:--  0:00:01 --:--:--  1858"
		ollamaLog = `{"created_at":"2026-01-05T09:15:02.41Z","response":"a","done":false}
{"created_at":"2026-01-05T09:15:02.447113Z","response":"b","done":true}
`
	)
	withCR := strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace
	asciiTrace, wholeSeconds := curlTrace(asciiRow), dataLines("Jan 05 09:15:02", "Jan 05 09:15:02", "Jan 05 09:15:03")
	for name, c := range map[string]struct{ content, want, remark string }{
		"a bare body":          {bareBody, untimed, "no times"},
		"no blank lines":       {lines("data: <E>", "", "", ""), untimed, "no times"},
		"several data lines":   {strings.ReplaceAll(bareBody, `"delta"`, "\ndata: \"delta\""), untimed, "no times"},
		"curl -i":              {heads + bareBody, untimed, "no times"},
		"curl -i, with CR":     {withCR(heads + bareBody), untimed, "no times"},
		"line numbers":         {lines("<T>  data: <E>", "1", "2", "3"), untimed, "count up by one"},
		"whole seconds":        {wholeSeconds, untimed, "whole seconds"},
		"curl's meter":         {strings.ReplaceAll(bareBody, "data:", meter+"data:"), untimed, "no times"},
		"its heading, with CR": {withCR(heading + bareBody), untimed, "no times"},
		"an ASCII trace":       {asciiTrace, withDots, "non-ASCII text as dots"},
		"a trace, trimmed":     {strings.ReplaceAll(asciiTrace, " \n", "\r\n"), withDots, "curl trace"},
		"a trace, padded":      {strings.ReplaceAll(asciiTrace, "\n", "   \n"), withDots, "curl trace"},
		"Ollama's clock":       {ollamaLog, "server ab [37.113]", "server's own clock"},
		"a clipped line": {
			content: strings.Replace(epochLog, ` café"}}]}`, " ca…", 1),
			want:    "line Tide 1.5 [50]",
			remark:  "1 event clipped or not valid JSON, the first at line 2",
		},
		"a line with no time": {
			content: strings.Replace(epochLog, "1767000000.420", "", 1),
			want:    "line Tide café 1.5 [0 50]",
			remark:  "1 event with no time, the first at line 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := imported(t, c.content, Options{})
			got := fmt.Sprintf("%s %s %v", r.Clock, r.Answer, r.Gaps.Samples)
			if got != c.want || !hasRemark(r, c.remark) {
				t.Errorf("%s; %q", got, r.Remarks)
			}
		})
	}
}

func TestADateThatWasNeverSetIsNoTime(t *testing.T) {
	r := imported(t, `{"created_at":"0001-01-01T00:00:00Z","response":"","done":false}
{"created_at":"2026-01-05T09:15:02.41Z","response":"a","done":false}
{"created_at":"2026-01-05T09:15:02.45Z","response":"b","done":true}`, Options{})
	if r.Request.Started != "2026-01-05T09:15:02.41Z" || fmt.Sprint(r.Gaps.Samples) != "[40]" {
		t.Errorf("started %s, gaps %v", r.Request.Started, r.Gaps.Samples)
	}
}

func TestACoarseClockMakesNoBursts(t *testing.T) {
	var log string
	for i := range 80 { // The tokens come at an even 40 a second.
		event := strings.Replace(events[1], " café", fmt.Sprint(i), 1)
		log += fmt.Sprintf("%.1f data: %s\n", 0.8+0.025*float64(i), event)
	}
	r := imported(t, log+"2.8 data: [DONE]\n", Options{})
	reopened := imported(t, encoded(r.Trace), Options{})
	if len(r.Findings)+len(reopened.Findings) > 0 || !hasRemark(r, "steps of 100ms") {
		t.Errorf("%+v, %q", r.Findings, r.Remarks)
	}
}

func TestOptionsOverruleTheGuess(t *testing.T) {
	r := imported(t, dataLines("400", "420", "450"), Options{TimeUnit: "us", TimeKind: "request"})
	if r.Metrics.TTFT.Value != 0.4 || r.Gaps.Max != 0.03 {
		t.Errorf("TTFT %+v, gaps %v", r.Metrics.TTFT, r.Gaps.Samples)
	}
	r = imported(t, dataLines("10", "20", "30"), Options{TimeKind: "delta"})
	if fmt.Sprint(r.Gaps.Samples) != "[20 30]" {
		t.Errorf("gaps %v", r.Gaps.Samples)
	}
}

func TestAnErrorPageFromCurl(t *testing.T) {
	const head = "HTTP/1.1 429 Too Many Requests\r\nretry-after: 3\r\n\r\n"
	r := imported(t, head+"{\n  \"error\": {\"message\": \"slow down\"}\n}\n", Options{})
	if r.Ending.Detail != "HTTP 429 Too Many Requests: slow down" || r.Trace.Response.Headers["retry-after"] != "3" {
		t.Errorf("%+v", r.Ending)
	}
}

func TestErrorsInALog(t *testing.T) {
	const (
		key     = "sk-0123456789"
		echo    = `{"error":"bad ` + key + `"}`
		refused = "HTTP 401 Unauthorized: bad *************"
	)
	for _, c := range []struct{ content, want string }{
		{lines("data: <E>", "") + `error: {"code":500,"message":"full"}` + "\ndata: [DONE]\n", "full"},
		{lines("<T> got data: <E>", timesOfDay[0]) + timesOfDay[1] + ` failed: {"error":"full"}`, "full"},
		{"> POST / HTTP/1.1\n> Authorization: Bearer " + key + "\n>\n< HTTP/1.1 401\n<\n" + echo, refused},
		{"$ curl -i 'h/v1?key=" + key + "'\nHTTP/1.1 401\n\n" + echo, refused},
	} {
		r := imported(t, c.content, Options{})
		if r.Ending.Detail != c.want || strings.Contains(encoded(r.Trace), key) {
			t.Errorf("%q: %+v", c.content, r.Ending)
		}
	}
}

func TestOnlyTheLastResponseBeforeTheEventsCounts(t *testing.T) {
	response := "0.134 HTTP/1.1 200 OK\n0.135 \n" + dataLines("0.400", "0.420", "0.450")
	for name, earlier := range map[string]string{
		"a comment":         "0.066 : connecting\n",
		"a redirect's page": "0.050 HTTP/1.1 302 Found\n0.051 \n0.066 <html>moved</html>\n0.067 : x\n",
	} {
		r := imported(t, earlier+response, Options{TimeKind: "request"})
		if got := fmt.Sprint(r.Metrics.Headers.Value, r.Metrics.FirstEvent.Value, r.Counts.Events); got != "134 400 3" {
			t.Errorf("%s: headers, first event and events are %s", name, got)
		}
	}
	r := imported(t, "HTTP/1.1 302 Found\n\nmoved\nHTTP/1.1 502 Bad Gateway\n\nno upstream\n", Options{})
	if r.Ending.Detail != "HTTP 502 Bad Gateway: no upstream" {
		t.Errorf("%+v", r.Ending)
	}
}

func TestSeveralStreamsInOneFile(t *testing.T) {
	withID := func(id string) []string {
		return strings.SplitAfter(strings.ReplaceAll(epochLog, `{"choices"`, `{"id":"`+id+`","choices"`), "\n")
	}
	a, b := withID("a"), withID("b")
	for name, content := range map[string]string{
		"one after another":    bareBody + "data: [DONE]\n\n" + bareBody,
		"interleaved":          a[0] + b[0] + b[1] + a[1] + a[2] + b[2],
		"cut, and tried again": strings.Repeat(anthropicStart+anthropicDelta, 2) + anthropicStop,
		"curl -i twice":        strings.Repeat("HTTP/1.1 200 OK\n\n"+bareBody, 2),
		"two transfers":        strings.Repeat(curlTrace(hexRow), 2),
	} {
		traces, err := Read(strings.NewReader(content), "f", Options{})
		if len(traces) != 2 {
			t.Fatalf("%s: %d streams, %v", name, len(traces), err)
		}
		for _, trace := range traces {
			if answer := probe.Inspect(trace).Report().Answer; answer != sampleAnswer {
				t.Errorf("%s: %q", name, answer)
			}
		}
	}
}

func TestWhatCannotBeReadNamesTheCause(t *testing.T) {
	endsLate := exchangeSegments()
	endsLate[len(endsLate)-1].ms = float64((31 * 24 * time.Hour).Milliseconds())
	overlapping := anthropicStart + anthropicStart + anthropicDelta + anthropicDelta + anthropicStop + anthropicStop
	for _, c := range []struct{ content, want string }{
		{"Dear team,\nthe data: it is late.\n", "no stream found"},
		{"{\n  \"name\": \"app\"\n}\n", "no stream found"},
		{"kind: ConfigMap\ndata:\n  a: b\n", "no stream found"},
		{"\x89PNG\r\n\x1a\n\x00\x00", "no stream found"},
		{"0.4 { choices: [ { delta: [Object] } ] }\n", "f:1: the text is not in the file, as Node has printed"},
		{strings.Repeat("data: {\"choices\":[{\"de\n", 2), "f:1: this event and all the others are clipped"},
		{dataLines(timesOfDay[0], "09:14:00.0", timesOfDay[2]), "f:2: the time goes back"},
		{strings.Replace(curlTrace(hexRow), "0010: ", "0011: ", 1), "f:1: curl announces"},
		{pcapOf(endsLate), "over the limit of 30 days"},
		{pcapOf(nil), "no streamed reply in plain HTTP/1.1"},
		{overlapping, "f:2: a second reply starts inside the first"},
		{gzipOf(epochLog)[:60], "f: its gzip data is cut or damaged"},
		{gzipOf(epochLog)[:5], "f: its gzip data is cut or damaged"},
	} {
		if _, err := read(c.content); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.40q: %v", c.content, err)
		}
	}
}
