package diagnose

import (
	"reflect"
	"testing"

	"tokbeat/probe/internal/hops"
)

func TestTimings(t *testing.T) {
	ranTool := func(from, to float64) func(*stream) {
		return func(s *stream) { s.Activities = []Activity{{"web_search", from, to}} }
	}
	for name, c := range map[string]struct {
		stream *stream
		want   string
	}{
		"a vendor's beat":                    {even(1, 190).repeat(12, 32, 1, 0, 0, 28, 0, 1, 0, 0, 27), "clumped|no Nagle|no nginx|no filter"},
		"an uneven 42 ms beat":               {after(500).clumps(20, 0, sizes(6, 1, 3, 5, 2), 42), "clumped|no Nagle"},
		"an even 40 ms beat":                 {after(500).clumps(20, 0, sizes(4), 40), "clumped|TCP_NODELAY"},
		"a freeze in a beat":                 {even(0, 0).repeat(9, 28, 0, 1, 0).gaps(667).repeat(9, 28, 0, 1, 0), "stall,clumped|667 ms"},
		"a freeze among few clumps":          {even(1, 165).gaps(0, 0, 0, 30, 0, 0, 0, 44, 0, 0, 0, 450, 0, 0), "stall,clumped|450 ms"},
		"bursts that come in two parts":      {after(500).repeat(10, 400, 0, 0, 0, 0, 15, 0, 0, 0, 0), "bursty|10 events arrive"},
		"a quick 4 KB buffer":                {after(500).each(1, 256).clumps(20, 0, sizes(16), 8), "bursty|about 4 KB each time"},
		"bursts of 75 ms":                    {after(300).clumps(5, 1.6, sizes(48), 270), "bursty|48 events arrive together every 270 ms"},
		"a fast engine":                      {even(2000, 0.5), ""},
		"a fast engine's one stall":          {even(500, 1).gaps(2000).repeat(500, 1), "stall|the usual gap is 1.00 ms"},
		"a slow engine behind a long queue":  {after(60_000).gaps(0).repeat(120, 20), ""},
		"the rest, after two minutes":        {even(20, 25).gaps(110_000).repeat(900, 0.5), "stall+catch-up|no too little"},
		"the usual pace, after two minutes":  {even(20, 25).gaps(110_000).repeat(40, 25), "stall|the old pace resumed"},
		"a stall in a slow start":            {even(4, 300).gaps(9000).repeat(8, 300).repeat(200, 20), "stall,speedup|Stall: 9.00 s"},
		"slow for a while":                   {even(50, 20).repeat(9, 300).repeat(50, 20), "stall|9 stalls, the longest 300 ms"},
		"slow for good":                      {even(200, 10).repeat(30, 300), "slowdown|10.0 ms until 2.50 s and 300 ms from then on, 30.0 times"},
		"fewer tokens a beat":                {after(500).clumps(30, 0, sizes(6), 28).gaps(28).clumps(30, 0, sizes(2), 28), "clumped"},
		"the rest lands in two pieces":       {even(20, 285).together(285, 30).together(9, 30), "falling-behind|the last 60 events came within 9.00 ms"},
		"a rush that is not the end yet":     {even(20, 285).together(285, 60).with(func(s *stream) { s.Finished = false }), ""},
		"a hold that is not the end yet":     {after(3000).together(0, 50).with(func(s *stream) { s.Finished = false }), ""},
		"a server's clock shows no delivery": {after(0).clumps(10, 0, sizes(9), 300).with(func(s *stream) { s.Clock.Server = true }), ""},
		"a whole tool call":                  {after(9000).each(200, 900).gaps(0).with(func(s *stream) { s.last().WholeCalls = true }), ""},
		"a search before one event":          {after(9000).each(200, 900).gaps(0).with(ranTool(200, 8500)), "server-tool"},
		// 41 gaps of 25 ms would take 1,025 ms.
		"a search":                     {even(20, 25).gaps(3000).repeat(20, 25).with(ranTool(1010, 3990)), "server-tool|3.00 s that went to web_search, the rate is 40.0 tok/s"},
		"an image after the text":      {even(20, 25).with(ranTool(1010, 31_010)).with(func(s *stream) { s.Ending.At = 31_020 }), "server-tool|After the last output, 30.0 s went to"},
		"a stall before a search ends": {even(20, 25).gaps(3000).repeat(20, 25).with(ranTool(900, 4400)), "stall"},
		"a pause for hidden reasoning": {even(20, 25).gaps(8000).repeat(20, 25).with(func(s *stream) {
			s.Counts.HasHiddenReasoning, s.Activities = true, []Activity{{"", 1010, 8990}}
		}), "hidden-reasoning|without the pauses for hidden reasoning, the rate is 40.0 tok/s"},
	} {
		c.stream.expect(t, name, c.want)
	}
}

