package study

import (
	"context"
	"fmt"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/prompt"
	"tokbeat/probe/internal/stats"
	"tokbeat/probe/internal/tokens"
	"tokbeat/probe/units"
)

// The conditions under which a Trial is sent.
const (
	Cold          = "cold"           // the very first request, on a new connection
	NewConnection = "new-connection" // a fresh prompt on a new connection
	FreshPrompt   = "fresh"          // a fresh prompt on an open connection
	Repeated      = "repeat"         // the prompt before, again, on an open connection
)

// A cache is found if it saves this share of the wait every time.
const cacheShare = 0.2

// A WaitPlan is a series of short requests that take TTFT apart.
type WaitPlan struct {
	Lengths []int // of the prompts in tokens, rising; at least two
	Rounds  int
	System  string // sent with each prompt, in place of the client's
}

// A Trial is one request of the series.
type Trial struct {
	Condition    string       `json:"condition"`
	Round        int          `json:"round"`  // from 1; 0 for the cold request
	Length       int          `json:"length"` // that was aimed for
	PromptTokens probe.Figure `json:"prompt_tokens"`
	Cached       probe.Figure `json:"cached_tokens"`
	TTFT         probe.Figure `json:"ttft_ms"`
	Setup        float64      `json:"connection_ms"` // DNS, connect and TLS
}

// wait is TTFT without the connection's part.
func (t Trial) wait() float64 { return t.TTFT.Value - t.Setup }

// Trials lists the requests, yet to be measured.
func (p WaitPlan) Trials() []Trial {
	shortest, longest := p.Lengths[0], p.Lengths[len(p.Lengths)-1]
	trials := []Trial{{Condition: Cold, Length: shortest}}
	for round := 1; round <= p.Rounds; round++ {
		trials = append(trials, Trial{Condition: NewConnection, Round: round, Length: shortest})
		for _, length := range p.Lengths {
			trials = append(trials, Trial{Condition: FreshPrompt, Round: round, Length: length})
		}
		trials = append(trials, Trial{Condition: Repeated, Round: round, Length: longest})
	}
	return trials
}

// PromptTokens is about how many the whole series sends.
func (p WaitPlan) PromptTokens() (total int) {
	tokenizer, _ := tokens.Named(tokens.Default)
	system := tokenizer.Count(p.System)
	for _, trial := range p.Trials() {
		total += system + trial.Length
	}
	return total
}

// A WaitStudy says what each part of the wait costs, in milliseconds, with a sample for each round.
type WaitStudy struct {
	Schema      int                `json:"schema"`
	URL         string             `json:"url"`
	Model       string             `json:"model"`
	Connection  probe.Distribution `json:"connection_ms"`
	ColdStart   probe.Distribution `json:"cold_start_ms"` // the one cold request against each warm one like it
	CacheSaving probe.Distribution `json:"prefix_cache_saving_ms"`
	CacheFound  bool               `json:"prefix_cache_found"`
	PerThousand probe.Distribution `json:"per_1000_prompt_tokens_ms"`
	Shortest    probe.Distribution `json:"shortest_prompt_ttft_ms"` // warm, on an open connection
	Intercept   float64            `json:"-"`                       // of the line whose slope is PerThousand
	Trials      []Trial            `json:"trials"`
	Failure     string             `json:"failure,omitempty"`
}

// Run sends the series, one request at a time, and stops at the first that gives no TTFT.
// each is given every report.
func (p WaitPlan) Run(ctx context.Context, c *client.Client, each func(*probe.Report)) WaitStudy {
	var done []Trial
	var text, failure string
	for i, trial := range p.Trials() {
		if trial.Condition != Repeated {
			text = prompt.Fresh(prompt.Filler(trial.Length, uint64(i)))
		}
		call := client.Call{Prompt: text, System: p.System, Reuse: trial.Condition == FreshPrompt || trial.Condition == Repeated}
		var stream probe.Stream
		c.Send(ctx, call, &stream, nil)
		report := stream.Report()
		each(report)
		if failure = whyUseless(report); failure != "" {
			break
		}
		done = append(done, trial.measured(report))
	}
	result := summariseWaits(done)
	request := c.Describe(client.Call{})
	result.URL, result.Model, result.Failure = request.URL, request.Model, failure
	return result
}

func whyUseless(r *probe.Report) string {
	switch {
	case r.Ending.Kind != probe.Complete:
		return fmt.Sprintf("%s: %s", r.Ending.Kind, r.Ending.Detail)
	case !r.Metrics.TTFT.Known:
		return "a reply had no TTFT (" + r.Metrics.TTFT.Reason + "); a reasoning model may need a higher --max-tokens"
	}
	return ""
}

func (t Trial) measured(r *probe.Report) Trial {
	t.TTFT, t.Cached, t.PromptTokens = r.Metrics.TTFT, r.Tokens.Cached, r.Tokens.Input
	if !t.PromptTokens.Known {
		t.PromptTokens = probe.Figure{Value: float64(t.Length), Known: true, Estimated: true}
	}
	c := r.Trace.Response.Connection
	t.Setup = units.Ms(c.DNS + c.Connect + c.TLS)
	return t
}

func summariseWaits(trials []Trial) WaitStudy {
	var connection, cold, saving, slopes, bases, shortest []float64
	found := true
	for i, trial := range trials {
		switch trial.Condition {
		case NewConnection:
			connection, cold = append(connection, trial.Setup), append(cold, trials[0].wait()-trial.wait())
		case Repeated:
			saved := trials[i-1].wait() - trial.wait()
			saving = append(saving, saved)
			found = found && (saved > cacheShare*trials[i-1].wait() || trial.Cached.Value > trial.PromptTokens.Value/2)
			fresh := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return t.Round != trial.Round || t.Condition != FreshPrompt })
			shortest = append(shortest, fresh[0].wait())
			if slope, base, ok := fitLine(fresh); ok {
				slopes, bases = append(slopes, 1000*slope), append(bases, base)
			}
		}
	}
	return WaitStudy{
		Schema: probe.Schema, Trials: append([]Trial{}, trials...), CacheFound: found && len(saving) > 0,
		Connection: probe.Summarise(connection), ColdStart: probe.Summarise(cold), CacheSaving: probe.Summarise(saving),
		PerThousand: probe.Summarise(slopes), Shortest: probe.Summarise(shortest), Intercept: stats.Median(bases),
	}
}

// fitLine is the least-squares line of the wait over the prompt's length.
func fitLine(trials []Trial) (slope, intercept float64, ok bool) {
	var xs, ys []float64
	for _, trial := range trials {
		xs, ys = append(xs, trial.PromptTokens.Value), append(ys, trial.wait())
	}
	meanX, stdX := stats.MeanStd(xs)
	meanY, _ := stats.MeanStd(ys)
	if stdX == 0 {
		return 0, 0, false
	}
	for i := range xs {
		slope += (xs[i] - meanX) * (ys[i] - meanY) / (stdX * stdX * float64(len(xs)))
	}
	return slope, meanY - slope*meanX, true
}
