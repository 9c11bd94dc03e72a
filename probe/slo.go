package probe

import (
	"fmt"
	"strings"
	"time"

	"tokbeat/probe/units"
)

// An SLO is a set of upper limits on one stream's figures.
type SLO []sloLimit

type sloLimit struct {
	name string
	max  time.Duration
}

// sloFigures are the figures that can be limited. A reply of one token lacks those that are betweenTokens.
var sloFigures = map[string]struct {
	betweenTokens bool
	of            func(*Report) Figure
}{
	"ttft": {false, func(r *Report) Figure { return r.Metrics.TTFT }},
	"e2e":  {false, func(r *Report) Figure { return r.Metrics.E2E }},
	"tpot": {true, func(r *Report) Figure { return r.Metrics.TPOT }},
	"gap":  {true, longestSilence},
}

// longestSilence is the longest gap or, if that is longer, the time from the last chunk until a stream broke off.
func longestSilence(r *Report) Figure {
	longest := r.Gaps.Largest()
	if r.finalSilence > longest.Value {
		return Known(r.finalSilence)
	}
	return longest
}

// ParseSLO reads limits such as "ttft=500ms,tpot=50ms,gap=250ms,e2e=10s".
func ParseSLO(text string) (SLO, error) {
	var slo SLO
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(part, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		if _, ok := sloFigures[name]; !ok {
			return nil, fmt.Errorf("unknown limit %q: choose from ttft, tpot, gap, e2e", name)
		}
		duration, err := time.ParseDuration(strings.TrimSpace(value))
		if err != nil || duration <= 0 {
			return nil, fmt.Errorf("limit %q needs a positive time with a unit, such as %s=500ms", part, name)
		}
		slo = append(slo, sloLimit{name, duration})
	}
	return slo, nil
}

// String is the form that ParseSLO reads.
func (s SLO) String() string {
	parts := make([]string, len(s))
	for i, limit := range s {
		parts[i] = limit.name + "=" + limit.max.String()
	}
	return strings.Join(parts, ",")
}

// Check returns a line for each limit that was missed, and for each that had nothing to apply to.
// A limit on a figure that should exist and is unknown counts as missed, and a request that failed meets none.
func (s SLO) Check(r *Report) (missed, unchecked []string) {
	cameAtOnce := r.Timed() && r.Counts.OutputEvents > 0 && (r.Ending.Kind == Complete || r.Ending.Kind == Streaming)
	for _, limit := range s {
		spec := sloFigures[limit.name]
		figure := spec.of(r)
		unknown := fmt.Sprintf("%s is unknown (%s), so its limit of %s", limit.name, figure.Reason, limit.max)
		switch {
		case figure.Known && figure.Value > units.Ms(limit.max)+1e-9:
			value := units.Time(figure.Value)
			missed = append(missed, fmt.Sprintf("%s was %s, over its limit of %s", limit.name, value, limit.max))
		case figure.Known:
		case spec.betweenTokens && cameAtOnce:
			unchecked = append(unchecked, unknown+" was not checked")
		default:
			missed = append(missed, unknown+" is not met")
		}
	}
	if len(s) > 0 && missed == nil && r.Ending.Kind == Failed {
		missed = []string{"the request failed, so it meets no limit: " + r.Ending.Detail}
	}
	return missed, unchecked
}
