package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tokbeat/probe/units"
)

// How much two pauses must overlap, as a share of the longer one, to be the same pause.
const (
	// sharedOverlap allows for streams that noticed the pause at different points of their own rhythm.
	sharedOverlap = 0.5
	// closeOverlap is too close for chance, so it is enough even while most other streams went on, as they do when one
	// of several replicas pauses.
	closeOverlap = 0.85
)

// A placedStall is one stream's pause on the collection's clock, in milliseconds.
type placedStall struct {
	from, to float64
	row      int
	catchUp  bool
}

// overlapWith is the time that two pauses have in common, as a share of the longer one.
func (s placedStall) overlapWith(other placedStall) float64 {
	return (min(s.to, other.to) - max(s.from, other.from)) / max(s.to-s.from, other.to-other.from)
}

// findSharedStalls gives a finding for each time at which several streams paused, the earliest first.
func findSharedStalls(rows []Row) (findings []CollectionFinding) {
	var stalls []placedStall
	for _, i := range withoutCopies(rows) {
		row := rows[i]
		for _, pause := range row.Stalls {
			isTooShortToPlace := row.Start.Estimated && pause.Length < 2*curlRunError
			if end := row.Start.Value + pause.At; row.IsPlaced() && !isTooShortToPlace {
				stalls = append(stalls, placedStall{end - pause.Length, end, i, pause.CatchUp})
			}
		}
	}
	slices.SortStableFunc(stalls, func(a, b placedStall) int { return cmp.Compare(a.from, b.from) })
	isTaken := make([]bool, len(stalls))
	for i, first := range stalls {
		if isTaken[i] {
			continue
		}
		members := []int{i}
		for j := i + 1; j < len(stalls) && stalls[j].from < first.to; j++ {
			if !isTaken[j] && stalls[j].row != first.row && first.overlapWith(stalls[j]) >= sharedOverlap {
				members = append(members, j)
			}
		}
		if len(members) == 1 {
			continue
		}
		group := groupStalls(rows, stalls, members)
		if group.others >= len(members) {
			isLoose := func(j int) bool { return first.overlapWith(stalls[j]) < closeOverlap }
			if members = slices.DeleteFunc(members, isLoose); len(members) == 1 {
				continue
			}
			group = groupStalls(rows, stalls, members)
		}
		for _, j := range members {
			isTaken[j] = true
		}
		findings = append(findings, group.describe(rows))
	}
	return findings
}

// A stallGroup is the pauses of several streams at one time.
type stallGroup struct {
	rows     []int   // in rising order
	from, to float64 // the time in which all of them were silent
	catchUps int     // how many had a backlog afterwards
	others   int     // streams of the same server and model that had output before and after, and did not pause
}

func groupStalls(rows []Row, stalls []placedStall, members []int) stallGroup {
	type target struct{ host, model string }
	g, targets := stallGroup{to: math.Inf(1)}, map[target]bool{}
	for _, j := range members {
		stall := stalls[j]
		g.rows, g.from, g.to = append(g.rows, stall.row), max(g.from, stall.from), min(g.to, stall.to)
		if targets[target{rows[stall.row].host, rows[stall.row].Model}] = true; stall.catchUp {
			g.catchUps++
		}
	}
	slices.Sort(g.rows)
	g.rows = slices.Compact(g.rows)
	for i := 0; i < len(rows) && rows[i].Start.Value <= g.from; i++ {
		if row := &rows[i]; row.streamedThrough(g.from, g.to) && targets[target{row.host, row.Model}] {
			g.others++
		}
	}
	return g
}

// streamedThrough reports whether a stream had output before and after a time, and no stall in the middle of it.
func (r *Row) streamedThrough(from, to float64) bool {
	from, to = from-r.Start.Value, to-r.Start.Value
	if units.Ms(r.lastOutput) < to || !r.IsPlaced() || units.Ms(r.BeforeOutput()) > from {
		return false
	}
	middle := (from + to) / 2
	return !slices.ContainsFunc(r.Stalls, func(p Pause) bool { return p.At-p.Length <= middle && middle <= p.At })
}

func (g stallGroup) describe(rows []Row) CollectionFinding {
	length, when := units.Time(g.to-g.from), units.LongTime(g.from)
	evidence := fmt.Sprintf("%s were silent together for %s, from %s after the earliest start.",
		listStreams(rows, g.rows), length, when)
	if g.others > 0 {
		evidence += fmt.Sprintf(" %s to the same server and model went on.", units.Count(g.others, "other stream"))
	}
	const startedTogether = 0.1 // as a share of the pause
	if spread := rows[g.rows[len(g.rows)-1]].Start.Value - rows[g.rows[0]].Start.Value; spread <
		startedTogether*(g.to-g.from) {
		evidence += " They also began together, so a pause that every such request has would look the same."
	}
	return CollectionFinding{
		ID: SharedStall, rows: g.rows, Evidence: evidence, Advice: g.advice(rows),
		Summary: fmt.Sprintf("%d streams stalled together for %s at %s: the server or the path, not the request.",
			len(g.rows), length, when),
	}
}

func (g stallGroup) advice(rows []Row) string {
	const matchLogs = " Match that moment against its log."
	isOtherHost := func(row int) bool { return rows[row].host != "" && rows[row].host != rows[g.rows[0]].host }
	switch {
	case rows[g.rows[0]].host != "" && slices.ContainsFunc(g.rows, isOtherHost):
		return "They went to different hosts, so look at what they share: this machine, its network or a proxy."
	case 2*g.catchUps > len(g.rows):
		return "A backlog followed, so generation went on and delivery did not: " +
			"the network, a proxy or a blocked event loop in the server." + matchLogs
	}
	return "The server paused for all of them: " +
		"a long prompt's prefill, preemption, garbage collection or a restart." + matchLogs
}
