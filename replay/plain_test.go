package replay

import (
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
)

// plainLogs returns the sample reply with times and no JSON.
func plainLogs() map[string]string {
	return map[string]string{
		"a time and a space":     textLines("<T> <X>"),
		"a colon":                "1767000000380: \n1767000000400: Tide\n1767000000420:  café\n1767000000450:  1.5\n",
		"no separator":           textLines("[<T>]<X>"),
		"a tab":                  textLines("<T>\t<X>"),
		"words around":           textLines("got at <T> (client): <X>"),
		"quoted":                 textLines("2026-01-05 <T> DEBUG chunk 7 '<X>'"),
		"quoted as JSON":         strings.ReplaceAll(textLines(`<T> token="<X>"`), "é", `\u00e9`),
		"bytes":                  strings.ReplaceAll(textLines(`<T> b'<X>'`), "é", `\xc3\xa9`),
		"aligned, with units":    "  990ms Tide\n1.010s  café\n1.040s  1.5\n",
		"None at the end":        textLines("<T> <X>") + "09:15:02.900 None\n",
		"a title and a fence":    "Log:\n```\n" + textLines("<T> <X>") + "```\n",
		"under a heading":        "time token\n" + textLines("<T> <X>"),
		"in brackets":            textLines("<T> token=[<X>]"),
		"the time last":          textLines("'<X>' at <T>"),
		"words after":            textLines("<T> <X> Chat.tsx:42:15"),
		"a Chinese label":        textLines("<T> 收到：<X>"),
		"a tuple a line":         "(0.40, 'Tide')\n(0.42, ' café')\n(0.45, ' 1.5')\n",
		"quoted only if need be": strings.Replace(textLines(`time=<T> token="<X>"`), `"Tide"`, "Tide", 1),
		"SSE":                    textLines("<T> data: <X>\n<T> "),
		"a browser's rows":       textLines("message\t<X>\t<T>"),
		"Markdown":               "| Time | Text |\n|---|---|\n" + textLines("| <T> | `<X>`  |"),
		"padded":                 textLines("<T> <X>  "),
		"double spaced":          textLines("<T> <X>\n"),
		"a list of pairs":        "[(0.40, 'Tide'), (0.42, ' café'),\n (0.45, ' 1.5')]",

		"CSV":                  "time,text\n" + textLines("<T>,<X>"),
		"CSV with no header":   textLines(`<T>,"<X>"`),
		"CSV of a spreadsheet": "Run 1;;\r;;\rIndex;Time (s);Token\r0;0,40;Tide\r1;0,42; café\r2;0,45; 1.5\r;;\r",
		"CSV with spaces":      "time, text\n" + textLines("<T>, <X>"),
		"CSV with a total":     "t_ms;text\n990;Tide\n1 010; café\n1 040; 1.5\nTotal;3\n",
		"CSV with thousands":   "t_ms;text\n990;Tide\n1,010.0; café\n1,040; 1.5\n",
		"CSV with US dates":    "timestamp,token,run\n" + textLines("3/4/2026 <T> AM,<X>,a"),
		"CSV in German":        "Zeit;Token;Lauf\n" + strings.ReplaceAll(textLines("4.3.26 <T>;<X>;a"), "2.4", "2,4"),
		"CSV with long dates":  "logged,text\n" + textLines(`"Wednesday, March 4, 2026 <T>",<X>`),
		"CSV of an index too":  "1,0.40,Tide\n2,0.42, café\n3,0.45, 1.5\n",
		"CSV with a start":     "start_time,end_time,token\n" + textLines("09:15:02.000,<T>,<X>") + " \n",
		"CSV of gaps":          "token,gapMs\nTide,\n café,20\n 1.5,30\n",
		"CSV of both":          "gap_ms,t_ms,chunk,text\n5,400,0,Tide\n5,420,1, café\n5,450,2, 1.5\n",
	}
}

