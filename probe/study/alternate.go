package study

import (
	"context"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/prompt"
)

// Alternate sends a prompt to each side in turn, repeat times, and returns each side's reports. Every request gets a
// fresh prefix, so that neither side warms a cache for the other. It stops after the first round in which a request
// fails. It calls before ahead of each request, with indexes from 0; before returns an extra sink for it, or nil.
// A side that is nil is sent nothing, as when its stream is a recording.
func Alternate(
	ctx context.Context, sides [2]*client.Client, text string, repeat int, before func(side, round int) probe.Sink,
) (reports [2][]*probe.Report) {
	return alternate(ctx, sides, func() client.Call { return client.Call{Prompt: prompt.Fresh(text)} }, repeat, before)
}

// Resend is Alternate for the body of a recorded request. It sends that as it is, so a server may have it cached.
func Resend(
	ctx context.Context, sides [2]*client.Client, body string, repeat int, before func(side, round int) probe.Sink,
) (reports [2][]*probe.Report) {
	return alternate(ctx, sides, func() client.Call { return client.Call{Body: body} }, repeat, before)
}

func alternate(
	ctx context.Context, sides [2]*client.Client, nextCall func() client.Call, repeat int,
	before func(side, round int) probe.Sink,
) (reports [2][]*probe.Report) {
	for round := range repeat {
		failed := false
		for side, sender := range sides {
			if sender == nil {
				continue
			}
			var stream probe.Stream
			sender.Send(ctx, nextCall(), &stream, before(side, round))
			report := stream.Report()
			reports[side] = append(reports[side], report)
			failed = failed || !closedCleanly(report)
		}
		if failed {
			break
		}
	}
	return reports
}

// closedCleanly is also true of a reply in an app's own format, whose ending cannot be read.
func closedCleanly(report *probe.Report) bool {
	return report.Ending.Kind == probe.Complete || report.Ending.Kind == probe.UnknownEnding
}

// isIncomplete reports whether a stream's figures are not those of a whole reply, as far as its format shows.
func isIncomplete(report *probe.Report) bool {
	return !closedCleanly(report) || report.Counts.OutputEvents == 0
}
