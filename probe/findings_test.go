package probe

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

// A findingCase is a report, the IDs of its findings, and words that the first finding must have.
type findingCase struct {
	report    *Report
	ids, says string
}

func checkFindings(t *testing.T, cases map[string]findingCase) {
	t.Helper()
	for name, c := range cases {
		if got := findingIDs(c.report); got != c.ids {
			t.Errorf("%s: findings %q, want %q", name, got, c.ids)
		} else if got != "" && !strings.Contains(c.report.Findings[0].Evidence+c.report.Findings[0].Advice, c.says) {
			t.Errorf("%s: %+v lacks %q", name, c.report.Findings[0], c.says)
		}
	}
}

// fiftyEven is 50 tokens that come 20 ms apart, from 1,000 to 1,980 ms.
func fiftyEven() *reply { return newReply().answer(50, 1000, 20) }

func TestHealthyStreamsHaveNoFindings(t *testing.T) {
	checkFindings(t, map[string]findingCase{
		"even":                        {report: fiftyEven().done()},
		"fast and late":               {report: newReply().answer(20, 9000, 2).done()},
		"short, at once":              {report: newReply().answer(5, 900, 0).done()},
		"a few first events together": {report: newReply().answer(9, 3000, 0).answer(59, 3030, 30).done()},
		"a pipe that started late":    {report: newReply().answer(100, 5, 0).answer(59, 35, 30).done()},
		"our timeout":                 {report: fiftyEven().end(2000, Timeout)},
	})
}

func TestFindingsOfBuffering(t *testing.T) {
	gzipped := newReply().answer(50, 3000, 0)
	gzipped.Response.Headers = map[string]string{"content-encoding": "gzip"}
	largeChunks := newReply().batch(4000, 40).batch(4000.1, 40).batch(4000.2, 40)
	checkFindings(t, map[string]findingCase{
		"all at once": {
			newReply().answer(50, 3000, 0).done(),
			"buffered", "50 of 50 output events arrived at one instant, after 3.00 s",
		},
		"a few large chunks": {largeChunks.done(), "buffered,batched", ""},
		"held after one":     {newReply().say(100, "a").answer(49, 3100, 0).done(), "buffered", "after 3.00 s"},
		"gzip holds it":      {gzipped.done(), "buffered,compressed", "compression type"},
		"a held opening": {
			newReply().answer(100, 3000, 0).answer(59, 3030, 30).done(),
			"stall+catch-up", "100 tokens together after 3.00 s of waiting",
		},
	})
}

func TestFindingsOfBursts(t *testing.T) {
	// eachSecond sends events of 58 bytes, so 71 make 4 KB. Every other burst is late by some milliseconds.
	eachSecond := func(late float64, events ...int) *Report {
		r := newReply()
		for i, n := range events {
			at := float64(i+1)*1000 + float64(i%2)*late
			for range n {
				r.event(at, `{"choices":[{"delta":{"content":"`+r.word()+`"}}],"n":10}`)
			}
		}
		return r.done()
	}
	timer := newReply().answer(4, 100, 0).answer(9, 300, 0).answer(5, 500, 0).answer(12, 700, 0).answer(3, 900, 0)
	checkFindings(t, map[string]findingCase{
		"events 1.5 ms apart in each burst": {
			newReply().answer(30, 0, 1.5).answer(30, 450, 1.5).answer(30, 900, 1.5).done(),
			"bursty", "30 events arrive together every 450 ms",
		},
		"a timer": {timer.done(), "bursty", "the period is constant"},
		"a timer whose bursts are near 4 KB": {
			eachSecond(0, 71, 70, 73, 68, 72, 74, 70), "bursty", "the period is constant",
		},
		"a buffer of 4 KB at an even pace": {
			eachSecond(9, 71, 71, 71, 71, 71, 71, 71), "bursty", "about 4 KB each time: the size is constant",
		},
	})
}

