package stats

import (
	"math"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
)

const (
	// SketchError is the most that a sketch's percentile is off, as a share of its value.
	SketchError = 0.002
	// ExactSamples is how many samples are kept as they are. Past it a sketch takes over, so that memory stays flat.
	ExactSamples = 20_000
	// sketchQuantiles is how many evenly spaced quantiles stand in for the samples of a sketch.
	sketchQuantiles = 400
	// digestSamples is the most samples that a Digest keeps.
	digestSamples = 1024
)

// Moments are the statistics that stay exact however many samples there are.
type Moments struct {
	N                 int
	Min, Max          float64
	sum, sumOfSquares float64
}

func momentsOf(samples []float64) (m Moments) {
	for _, sample := range samples {
		m.merge(Moments{1, sample, sample, sample, sample * sample})
	}
	return m
}

func (m *Moments) merge(other Moments) {
	if m.N == 0 {
		*m = other
	} else if other.N > 0 {
		m.N, m.Min, m.Max = m.N+other.N, min(m.Min, other.Min), max(m.Max, other.Max)
		m.sum, m.sumOfSquares = m.sum+other.sum, m.sumOfSquares+other.sumOfSquares
	}
}

// Mean needs at least one sample.
func (m Moments) Mean() float64 { return m.sum / float64(m.N) }

// Std is the population standard deviation.
func (m Moments) Std() float64 {
	return math.Sqrt(max(0, m.sumOfSquares/float64(m.N)-m.Mean()*m.Mean()))
}

// A Digest stands for one stream's times in little memory, so that those of many streams can be pooled later.
type Digest struct {
	moments Moments
	// micros has every sample, or evenly spaced quantiles of many. A float32 holds whole microseconds up to 16 s.
	micros []float32
}

// NewDigest takes milliseconds in rising order.
func NewDigest(sorted []float64) Digest {
	d := Digest{momentsOf(sorted), make([]float32, min(len(sorted), digestSamples))}
	for i := range d.micros {
		middleOfShare := (2*i + 1) * len(sorted) / (2 * len(d.micros))
		d.micros[i] = float32(sorted[middleOfShare] * 1000)
	}
	return d
}

// A Sampler gathers any number of samples in bounded memory. The zero value is ready to use.
type Sampler struct {
	exact   []float64
	sketch  *ddsketch.DDSketch
	moments Moments
}

// Add adds samples.
func (s *Sampler) Add(samples ...float64) {
	s.moments.merge(momentsOf(samples))
	for _, sample := range samples {
		s.add(sample, 1)
	}
}

// AddDigest adds the samples that a digest stands for.
func (s *Sampler) AddDigest(d Digest) {
	s.moments.merge(d.moments)
	weight := float64(d.moments.N) / float64(len(d.micros))
	for _, micros := range d.micros {
		s.add(float64(micros)/1000, weight)
	}
}

func (s *Sampler) add(sample, weight float64) {
	if s.sketch == nil && weight == 1 && len(s.exact) < ExactSamples {
		s.exact = append(s.exact, sample)
		return
	}
	// These calls fail only for an accuracy outside 0 to 1, and for values that no figure can have.
	if s.sketch == nil {
		s.sketch, _ = ddsketch.LogUnboundedDenseDDSketch(SketchError)
		for _, earlier := range s.exact {
			_ = s.sketch.Add(earlier)
		}
		s.exact = nil
	}
	_ = s.sketch.AddWithCount(sample, weight)
}

// Snapshot returns a copy that later samples do not change.
func (s *Sampler) Snapshot() Sampler {
	copied := *s // The exact samples are only appended to, and so can be shared.
	if s.sketch != nil {
		copied.sketch = s.sketch.Copy()
	}
	return copied
}

// Samples returns a copy of the samples or, once a sketch has taken over, evenly spaced quantiles of them.
func (s *Sampler) Samples() []float64 {
	if s.sketch == nil {
		return slices.Clone(s.exact)
	}
	quantiles := make([]float64, sketchQuantiles+1)
	for i := range quantiles {
		value, _ := s.sketch.GetValueAtQuantile(float64(i) / sketchQuantiles) // The sketch is not empty.
		quantiles[i] = max(s.moments.Min, min(value, s.moments.Max))
	}
	return quantiles
}

// Moments also reports whether a sketch has taken over, so that they cannot be had from Samples.
func (s *Sampler) Moments() (m Moments, isSketch bool) { return s.moments, s.sketch != nil }
