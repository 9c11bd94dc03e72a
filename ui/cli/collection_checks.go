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

	mu       sync.Mutex
	outcomes []checkOutcome   // by the entry's ID
	missed   map[int][]string // what each stream missed, by its ID, with its name in front
}

type checkOutcome uint8

const (
	notChecked checkOutcome = iota
	metLimits
	missedLimit
)

func newStreamChecks(limits outputFlags) *streamChecks {
	return &streamChecks{limits: limits, missed: map[int][]string{}}
}

// add checks a stream's final report, unless the stream has been checked. It is safe for concurrent use.
func (c *streamChecks) add(entry *probe.Entry, r *probe.Report) {
	if !c.limits.hasLimits() {
		return
	}
	missed := c.limits.check(r)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outcomeOf(entry) == notChecked {
		c.record(entry, missed)
	}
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

// conclude returns the error that names what missed a limit, or nil.
func (c *streamChecks) conclude(r *probe.CollectionReport) error {
	if !c.limits.hasLimits() {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, row := range r.Rows {
		if c.outcomeOf(row.Entry) == notChecked {
			c.record(row.Entry, []string{"it can no longer be opened, so it meets no limit"})
		}
		isUnplaced := !row.Start.Known && slices.Contains(c.limits.failOn, probe.SharedStall)
		if isUnplaced && c.outcomeOf(row.Entry) == metLimits {
			c.record(row.Entry, []string{notSeen(probe.SharedStall, row.Start.Reason)})
		}
	}
	return limitsMissed(slices.Concat(c.listStreams(r), c.listFindings(r), c.listUnseen(r)))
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

// listUnseen has a line for whatever belongs to the collection, and could not be checked.
func (c *streamChecks) listUnseen(r *probe.CollectionReport) (lines []string) {
	isStray := func(file probe.Unreadable) bool { return file.IsStray }
	if files := slices.DeleteFunc(slices.Clone(r.Unreadable), isStray); len(files) > 0 {
		const unreadable = "no limit is met by %s that cannot be read, such as %s"
		lines = append(lines, fmt.Sprintf(unreadable, units.Count(len(files), "file"), files[0].Name))
	}
	if r.Streams == 0 {
		lines = append(lines, "with no call, no limit is met")
	}
	if lost := r.Streams + r.Dropped - c.count(metLimits) - c.count(missedLimit); lost > 0 {
		lines = append(lines, units.Count(lost, "early stream")+" left memory unchecked, which meets no limit")
	}
	if ids := c.limits.findingsAcrossStreams(); r.Dropped > 0 && len(ids) > 0 {
		lines = append(lines, notSeen(ids[0], fmt.Sprintf("only the latest %d streams were kept", r.Streams)))
	}
	return lines
}
