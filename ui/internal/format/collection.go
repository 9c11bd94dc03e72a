package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// CollectionCounts says how many streams there are, and how many things are wrong.
func CollectionCounts(r *probe.CollectionReport) string {
	parts := []string{units.Count(r.Streams, "stream"), fmt.Sprintf("%d with a problem", r.Problems)}
	if len(r.Findings) > 0 {
		parts = append(parts, units.Count(len(r.Findings), "finding")+" across streams")
	}
	if len(r.Unreadable) > 0 {
		parts = append(parts, units.Count(len(r.Unreadable), "unreadable file"))
	}
	if r.Unread > 0 {
		parts = append(parts, fmt.Sprintf("%d not yet read", r.Unread))
	}
	if r.Dropped > 0 {
		parts = append(parts, fmt.Sprintf("%d earlier left out", r.Dropped))
	}
	return List(parts...)
}

// CollectionTotals gives the parts of a collection's time and its token counts, each with its source and its caveat,
// and then where the times were measured.
func CollectionTotals(r *probe.CollectionReport) (facts Facts) {
	// A figure is given with its share of the whole, if it has one.
	add := func(name string, figure, whole probe.Figure, write func(probe.Figure) string) {
		text := OrReason(figure, write)
		if figure.Known && whole.Value > 0 && figure.Value <= whole.Value {
			text += " (" + units.Percent(figure.Value/whole.Value) + ")"
		}
		facts.Add(name, List(text, figure.Caveat))
	}
	longTime := func(figure probe.Figure) string { return orDash(figure, units.LongTime) }
	count := func(figure probe.Figure) string {
		figure.Source = cmp.Or(figure.Source, probe.SourceServer) // Only a server counts the input.
		return CountWithSource(figure)
	}
	var none probe.Figure
	if add("wall time", r.Wall, none, longTime); r.Wall.Known {
		add("waiting", r.Waiting, r.Wall, longTime)
		add("streaming", r.Streaming, r.Wall, longTime)
		add("between calls", r.Between, r.Wall, longTime)
	}
	add("input tokens", r.Input, none, count)
	add("cached tokens", r.Cached, r.Input, count)
	add("output tokens", r.Output, none, count)
	if place, caveat := PooledMeasuredAt(r.Rows); place != "" {
		facts.Add("measured", List(place, caveat))
	}
	return facts
}

// StreamNames names the first few streams of a finding, and counts the rest.
func StreamNames(finding probe.CollectionFinding) string {
	const maxNames = 5
	if more := len(finding.Streams) - maxNames; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(finding.Streams[:maxNames], ", "), more)
	}
	return strings.Join(finding.Streams, ", ")
}

// FindingIDs lists a stream's own findings and then the collection's that name it, each once.
func FindingIDs(row probe.Row) []string {
	ids := slices.Clone(row.FindingIDs)
	for _, finding := range row.Findings {
		ids = append(ids, finding.ID)
	}
	return slices.Compact(ids)
}
