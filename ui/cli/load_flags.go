package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe/load"
	"tokbeat/probe/units"
)

// With no flags a run is small, since requests can cost money.
const (
	defaultConcurrency, defaultRequests, defaultRounds = 4, 20, 3
	defaultPromptTokens, defaultReplyTokens            = 32, 128
	maxStreams                                         = 20_000
)

type loadFlags struct {
	concurrency, requests, warmup, seed int
	rate                                float64
	sweep                               []int
	sweepRate                           []float64
	duration                            time.Duration
	arrivals                            string

	prompt, promptFile string
	promptTokens       int
	samePrompts        bool

	metricsURL, prometheus string
	allowedHosts           []string
	csv                    bool
	request                requestFlags
	record                 recordFlags
	output                 outputFlags
}

func (f *loadFlags) register(command *cobra.Command) {
	flags := command.Flags()
	f.arrivals, f.seed, f.request.MaxTokens = "poisson", 1, defaultReplyTokens
	countFlag(command, &f.concurrency, "concurrency", "streams at once (default 4)", 1, maxStreams)
	flags.Var(&parsedFlag{"R", "", func(text string) (err error) {
		f.rate, err = parsePositive(text)
		return err
	}}, "rate", "requests a second, whatever the server does")
	concurrency := func(text string) (int, error) { return parseCount(text, 1, maxStreams) }
	listFlag(command, &f.sweep, "sweep", "concurrencies to step through, such as 1,2,4,8", concurrency)
	listFlag(command, &f.sweepRate, "sweep-rate", "rates to step through", parsePositive)
	choiceFlag(command, &f.arrivals, "arrivals", "how a rate is spaced", []string{"poisson", "constant"})
	countFlag(command, &f.seed, "seed", "of the Poisson arrivals", 0, math.MaxInt32)
	countFlag(command, &f.requests, "requests", "in each step (default 20, or 3 for each stream)", 1, math.MaxInt32)
	durationFlag(command, &f.duration, "duration", "for which each step starts requests")
	countFlag(command, &f.warmup, "warmup", "requests to send first, and report apart", 0, math.MaxInt32)
	flags.StringVar(&f.prompt, "prompt", "", "`text` to send")
	flags.StringVar(&f.promptFile, "prompts", "", "`file` with a prompt a line, plain or JSON")
	const lengthUsage = "length of generated prompts (default 32)"
	countFlag(command, &f.promptTokens, "prompt-tokens", lengthUsage, 1, load.MaxPromptTokens)
	flags.BoolVar(&f.samePrompts, "same-prompts", false, "leave out the fresh prefix, and let a prefix cache help")
	flags.StringVar(&f.metricsURL, "metrics-url", "", "the server's Prometheus endpoint, to read before and after")
	flags.StringVar(&f.prometheus, "prometheus", "", prometheusUsage)
	registerAllowedHosts(command, &f.allowedHosts)
	f.request.registerWithEndpoint(command)
	f.record.register(command, "keep the run in this `folder`")
	f.output.register(command)
	flags.BoolVar(&f.csv, "csv", false, "print the report as CSV, a row for each step")
}

func countTrue(flags ...bool) int {
	return len(slices.DeleteFunc(flags, func(set bool) bool { return !set }))
}

func (f loadFlags) plan() (load.Plan, error) {
	plan := load.Plan{
		Requests: f.requests, Seconds: f.duration.Seconds(), Warmup: f.warmup, MaxTokens: f.request.MaxTokens,
		Constant: f.arrivals == "constant", Seed: uint64(f.seed), SLO: f.output.slo.String(),
	}
	if countTrue(f.concurrency > 0, f.rate > 0, f.sweep != nil, f.sweepRate != nil) > 1 {
		return plan, errors.New("choose one of --concurrency, --rate, --sweep and --sweep-rate")
	}
	if f.rate > 0 {
		f.sweepRate = []float64{f.rate}
	} else if f.sweep == nil && f.sweepRate == nil {
		f.sweep = []int{cmp.Or(f.concurrency, min(defaultConcurrency, cmp.Or(f.requests, defaultRequests)))}
	}
	highestConcurrency := 0
	for _, concurrency := range slices.Sorted(slices.Values(f.sweep)) {
		plan.Steps, highestConcurrency = append(plan.Steps, load.Step{Concurrency: concurrency}), concurrency
	}
	for _, rate := range slices.Sorted(slices.Values(f.sweepRate)) {
		plan.Steps = append(plan.Steps, load.Step{Rate: rate})
	}
	if plan.Requests == 0 && plan.Seconds == 0 {
		plan.Requests = max(defaultRequests, defaultRounds*highestConcurrency)
	}
	return plan, nil
}

func (f loadFlags) readPrompts(s *session) (prompts []load.Prompt, described string, err error) {
	switch {
	case countTrue(f.prompt != "", f.promptFile != "", f.promptTokens > 0) > 1:
		return nil, "", errors.New("choose one of --prompt, --prompts and --prompt-tokens")
	case f.prompt != "":
		prompts, described = []load.Prompt{{Text: f.prompt}}, "one prompt"
	case f.promptFile == "-":
		prompts, err = load.ReadPrompts(s.stdin, "stdin")
	case f.promptFile != "":
		file, openErr := os.Open(f.promptFile)
		if openErr != nil {
			return nil, "", fmt.Errorf("--prompts: %w", openErr)
		}
		defer file.Close()
		prompts, err = load.ReadPrompts(file, f.promptFile)
	default:
		tokens := cmp.Or(f.promptTokens, defaultPromptTokens)
		prompts, described = []load.Prompt{{Tokens: tokens}}, fmt.Sprintf("generated, of about %d tokens", tokens)
	}
	if len(prompts) == load.MaxPrompts {
		described = "the first " + units.Count(len(prompts), "prompt") + " of a file, which is the limit, in turn"
	}
	described = cmp.Or(described, units.Count(len(prompts), "prompt")+" from a file, in turn")
	if f.samePrompts {
		return prompts, described + ", sent as they are, so a prefix cache may help", err
	}
	return prompts, described + ", each with a fresh prefix so that no prefix cache helps", err
}
