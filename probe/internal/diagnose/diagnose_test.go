package diagnose

import (
	"fmt"
	"reflect"
	"testing"

	"tokbeat/probe/internal/hops"
)

func TestTimings(t *testing.T) {
	for name, c := range map[string]struct {
		stream *stream
		want   string
	}{
		"a vendor's clumps": {
			stream: even(1, 190).repeat(12, 32, 1, 0, 0, 28, 0, 1, 0, 0, 27),
			want:   "clumped|no Nagle|no nginx|no filter",
		},
		"an uneven period of 42 ms": {
			stream: after(500).clumps(20, 0, sizes(6, 1, 3, 5, 2), 42),
			want:   "clumped|no Nagle",
		},
		"an even period of 40 ms": {
			stream: after(500).clumps(20, 0, sizes(4), 40),
			want:   "clumped|TCP_NODELAY",
		},
		"a stall among clumps": {
			stream: even(0, 0).repeat(9, 28, 0, 1, 0).gaps(667).repeat(9, 28, 0, 1, 0),
			want:   "stall,clumped|667 ms",
		},
		"a stall among few clumps": {
			stream: even(1, 165).gaps(0, 0, 0, 30, 0, 0, 0, 44, 0, 0, 0, 450, 0, 0),
			want:   "stall,clumped|450 ms",
		},
		"bursts that come in two parts": {
			stream: after(500).repeat(10, 400, 0, 0, 0, 0, 15, 0, 0, 0, 0),
			want:   "bursty|10 events arrive",
		},
		"a quick 4 KB buffer": {
			stream: after(500).each(1, 256).clumps(20, 0, sizes(16), 8),
			want:   "bursty|about 4 KB each time",
		},
		"bursts of 75 ms": {
			stream: after(300).clumps(5, 1.6, sizes(48), 270),
			want:   "bursty|48 events arrive together every 270 ms",
		},
		"a fast engine": {
			stream: even(2000, 0.5),
			want:   "",
		},
		"a fast engine's one stall": {
			stream: even(500, 1).gaps(2000).repeat(500, 1),
			want:   "stall|the usual gap is 1.00 ms",
		},
		"a slow engine behind a long queue": {
			stream: after(60_000).gaps(0).repeat(120, 20),
			want:   "",
		},
		"the rest, after two minutes": {
			stream: even(20, 25).gaps(110_000).repeat(900, 0.5),
			want:   "stall+catch-up|no too little",
		},
		"the usual pace, after two minutes": {
			stream: even(20, 25).gaps(110_000).repeat(40, 25),
			want:   "stall|the old pace resumed",
		},
		"a stall in a slow start": {
			stream: even(4, 300).gaps(9000).repeat(8, 300).repeat(200, 20),
			want:   "stall,speedup|Stall: 9.00 s",
		},
		"slow for a while": {
			stream: even(50, 20).repeat(9, 300).repeat(50, 20),
			want:   "stall|9 stalls, the longest 300 ms",
		},
		"slow to the end": {
			stream: even(200, 10).repeat(30, 300),
			want:   "slowdown|10.0 ms until 2.50 s and 300 ms from then on, 30.0 times",
		},
		"fewer tokens a clump": {
			stream: after(500).clumps(30, 0, sizes(6), 28).gaps(28).clumps(30, 0, sizes(2), 28),
			want:   "clumped",
		},
		"a final backlog in two pieces": {
			stream: even(20, 285).together(285, 30).together(9, 30),
			want:   "falling-behind|the last 60 events came within 9.00 ms",
		},
		"a backlog that is not the end yet": {
			stream: even(20, 285).together(285, 60).unfinished(),
			want:   "",
		},
		"a hold that is not the end yet": {
			stream: after(3000).together(0, 50).unfinished(),
			want:   "",
		},
		"a server's clock shows no delivery": {
			stream: after(0).clumps(10, 0, sizes(9), 300).with(func(s *stream) { s.Clock.Server = true }),
			want:   "",
		},
		"a hold by a server's clock": {
			stream: after(3000).together(0, 50).with(func(s *stream) { s.Clock.Server = true }),
			want:   "",
		},
		"a final backlog by a server's clock": {
			stream: even(30, 200).together(200, 20).with(func(s *stream) { s.Clock.Server = true }),
			want:   "",
		},
		"a tool call that comes last and at once": {
			stream: even(30, 200).together(200, 20).in("tool"),
			want:   "",
		},
		"a few tokens at once that are not the last": {
			stream: even(30, 100).together(2000, 9).gaps(310),
			want:   "stall|too little",
		},
		"a hold after a long prefill, with the server's generation time": {
			stream: after(9000).together(0, 40).with(func(s *stream) { s.Server = Server{Prefill: 8050, Decode: 950} }),
			want:   "buffered|after 9.00 s of waiting",
		},
		"a reply that was not streamed": {
			stream: after(9000).each(200, 900).gaps(0).
				with(func(s *stream) { s.NotStreamed, s.Ending.BeforeFinish.Length = true, 3000 }),
			want: "not-streamed",
		},
		"mostly single events, far apart": {
			stream: after(500).clumps(20, 0, sizes(1, 1, 1, 4, 4), 300),
			want:   "clumped|2 events arrive",
		},
		"bursts with no sizes in bytes": {
			stream: after(500).each(1, 0).clumps(10, 0, sizes(20), 300, 500),
			want:   "bursty|about 20 events each time: the size is constant",
		},
		"bursts that are 768 bytes only on average": {
			stream: after(500).each(1, 192).clumps(10, 0, sizes(3, 5), 30),
			want:   "clumped",
		},
		"bursts that slow down": {
			stream: after(500).clumps(20, 0, sizes(9), 100).gaps(200).clumps(20, 0, sizes(9), 200),
			want:   "bursty",
		},
		"a stall and a search": {
			stream: even(20, 25).gaps(3000).repeat(20, 25).gaps(1000).repeat(20, 25).ranTool(1010, 3990),
			want:   "stall,server-tool|Stall: 1.00 s of silence",
		},
		"a whole tool call": {
			stream: after(9000).each(200, 900).gaps(0).asWholeCall(),
			want:   "",
		},
		"a search before one event": {
			stream: after(9000).each(200, 900).gaps(0).ranTool(200, 8500),
			want:   "server-tool",
		},
		// 41 gaps of 25 ms would take 1,025 ms.
		"a search": {
			stream: even(20, 25).gaps(3000).repeat(20, 25).ranTool(1010, 3990),
			want:   "server-tool|3.00 s that went to web_search, the rate is 40.0 tok/s",
		},
		"an image after the text": {
			stream: even(20, 25).ranTool(1010, 31_010).with(func(s *stream) { s.Ending.At = 31_020 }),
			want:   "server-tool|After the last output, 30.0 s went to",
		},
		"a stall before a search ends": {
			stream: even(20, 25).gaps(3000).repeat(20, 25).ranTool(900, 4400),
			want:   "stall",
		},
		"a pause for hidden reasoning": {
			stream: even(20, 25).gaps(8000).repeat(20, 25).withHiddenReasoning(400).
				with(func(s *stream) { s.Activities = []Activity{{From: 1010, To: 8990}} }),
			want: "hidden-reasoning|without the pauses for hidden reasoning, the rate is 40.0 tok/s",
		},
	} {
		c.stream.expect(t, name, c.want)
	}
}

