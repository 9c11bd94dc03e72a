package probe

import (
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
)

// An aspect is a side of a stream that a check is about. No check passes on an aspect that the report cannot show.
type aspect int

// Those from ofTimes on need times, and those from ofDelivery on also need a reply that was streamed.
const (
	ofOutput   aspect = iota // any reply that has output shows it
	ofRequest                // what was asked
	ofText                   // what the chunks say
	ofEnding                 // whether the reply was whole
	ofTimes                  // when things happened
	ofWait                   // how long the first token took
	ofDelivery               // how the chunks reached the client
	ofPace                   // how far apart the chunks were made
)

// findingsOf lists the findings that need more than a reply with output.
var findingsOf = map[aspect][]string{
	ofRequest: {PrefixChanged},
	ofText: {
		textcheck.Duplicated, textcheck.Dropped, textcheck.BrokenToolCall, textcheck.Garbled, textcheck.Repetition,
		textcheck.LeakedMarkup,
	},
	ofEnding:   {"truncated"},
	ofTimes:    {"observer-lag", "slow-finish", diagnose.ServerTool, SharedStall},
	ofWait:     {"cold-start", "queued", "slow-connect", TTFTOutlier},
	ofDelivery: {diagnose.Buffered, diagnose.Bursty, "clumped"},
	ofPace:     {diagnose.Stall, diagnose.FallingBehind, "slowdown", diagnose.Speedup},
}

// WhyUnseen says why the stream could not show a finding even if it had the fault. It returns "" if the finding's
// absence from the report means that the fault was absent. The reasons quote nothing from the stream.
func (r *Report) WhyUnseen(findingID string) string {
	for about, ids := range findingsOf {
		if slices.Contains(ids, findingID) {
			return r.whyHidden(about)
		}
	}
	return r.whyHidden(ofOutput)
}

// whyHidden returns "" if the report shows the aspect.
func (r *Report) whyHidden(about aspect) string {
	_, isBuffered := r.Finding(diagnose.Buffered)
	unstreamed, _ := r.Finding(diagnose.NotStreamed)
	switch {
	case r.Ending.Code == EndRecordingCut:
		return CutRecording
	case r.Counts.OutputEvents == 0 && r.Counts.ToolCalls == 0:
		return "the reply has no output that tokbeat can read"
	case about == ofRequest && r.Trace.Header.Request.Body == "":
		return "the source lacks the request"
	case about == ofText && r.lacksText:
		return reasonNoText
	case about == ofEnding && r.Ending.Kind == UnknownEnding && !r.Ending.Succeeded():
		return "the source does not show whether the reply was whole"
	case about < ofTimes:
		return ""
	case !r.Timed():
		return reasonNoTimes
	case about == ofWait && r.Origin == OriginUnknown:
		return reasonNoRequestTime
	case about == ofDelivery && r.Clock == ClockServer:
		return "the times are the server's, and show nothing of delivery"
	case about >= ofDelivery && unstreamed.IsProblem():
		return reasonNotStreamed
	case about == ofPace && isBuffered:
		return "the reply was buffered"
	}
	return ""
}
