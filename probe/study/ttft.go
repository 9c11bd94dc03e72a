package study

import (
	"context"
	"fmt"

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
	Repeated      = "repeat"         // the previous prompt again, on an open connection
)

// A round shows a prefix cache if the repeated prompt passes either of these.
const (
	// cacheSavingShare is the share of the wait that repeating the prompt must save. Less may be noise.
	cacheSavingShare = 0.2
	// cachedPromptShare is the share of the prompt that the server must report as cached. A smaller part may be only
	// the chat template or the system prompt, which fresh prompts share too.
	cachedPromptShare = 0.5
)

// A WaitPlan is a series of short requests that divides TTFT into its parts.
type WaitPlan struct {
	Lengths []int // the prompts' lengths in tokens, in rising order; at least two
	Rounds  int
	System  string // sent with each prompt, in place of the client's
}

// A Trial is one request of the series.
type Trial struct {
	Condition    string       `json:"condition"`
	Round        int          `json:"round"`  // from 1; 0 for the cold request
	Length       int          `json:"length"` // the prompt's planned length in tokens
	PromptTokens probe.Figure `json:"prompt_tokens"`
	Cached       probe.Figure `json:"cached_tokens"`
	TTFT         probe.Figure `json:"ttft_ms"`
	Setup        float64      `json:"connection_ms"` // DNS, connect and TLS
}

// wait is TTFT without the connection's part.
func (t Trial) wait() float64 { return t.TTFT.Value - t.Setup }

// Trials lists the requests in the order in which they are sent, with no measurements yet. After one cold request, each
// round has the shortest prompt on a new connection, a fresh prompt of each length, and the longest one again.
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

// PromptTokens estimates how many prompt tokens the whole series sends.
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
	ColdStart   probe.Distribution `json:"cold_start_ms"` // the cold request less each warm one like it
	CacheSaving probe.Distribution `json:"prefix_cache_saving_ms"`
	CacheFound  bool               `json:"prefix_cache_found"`
	PerThousand probe.Distribution `json:"per_1000_prompt_tokens_ms"`
	Shortest    probe.Distribution `json:"shortest_prompt_ttft_ms"` // warm, on an open connection
	Intercept   float64            `json:"-"`                       // of the line with the slope PerThousand
	Trials      []Trial            `json:"trials"`
	Failure     string             `json:"failure,omitempty"`
}

// ColdStartFound reports whether the cold request stands out from the noise. That takes it to be slower than the
// slowest warm request like it, by more than the warm ones differ among themselves.
func (s WaitStudy) ColdStartFound() bool {
	return s.ColdStart.N > 0 && s.ColdStart.Min > s.ColdStart.Max-s.ColdStart.Min
}

// FittedWait is the wait in milliseconds that the fitted line gives for a fresh prompt of this many tokens.
// It has a meaning only if PerThousand has samples.
func (s WaitStudy) FittedWait(tokens float64) float64 {
	return s.Intercept + s.PerThousand.P50*tokens/1000
}

// Run sends the series, one request at a time, and stops at the first that gives no TTFT.
// It calls each with the report of every request, including one that failed.
func (p WaitPlan) Run(ctx context.Context, c *client.Client, each func(*probe.Report)) WaitStudy {
	var done []Trial
	var text, failure string
	for i, trial := range p.Trials() {
		if trial.Condition != Repeated {
			text = prompt.Fresh(prompt.Filler(trial.Length, uint64(i)))
		}
		reuse := trial.Condition == FreshPrompt || trial.Condition == Repeated
		var stream probe.Stream
		c.Send(ctx, client.Call{Prompt: text, System: p.System, Reuse: reuse}, &stream, nil)
		report := stream.Report()
		each(report)
		if !report.Ending.Succeeded() || !report.Metrics.TTFT.Known {
			failure = describeFailure(report)
			break
		}
		done = append(done, trial.measured(report))
	}
	result := summariseWaits(done)
	request := c.Describe(client.Call{})
	result.URL, result.Model, result.Failure = request.URL, request.Model, failure
	return result
}

// describeFailure says why a request gave no TTFT that can be used.
func describeFailure(r *probe.Report) string {
	if r.Ending.Kind != probe.Complete && !r.Ending.Succeeded() {
		return fmt.Sprintf("%s: %s", r.Ending.Kind, r.Ending.Detail)
	}
	return "a reply had no TTFT (" + r.Metrics.TTFT.Reason + "); a reasoning model may need a higher --max-tokens"
}

// measured returns the trial with the figures of its report. The planned length stands in for a missing input count.
func (t Trial) measured(r *probe.Report) Trial {
	t.TTFT, t.Cached, t.PromptTokens = r.Metrics.TTFT, r.Tokens.Cached, r.Tokens.Input
	if !t.PromptTokens.Known {
		t.PromptTokens = probe.Figure{Value: float64(t.Length), Known: true, Estimated: true}
	}
	connection := r.Trace.Response.Connection
	t.Setup = units.Ms(connection.DNS + connection.Connect + connection.TLS)
	return t
}

// summariseWaits takes measured trials in the order of WaitPlan.Trials. The last round may be unfinished.
func summariseWaits(trials []Trial) WaitStudy {
	var setups, coldStarts, savings, slopes, intercepts, shortestWaits []float64
	var fresh []Trial // the fresh prompts of the current round
	cachedEveryRound := true
	for _, trial := range trials {
		switch trial.Condition {
		case NewConnection:
			setups = append(setups, trial.Setup)
			coldStarts = append(coldStarts, trials[0].wait()-trial.wait())
		case FreshPrompt:
			fresh = append(fresh, trial)
		case Repeated:
			original := fresh[len(fresh)-1]
			savings = append(savings, original.wait()-trial.wait())
			cachedEveryRound = cachedEveryRound && showsCache(original, trial)
			shortestWaits = append(shortestWaits, fresh[0].wait())
			if slope, intercept, ok := fitLine(fresh); ok {
				slopes, intercepts = append(slopes, 1000*slope), append(intercepts, intercept)
			}
			fresh = nil
		}
	}
	return WaitStudy{
		Schema:      probe.Schema,
		Connection:  probe.Summarise(setups),
		ColdStart:   probe.Summarise(coldStarts),
		CacheSaving: probe.Summarise(savings),
		CacheFound:  cachedEveryRound && len(savings) > 0,
		PerThousand: probe.Summarise(slopes),
		Shortest:    probe.Summarise(shortestWaits),
		Intercept:   stats.Median(intercepts),
		Trials:      append([]Trial{}, trials...),
	}
}

// showsCache reports whether the repeat of a prompt was served from a prefix cache.
func showsCache(original, repeat Trial) bool {
	saving := original.wait() - repeat.wait()
	isReported := repeat.Cached.Value > cachedPromptShare*repeat.PromptTokens.Value
	return isReported || saving > cacheSavingShare*original.wait()
}

// fitLine gives the least-squares line of the wait in ms over the prompt's tokens.
// There is none if all the prompts have the same length.
func fitLine(trials []Trial) (slope, intercept float64, ok bool) {
	var lengths, waits []float64
	for _, trial := range trials {
		lengths, waits = append(lengths, trial.PromptTokens.Value), append(waits, trial.wait())
	}
	meanLength, deviation := stats.MeanStd(lengths)
	meanWait, _ := stats.MeanStd(waits)
	if deviation == 0 {
		return 0, 0, false
	}
	sumOfSquares := deviation * deviation * float64(len(lengths))
	for i := range lengths {
		slope += (lengths[i] - meanLength) * (waits[i] - meanWait) / sumOfSquares
	}
	return slope, meanWait - slope*meanLength, true
}
