// Package load runs many streams at once, and sets the whole server's rate beside what each user feels.
//
// A run is a whole load test, and a step is one level of load in it. A Runner sends a Plan, a Playback replays
// a Record, and either one feeds a Monitor, whose Result is the report and whose Streams can be opened one by one.
package load

import (
	"fmt"
	"math/rand/v2"
	"time"

	"tokbeat/probe/units"
)

// A Step is one level of load: a concurrency, or else an arrival rate.
type Step struct {
	Concurrency int     `json:"concurrency,omitempty"`
	Rate        float64 `json:"rate,omitempty"` // requests a second
}

func (s Step) String() string {
	if s.Rate > 0 {
		return fmt.Sprintf("%g req/s", s.Rate)
	}
	return units.Count(s.Concurrency, "stream")
}

// A Plan is what to send. Its limits hold for each step, and the first one reached ends the step.
type Plan struct {
	Steps    []Step  `json:"steps"`
	Requests int     `json:"requests,omitempty"`
	Seconds  float64 `json:"duration_s,omitempty"`
	Warmup   int     `json:"warmup"` // sent before the first step, on top of Requests
	Constant bool    `json:"constant_arrivals,omitempty"`
	Seed     uint64  `json:"seed"`
	SLO      string  `json:"slo,omitempty"`

	// The rest only describes the run for its reader.
	URL       string `json:"url"`
	Model     string `json:"model"`
	Prompts   string `json:"prompts"`
	MaxTokens int    `json:"max_tokens"`
	Note      string `json:"note"`
}

func (p Plan) duration() time.Duration { return units.FromMs(p.Seconds * 1000) }

// Fills reports whether the plan has enough requests for all of a step's streams.
func (p Plan) Fills(s Step) bool { return p.Requests == 0 || p.Requests >= s.Concurrency }

// Pattern says how a step's requests were paced.
func (p Plan) Pattern(s Step) string {
	switch {
	case s.Rate == 0:
		return fmt.Sprintf("closed loop, %s at once", s)
	case p.Constant:
		return fmt.Sprintf("open loop, %s at a constant interval", s)
	}
	return fmt.Sprintf("open loop, %s as Poisson arrivals (seed %d)", s, p.Seed)
}

// arrivals returns a function that yields when each request is due, from the step's start.
func (p Plan) arrivals(s Step) func() time.Duration {
	random, seconds := rand.New(rand.NewPCG(p.Seed, 0)), 0.0
	return func() time.Duration {
		due, interval := seconds, 1.0
		if !p.Constant {
			interval = random.ExpFloat64()
		}
		seconds += interval / s.Rate
		return units.FromMs(due * 1000).Round(time.Microsecond)
	}
}
