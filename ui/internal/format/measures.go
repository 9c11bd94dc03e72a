package format

import (
	"tokbeat/probe"
	"tokbeat/probe/load"
)

const streamRateUnit = "tok/s"

// A Measure is one figure's distribution over many streams.
type Measure struct {
	Name, Unit   string
	Distribution probe.Distribution
}

// Label is the name and the unit, with the mark of an estimate: "~decode, tok/s".
func (m Measure) Label() string {
	label := EstimateMark(m.Distribution.Estimated) + m.Name
	if m.Unit != "" {
		label += ", " + m.Unit
	}
	return label
}

// IsStreamRate reports whether the figure is one stream's rate, which BareRate writes.
func (m Measure) IsStreamRate() bool { return m.Unit == streamRateUnit }

// CollectionMeasures are the distributions of a collection.
func CollectionMeasures(r *probe.CollectionReport) []Measure {
	return []Measure{{"TTFT", "ms", r.TTFT}, {"gaps", "ms", r.Gaps}, {"decode", streamRateUnit, r.DecodeRate}}
}

// StepMeasures are the distributions of one step of a load run.
func StepMeasures(step load.StepResult) []Measure {
	return []Measure{
		{"TTFT", "ms", step.TTFT},
		{"first answer", "ms", step.FirstAnswer},
		{"E2E", "ms", step.E2E},
		{"TPOT", "ms", step.TPOT},
		{"gaps", "ms", step.Gaps},
		{"ITL", "ms", step.ITL},
		{"decode", streamRateUnit, step.DecodeRate},
		{"end-to-end", streamRateUnit, step.E2ERate},
		{"input tokens", "", step.Input},
		{"cached tokens", "", step.Cached},
		{"output tokens", "", step.Output},
		{"server's TPOT", "ms", step.StreamTPOT},
	}
}