func TestFindingsOfPauses(t *testing.T) {
	// Gaps of 3, 10, 25, 60 and 120 ms in turn spread too widely for any fit to rule out one of 900.
	jittery := newReply()
	for i := range 100 {
		gap := []float64{3, 10, 25, 60, 120}[i%5]
		if i == 50 {
			gap = 900
		}
		jittery.say(jittery.now()+gap, jittery.word())
	}
	repeated := fiftyEven().answer(50, 3000, 20).answer(50, 5000, 20).answer(50, 7000, 20)
	withBacklog := fiftyEven().answer(50, 2980, 0).answer(20, 3000, 20)
	withHeartbeat := fiftyEven().raw(4900, ": ping\n\n")
	checkFindings(t, map[string]findingCase{
		"one stall":        {fiftyEven().answer(50, 3980, 20).done(), "stall", "2.00 s of silence from 1.98 s"},
		"among few":        {newReply().answer(3, 300, 200).answer(4, 7700, 200).done(), "stall", "7.00 s of silence"},
		"among three":      {newReply().answer(2, 300, 25).say(10_325, "a").done(), "stall", "usual gap is 25.0 ms"},
		"amid jitter":      {jittery.done(), "stall", "900 ms of silence"},
		"repeated":         {repeated.done(), "stall", "3 pauses"},
		"with a backlog":   {withBacklog.done(), "stall+catch-up", "a backlog of 49 tokens"},
		"slow for a while": {fiftyEven().answer(9, 2280, 300).answer(50, 4700, 20).done(), "stall", "9 pauses"},
		"at the very end":  {fiftyEven().answer(3, 2480, 400).done(), "stall", "too little to tell"},
		"until a timeout":  {fiftyEven().end(4980, Timeout), "stall", "3.00 s of silence from 1.98 s"},
		"with a heartbeat": {withHeartbeat.end(4980, Timeout), "stall", "the connection was alive"},
		"slow until the end": {
			newReply().answer(200, 300, 10).answer(29, 2590, 300).done(),
			"slowdown", "10.0 ms until 2.29 s and 300 ms from then on, 30.0 times",
		},
	})
}

func TestFindingsOfTheObserversOwnLag(t *testing.T) {
	// collectedLate says that the read after the pause waited for tokbeat.
	collectedLate := func(r *reply, lag time.Duration, clock Clock) *Report {
		r.Reads[50].Lag, r.Header.Clock = lag, clock
		return r.done()
	}
	paused := func() *reply { return fiftyEven().answer(50, 3980, 20) }
	caughtUp := fiftyEven().answer(50, 2980, 0).answer(20, 3000, 20)
	withBacklog := collectedLate(caughtUp, 990*time.Millisecond, ClockKernel)
	checkFindings(t, map[string]findingCase{
		"with a backlog":     {withBacklog, "observer-lag", "990 ms late"},
		"the kernel's clock": {collectedLate(paused(), 2*time.Second, ClockKernel), "stall", ""},
		"tokbeat's clock":    {collectedLate(paused(), 2*time.Second, ClockRead), "observer-lag", ""},
	})
}

func TestFindingsOfTheWaitAndTheCount(t *testing.T) {
	slowConnect := fiftyEven()
	slowConnect.Response.Connection = &Connection{DNS: 400 * time.Millisecond, TLS: 200 * time.Millisecond}
	emptyAt := func(at float64) *Report { return newReply().delta(at, `"reasoning":""`).answer(50, 1000, 20).done() }
	coldStart := newReply().
		raw(4000, `{"response":"a","done":false}`+"\n").
		raw(4020, `{"done":true,"load_duration":3500000000}`)
	checkFindings(t, map[string]findingCase{
		"slow connect":      {slowConnect.done(), "slow-connect", "600 ms of a TTFT of 1.00 s"},
		"queued":            {fiftyEven().usage(50, `,"queue_time":0.7`).done(), "queued", "700 ms"},
		"cold start":        {coldStart.end(4020, EOF), "cold-start", "3.50 s of a TTFT of 4.00 s"},
		"empty first":       {emptyAt(100), "empty-reasoning", "900 ms before"},
		"empty just before": {emptyAt(990), "", ""},
		"count mismatch":    {fiftyEven().usage(150, "").done(), "count-mismatch", "150 tokens"},
	})
}

