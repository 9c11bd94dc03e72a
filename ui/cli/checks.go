package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
)

func (f outputFlags) hasLimits() bool { return f.slo != nil || f.failOn != nil }

// checkLimits holds reports to --slo and --fail-on.
func (s *session) checkLimits(f outputFlags, reports ...*probe.Report) error {
	return limitsMissed(append(f.missedLimits("", reports), f.outsideCollection()...))
}

// outsideCollection has a line for each finding of --fail-on that is looked for only across a collection's streams.
func (f outputFlags) outsideCollection() (missed []string) {
	for _, id := range f.findingsAcrossStreams() {
		missed = append(missed, notSeen(id, "it is found only in a collection, as by tap or replay --stream all"))
	}
	return missed
}

func (f outputFlags) findingsAcrossStreams() []string {
	isUnwanted := func(id string) bool { return !slices.Contains(f.failOn, id) }
	return slices.DeleteFunc(probe.CollectionFindingIDs(), isUnwanted)
}

// missedLimits returns a line for each limit that was missed. Every line starts with prefix.
func (f outputFlags) missedLimits(prefix string, reports []*probe.Report) (missed []string) {
	for _, r := range reports {
		for _, line := range f.check(r) {
			missed = append(missed, prefix+line)
		}
	}
	return missed
}

// check returns a line for each limit that one stream missed.
// A finding that the stream could not have shown is a miss too, which is worth a line only if there is no other.
func (f outputFlags) check(r *probe.Report) []string {
	missed, _ := f.slo.Check(r)
	for _, finding := range r.Findings {
		if slices.Contains(f.failOn, finding.ID) {
			missed = append(missed, wasFound(finding.ID, finding.Evidence))
		}
	}
	for _, id := range f.failOn {
		if reason := r.WhyUnseen(id); reason != "" && missed == nil {
			missed = []string{notSeen(id, reason)}
		}
	}
	return missed
}

func wasFound(id, evidence string) string { return id + " was found: " + evidence }

func notSeen(id, reason string) string { return id + " cannot be ruled out: " + reason }

// checkLoadLimits holds a load run to --fail-on. --slo only defines its goodput.
func (f outputFlags) checkLoadLimits(result load.Result) error {
	var missed []string
	for _, step := range result.Runs {
		among := func(n int) string { return fmt.Sprintf(" in %d of the streams at %s", n, step.Step) }
		var unseen []string
		for finding, n := range step.Unseen {
			if slices.Contains(f.failOn, finding.ID) && step.Findings[finding.ID] == 0 {
				unseen = append(unseen, notSeen(finding.ID, finding.Reason+among(n)))
			}
		}
		for _, id := range f.failOn {
			if n := step.Findings[id]; n > 0 {
				missed = append(missed, id+" was found"+among(n))
			}
		}
		missed = append(missed, slices.Sorted(slices.Values(unseen))...)
	}
	if n := result.LostRecordings; n > 0 && f.failOn != nil {
		missed = append(missed, notSeen(f.failOn[0], "the run lacks all or part of "+units.Count(n, "recording")))
	}
	return limitsMissed(append(missed, f.outsideCollection()...))
}

func limitsMissed(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	return exitError{exitLimitMissed, errors.New(strings.Join(lines, "\n"+messagePrefix))}
}

// streamFailure is the one line about a live stream that is known not to have completed, or nil.
func streamFailure(r *probe.Report) error {
	switch r.Ending.Kind {
	case probe.Complete, probe.UnknownEnding:
		return nil
	case probe.WasCancelled:
		if r.Ending.WasStoppedByClient() {
			return context.Canceled
		}
	}
	line := r.Ending.Detail
	if _, cut := r.Finding("truncated"); cut {
		line = "the stream was cut short: " + line
	}
	if finding, ok := r.Finding("stream-error"); ok && !r.Ending.HasAdvice() {
		line = strings.TrimRight(line, ".") + ". " + finding.Advice
	} else if r.Ending.Kind == probe.TimedOut {
		line += ". Raise it, or check the server."
	}
	return exitError{exitFailed, errors.New(line)}
}

// loadFailure is for a load run in which nothing succeeded, or that had to give up. Other failures are results.
func loadFailure(result load.Result) error {
	hasSuccess := func(step load.StepResult) bool { return step.Requests.OK > 0 }
	switch {
	case result.Stop == load.Interrupted:
	case result.Stop != "":
		return exitError{exitFailed, errors.New("stopped early: " + result.Stop)}
	case !slices.ContainsFunc(result.Runs, hasSuccess) && len(result.Runs[0].Failures) > 0:
		example := result.Runs[0].Failures[0].Example
		return exitError{exitFailed, errors.New("every request failed: " + example + "; try one with tokbeat ask")}
	}
	return nil
}
