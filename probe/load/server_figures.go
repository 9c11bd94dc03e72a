package load

import (
	"cmp"
	"math"
	"slices"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A meanCounters is two counters whose growths give a mean time: a sum of seconds, and a count.
type meanCounters struct{ seconds, count string }

func histogram(name string) meanCounters { return meanCounters{name + "_sum", name + "_count"} }

// The counters' names at vLLM, SGLang, TGI and llama.cpp. The first of a list that a server has is used.
var (
	ttftCounters = []meanCounters{
		histogram("vllm:time_to_first_token_seconds"),
		histogram("sglang:time_to_first_token_seconds"),
	}
	tpotCounters = []meanCounters{
		histogram("vllm:request_time_per_output_token_seconds"),
		histogram("vllm:inter_token_latency_seconds"),
		histogram("vllm:time_per_output_token_seconds"),
		histogram("sglang:inter_token_latency_seconds"),
	}
	llamaDecodeCounters = meanCounters{"llamacpp:tokens_predicted_seconds_total", "llamacpp:tokens_predicted_total"}
	tgiPerTokenCounters = histogram("tgi_request_mean_time_per_token_duration")

	outputTokenCounters = []string{
		"vllm:generation_tokens_total",
		"sglang:generation_tokens_total",
		"tgi_request_generated_tokens_sum",
		"llamacpp:tokens_predicted_total",
	}
)

const noCounter, noMetricsURL = "the server has no such counter", "no --metrics-url was given"

// counterGrowth is how much each of the server's counters grew over a step.
type counterGrowth map[string]float64

// since returns the server's own figures for a step whose window lasted so many seconds,
// and in which so many requests gave a first token.
func (c counterValues) since(before counterValues, window float64, requests int) ServerFigures {
	if failure := cmp.Or(before.failure, c.failure); failure != "" {
		return unknownServer(failure)
	}
	growth := counterGrowth{}
	for name, value := range c.values {
		// A series that is missing at first counts from 0, since servers create them on first use.
		if grown := value - before.values[name]; !math.IsNaN(grown) && !math.IsInf(grown, 0) {
			growth[name] = grown
		}
	}

	figures := unknownServer(noCounter)
	if i := slices.IndexFunc(ttftCounters, growth.hasMean); i >= 0 {
		figures.TTFT = growth.meanMs(ttftCounters[i], 0)
	}
	figures.TPOT = growth.tpot(requests)
	if i := slices.IndexFunc(outputTokenCounters, growth.has); i >= 0 {
		figures.OutputTokens = growth.of(outputTokenCounters[i])
	}
	if figures.OutputRate = figures.OutputTokens; window <= 0 {
		figures.OutputRate = probe.Unknown("no request has ended")
	} else {
		figures.OutputRate.Value /= window
	}
	return figures
}

func (g counterGrowth) has(name string) bool {
	_, exists := g[name]
	return exists
}

func (g counterGrowth) hasMean(counters meanCounters) bool { return g.has(counters.seconds) }

func (g counterGrowth) of(name string) probe.Figure {
	switch {
	case !g.has(name):
		return probe.Unknown(noCounter)
	case g[name] < 0:
		return probe.Unknown("the counter went back, so the server restarted")
	}
	return probe.Known(g[name])
}

// meanMs divides the seconds by the count, less the part of the count that the seconds do not cover.
func (g counterGrowth) meanMs(counters meanCounters, untimedCount int) probe.Figure {
	seconds, count := g.of(counters.seconds), g[counters.count]-float64(untimedCount)
	switch {
	case !seconds.Known:
		return seconds
	case count <= 0:
		return probe.Unknown("the server counted nothing in the window")
	}
	return probe.Known(1000 * seconds.Value / count)
}

// tpot is the server's time from one token to the next, over a number of requests.
func (g counterGrowth) tpot(requests int) probe.Figure {
	if i := slices.IndexFunc(tpotCounters, g.hasMean); i >= 0 {
		return g.meanMs(tpotCounters[i], 0)
	}
	if perToken := g.meanMs(tgiPerTokenCounters, 0); perToken.Known {
		return probe.Unknown("TGI's mean time per token, " + units.Time(perToken.Value) + ", includes prefill")
	}
	// llama.cpp times each request from its first token, and yet counts that token. It has no counter of requests.
	return g.meanMs(llamaDecodeCounters, requests)
}
