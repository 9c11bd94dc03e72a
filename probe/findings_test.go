package probe

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestFindings(t *testing.T) {
	even := func() *reply { return newReply().words("content", 50, 1000, 20) }
	with := func(r *reply, change func(*reply)) *reply {
		change(r)
		return r
	}
	lateFor := func(index int, lag time.Duration, clock Clock) func(*reply) {
		return func(r *reply) { r.Reads[index].Lag, r.Header.Clock = lag, clock }
	}
	// Gaps of 3, 10, 25, 60 and 120 ms in turn spread too widely for any fit to rule out one of 900.
	jittery := func() *reply {
		r := newReply()
		for i := range 100 {
			r.say(r.now()+map[bool]float64{false: []float64{3, 10, 25, 60, 120}[i%5], true: 900}[i == 50], " word")
		}
		return r
	}
	// bursts sends events of 58 bytes, so 71 make 4 KB. Every other burst is late by a little.
	bursts := func(period, late float64, events ...int) *Report {
		r := newReply()
		for i, n := range events {
			for range n {
				r.event(float64(i+1)*period+float64(i%2)*late, `{"choices":[{"delta":{"content":" word"}}],"n":10}`)
			}
		}
		return r.done()
	}
	for name, c := range map[string]struct {
		r         *Report
		ids, says string
	}{
		"even":                       {even().done(), "", ""},
		"fast and late":              {newReply().words("content", 20, 9000, 2).done(), "", ""},
		"short, at once":             {newReply().words("content", 5, 900, 0).done(), "", ""},
		"buffered":                   {newReply().words("content", 50, 3000, 0).done(), "buffered", "50 of 50 output events arrived at one instant, after 3.00 s"},
		"a few large chunks at once": {newReply().say(4000, strings.Repeat(" word", 40)).say(4000.1, strings.Repeat(" word", 40)).say(4000.2, strings.Repeat(" word", 40)).done(), "buffered,batched", ""},
		"a stall among few":          {newReply().words("content", 3, 300, 200).words("content", 4, 7700, 200).done(), "stall", "7.00 s of silence"},
		"a stall among three":        {newReply().words("content", 2, 300, 25).say(10_325, "a").done(), "stall", "usual gap is 25.0 ms"},
		"a fast stream's pauses":     {newReply().words("content", 30, 0, 1.5).words("content", 30, 450, 1.5).words("content", 30, 900, 1.5).done(), "stall", "2 pauses"},
		"a finish of error":          {even().event(2000, `{"choices":[{"finish_reason":"error"}]}`).done(), "stream-error", ""},
		"held after one":             {newReply().say(100, "a").words("content", 49, 3100, 0).done(), "buffered", "after 3.00 s"},
		"gzip holds it": {with(newReply().words("content", 50, 3000, 0), func(r *reply) { r.Response.Headers = map[string]string{"content-encoding": "gzip"} }).done(),
			"buffered,compressed", "Accept-Encoding: identity"},
		"timer":                              {newReply().words("content", 4, 100, 0).words("content", 9, 300, 0).words("content", 5, 500, 0).words("content", 12, 700, 0).words("content", 3, 900, 0).done(), "bursty", "the period is constant"},
		"a timer whose bursts are near 4 KB": {bursts(1000, 0, 71, 70, 73, 68, 72, 74, 70), "bursty", "the period is constant"},
		"a buffer of 4 KB at an even pace":   {bursts(1000, 9, 71, 71, 71, 71, 71, 71, 71), "bursty", "about 4 KB each time: the size is constant"},
		"a held opening":                     {newReply().words("content", 100, 3000, 0).words("content", 59, 3030, 30).done(), "stall+catch-up", "100 events together after 3.00 s of waiting"},
		"a few first events together":        {newReply().words("content", 9, 3000, 0).words("content", 59, 3030, 30).done(), "", ""},
		"an opening that nothing held":       {newReply().words("content", 100, 5, 0).words("content", 59, 35, 30).done(), "", ""}, // as when pipe starts late
		"a pause in a jittery stream":        {jittery().done(), "stall", "900 ms of silence"},
		"slow for good":                      {newReply().words("content", 200, 300, 10).words("content", 29, 2590, 300).done(), "slowdown", "10.0 ms until 2.29 s and 300 ms from then on, 30.0 times"},
		"slow for a while":                   {even().words("content", 9, 2280, 300).words("content", 50, 4700, 20).done(), "stall", "9 pauses"},
		"pauses at the very end":             {even().words("content", 3, 2480, 400).done(), "stall", "too little to tell"},
		"frozen, with heartbeats":            {even().raw(4900, ": ping\n\n").end(4980, Timeout), "stall", "the connection was alive"},
		"stall":                              {even().words("content", 50, 3980, 20).done(), "stall", "2.00 s of silence from 1.98 s"},
		"catch-up":                           {even().words("content", 50, 2980, 0).words("content", 20, 3000, 20).done(), "stall+catch-up", "a backlog of 49 tokens"},
		"repeated pauses":                    {even().words("content", 50, 3000, 20).words("content", 50, 5000, 20).words("content", 50, 7000, 20).done(), "stall", "3 pauses"},
		"our own pause":                      {with(even().words("content", 50, 2980, 0).words("content", 20, 3000, 20), lateFor(50, 990*time.Millisecond, ClockKernel)).done(), "observer-lag", "990 ms late"},
		"late, but stamped by the kernel":    {with(even().words("content", 50, 3980, 20), lateFor(50, 2*time.Second, ClockKernel)).done(), "stall", ""},
		"late, and stamped by us":            {with(even().words("content", 50, 3980, 20), lateFor(50, 2*time.Second, ClockRead)).done(), "observer-lag", ""},
		"slow connect":                       {with(even(), func(r *reply) { r.Response.Connection = &Connection{DNS: 400e6, TLS: 200e6} }).done(), "slow-connect", "600 ms of a TTFT of 1.00 s"},
		"queued":                             {even().usage(50, `,"queue_time":0.7`).done(), "queued", "700 ms"},
		"count mismatch":                     {even().usage(150, "").done(), "count-mismatch", "150 tokens"},
		"empty first":                        {newReply().delta(100, `"reasoning":""`).words("content", 50, 1000, 20).done(), "empty-reasoning", "900 ms before"},
		"empty just before":                  {newReply().delta(990, `"reasoning":""`).words("content", 50, 1000, 20).done(), "", ""},
		"idle cut":                           {even().end(61_980, Reset), "truncated", "idle for 60.0 s"},
		"our timeout":                        {even().end(2000, Timeout), "", ""},
		"frozen for good":                    {even().end(4980, Timeout), "stall", "3.00 s of silence from 1.98 s"},
		"429":                                {with(newReply().raw(5, `{"error":{"message":"slow down"}}`), func(r *reply) { r.Response.Status = 429 }).end(5, EOF), "stream-error", "HTTP 429 Too Many Requests: slow down"},
		"a web page":                         {newReply().raw(5, "<!doctype html>\n<p>Sign in").end(5, EOF), "stream-error", "HTML page"},
		"cold start": {newReply().raw(4000, `{"response":"a","done":false}`+"\n").raw(4020, `{"done":true,"load_duration":3500000000}`).end(4020, EOF),
			"cold-start", "3.50 s of a TTFT of 4.00 s"},
	} {
		if got := findingIDs(c.r); got != c.ids {
			t.Errorf("%s: findings %q, want %q", name, got, c.ids)
		} else if got != "" && !strings.Contains(c.r.Findings[0].Evidence+c.r.Findings[0].Advice, c.says) {
			t.Errorf("%s: %+v lacks %q", name, c.r.Findings[0], c.says)
		}
	}
}

