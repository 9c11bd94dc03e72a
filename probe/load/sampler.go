package load

import (
	"math"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"

	"tokbeat/probe"
)

const (
	// exactSamples is how many samples are kept as they are. Past it a sketch takes over, so that memory stays flat.
	exactSamples = 20_000
	// sketchError is the most that a sketch's percentile is off, as a share of its value.
	sketchError = 0.002
	// histogramQuantiles is how many evenly spaced quantiles stand in for the samples in a histogram.
	histogramQuantiles = 400
)

// A sampler gathers one distribution.
type sampler struct {
	exact  []float64
	sketch *ddsketch.DDSketchWithExactSummaryStatistics

	sumOfSquares float64 // of the samples in the sketch, which has no standard deviation of its own
	leftOut      int     // figures that were unknown
	reason       string  // why the last of those was
	estimated    bool
}

func (s *sampler) addFigure(f probe.Figure) {
	if !f.Known {
		s.leftOut, s.reason = s.leftOut+1, f.Reason
		return
	}
	s.estimated = s.estimated || f.Estimated
	s.add(f.Value)
}

func (s *sampler) add(values ...float64) {
	if s.sketch == nil && len(s.exact)+len(values) <= exactSamples {
		s.exact = append(s.exact, values...)
		return
	}
	if s.sketch == nil {
		// The call fails only for an accuracy outside 0 to 1.
		s.sketch, _ = ddsketch.NewDefaultDDSketchWithExactSummaryStatistics(sketchError)
		values, s.exact = append(s.exact, values...), nil
	}
	for _, value := range values {
		_ = s.sketch.Add(value) // fails only for values that no figure can have
		s.sumOfSquares += value * value
	}
}

func (s *sampler) distribution() probe.Distribution {
	d := probe.Summarise(slices.Clone(s.exact))
	if s.sketch != nil {
		ranks := make([]float64, histogramQuantiles+1)
		for i := range ranks {
			ranks[i] = float64(i) / histogramQuantiles
		}
		shape, _ := s.sketch.GetValuesAtQuantiles(ranks) // the sketch is not empty
		d = probe.Summarise(shape)
		d.N, d.Mean = int(s.sketch.GetCount()), s.sketch.GetSum()/s.sketch.GetCount()
		d.Min, _ = s.sketch.GetMinValue()
		d.Max, _ = s.sketch.GetMaxValue()
		d.Std = math.Sqrt(max(0, s.sumOfSquares/float64(d.N)-d.Mean*d.Mean))
	}
	if d.LeftOut, d.Estimated = s.leftOut, s.estimated; d.N == 0 {
		d.Reason = s.reason
	}
	return d
}
