// Package telemetry exposes finished streams to Prometheus.
//
// [Metrics.Observe] adds a stream's report to four histograms: its duration, its TTFT, its gaps and its token counts.
// [Metrics] also serves them over HTTP. The names, labels and buckets are those of OpenTelemetry's GenAI client
// metrics, in semantic conventions 1.41. Later versions, which are kept in open-telemetry/semantic-conventions-genai,
// are not followed, because dashboards rely on these names.
//
// The package is public for the sake of tokbeat's own commands. Other programs can use it, but [tokbeat/probe],
// [tokbeat/probe/client] and [tokbeat/replay] are the packages that are designed for them.
package telemetry

import (
	"net/http"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tokbeat/probe"
)

// Metrics is an http.Handler that answers a Prometheus scrape. It is safe for concurrent use.
type Metrics struct {
	http.Handler
	duration, ttft, gaps, usage *prometheus.HistogramVec

	mu     sync.Mutex
	models map[string]bool // the values that the model label has had
}

// New returns Metrics with no observations and a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	histogram := func(name, help string, buckets []float64, extraLabels ...string) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Name: "gen_ai_client_" + name, Help: help, Buckets: buckets}
		vec := prometheus.NewHistogramVec(options, slices.Concat(labelNames, extraLabels))
		registry.MustRegister(vec)
		return vec
	}
	secondBuckets := prometheus.ExponentialBuckets(0.01, 2, 14)
	tokenBuckets := prometheus.ExponentialBuckets(1, 4, 14)
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		duration: histogram("operation_duration_seconds",
			"From the request to the end of the stream.", secondBuckets, "error_type"),
		ttft: histogram("operation_time_to_first_chunk_seconds",
			"From the request to the first event with text.", secondBuckets),
		gaps: histogram("operation_time_per_output_chunk_seconds",
			"Between consecutive events with text.", secondBuckets),
		usage: histogram("token_usage",
			"Tokens of a request, as the server counts them.", tokenBuckets, "gen_ai_token_type"),
		models: map[string]bool{},
	}
}

// Observe adds a finished stream. It leaves out figures that are unknown, and token counts that are not the server's.
func (m *Metrics) Observe(r *probe.Report) {
	const msPerSecond = 1000
	labels := m.labels(r)
	m.duration.WithLabelValues(labels.values(errorType(r.Ending))...).Observe(r.Trace.Duration().Seconds())
	if ttft := r.Metrics.TTFT; ttft.Known {
		m.ttft.WithLabelValues(labels.values()...).Observe(ttft.Value / msPerSecond)
	}
	if len(r.Gaps.Samples) > 0 {
		gaps := m.gaps.WithLabelValues(labels.values()...)
		for _, gap := range r.Gaps.Samples {
			gaps.Observe(gap / msPerSecond)
		}
	}
	if r.Tokens.Input.Known {
		m.usage.WithLabelValues(labels.values("input")...).Observe(r.Tokens.Input.Value)
	}
	if r.Tokens.Output.Source == probe.SourceServer {
		m.usage.WithLabelValues(labels.values("output")...).Observe(r.Tokens.Output.Value)
	}
}