func TestEveryPauseIsListed(t *testing.T) {
	s := even(20, 20).gaps(1000).in("reasoning").repeat(20, 20).
		together(2000, 100).repeat(20, 20).
		gaps(3000).in("tool").repeat(20, 20)
	findings := Findings(s.Evidence)
	if len(findings) != 2 {
		t.Fatalf("%+v", findings)
	}
	want := []Pause{
		{At: 1900, Length: 1000, Channel: "reasoning", Event: 22},
		{At: 7700, Length: 3000, Channel: "tool", Event: 163},
	}
	if f := findings[0]; !reflect.DeepEqual(f.Pauses, want) || !reflect.DeepEqual(f.Moments, []float64{7700, 1900}) ||
		f.Summary != "Two stalls: 1.00 s at 900 ms while reasoning, 3.00 s at 4.70 s in a tool call." {
		t.Errorf("pauses in generation: %+v", f)
	}
	want = []Pause{{At: 4300, Length: 2000, Channel: "answer", Event: 43, CatchUp: true}}
	if !reflect.DeepEqual(findings[1].Pauses, want) {
		t.Errorf("pauses in delivery: %+v", findings[1])
	}
}

func TestAdviceForTheHops(t *testing.T) {
	type headers = map[string]string
	held := func() *stream { return after(3000).together(0, 50) }
	cut := func(status int) *stream {
		ending := Ending{Truncated: status == 200, Failed: status != 200, Status: status}
		return even(20, 20).with(func(s *stream) { s.Ending = ending })
	}
	every := func(period float64, events ...float64) *stream {
		return after(500).clumps(10, 0, sizes(events...), period)
	}
	for name, c := range map[string]struct {
		stream  *stream
		headers headers
		path    Path
		want    string
	}{
		"the hop that is seen": {
			stream:  held(),
			headers: headers{"via": "1.1 Caddy"},
			want:    "buffered|show Caddy.|response_buffers|may be hidden|no nginx|no encode",
		},
		"two hops": {
			stream:  held(),
			headers: headers{"server": "nginx", "x-varnish": "1"},
			want:    "buffered|nginx and Varnish|proxy_buffering off|do_stream",
		},
		"a reply that varies": {
			stream:  held(),
			headers: headers{"x-powered-by": "Express"},
			path:    Path{VariesByEncoding: true},
			want:    "buffered,compressible|res.flush()",
		},
		"AWS API Gateway at the edge": {
			stream:  held(),
			headers: headers{"x-amz-apigw-id": "a", "x-amz-cf-id": "b"},
			want:    "buffered|responseTransferMode|no If it is",
		},
		"a compressed reply": {
			stream:  held(),
			headers: headers{"x-varnish": "1"},
			path:    Path{Encoding: "gzip"},
			want:    "buffered,compressed|do_gzip|Accept-Encoding: identity",
		},
		"compressed, and no hop": {
			stream: held(),
			path:   Path{Encoding: "gzip"},
			want:   "buffered,compressed|compression type|no http-no-delay",
		},
		"no hop": {
			stream: held(),
			want:   "buffered|may be hidden|If it is nginx|If it is Traefik|If it is Go",
		},
		"a hop with no name": {
			stream:  held(),
			headers: headers{"via": "1.1 gateway.example"},
			want:    "buffered|an unnamed proxy|If it is Traefik",
		},
		"X-Accel-Buffering came through": {
			stream: held(),
			path:   Path{ForbidsBuffering: true},
			want:   "buffered|does not heed|no nginx",
		},
		"a vendor's address": {
			stream:  held(),
			headers: headers{"server": "cloudflare"},
			path:    Path{AtVendor: true},
			want:    "buffered|vendor's own address|no Cloudflare|no nginx",
		},
		"a vendor's 215 ms": {
			stream: every(215, 9, 12),
			path:   Path{AtVendor: true},
			want:   "bursty|no HAProxy",
		},
		"a vendor's 40 ms": {
			stream: every(40, 4),
			path:   Path{AtVendor: true},
			want:   "clumped|no TCP_NODELAY",
		},
		"a cut at a vendor": {
			stream: cut(200),
			path:   Path{AtVendor: true},
			want:   "truncated|vendor's own address|no timeout server",
		},
		"a backlog behind a hop": {
			stream:  even(30, 10).together(1000, 100).repeat(30, 10),
			headers: headers{"server": "nginx"},
			want:    "stall+catch-up|proxy_buffering off",
		},
		"a large body that a timer held": {
			stream: after(210).together(0, 50),
			want:   "buffered|http-no-delay|no If it is",
		},
		"a vendor that slows": {
			stream: even(40, 20).repeat(40, 60),
			path:   Path{AtVendor: true},
			want:   "slowdown|give the vendor|no idle server",
		},
		"HAProxy before vLLM": {
			stream:  every(215, 9, 12),
			headers: headers{"server": "uvicorn"},
			want:    "bursty|option http-no-delay",
		},
		"215 ms, and near 4 KB": {
			stream: after(500).clumps(10, 0, sizes(20, 21), 205, 225),
			want:   "bursty|http-no-delay|If it is nginx",
		},
		"4 KB to the byte, every 215 ms": {
			stream: after(500).each(1, 256).clumps(10, 0, sizes(16), 215),
			want:   "bursty|no HAProxy,|If it is nginx",
		},
		"215 ms only on average": {
			stream: after(500).clumps(10, 0, sizes(4), 120, 215, 400),
			want:   "bursty|no http-no-delay",
		},
		"another timer": {
			stream: every(1000, 30, 40),
			want:   "bursty|no nginx|no HAProxy",
		},
		"a buffer of 1 KB": {
			stream: every(150, 5),
			want:   "bursty|If it is Python|no nginx",
		},
		"a cut": {
			stream:  cut(200),
			headers: headers{"server": "Apache/2.4"},
			want:    "truncated|ProxyTimeout|Behind ingress-nginx, raise the annotation proxy-read-timeout",
		},
		"a cut, and no hop": {
			stream: cut(200),
			want:   "truncated|timeout server|WriteTimeout",
		},
		"a gateway time-out": {
			stream:  cut(504),
			headers: headers{"server": "envoy"},
			want:    "stream-error|stream_idle_timeout",
		},
		"an ordinary 500": {
			stream:  cut(500),
			headers: headers{"server": "envoy"},
			path:    Path{VariesByEncoding: true},
			want:    "stream-error|no Envoy",
		},
		"compressible": {
			stream: even(20, 20),
			path:   Path{VariesByEncoding: true},
			want:   "compressible|--browser",
		},
		"asked, and not compressed": {
			stream: even(20, 20),
			path:   Path{VariesByEncoding: true, AskedForCompression: true},
			want:   "",
		},
	} {
		c.path.Hops = hops.Seen("", c.headers)
		c.stream.Path = c.path
		c.stream.expect(t, name, c.want)
	}
}