var drawsOfEachKind = flag.Int("streams", 300, "how many streams of each kind TestDetectionRates draws")

// A drawing is a healthy stream's token times, to which a fault can then be done.
type drawing struct {
	*rand.Rand
	pace   float64
	stands float64 // how many times the pace a pause must be to stand out from this jitter
	times  []float64
	text   string // of each event
}

// between is uniform in the logarithm, so that each order of magnitude is as likely.
func (d *drawing) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func draw(random *rand.Rand, fewest, most float64) *drawing {
	d := &drawing{Rand: random, text: " word"}
	d.pace = d.between(2, 300)
	spread, shape := d.Float64(), d.IntN(3)
	d.stands = []float64{10, 30, 50}[shape]
	jitter := []func() float64{
		func() float64 { return 1 + spread*1.8*(d.Float64()-0.5) },
		func() float64 { return math.Exp(0.6 * spread * d.NormFloat64()) },
		d.ExpFloat64,
	}[shape]
	for at, n := d.between(20, 20_000), int(d.between(fewest, most)); len(d.times) < n; at += d.pace * jitter() {
		d.times = append(d.times, at)
	}
	return d
}

func (d *drawing) pause() float64 { return max(250, d.stands*d.pace) * d.between(1, 10) }

// kinds says how to draw each kind of stream. Its name is the findings that it must get, and no others.
var kinds = map[string]func(*rand.Rand) *drawing{
	"": func(r *rand.Rand) *drawing { return draw(r, 5, 5000) },
	"buffered": func(r *rand.Rand) *drawing {
		d := draw(r, 10, 1000)
		end, apart := d.times[len(d.times)-1], d.Float64()*0.1*float64(d.IntN(2))
		for i := range d.times {
			d.times[i] = end + float64(i)*apart
		}
		return d
	},
	"bursty": func(r *rand.Rand) *drawing {
		d := draw(r, 200, 1000)
		size := max(int(d.between(4, 40)), int(40/d.pace))
		period, onTimer := float64(size)*d.pace, d.IntN(2) == 0
		for i, at := range d.times {
			if d.times[i] = d.times[min(i/size*size+size, len(d.times))-1]; onTimer {
				d.times[i] = math.Ceil(at/period) * period
			}
		}
		return d
	},
	"stall": func(r *rand.Rand) *drawing {
		d := draw(r, 40, 1000)
		for range 1 + d.IntN(3) {
			pause := d.pause()
			for i := 10 + d.IntN(len(d.times)-20); i < len(d.times); i++ {
				d.times[i] += pause
			}
		}
		return d
	},
	"stall+catch-up": func(r *rand.Rand) *drawing {
		d := draw(r, 1500, 2000)
		from := 100 + d.IntN(200)
		for i, until := from, d.times[from]+d.pause(); i < len(d.times); i++ {
			d.times[i] = max(d.times[i], until)
		}
		return d
	},
	"slowdown": func(r *rand.Rand) *drawing {
		d := draw(r, 500, 2000)
		healthy, factor := slices.Clone(d.times), d.between(4, 8)
		for i := 1; i < len(d.times); i++ {
			d.times[i] = d.times[i-1] + (healthy[i]-healthy[i-1])*(1+(factor-1)*float64(i)/float64(len(d.times)))
		}
		return d
	},
	"batched": func(r *rand.Rand) *drawing {
		d := draw(r, 5, 500)
		d.text = strings.Repeat(" word", 2+d.IntN(24))
		return d
	},
}

// TestDetectionRates draws streams of each kind from a fixed seed. Run it with -v for the rates.
func TestDetectionRates(t *testing.T) {
	for seed, want := range slices.Sorted(maps.Keys(kinds)) {
		random, wrong := rand.New(rand.NewPCG(uint64(seed), 0)), map[string]int{}
		right := 0
		for range *drawsOfEachKind {
			d, r := kinds[want](random), newReply()
			for _, at := range d.times {
				r.say(at, d.text)
			}
			if got := findingIDs(r.usage(len(d.times)*len(d.text)/len(" word"), "").done()); got == want {
				right++
			} else {
				wrong[got]++
			}
		}
		rate := 100 * float64(right) / float64(*drawsOfEachKind)
		if t.Logf("%-16q %.2f%% right; otherwise %v", want, rate, wrong); rate < 99 {
			t.Errorf("%q is under 99%%", want)
		}
	}
}
