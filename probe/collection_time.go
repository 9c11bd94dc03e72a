package probe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// A timeSplit divides the time of some streams, in milliseconds.
type timeSplit struct {
	unknown string // why there is no split, or ""

	waiting, streaming, between float64
	afterTools                  map[string]float64 // the part of between that follows a call of these tools

	leftOut           int    // streams that cannot be set on the clock
	start             Figure // of any of the streams, for its caveat about their clock
	lacksRequestTimes bool
	isOpen            bool // some stream has not ended, and the split stops at the last thing that happened
	overlaps          bool // some request was sent while another was open
}

// splitTime takes rows in the order of their starts.
func splitTime(rows []Row) timeSplit {
	placed := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return !row.IsPlaced() })
	split := timeSplit{leftOut: len(rows) - len(placed), afterTools: map[string]float64{}}
	switch {
	case len(rows) == 0:
		return timeSplit{unknown: reasonNoStreams}
	case len(placed) == 0:
		return timeSplit{unknown: "the streams have no start times"}
	case split.leftOut >= len(placed): // The few that have one would say little about the whole.
		return timeSplit{unknown: fmt.Sprintf("%d of the %d streams cannot be timed", split.leftOut, len(rows))}
	}
	var open, streaming []interval
	latest := 0.0
	split.start = placed[0].Start
	for _, row := range placed {
		latest = max(latest, row.Start.Value+units.Ms(row.Duration))
	}
	for _, row := range placed {
		end := row.Start.Value + units.Ms(row.Duration)
		if row.Ending.Kind == Streaming {
			end, split.isOpen = latest, true
		}
		open = append(open, interval{row.Start.Value, end, row.Summary, row.Summary})
		if len(row.Stretches) > 0 {
			streaming = append(streaming, interval{from: row.Start.Value + units.Ms(row.BeforeOutput()), to: end})
		}
		split.lacksRequestTimes = split.lacksRequestTimes || row.lacksRequestTime
	}
	busy := joinIntervals(open)
	split.overlaps = len(busy) < len(open)
	split.streaming = totalLength(joinIntervals(streaming))
	split.waiting = max(0, withoutFloatNoise(totalLength(busy)-split.streaming))
	for i, before := range busy[:len(busy)-1] {
		idle, last, next := busy[i+1].from-before.to, before.endedBy, busy[i+1].begunBy
		// A tool's result goes back to the model that called it, so a call to another says nothing of the tool.
		if split.between += idle; len(last.Tools) > 0 && last.Model == next.Model && last.host == next.host {
			split.afterTools[strings.Join(last.Tools, ", ")] += idle
		}
	}
	return split
}

// measureIdleTimes takes rows in the order of their starts.
func measureIdleTimes(rows []Row) {
	var busyUntil *float64
	for i, row := range rows {
		if !row.IsPlaced() {
			continue
		}
		end := row.Start.Value + units.Ms(row.Duration)
		if busyUntil != nil {
			rows[i].IdleBefore, end = max(0, row.Start.Value-*busyUntil), max(end, *busyUntil)
		}
		if busyUntil = &end; row.Ending.Kind == Streaming {
			return
		}
	}
}

// An interval is a time on a collection's clock, in milliseconds.
type interval struct {
	from, to         float64
	begunBy, endedBy *Summary
}

// joinIntervals returns the times that at least one of the intervals covers, the earliest first.
func joinIntervals(intervals []interval) (joined []interval) {
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	for _, next := range intervals {
		if last := len(joined) - 1; last < 0 || next.from >= joined[last].to {
			joined = append(joined, next)
		} else if next.to > joined[last].to {
			joined[last].to, joined[last].endedBy = next.to, next.endedBy
		}
	}
	return joined
}

func totalLength(intervals []interval) (total float64) {
	for _, i := range intervals {
		total += i.to - i.from
	}
	return total
}

func (s timeSplit) wall() float64 { return s.waiting + s.streaming + s.between }