func TestATimeAndSomeText(t *testing.T) {
	cases := map[string]fileCase{
		"line ends":     {"0.40 Tide\n\n0.42  a\n0.45  b\nc\n0.46  d\n", "Tide\n a b\nc d [10 20 30] unknown", ""},
		"no times":      {textLines(`"<X>"`), "Tide café 1.5 [] unknown", "no times"},
		"counting":      {"0.40 s: 1\n0.42 s: ,\n0.45 s:  \n0.49 s: 2\n", "1, 2 [20 30 40] unknown", ""},
		"a long stall":  {"0.412 A\n0.432  b\n0.462  c\n40.462  d\n", "A b c d [20 30 40000] unknown", ""},
		"a stray line":  {strings.Replace(textLines("<T> <X>"), "\n", "\nGET /health 200\n", 1), openReply, "skipped"},
		"Chinese":       {"0.40 潮\n0.42 水是\n0.45 什么\n", "潮水是什么 [20 30] unknown", ""},
		"whole seconds": {"09:15:02 Tide\n09:15:02  a\n09:15:03  b\n", "Tide a b [] unknown", "whole seconds"},
		"CSV of words with no header": {
			content: "3/4/2026 9:15:02.40, The\n3/4/2026 9:15:02.42, tide\n3/4/2026 9:15:02.45, turns\n",
			want:    "The tide turns [20 30] unknown",
		},
		"CSV with a bare comma": {"t_ms,text\n400,Tide\n420,,\n450, sea\n", "Tide, sea [20 30] unknown", ""},
		"a tool's arguments": {
			content: `[ 400 ms] '{'` + "\n" + `[ 420 ms] '"title": "Ti'` + "\n" + `[ 450 ms] 'des today"}'`,
			want:    `{"title": "Tides today"} [20 30] unknown`,
		},
		"the whole reply at the end": {
			content: "0.40 Tides\n0.42  turn\n0.45  twice\n0.46  daily\n2.50 Tides turn twice daily\n",
			want:    "Tides turn twice daily [10 20 30] unknown",
		},
		"CSV of two requests": {
			content: "request_id,t_ms,text\na,400,Tide\nb,410,A\na,420, café\nb,415, b\n",
			want:    "Tide café [20] unknown | A b [5] unknown",
		},
		"CSV of events": {
			content: "t_ms,data\n" + strings.ReplaceAll(strings.ReplaceAll(lines("<T>,'<E>'", "400", "420", "450"),
				`"`, `""`), "'", `"`),
			want: wholeReply,
		},
	}
	for name, log := range plainLogs() {
		cases[name] = fileCase{content: log, want: openReply}
	}
	checkCases(t, cases)
}

func TestTimesAlone(t *testing.T) {
	const day = "datetime.datetime(2026, 1, 5, 9, 15, 2, "
	for _, content := range []string{
		"0.40\n0.42\n0.45\n",
		strings.Join(timesOfDay, "\n"),
		"t_ms\n400\n420\n450\n",
		"seq,elapsed_s\n1,0.4\n2,0.42\n3,0.45\n",
		"[0.4, 0.42, 0.45]",
		"[400,420,450]",
		"gaps (ms): array([400, 20, 30])",
		"4.000000e-01\n4.200000e-01\n4.500000e-01\n",
		"1.00e+03\n1.02e+03\n1.05e+03\n",
		"times = [np.float64(0.4),\n np.float64(0.42),\n np.float64(0.45)]\n",
		"[\n  \"2026-01-05T09:15:02.400Z\",\n  \"2026-01-05T09:15:02.420Z\",\n  \"2026-01-05T09:15:02.450Z\"\n]",
		"[" + day + "400000), " + day + "420000), " + day + "450000)]",
	} {
		r := imported(t, content, Options{})
		if fmt.Sprint(r.Gaps.Samples) != "[20 30]" || r.Metrics.DecodeRate.Known || !hasRemark(r, "has no text") {
			t.Errorf("%q: gaps %v, rate %+v, %q", content, r.Gaps.Samples, r.Metrics.DecodeRate, r.Remarks)
		}
	}
}