func TestCompressionIsAProblemOnlyIfTheOutputWasHeld(t *testing.T) {
	for want, period := range map[string]float64{Note: 30, Problem: 300} {
		s := after(500).clumps(10, 0, sizes(3, 5), period)
		s.Path.Encoding = "gzip"
		findings := Findings(s.Evidence)
		if len(findings) != 2 || findings[0].Severity != want || findings[1].Severity != want {
			t.Errorf("want two of severity %s: %+v", want, findings)
		}
	}
}

func TestAFindingHasAtMost200Moments(t *testing.T) {
	findings := Findings(after(500).clumps(201, 0, sizes(4), 200).Evidence)
	if len(findings) != 1 || len(findings[0].Moments) != 200 {
		t.Errorf("201 bursts: %+v", findings)
	}
}

func TestTheFirstFiveToolsAreNamedOnceEach(t *testing.T) {
	var activities []Activity
	for _, tool := range []string{"a", "", "b", "a", "c", "d", "e", "f"} {
		activities = append(activities, Activity{Tool: tool})
	}
	if got := describeTools(activities); got != "a, b, c, d and e" {
		t.Errorf("got %q", got)
	}
}

func TestAdviceForAFailure(t *testing.T) {
	for _, c := range []struct {
		ending Ending
		events int
		want   string
	}{
		{Ending{Status: 200}, 5, "After HTTP 200: |Count it as a failure"},
		{Ending{Status: 200}, 0, "Count it as a failure"},
		{Ending{Status: 200, OverLimit: true}, 5, "Ask for a shorter reply"},
		{Ending{Status: 200, HTMLPage: true}, 0, "not a web page"},
		{Ending{Status: 200, Unprocessed: true}, 5, "Count it as a failure"},
		{Ending{Status: 302}, 0, "redirects|no After HTTP"},
		{Ending{Status: 400}, 0, "rejected the request"},
		{Ending{Status: 401}, 0, "Check the key"},
		{Ending{Status: 403}, 0, "Check the key"},
		{Ending{Status: 404}, 0, "the path in --url"},
		{Ending{Status: 405}, 0, "not a web page"},
		{Ending{Status: 429}, 0, "the account's limits"},
		{Ending{Status: 500, OverLimit: true}, 0, "Check its log"},
		{Ending{Status: 524}, 0, "A gateway gave up"},
		{Ending{Unprocessed: true}, 0, "safe to send again"},
		{Ending{}, 0, "the server is running"},
		{Ending{}, 5, "Count it as a failure"},
		{Ending{Detail: "the limit of an HTML page, away unprocessed"}, 0, "the server is running"},
	} {
		c.ending.Failed = true
		s := &stream{Evidence: Evidence{Ending: c.ending, Counts: Counts{OutputEvents: c.events}}}
		s.expect(t, fmt.Sprintf("%+v after %d events", c.ending, c.events), "stream-error|"+c.want)
	}
}