func (s timeSplit) figures() (wall, waiting, streaming, between Figure) {
	figure := func(ms float64, needsRequestTimes bool) Figure {
		if s.unknown != "" {
			return Unknown(s.unknown)
		}
		f := Figure{Value: ms, Known: true, Estimated: s.start.Estimated, Caveat: s.start.Caveat}
		if s.leftOut > 0 {
			f = f.withCaveat("leaves out " + units.Count(s.leftOut, "stream") + " that cannot be timed")
		}
		if needsRequestTimes && s.lacksRequestTimes {
			f = f.withCaveat(reasonNoRequestTime + ", so a stream counts only from its first line")
			f.Estimated = true
		}
		return f
	}
	if waiting = figure(s.waiting, true); s.lacksRequestTimes && s.waiting == 0 {
		waiting = Unknown(reasonNoRequestTime)
	}
	return figure(s.wall(), true), waiting, figure(s.streaming, false), figure(s.between, true)
}

// sentence names the shares of the time, the largest first. isPart says that other streams may have run in between.
func (s timeSplit) sentence(rows []Row, isPart bool) string {
	switch {
	case s.unknown != "":
		return "Where the time went is unknown: " + s.unknown + "."
	case s.wall() == 0 && s.isOpen:
		return "The first call is still waiting."
	case s.wall() == 0:
		return "No time has passed."
	}
	type share struct {
		ms    float64
		words string
	}
	between := share{s.between, "between calls" + s.describeTools()}
	if isPart {
		between.words = "between these calls"
	}
	shares := []share{between, {s.streaming, "streaming"}, {s.waiting, "waiting" + s.describeGrowth(rows)}}
	if s.lacksRequestTimes {
		const either = "waiting or between calls (the source does not show which)"
		shares = []share{shares[1], {s.waiting + s.between, either}}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.ms, a.ms) })
	var parts []string
	for _, share := range shares {
		verb := ""
		if parts == nil {
			verb = "was spent "
		}
		if share.ms > 0 {
			parts = append(parts, units.Percent(share.ms/s.wall())+" "+verb+share.words)
		}
	}
	text := diagnose.JoinWithAnd(parts)
	if s.leftOut > 0 {
		text += ", without " + units.Count(s.leftOut, "stream") + " that cannot be timed"
	}
	if s.start.Estimated {
		text += ", but " + caveatCurlRuns
	}
	if s.isOpen {
		return "Of the first " + units.LongTime(s.wall()) + ", " + text + "."
	}
	return "Of " + units.LongTime(s.wall()) + ", " + text + "."
}

// describeTools names the tools that the app most likely spent its own time in, if that is a large part of it.
func (s timeSplit) describeTools() string {
	const leastShare, maxNamesBytes = 0.25, 60
	if len(s.afterTools) == 0 {
		return ""
	}
	byTime := func(a, b string) int { return cmp.Compare(s.afterTools[a], s.afterTools[b]) }
	tools := slices.MaxFunc(slices.Sorted(maps.Keys(s.afterTools)), byTime)
	if s.afterTools[tools] < leastShare*s.between {
		return ""
	}
	return " (" + units.LongTime(s.afterTools[tools]) + " after " + shorten(tools, maxNamesBytes) + ")"
}

// describeGrowth says so if calls came one after another, and their TTFT rose in step with their input.
func (s timeSplit) describeGrowth(rows []Row) string {
	const leastCalls, leastFactor = 3, 2
	if s.overlaps || len(rows) < leastCalls {
		return ""
	}
	for i, row := range rows {
		if !growsWithInput(rows[max(0, i-1)], row) {
			return ""
		}
	}
	first, last := rows[0], rows[len(rows)-1]
	if last.TTFT.Value < leastFactor*first.TTFT.Value || last.Input.Value < leastFactor*first.Input.Value {
		return ""
	}
	return fmt.Sprintf(" (TTFT grew with the input, from %s to %s)",
		units.Time(first.TTFT.Value), units.Time(last.TTFT.Value))
}

// growsWithInput reports whether the input can explain the change in TTFT from one call to the next.
// It cannot explain a jump, and a finding or a fall in cached tokens is the likelier cause of any rise.
func growsWithInput(before, after Row) bool {
	const mostDip, mostExcess = 0.8, 1.5
	if !after.TTFT.Known || !after.Input.Known || after.Model != before.Model || len(after.Findings) > 0 {
		return false
	}
	growth := after.Input.Value / before.Input.Value
	return growth >= 1 && after.Cached.Value >= before.Cached.Value &&
		after.TTFT.Value >= mostDip*before.TTFT.Value && after.TTFT.Value <= mostExcess*growth*before.TTFT.Value
}
