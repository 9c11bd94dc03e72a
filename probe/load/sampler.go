package load

import (
	"tokbeat/probe"
	"tokbeat/probe/internal/stats"
)

// A sampler gathers one distribution.
type sampler struct {
	stats.Sampler

	leftOut   int    // figures that were unknown
	reason    string // why the last of those was
	estimated bool
}

func (s *sampler) addFigure(f probe.Figure) {
	if !f.Known {
		s.leftOut, s.reason = s.leftOut+1, f.Reason
		return
	}
	s.estimated = s.estimated || f.Estimated
	s.Add(f.Value)
}

func (s *sampler) distribution() probe.Distribution {
	d := probe.Summarise(s.Samples())
	if m, isSketch := s.Moments(); isSketch {
		d.N, d.Min, d.Mean, d.Std, d.Max = m.N, m.Min, m.Mean(), m.Std(), m.Max
	}
	if d.LeftOut, d.Estimated = s.leftOut, s.estimated; d.N == 0 {
		d.Reason = s.reason
	}
	return d
}