// The end of a reply releases its last burst at any moment, and a busy server delays others.
func TestAFewBurstsOfHAProxyGetItsCure(t *testing.T) {
	for _, periods := range [][]float64{
		{211, 209, 212, 208, 24},
		{208, 208, 212, 63},
		{208, 208, 181},
		{208, 60},
		{208, 212, 390, 208, 100},
	} {
		bursts := after(220).clumps(len(periods)+1, 0, sizes(71, 88, 50, 64), periods...)
		bursts.expect(t, fmt.Sprint(periods), "bursty|option http-no-delay")
	}
	after(700).together(0, 3).together(487, 8).together(9, 12).expect(t, "one long gap is no period", "stall")
}

func TestTextThenALongSilenceThenABacklogIsAStall(t *testing.T) {
	const silence = 186_000
	starts := map[string]func() *stream{
		"one chunk":    func() *stream { return even(0, 0) },
		"three chunks": func() *stream { return even(2, 25) },
		"one clump":    func() *stream { return after(500).together(0, 30) },
		"a hundred":    func() *stream { return even(99, 25) },
		"a late chunk": func() *stream { return after(2 * silence).gaps(0) },
	}
	backlogs := map[string]func(*stream) *stream{
		"at once":      func(s *stream) *stream { return s.together(silence, 200) },
		"in one event": func(s *stream) *stream { return s.each(500, 2500).gaps(silence) },
		"at 2 ms":      func(s *stream) *stream { return s.gaps(silence).repeat(500, 2) },
		"in reads":     func(s *stream) *stream { return s.gaps(silence).clumps(100, 0, sizes(20), 10) },
		"and then more": func(s *stream) *stream {
			return s.gaps(silence).clumps(30, 0, sizes(20), 10).repeat(40, 25)
		},
	}
	for start, begin := range starts {
		for backlog, add := range backlogs {
			add(begin()).expect(t, start+", "+backlog, "stall+catch-up|186 s of silence|a backlog of|no nginx")
		}
	}
	even(50, 2).gaps(silence).repeat(900, 2).expect(t, "a fast engine that resumes", "stall|the old pace resumed")
}

