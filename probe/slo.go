package probe

import (
	"cmp"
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
	"e2e":  {false, timeOfLastToken},
	"tpot": {true, func(r *Report) Figure { return r.Metrics.TPOT }},
	"gap":  {true, longestSilence},
}

// timeOfLastToken is E2E, unless the reply was stopped before its last token.
func timeOfLastToken(r *Report) Figure {
	if kind := r.Ending.Kind; r.Metrics.E2E.Known && (kind == Truncated || kind == TimedOut || kind == WasCancelled) {
		return Unknown("the reply stopped before its end")
	}
	return r.Metrics.E2E
}

// longestSilence is the longest gap or, if that is longer, the time from the last chunk until a stream broke off.
func longestSilence(r *Report) Figure {
	longest := r.Gaps.Largest()
	if r.finalSilence > longest.Value {
		return Known(r.finalSilence)
	}
	return longest
}

// whyPaceHidden returns "" if the stream shows enough of the times between its chunks to be held to a limit on them.
// Chunks that came at once, or that have no time, hide a pause as long as the wait for the first timed arrival.
func (r *Report) whyPaceHidden(limitMs float64) string {
	const atOnceMs = 1
	// One token has no pace, and nor has a tool call that its API sends whole.
	c := r.Counts
	couldStream := c.OutputEvents > c.ToolCalls && (c.OutputEvents > 1 || c.MultiTokenEvents > 0)
	waitIsWithinLimit := r.Metrics.E2E.Known && r.Metrics.E2E.Value-r.Window.Span.Value <= limitMs
	switch reason := r.whyHidden(ofPace); {
	case reason != "":
		return reason
	case r.IsWhole:
		return reasonNotStreamed
	case waitIsWithinLimit:
	case r.Window.Untimed > 0:
		return reasonUntimed
	case r.Gaps.Max < atOnceMs && couldStream:
		return "all the tokens arrived at once"
	}
	return ""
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
// A limit on a figure that is unknown or hidden counts as missed, and a request that failed meets none.
func (s SLO) Check(r *Report) (missed, unchecked []string) {
	const unknown = "%s is unknown (%s), so its limit of %s %s"
	for _, limit := range s {
		spec, limitMs := sloFigures[limit.name], units.Ms(limit.max)
		figure, hidden := spec.of(r), ""
		if spec.betweenTokens {
			hidden = r.whyPaceHidden(limitMs)
		}
		switch {
		case figure.Known && figure.Value > limitMs+1e-9:
			value := units.Time(figure.Value)
			missed = append(missed, fmt.Sprintf("%s was %s, over its limit of %s", limit.name, value, limit.max))
		case hidden == "" && figure.Known:
		case hidden == "" && spec.betweenTokens && r.Gaps.Max == 0 && r.finalSilence == 0:
			unchecked = append(unchecked, fmt.Sprintf(unknown, limit.name, figure.Reason, limit.max, "does not apply"))
		default:
			reason := cmp.Or(figure.Reason, hidden)
			missed = append(missed, fmt.Sprintf(unknown, limit.name, reason, limit.max, "is not met"))
		}
	}
	if len(s) > 0 && missed == nil && r.Ending.Kind == Failed {
		missed = []string{"the request failed, so it meets no limit: " + r.Ending.Detail}
	}
	return missed, unchecked
}
