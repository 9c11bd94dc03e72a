package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
)

// streamChecks holds the streams of a collection to --slo and --fail-on.
//
// A live stream may leave memory before the collection is shown. So add each one as it finishes, and then conclude.
type streamChecks struct {
	limits outputFlags

	mu        sync.Mutex
	outcomes  []checkOutcome   // by the entry's ID
	missed    map[int][]string // what each stream missed, by its ID, with its name in front
	unchecked map[string]*streamTally
}

type checkOutcome uint8

const (
	notChecked checkOutcome = iota
	metLimits
	missedLimit
)

// A streamTally counts the streams that something is said of, and names the first.
type streamTally struct {
	firstID, count int
	firstName      string
}

func newStreamChecks(limits outputFlags) *streamChecks {
	return &streamChecks{limits: limits, missed: map[int][]string{}, unchecked: map[string]*streamTally{}}
}

// add checks a stream's final report, unless the stream has been checked. It is safe for concurrent use.
func (c *streamChecks) add(entry *probe.Entry, r *probe.Report) {
	if !c.limits.hasLimits() {
		return
	}
	missed, unchecked := c.limits.check(r)
	if r.Trace.Header.Request.Body == "" && slices.Contains(c.limits.failOn, probe.PrefixChanged) {
		unchecked = append(unchecked, "the source lacks the request, so "+probe.PrefixChanged+" was not checked")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outcomeOf(entry) != notChecked {
		return
	}
	for _, line := range unchecked {
		c.noteUnchecked(entry, line)
	}
	c.record(entry, missed)
}

func (c *streamChecks) outcomeOf(entry *probe.Entry) checkOutcome {
	if entry.ID >= len(c.outcomes) {
		return notChecked
	}
	return c.outcomes[entry.ID]
}

func (c *streamChecks) record(entry *probe.Entry, missed []string) {
	c.outcomes = append(c.outcomes, make([]checkOutcome, max(0, entry.ID+1-len(c.outcomes)))...)
	if c.outcomes[entry.ID] = metLimits; len(missed) == 0 {
		return
	}
	// Live streams have no end, and come in about the order of their rows, so only the first are ever named.
	if c.outcomes[entry.ID] = missedLimit; entry.Stream == nil || len(c.missed) < maxNamed {
		for _, line := range missed {
			c.missed[entry.ID] = append(c.missed[entry.ID], entry.Name+": "+line)
		}
	}
}

func (c *streamChecks) noteUnchecked(entry *probe.Entry, line string) {
	tally := cmp.Or(c.unchecked[line], &streamTally{})
	if tally.count++; tally.count == 1 || entry.ID < tally.firstID {
		tally.firstID, tally.firstName = entry.ID, entry.Name
	}
	c.unchecked[line] = tally
}

// conclude says what could not be checked, and returns the error that names what missed a limit, or nil.
func (c *streamChecks) conclude(s *session, r *probe.CollectionReport) error {
	if !c.limits.hasLimits() {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, row := range r.Rows {
		if c.outcomeOf(row.Entry) == notChecked {
			c.record(row.Entry, c.checkSummary(row))
		}
		if row.Timed && !row.Start.Known && slices.Contains(c.limits.failOn, probe.SharedStall) {
			c.noteUnchecked(row.Entry, row.Start.Reason+", so "+probe.SharedStall+" was not checked")
		}
	}
	c.sayUnchecked(s, r)
	return limitsMissed(slices.Concat(c.listStreams(r), c.listFindings(r), c.listDropped(r)))
}

// checkSummary is for a stream that can no longer be opened. Its summary has its findings, but not every figure.
func (c *streamChecks) checkSummary(row probe.Row) (missed []string) {
	if c.limits.slo != nil {
		missed = append(missed, "it can no longer be opened, so its limits of "+c.limits.slo.String()+" are not met")
	}
	for _, id := range c.limits.failOn {
		if slices.Contains(row.FindingIDs, id) {
			missed = append(missed, id+" was found")
		}
	}
	return missed
}

func (c *streamChecks) sayUnchecked(s *session, r *probe.CollectionReport) {
	for _, line := range slices.Sorted(maps.Keys(c.unchecked)) {
		tally := c.unchecked[line]
		who := tally.firstName
		if tally.count > 1 {
			who += fmt.Sprintf(" and %d more", tally.count-1)
		}
		s.say("%s: %s", who, line)
	}
	if len(r.Unreadable) > 0 {
		s.say("no limit was checked for %s that cannot be read", units.Count(len(r.Unreadable), "file"))
	}
	isAcrossStreams := func(id string) bool { return slices.Contains(probe.CollectionFindingIDs(), id) }
	if r.Dropped > 0 && slices.ContainsFunc(c.limits.failOn, isAcrossStreams) {
		s.say("findings across streams were looked for only in the latest %d", r.Streams)
	}
}

// listStreams names those that missed a limit in the order of the rows, after any that are too early to have a row.
func (c *streamChecks) listStreams(r *probe.CollectionReport) (lines []string) {
	position := map[int]int{}
	for i, row := range r.Rows {
		position[row.Entry.ID] = i + 1
	}
	byRow := func(a, b int) int { return cmp.Or(position[a]-position[b], a-b) }
	named := slices.SortedFunc(maps.Keys(c.missed), byRow)
	named = named[:min(len(named), maxNamed)]
	for _, id := range named {
		lines = append(lines, c.missed[id]...)
	}
	if lines == nil {
		return nil
	}
	missed := c.count(missedLimit)
	total := fmt.Sprintf("%d of %s missed a limit", missed, units.Count(r.Streams+r.Dropped, "stream"))
	if missed > len(named) {
		total += fmt.Sprintf("; the first %d are named", len(named))
	}
	return append(lines, total)
}

func (c *streamChecks) count(wanted checkOutcome) (n int) {
	for _, outcome := range c.outcomes {
		if outcome == wanted {
			n++
		}
	}
	return n
}

func (c *streamChecks) listFindings(r *probe.CollectionReport) (lines []string) {
	for _, finding := range r.Findings {
		if slices.Contains(c.limits.failOn, finding.ID) {
			lines = append(lines, format.StreamNames(finding)+": "+wasFound(finding.ID, finding.Evidence))
		}
	}
	if more := len(lines) - maxNamed; more > 0 {
		return append(lines[:maxNamed], "and "+units.Count(more, "more finding")+" across streams")
	}
	return lines
}

// listDropped keeps live streams that have not even a summary left from passing unchecked.
func (c *streamChecks) listDropped(r *probe.CollectionReport) []string {
	if lost := r.Streams + r.Dropped - c.count(metLimits) - c.count(missedLimit); lost > 0 {
		return []string{units.Count(lost, "early stream") + " left memory unchecked, which meets no limit"}
	}
	return nil
}
