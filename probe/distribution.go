package probe

import (
	"encoding/json"
	"slices"

	"tokbeat/probe/internal/stats"
)

// A Distribution summarises samples. With N of 0 its other numbers mean nothing.
type Distribution struct {
	N                                                 int
	Min, Mean, Std, P25, P50, P75, P90, P95, P99, Max float64

	Reason    string // why there are no samples
	Estimated bool
	LeftOut   int `json:"left_out"` // unknown figures that are not among the samples

	// Samples are in rising order. If there are fewer than N, they are evenly spaced quantiles of a sketch.
	Samples []float64
}

// Summarise sorts samples in place and describes them. Percentiles interpolate
// linearly, and Std is that of the samples themselves, as in numpy.
func Summarise(samples []float64) Distribution {
	if len(samples) == 0 {
		return Distribution{}
	}
	stats.Sort(samples)
	at := func(p float64) float64 { return stats.Quantile(samples, p) }
	mean, std := stats.MeanStd(samples)
	return Distribution{
		N: len(samples), Min: samples[0], Max: samples[len(samples)-1], Mean: mean, Std: std,
		P25: at(.25), P50: at(.5), P75: at(.75), P90: at(.9), P95: at(.95), P99: at(.99), Samples: samples,
	}
}

// SummariseFigures describes the known figures, and counts the rest as left out.
func SummariseFigures(figures []Figure) Distribution {
	var samples []float64
	for _, figure := range figures {
		if figure.Known {
			samples = append(samples, figure.Value)
		}
	}
	d := Summarise(samples)
	d.LeftOut = len(figures) - d.N
	d.Estimated = slices.ContainsFunc(figures, func(f Figure) bool { return f.Estimated })
	if d.N == 0 && len(figures) > 0 {
		d.Reason = figures[0].Reason
	}
	return d
}

// Median is P50 as a figure.
func (d Distribution) Median() Figure { return d.figure(d.P50) }

// Largest is Max as a figure.
func (d Distribution) Largest() Figure { return d.figure(d.Max) }

func (d Distribution) figure(value float64) Figure {
	if d.N == 0 {
		return Unknown(d.Reason)
	}
	return Figure{Value: value, Known: true, Estimated: d.Estimated}
}

// MarshalJSON writes null for every statistic of an empty distribution.
func (d Distribution) MarshalJSON() ([]byte, error) {
	number := func(value float64) *float64 { return nullUnless(d.N > 0, value) }
	return json.Marshal(struct {
		N         int      `json:"n"`
		Min       *float64 `json:"min"`
		Mean      *float64 `json:"mean"`
		Std       *float64 `json:"std"`
		P25       *float64 `json:"p25"`
		P50       *float64 `json:"p50"`
		P75       *float64 `json:"p75"`
		P90       *float64 `json:"p90"`
		P95       *float64 `json:"p95"`
		P99       *float64 `json:"p99"`
		Max       *float64 `json:"max"`
		Reason    string   `json:"reason,omitempty"`
		Estimated bool     `json:"estimated,omitempty"`
		LeftOut   int      `json:"left_out,omitempty"`
	}{
		d.N, number(d.Min), number(d.Mean), number(d.Std), number(d.P25), number(d.P50), number(d.P75),
		number(d.P90), number(d.P95), number(d.P99), number(d.Max), d.Reason, d.Estimated, d.LeftOut,
	})
}
