// Package telemetry exposes finished streams to Prometheus, under the names and
// buckets of OpenTelemetry's GenAI client metrics (semantic conventions 1.41).
// Later versions, which are kept in open-telemetry/semantic-conventions-genai, are not followed,
// because dashboards rely on these names.
package telemetry

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tokbeat/probe"
	"tokbeat/probe/internal/wire"
)

// mostModels bounds the series, since an app behind tap may name any model it likes.
const mostModels = 50

// Metrics is an http.Handler for a scrape. It is safe for concurrent use.
type Metrics struct {
	http.Handler
	duration, firstChunk, perChunk, usage *prometheus.HistogramVec

	mu     sync.Mutex
	models map[string]bool
}

// New starts with no observations.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	histogram := func(name, help string, buckets []float64, extraLabels ...string) *prometheus.HistogramVec {
		labels := append([]string{"gen_ai_operation_name", "gen_ai_provider_name", "gen_ai_request_model", "server_address", "server_port"}, extraLabels...)
		vec := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "gen_ai_client_" + name, Help: help, Buckets: buckets}, labels)
		registry.MustRegister(vec)
		return vec
	}
	seconds := prometheus.ExponentialBuckets(0.01, 2, 14)
	return &Metrics{
		Handler:    promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		duration:   histogram("operation_duration_seconds", "From the request to the end of the stream.", seconds, "error_type"),
		firstChunk: histogram("operation_time_to_first_chunk_seconds", "From the request to the first event with text.", seconds),
		perChunk:   histogram("operation_time_per_output_chunk_seconds", "Between consecutive events with text.", seconds),
		usage:      histogram("token_usage", "Tokens of a request, as the server counts them.", prometheus.ExponentialBuckets(1, 4, 14), "gen_ai_token_type"),
		models:     map[string]bool{},
	}
}

// Observe adds a finished stream. What is unknown is left out.
func (m *Metrics) Observe(r *probe.Report) {
	labels := m.labels(r)
	with := func(vec *prometheus.HistogramVec, extra string) prometheus.Observer {
		return vec.WithLabelValues(append(labels[:len(labels):len(labels)], extra)...)
	}
	with(m.duration, errorType(r.Ending)).Observe(r.Trace.Duration().Seconds())
	if ttft := r.Metrics.TTFT; ttft.Known {
		m.firstChunk.WithLabelValues(labels...).Observe(ttft.Value / 1000)
	}
	if len(r.Gaps.Samples) > 0 {
		perChunk := m.perChunk.WithLabelValues(labels...)
		for _, gap := range r.Gaps.Samples {
			perChunk.Observe(gap / 1000)
		}
	}
	if r.Tokens.Input.Known {
		with(m.usage, "input").Observe(r.Tokens.Input.Value)
	}
	if r.Tokens.Output.Source == probe.SourceServer {
		with(m.usage, "output").Observe(r.Tokens.Output.Value)
	}
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// providers are the conventions' names for vendors, by their hosts. Many speak another vendor's dialect.
var providers = map[string]*regexp.Regexp{
	"anthropic":       regexp.MustCompile(`^api\.anthropic\.com$`),
	"aws.bedrock":     regexp.MustCompile(`^bedrock-runtime(-fips)?\.[^.]+\.amazonaws\.com$`),
	"azure.ai.openai": regexp.MustCompile(`\.(openai|cognitiveservices|services\.ai)\.azure\.com$`),
	"cohere":          regexp.MustCompile(`^api\.cohere\.(com|ai)$`),
	"deepseek":        regexp.MustCompile(`^api\.deepseek\.com$`),
	"gcp.gemini":      regexp.MustCompile(`^generativelanguage\.googleapis\.com$`),
	"gcp.vertex_ai":   regexp.MustCompile(`^([^.]+-)?aiplatform\.googleapis\.com$`),
	"groq":            regexp.MustCompile(`^api\.groq\.com$`),
	"mistral_ai":      regexp.MustCompile(`^api\.mistral\.ai$`),
	"perplexity":      regexp.MustCompile(`^api\.perplexity\.ai$`),
	"x_ai":            regexp.MustCompile(`^api\.x\.ai$`),
}

func providerAt(host string) string {
	for name, hosts := range providers {
		if hosts.MatchString(strings.ToLower(host)) {
			return name
		}
	}
	return ""
}

func (m *Metrics) labels(r *probe.Report) []string {
	operation, provider := "chat", r.Dialect
	if dialect, err := wire.Named(r.Dialect); err == nil {
		operation, provider = cmp.Or(dialect.Operation, operation), cmp.Or(dialect.Provider, provider)
	}
	var host, port string
	if address, err := url.Parse(r.Request.URL); err == nil {
		host, port = address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme])
	}
	const longestName = 128
	model := strings.ToValidUTF8(r.Request.Model[:min(len(r.Request.Model), longestName)], "")
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.models[model] && len(m.models) >= mostModels {
		model = "_OTHER"
	}
	m.models[model] = true
	return []string{operation, cmp.Or(providerAt(host), provider), model, host, port}
}

func errorType(ending probe.Ending) string {
	switch {
	case ending.Kind == probe.Complete:
		return ""
	case ending.Status >= http.StatusMultipleChoices:
		return strconv.Itoa(ending.Status)
	}
	return ending.Kind
}