func TestASlowdownIsAProblemOnlyIfAReaderWouldFeelIt(t *testing.T) {
	for name, c := range map[string]struct {
		stream *stream
		want   string
	}{
		"140 to 80 tok/s":      {even(100, 7.1).repeat(100, 12.5), Note},
		"to 49 ms a token":     {even(40, 20).repeat(40, 49), Note},
		"to 51 ms a token":     {even(40, 20).repeat(40, 51), Problem},
		"batches 700 ms apart": {after(500).each(25, 200).gaps(0).repeat(20, 200).repeat(20, 700), Problem},
	} {
		if got := Findings(c.stream.Evidence); len(got) != 1 || got[0].ID != "slowdown" || got[0].Severity != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTheTimeToWriteAWholeCallIsNoFault(t *testing.T) {
	calls := func(s *stream, count int, gap float64) *stream {
		for range count {
			s.gaps(gap).in("tool").asWholeCall()
		}
		return s
	}
	withUnseen := func(s *stream) { s.Counts.Unseen = 200 }
	calls(even(40, 13), 1, 440).expect(t, "a call with no arguments", "")
	calls(even(40, 13), 12, 400).expect(t, "many calls", "")
	calls(even(40, 13).gaps(440), 1, 0.1).expect(t, "a call just after some text", "")
	calls(even(0, 0), 1, 15_000).expect(t, "no pace to judge by", "")
	calls(even(40, 13), 1, 4000).with(withUnseen).expect(t, "the server's count explains the time", "")
	calls(even(40, 13), 1, 4000).expect(t, "nothing explains the time", "stall")
}