func TestEveryPauseIsListed(t *testing.T) {
	s := even(20, 20).gaps(1000).with(func(s *stream) { s.last().Channel = "reasoning" }).repeat(20, 20).
		together(2000, 100).repeat(20, 20).
		gaps(3000).with(func(s *stream) { s.last().Channel = "tool" }).repeat(20, 20)
	findings := Findings(s.Evidence)
	if len(findings) != 2 {
		t.Fatalf("%+v", findings)
	}
	want := []Pause{{At: 1900, Length: 1000, Channel: "reasoning", Event: 22}, {At: 7700, Length: 3000, Channel: "tool", Event: 163}}
	if f := findings[0]; !reflect.DeepEqual(f.Pauses, want) || !reflect.DeepEqual(f.Moments, []float64{7700, 1900}) ||
		f.Summary != "Two stalls: 1.00 s at 900 ms while reasoning, 3.00 s at 4.70 s in a tool call." {
		t.Errorf("pauses in generation: %+v", f)
	}
	if want := []Pause{{At: 4300, Length: 2000, Channel: "answer", Event: 43, CatchUp: true}}; !reflect.DeepEqual(findings[1].Pauses, want) {
		t.Errorf("pauses in delivery: %+v", findings[1])
	}
}

func TestAdviceForTheHops(t *testing.T) {
	type headers = map[string]string
	held := func() *stream { return after(3000).together(0, 50) }
	cut := func(status int) *stream {
		return even(20, 20).with(func(s *stream) { s.Ending = Ending{Truncated: status == 200, Failed: status != 200, Status: status} })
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
		"the hop that is seen":           {held(), headers{"via": "1.1 Caddy"}, Path{}, "buffered|show Caddy.|response_buffers|may be hidden|no nginx|no encode"},
		"two hops":                       {held(), headers{"server": "nginx", "x-varnish": "1"}, Path{}, "buffered|nginx and Varnish|proxy_buffering off|do_stream"},
		"a reply that varies":            {held(), headers{"x-powered-by": "Express"}, Path{VariesByEncoding: true}, "buffered,compressible|res.flush()"},
		"a compressed reply":             {held(), headers{"x-varnish": "1"}, Path{Encoding: "gzip"}, "buffered,compressed|do_gzip|Accept-Encoding: identity"},
		"compressed, and no hop":         {held(), nil, Path{Encoding: "gzip"}, "buffered,compressed|compression type|no http-no-delay"},
		"no hop":                         {held(), nil, Path{}, "buffered|may be hidden|If it is nginx|If it is Traefik|If it is Go"},
		"a hop with no name":             {held(), headers{"via": "1.1 gateway.example"}, Path{}, "buffered|an unnamed proxy|If it is Traefik"},
		"X-Accel-Buffering came through": {held(), nil, Path{ForbidsBuffering: true}, "buffered|does not heed|no nginx"},
		"a vendor's address":             {held(), headers{"server": "cloudflare"}, Path{AtVendor: true}, "buffered|vendor's own address|no Cloudflare|no nginx"},
		"a vendor's 215 ms":              {every(215, 9, 12), nil, Path{AtVendor: true}, "bursty|no HAProxy"},
		"a vendor that slows":            {even(40, 20).repeat(40, 60), nil, Path{AtVendor: true}, "slowdown|give the vendor|no idle server"},
		"HAProxy before vLLM":            {every(215, 9, 12), headers{"server": "uvicorn"}, Path{}, "bursty|option http-no-delay"},
		"215 ms, and near 4 KB":          {after(500).clumps(10, 0, sizes(20, 21), 205, 225), nil, Path{}, "bursty|http-no-delay|If it is nginx"},
		"4 KB to the byte, every 215 ms": {after(500).each(1, 256).clumps(10, 0, sizes(16), 215), nil, Path{}, "bursty|no HAProxy,|If it is nginx"},
		"215 ms only on average":         {after(500).clumps(10, 0, sizes(4), 120, 215, 400), nil, Path{}, "bursty|no http-no-delay"},
		"another timer":                  {every(1000, 30, 40), nil, Path{}, "bursty|no nginx|no HAProxy"},
		"a buffer of 1 KB":               {every(150, 5), nil, Path{}, "bursty|If it is Python|no nginx"},
		"a cut":                          {cut(200), headers{"server": "Apache/2.4"}, Path{}, "truncated|ProxyTimeout"},
		"a cut, and no hop":              {cut(200), nil, Path{}, "truncated|timeout server|WriteTimeout"},
		"a gateway time-out":             {cut(504), headers{"server": "envoy"}, Path{}, "stream-error|stream_idle_timeout"},
		"an ordinary 500":                {cut(500), headers{"server": "envoy"}, Path{VariesByEncoding: true}, "stream-error|no Envoy"},
		"compressible":                   {even(20, 20), nil, Path{VariesByEncoding: true}, "compressible|--browser"},
		"asked, and not compressed":      {even(20, 20), nil, Path{VariesByEncoding: true, AskedForCompression: true}, ""},
	} {
		c.path.Hops = hops.Seen(c.headers)
		c.stream.Path = c.path
		c.stream.expect(t, name, c.want)
	}
}

func TestCompressionIsAProblemOnlyIfTheOutputWasHeld(t *testing.T) {
	for want, s := range map[string]*stream{Note: after(500).clumps(10, 0, sizes(3, 5), 30), Problem: after(500).clumps(10, 0, sizes(3, 5), 300)} {
		s.Path.Encoding = "gzip"
		findings := Findings(s.Evidence)
		if len(findings) != 2 || findings[0].Severity != want || findings[1].Severity != want {
			t.Errorf("want two of severity %s: %+v", want, findings)
		}
	}
}
