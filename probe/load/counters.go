package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/units"
)

const (
	scrapeTime  = 5 * time.Second
	scrapeBytes = 32 << 20
)

// A ratio is one counter's growth over another's.
type ratio struct{ seconds, count string }

func histogram(name string) ratio { return ratio{name + "_sum", name + "_count"} }

// The names at vLLM, SGLang, TGI and llama.cpp. The first that a server has is used.
var (
	ttftCounters = []ratio{histogram("vllm:time_to_first_token_seconds"), histogram("sglang:time_to_first_token_seconds")}
	tpotCounters = []ratio{
		histogram("vllm:request_time_per_output_token_seconds"), histogram("vllm:inter_token_latency_seconds"),
		histogram("vllm:time_per_output_token_seconds"), histogram("sglang:inter_token_latency_seconds"),
	}
	llamaDecodeCounters = ratio{"llamacpp:tokens_predicted_seconds_total", "llamacpp:tokens_predicted_total"}
	tgiPerTokenCounters = histogram("tgi_request_mean_time_per_token_duration")

	tokenCounters = []string{
		"vllm:generation_tokens_total", "sglang:generation_tokens_total", "tgi_request_generated_tokens_sum", "llamacpp:tokens_predicted_total",
	}
)

// Counters reads a server's Prometheus endpoint. It sends no API key. A nil one has nothing to read.
type Counters struct {
	address string
	client  http.Client
}

// NewCounters adds /metrics to a bare host.
func NewCounters(address string, network client.Network, getenv func(string) string) (*Counters, error) {
	parsed, err := client.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("--metrics-url: %w", err)
	}
	if parsed.Path == "" {
		parsed.Path = "/metrics"
	}
	config, err := network.TLS()
	proxy := client.ProxyFrom(getenv)
	return &Counters{parsed.String(), http.Client{
		Timeout:       scrapeTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			TLSClientConfig: config, DisableKeepAlives: true,
			Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		},
	}}, err
}

// A reading is every series of one scrape, summed over its labels.
type reading struct {
	values map[string]float64
	fault  string
}

func (c *Counters) scrape(ctx context.Context) reading {
	if c == nil {
		return reading{fault: "no --metrics-url was given"}
	}
	values, err := c.fetch(ctx)
	if wrapped := (*url.Error)(nil); errors.As(err, &wrapped) {
		err = wrapped.Err // without the address, which may hold a key
	}
	if err != nil {
		return reading{fault: "--metrics-url: " + transport.Explain(err)}
	}
	return reading{values: values}
}

func (c *Counters) fetch(ctx context.Context) (map[string]float64, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.address, nil) // the address was parsed before
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(io.LimitReader(response.Body, scrapeBytes))
	if err != nil {
		return nil, errors.New("the reply is not in Prometheus's text format")
	}
	values := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			if m.GetHistogram() == nil && m.GetSummary() == nil {
				values[name] += m.GetCounter().GetValue() + m.GetGauge().GetValue() + m.GetUntyped().GetValue()
				continue
			}
			values[name+"_sum"] += m.GetHistogram().GetSampleSum() + m.GetSummary().GetSampleSum()
			values[name+"_count"] += float64(m.GetHistogram().GetSampleCount() + m.GetSummary().GetSampleCount())
		}
	}
	return values, nil
}

const noCounter = "the server has no such counter"

// growth takes a series that is missing at first as 0: servers create them on first use.
func (r reading) growth(before reading, name string) probe.Figure {
	value, exists := r.values[name]
	switch grown := value - before.values[name]; {
	case !exists || math.IsNaN(grown) || math.IsInf(grown, 0):
		return probe.Unknown(noCounter)
	case grown < 0:
		return probe.Unknown("the counter went back, so the server restarted")
	default:
		return probe.Known(grown)
	}
}

// meanMs leaves uncounted out of the divisor.
func (r reading) meanMs(before reading, uncounted int, candidates ...ratio) probe.Figure {
	for _, candidate := range candidates {
		switch seconds, count := r.growth(before, candidate.seconds), r.growth(before, candidate.count); {
		case seconds.Reason == noCounter:
		case !seconds.Known:
			return seconds
		case count.Value <= float64(uncounted):
			return probe.Unknown("the server counted nothing in the window")
		default:
			return probe.Known(1000 * seconds.Value / (count.Value - float64(uncounted)))
		}
	}
	return probe.Unknown(noCounter)
}

// tpot is the server's time from one token to the next, over a number of requests.
func (r reading) tpot(before reading, requests int) probe.Figure {
	if tpot := r.meanMs(before, 0, tpotCounters...); tpot.Reason != noCounter {
		return tpot
	}
	if perToken := r.meanMs(before, 0, tgiPerTokenCounters); perToken.Known {
		return probe.Unknown("TGI's mean time per token, " + units.Time(perToken.Value) + ", includes prefill")
	}
	// llama.cpp's time runs from each request's first token, which its count includes. It has no counter of requests.
	return r.meanMs(before, requests, llamaDecodeCounters)
}

func (r reading) since(before reading, window float64, requests int) ServerFigures {
	for _, fault := range []string{before.fault, r.fault} {
		if fault != "" {
			return unknownServer(fault)
		}
	}
	figures := unknownServer(noCounter)
	figures.TTFT, figures.TPOT = r.meanMs(before, 0, ttftCounters...), r.tpot(before, requests)
	for _, name := range tokenCounters {
		if figures.OutputTokens.Reason == noCounter {
			figures.OutputTokens = r.growth(before, name)
		}
	}
	if figures.OutputRate = figures.OutputTokens; window <= 0 {
		figures.OutputRate = probe.Unknown("no request has ended")
	} else {
		figures.OutputRate.Value /= window
	}
	return figures
}