// appLogs returns ordinary logs, in which there is no stream.
func appLogs() map[string]string {
	formats := map[string]string{
		"Python":        "2026-01-05 09:15:%02d,120 INFO app.views: served %s in 12 ms",
		"Spring":        "2026-01-05 09:15:%02d.120  INFO 71 --- [   main] c.e.App   : loaded %s",
		"one word":      "09:15:%02d.120 %s",
		"logfmt":        `time=2026-01-05T09:15:%02d.120Z level=info msg="saved %s"`,
		"nginx":         `10.0.0.1 - - [05/Jan/2026:09:15:%02d +0000] "GET /%s HTTP/1.1" 200 5 "-" "curl/8"`,
		"JSON":          `{"time":"2026-01-05T09:15:%02d.120Z","level":"INFO","msg":"saved %s"}`,
		"structlog":     `{"timestamp":"2026-01-05T09:15:%02d.120Z","level":"info","event":"saved the %s"}`,
		"payloads":      `09:15:%02d.120 INFO received data: {"table":"%s","text":"A new row was added."}`,
		"dicts":         `09:15:%02d.120 DEBUG params {'table': '%s'}`,
		"errors":        `09:15:%02d.120 WARN {"error":"no %s"}`,
		"a heartbeat":   "09:15:%02d.120 still here%.0s",
		"a sensor":      "2026-01-05 09:15:%02d.120,21.5%.0s",
		"a transcript":  `{"role":"assistant","content":"Answer %d is about %s."}`,
		"LangChain":     "content='Answer %d is about %s.' additional_kwargs={} response_metadata={}",
		"a CSV of logs": "09:15:%02d.120,INFO,saved %s",
	}
	logs := map[string]string{}
	for name, format := range formats {
		for i, word := range strings.Fields("orders users invoices sessions reports products") {
			logs[name] += fmt.Sprintf(format, i, word) + "\n"
		}
	}
	return logs
}

func TestAnOrdinaryLogIsRefusedUnlessItsLinesAreAskedFor(t *testing.T) {
	for name, log := range appLogs() {
		if _, err := read(log); !strings.Contains(fmt.Sprint(err), "--lines") {
			t.Errorf("%s: %v", name, err)
		}
		if r := imported(t, log, Options{Lines: true}); r.Counts.OutputEvents != 6 {
			t.Errorf("%s has %d chunks with --lines", name, r.Counts.OutputEvents)
		}
	}
}

func TestWhatTheOptionsMakeOfAFile(t *testing.T) {
	const table = "when,level,message\n0.40,a,One.\n0.42,a,Two.\n0.45,a,Three.\n"
	const twoClocks = "sent,shown,token\n09:15:02.40,09:15:02.41,A\n09:15:02.42,09:15:02.50, b\n"
	for _, c := range []struct {
		content string
		options Options
		want    string
	}{
		{"0.40 One two.\n0.42 Three four.\n0.45 Five.\n", Options{Lines: true}, "One two.Three four.Five. [20 30]"},
		{"0.40 got one\n0.42 got one\n0.45 got one\n", Options{Lines: true}, " [20 30]"},
		{"One\n\nTwo\n", Options{Lines: true}, "OneTwo []"},
		{table, Options{TimeField: "when", TextField: "message"}, "One.Two.Three. [20 30]"},
		{table, Options{TimeField: "when"}, " [20 30]"},
		{table, Options{TimeField: "when", TextField: "body"}, `f: the table has no column "body"`},
		{"time,volts\n0.1,5\n0.2,6\n", Options{}, "f: no stream found in it: it is a table with times"},
		{"t_ms,text\n1,A\n2, b\nNaN, c\n4, d\n", Options{}, `f:4: "NaN" is no time`},
		{"time,text\nnoon,A\nlater, b\n", Options{}, "f: it is a table, but no column of it holds times"},
		{twoClocks, Options{}, `f: its columns "sent" and "shown" could each hold the chunks' times; name one with`},
		{twoClocks, Options{TimeField: "shown"}, "A b [90]"},
		{"price\n4.5\n9.9\n2.5\n", Options{}, "f: no stream found"},
		{"[0.1, -0.2, 0.3]", Options{}, "f: it starts as a list of times"},
		{`[{"text":"Home"},{"text":"Docs"},{"text":"Blog"}]`, Options{}, "f: no stream found"},
		{"up\nup\n" + `db said {"error":"full"}`, Options{}, "f: no stream found"},
		{strings.Repeat("0.1 A\n0.2  b\n0.3  c\n0.4  d\n0.5  e\n", 2), Options{}, "f:6: the time goes back"},
		{"1\n2\n3\n4\n", Options{}, "f: it has no text, and its times are of no use"},
		{"[0.4, 0.42, 0.4", Options{}, "f: it starts as a list of times, but is cut"},
		{lines(`{"m":{"at_ms":<T>},"e":<E>}`, "400", "420", "450"), Options{TimeField: "m.at_ms"},
			sampleAnswer + " [20 30]"},
		{bareBody, Options{TimeField: "at"}, `f: no event has a time in the field "at"`},
	} {
		traces, err := Read(strings.NewReader(c.content), "f", c.options)
		got := fmt.Sprint(err)
		if err == nil {
			r := probe.Inspect(traces[0]).Report()
			got = fmt.Sprint(r.Answer, " ", r.Gaps.Samples)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q with %+v: %q", c.content, c.options, got)
		}
	}
}

