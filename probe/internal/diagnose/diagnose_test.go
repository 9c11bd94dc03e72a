package diagnose

import (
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
			want:    "truncated|ProxyTimeout",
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
		c.path.Hops = hops.Seen(c.headers)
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
