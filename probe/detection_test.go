package probe

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var drawsOfEachKind = flag.Int("streams", 300, "how many streams of each kind TestDetectionRates draws")

// A drawing is a healthy stream's token times, to which a fault can then be done.
type drawing struct {
	*rand.Rand
	pace   float64
	stands float64 // how many times the pace a pause must be to stand out from this jitter
	times  []float64
	tokens int // of each event
}

// between is uniform in the logarithm, so that each order of magnitude is as likely.
func (d *drawing) between(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func draw(random *rand.Rand, fewest, most float64) *drawing {
	d := &drawing{Rand: random, tokens: 1}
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

func drawSlowerThan(pace float64, random *rand.Rand, fewest, most float64) *drawing {
	for {
		if d := draw(random, fewest, most); d.pace >= pace {
			return d
		}
	}
}

// shortenWait keeps a quick reply from looking like one that was made first and sent afterwards.
func (d *drawing) shortenWait() *drawing {
	excess := max(0, d.times[0]-max(3000, 15*(d.times[len(d.times)-1]-d.times[0])))
	for i := range d.times {
		d.times[i] -= excess
	}
	return d
}

// speculative is the rhythm of DeepSeek's API: a first token some way ahead, then one to six at a steady beat,
// with a longer step now and then, all read by a clock of whole milliseconds.
func speculative(random *rand.Rand) *drawing {
	d := &drawing{Rand: random, tokens: 1}
	d.pace = d.between(20, 55)
	at := d.between(400, 2000)
	d.times = []float64{at}
	at += d.between(70, 240)
	for beats := int(d.between(8, 200)); beats > 0; beats-- {
		for i := range []int{1, 2, 3, 4, 5, 6, 6}[d.IntN(7)] {
			d.times = append(d.times, math.Round(at+0.2*float64(i)))
		}
		if at += d.pace * (0.9 + 0.2*d.Float64()); d.IntN(25) == 0 {
			at += d.between(20, 150)
		}
	}
	return d
}

// loaded is the rhythm of a busy vLLM: slow steps, and now and then one that waits for another prompt's prefill,
// after which the next comes early.
func loaded(random *rand.Rand) *drawing {
	d := &drawing{Rand: random, tokens: 1}
	d.pace = d.between(60, 300)
	at, n := d.between(200, 60_000), int(d.between(20, 600))
	for ; len(d.times) < n; at += d.pace * (0.95 + 0.1*d.Float64()) {
		late := 0.0
		if len(d.times) > 0 && d.IntN(15) == 0 {
			late = d.between(50, 220)
		}
		d.times = append(d.times, at+late)
		at += max(0, late-0.9*d.pace)
	}
	return d
}

// delayFrom makes every event from an index on later by a pause.
func (d *drawing) delayFrom(index int, pause float64) *drawing {
	for i := index; i < len(d.times); i++ {
		d.times[i] += pause
	}
	return d
}

func (d *drawing) pause() float64 { return max(250, d.stands*d.pace) * d.between(1, 10) }

// kinds says how to draw each kind of stream. Its name is the findings that it must get and no others, up to a space.
var kinds = map[string]func(*rand.Rand) *drawing{
	"":                    func(r *rand.Rand) *drawing { return draw(r, 5, 5000).shortenWait() },
	" on a loaded server": loaded,
	"clumped":             speculative,
	"stall,clumped": func(r *rand.Rand) *drawing {
		d := speculative(r)
		index := 1 + d.IntN(len(d.times)-15)
		for d.times[index]-d.times[index-1] < 10 { // a pause in generation comes between two steps
			index++
		}
		return d.delayFrom(index, d.between(450, 5000))
	},
	"stall in the first gap": func(r *rand.Rand) *drawing {
		d := loaded(r)
		return d.delayFrom(1, d.between(1500, 60_000))
	},
	"speedup": func(r *rand.Rand) *drawing {
		d := &drawing{Rand: r, tokens: 1}
		d.pace = d.between(15, 60)
		slow, until := d.pace*d.between(3.5, 8), d.between(3500, 10_000)
		for at, fast := 500.0, 0; fast < 200; at += d.pace * (0.9 + 0.2*d.Float64()) {
			if d.times = append(d.times, at); at < until {
				at += slow - d.pace
			} else {
				fast++
			}
		}
		return d
	},
	"falling-behind": func(r *rand.Rand) *drawing {
		d := &drawing{Rand: r, tokens: 1}
		d.pace = d.between(50, 400)
		at, apart := 500.0, 2*d.Float64()
		for range int(d.between(20, 100)) {
			d.times, at = append(d.times, at), at+d.pace*(0.9+0.2*d.Float64())
		}
		for range int(d.between(40, 400)) {
			d.times, at = append(d.times, at), at+apart
		}
		return d
	},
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
		size := max(int(d.between(4, 40)), int(120/d.pace))
		period, onTimer := float64(size)*d.pace, d.IntN(2) == 0
		for i, at := range d.times {
			if d.times[i] = d.times[min(i/size*size+size, len(d.times))-1]; onTimer {
				d.times[i] = math.Ceil(at/period) * period
			}
		}
		return d
	},
	"stall": func(r *rand.Rand) *drawing {
		d := drawSlowerThan(4, r, 40, 1000) // in a faster one, the stretches between pauses are bursts
		for range 1 + d.IntN(3) {
			d.delayFrom(10+d.IntN(len(d.times)-20), d.pause())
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
		d := drawSlowerThan(4, r, 500, 2000) // a faster one stays too fast for a reader to notice
		healthy, factor := slices.Clone(d.times), d.between(4, 8)
		for i := 1; i < len(d.times); i++ {
			d.times[i] = d.times[i-1] + (healthy[i]-healthy[i-1])*(1+(factor-1)*float64(i)/float64(len(d.times)))
		}
		return d
	},
	"batched": func(r *rand.Rand) *drawing {
		d := draw(r, 5, 500).shortenWait()
		d.tokens = 2 + d.IntN(24)
		return d
	},
}

// TestDetectionRates draws streams of each kind from a fixed seed. Run it with -v for the rates.
func TestDetectionRates(t *testing.T) {
	for seed, name := range slices.Sorted(maps.Keys(kinds)) {
		random, wrong := rand.New(rand.NewPCG(uint64(seed), 0)), map[string]int{}
		want, _, _ := strings.Cut(name, " ")
		right := 0
		for range *drawsOfEachKind {
			d, r := kinds[name](random), newReply()
			for _, at := range d.times {
				r.batch(at, d.tokens)
			}
			if got := findingIDs(r.usage(len(d.times)*d.tokens, "").done()); got == want {
				right++
			} else {
				wrong[got]++
			}
		}
		rate := 100 * float64(right) / float64(*drawsOfEachKind)
		if t.Logf("%-24q %.2f%% right; otherwise %v", name, rate, wrong); rate < 99 {
			t.Errorf("%q is under 99%%", name)
		}
	}
}
