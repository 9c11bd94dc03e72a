package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"tokbeat/probe/client"
	"tokbeat/probe/internal/transport"
)

const (
	scrapeTimeout  = 5 * time.Second
	maxScrapeBytes = 32 << 20
)

// Counters reads a server's Prometheus endpoint, and sends no API key.
// With a nil one, the server's figures are unknown.
type Counters struct {
	address string
	client  http.Client
}

// NewCounters checks the address, and adds /metrics if it has no path.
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
		Timeout:       scrapeTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			TLSClientConfig: config, DisableKeepAlives: true,
			Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		},
	}}, err
}

// counterValues holds every series of one scrape, each summed over its labels.
type counterValues struct {
	values  map[string]float64
	failure string // why there are no values, or ""
}

func (c *Counters) scrape(ctx context.Context) counterValues {
	if c == nil {
		return counterValues{failure: noMetricsURL}
	}
	values, err := c.fetch(ctx)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address, which may hold a key
	}
	if err != nil {
		return counterValues{failure: "--metrics-url: " + transport.Explain(err)}
	}
	return counterValues{values: values}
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
	families, err := parser.TextToMetricFamilies(io.LimitReader(response.Body, maxScrapeBytes))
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
