package load

import (
	"fmt"

	"tokbeat/probe"
)

// An outcome is how a run counts a request that has ended.
type outcome int

const (
	succeeded    outcome = iota
	failed               // anything that is not known to be a whole reply
	cancelled            // by the user
	recordingCut         // its recording stops before it ended, so its outcome cannot be known
)

func outcomeOf(ending probe.Ending) outcome {
	switch {
	case ending.Code == probe.EndRecordingCut:
		return recordingCut
	case ending.WasStoppedByClient():
		return cancelled
	case ending.Succeeded():
		return succeeded
	}
	return failed
}

// failureCause is the heading under which a report counts a failed request.
func failureCause(ending probe.Ending) string {
	switch {
	case ending.Status >= 300:
		return fmt.Sprintf("HTTP %d", ending.Status)
	case ending.Code == probe.EndWithoutOutput:
		return "no output"
	case ending.Kind == probe.UnknownEnding:
		return "unknown format"
	case ending.Kind != probe.Failed:
		return ending.Kind
	case ending.Status != 0:
		return "error in the stream"
	case ending.Code == probe.EndOutOfFiles:
		return "out of file descriptors"
	}
	return "no response"
}