func TestALogOfOllamasLinesHasTwoClocks(t *testing.T) {
	// The server makes a token every 40 ms, and the log's own times are cut to whole seconds.
	log := func(readEveryMs int) (log string) {
		for i := range 60 {
			const format = "09:15:%02d\nreceived:\n" +
				`{"created_at":"2026-01-05T09:15:%06.3fZ","response":" w%d","done":%t}`
			log += fmt.Sprintf(format, i*readEveryMs/1000, 0.04*float64(i), i, i == 59) + "\n"
		}
		return log
	}
	const behind = "line [falling-behind]"
	for readEveryMs, want := range map[int]string{40: "server []", 250: behind, 700: behind} {
		r := imported(t, log(readEveryMs), Options{})
		problems := []string{}
		for _, finding := range imported(t, encoded(r.Trace), Options{}).Findings {
			if finding.IsProblem() {
				problems = append(problems, finding.ID)
			}
		}
		if got := fmt.Sprint(r.Clock, " ", problems); got != want {
			t.Errorf("read every %d ms: %s", readEveryMs, got)
		}
	}
}

func TestALineOfDotsChangesNoTime(t *testing.T) {
	cut := func(line, dots string) string {
		return fmt.Sprintf(strings.Repeat(line+"\n", 3)+dots+"\n"+strings.Repeat(line+"\n", 1),
			"0.400", "A", "0.420", " b", "0.460", " c", "9.460", " d")
	}
	const kept = "A b c d [20 40 9000] unknown"
	const doubt = "lines may be missing at 1 place in the stream, the first at line 4"
	checkCases(t, map[string]fileCase{
		"dots":          {cut("%s %s", "..."), kept, doubt},
		"a count":       {cut("%s '%s'", "... (200 more chunks)"), kept, doubt},
		"events":        {cut("%s Delta(content='%s')", "[snip]"), kept, doubt},
		"waiting":       {cut("%s '%s'", "[waiting for more tokens]"), kept, doubt},
		"a stack trace": {cut("%s '%s'", "... 23 more"), kept, "skipped 1 line"},
		"a real pause":  {cut("%s '%s'", "... long pause ..."), kept, "skipped 1 line"},
	})
}

func TestTheVerdictSaysThatLinesMayBeMissing(t *testing.T) {
	var log string
	for i := range 40 { // The tokens are 20 ms apart, with 8 s more before the 21st.
		log += fmt.Sprintf("%dms ' %c%d'\n", 400+20*i+8000*(i/20), 'a'+i%26, i)
	}
	const stall = "Stall: 8.02 s of silence from 780 ms, then the old pace resumed."
	withDots := imported(t, strings.Replace(log, "8800ms", "...\n8800ms", 1), Options{})
	for r, want := range map[*probe.Report]string{
		imported(t, log, Options{}): stall,
		withDots:                    stall + " Lines may be missing.",
		imported(t, encoded(withDots.Trace), Options{}): stall + " Lines may be missing.",
	} {
		if got := r.Verdict().Text; got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestAKeyInALogIsMaskedInWhatIsKept(t *testing.T) {
	const key = "sk-Zx81Qw47Lm20Pb63"
	for content, options := range map[string]Options{
		"0.1 sent Authorization: Bearer " + key + "\n0.2 got a reply\n0.3 closed it\n":           {Lines: true},
		`{"event":"start","api_key":"` + key + `"}` + "\n" + textLines(`{"token":"<X>"}`):        {},
		textLines("{ content: '<X>' }") + "{ headers: { authorization: 'Bearer " + key + "' } }": {},
	} {
		if recording := encoded(imported(t, content, options).Trace); strings.Contains(recording, key[3:]) {
			t.Errorf("the key is in %s", recording)
		}
	}
}