func TestFindingsOfTheEnding(t *testing.T) {
	limited := newReply().raw(5, `{"error":{"message":"slow down"}}`)
	limited.Response.Status = 429
	webPage := newReply().raw(5, "<!doctype html>\n<p>Sign in")
	checkFindings(t, map[string]findingCase{
		"cut when idle":     {fiftyEven().end(61_980, Reset), "truncated", "idle for 60.0 s"},
		"a finish of error": {fiftyEven().finish(2000, "error").done(), "stream-error", ""},
		"429":               {limited.end(5, EOF), "stream-error", "HTTP 429 Too Many Requests: slow down"},
		"a web page":        {webPage.end(5, EOF), "stream-error", "HTML page"},
	})
}

func TestUnframedEventsAreReadAtTheirOwnTimes(t *testing.T) {
	for header, want := range map[*Header]string{{}: "unframed", {Origin: OriginProcess}: "", {Clock: ClockLine}: ""} {
		source := newReply().answer(21, 200, 25).event(700, "[DONE]")
		for i := range source.Reads {
			source.Reads[i].Data = strings.TrimSuffix(source.Reads[i].Data, "\n")
		}
		source.Header = *header
		whole := source.end(700, EOF)
		for _, r := range withRedacted(whole) {
			m := r.Metrics
			figures{"TTFT": {m.TTFT, 200}, "decode": {m.DecodeRate, 40}, "longest gap": {r.Gaps.Largest(), 25}}.check(t)
			if findingIDs(r) != want || want != "" && r.Findings[0].Event != 1 {
				t.Errorf("%+v: %+v", header, r.Findings)
			}
		}
		if raw := whole.Raw(whole.Event(0)); raw != source.Reads[0].Data {
			t.Errorf("the first event's bytes: %q", raw)
		}
		// Until the second line comes, the blank one may still be on its way.
		early := Inspect(source.Trace).ReportAt(210 * time.Millisecond)
		if early.Counts.Events != 0 || len(early.Findings) > 0 {
			t.Errorf("at 210 ms: %+v, %+v", early.Counts, early.Findings)
		}
	}
}

func TestHopsComeThroughRedactionWithoutHostNames(t *testing.T) {
	source := newReply().answer(21, 200, 25)
	source.Response.Headers = map[string]string{
		"server":                   "nginx/1.25 (secret-box)",
		"via":                      "1.1 secret.corp (Varnish/7.1), 1.0 secret-gateway:3128",
		"x-powered-by":             "Express",
		"x-litellm-model-api-base": "https://secret.corp",
		"vary":                     "Origin, Accept-Encoding",
	}
	want := []Hop{
		{"nginx", "server"},
		{"Varnish", "via"},
		{"an unnamed proxy", "via"},
		{"Express", "x-powered-by"},
		{"LiteLLM", "x-litellm-model-api-base"},
	}
	original := source.done()
	redacted := redactedCopy(original)
	for _, r := range []*Report{original, redacted} {
		if !reflect.DeepEqual(r.Hops, want) || findingIDs(r) != "compressible" {
			t.Errorf("%+v, %s", r.Hops, findingIDs(r))
		}
	}
	if headers := fmt.Sprint(redacted.Trace.Response.Headers); strings.Contains(headers, "secret") {
		t.Errorf("a host's name is left in %s", headers)
	}
}

func TestAVendorsAddressGetsNoProxySettings(t *testing.T) {
	for _, c := range []struct {
		url           string
		proxied, want bool
	}{
		{"https://api.openai.com/v1/responses", false, false},
		{"https://api.openai.com/v1/responses", true, true},
		{"https://llm.example/v1", false, true},
	} {
		source := newReply().answer(50, 3000, 0)
		source.Header.Request.URL = c.url
		source.Response.Headers = map[string]string{"cf-ray": "1"}
		source.Response.Connection = &Connection{Proxied: c.proxied}
		if advice := source.done().Findings[0].Advice; strings.Contains(advice, "In Cloudflare") != c.want {
			t.Errorf("%+v: %s", c, advice)
		}
	}
}
