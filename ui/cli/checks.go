package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
)

func (f outputFlags) hasLimits() bool { return f.slo != nil || f.failOn != nil }

// checkLimits holds reports to --slo and --fail-on.
func (s *session) checkLimits(f outputFlags, reports ...*probe.Report) error {
	s.sayCollectionFindingsUnchecked(f, "one stream")
	return limitsMissed(s.missedLimits(f, "", reports))
}

// sayCollectionFindingsUnchecked is for a report of something other than a collection, which subject names.
func (s *session) sayCollectionFindingsUnchecked(f outputFlags, subject string) {
	for _, id := range probe.CollectionFindingIDs() {
		if slices.Contains(f.failOn, id) {
			s.say("%s was not checked: it is found in a collection of streams, and not in %s", id, subject)
		}
	}
}

// missedLimits returns a line for each limit that was missed, and says which limits could not be checked.
// Every line starts with prefix.
func (s *session) missedLimits(f outputFlags, prefix string, reports []*probe.Report) (missed []string) {
	for _, r := range reports {
		lines, unchecked := f.check(r)
		for _, line := range unchecked {
			s.say("%s", prefix+line)
		}
		for _, line := range lines {
			missed = append(missed, prefix+line)
		}
	}
	return missed
}

// check returns a line for each limit that one stream missed, and for each that could not be checked.
func (f outputFlags) check(r *probe.Report) (missed, unchecked []string) {
	missed, unchecked = f.slo.Check(r)
	if f.failOn != nil && !r.Timed() {
		unchecked = append(unchecked, "the source has no times, so findings about timing were not checked")
	}
	for _, finding := range r.Findings {
		if slices.Contains(f.failOn, finding.ID) {
			missed = append(missed, wasFound(finding.ID, finding.Evidence))
		}
	}
	return missed, unchecked
}

func wasFound(id, evidence string) string { return id + " was found: " + evidence }

// checkLoadLimits holds a load run to --fail-on. --slo only defines its goodput.
func (s *session) checkLoadLimits(f outputFlags, result load.Result) error {
	s.sayCollectionFindingsUnchecked(f, "a load report; replay the run's folder with --stream all")
	var missed []string
	for _, step := range result.Runs {
		for _, id := range f.failOn {
			if n := step.Findings[id]; n > 0 {
				missed = append(missed, fmt.Sprintf("%s was found in %d of the streams at %s", id, n, step.Step))
			}
		}
	}
	return limitsMissed(missed)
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
		return context.Canceled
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
