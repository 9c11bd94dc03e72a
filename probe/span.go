package probe

import "tokbeat/probe/units"

// A Span has the figures of the part of a stream between two events.
type Span struct {
	Time   Figure // in milliseconds
	Tokens Figure // of the chunks that came after the first event, up to and including the last
	Rate   Figure // Tokens over Time, in tokens a second
	Chunks int
}

// Span measures from one event to a later one, each given by its index. An index of -1 stands for the request.
// Like the decode rate, it leaves out the tokens of the first event, which were made before the time began.
func (r *Report) Span(first, last int) Span {
	first, last = max(first, -1), min(last, len(r.events)-1)
	span := Span{Time: r.timeBetween(first, max(first, last))}
	span.Tokens, span.Chunks = r.countBetween(first, last)
	switch {
	case !span.Time.Known:
		span.Rate = Unknown(span.Time.Reason)
	case !span.Tokens.Known:
		span.Rate = Unknown(span.Tokens.Reason)
	case span.Time.Value <= 0:
		span.Rate = Unknown("no time passed")
	default:
		span.Rate = Known(span.Tokens.Value / (span.Time.Value / 1000))
		span.Rate.Estimated = span.Tokens.Estimated
	}
	return span
}

func (r *Report) timeBetween(first, last int) Figure {
	switch {
	case !r.Timed():
		return Unknown(reasonNoTimes)
	case first < 0 && r.Origin == OriginUnknown:
		return Unknown(reasonNoRequestTime)
	}
	time := Known(units.Ms(r.Event(last).At - r.Event(first).At))
	time.Estimated = first < 0 && r.Origin == OriginProcess
	return time
}

// countBetween names the least certain source among the chunks.
func (r *Report) countBetween(first, last int) (tokens Figure, chunks int) {
	count, source, isKnown := 0, sourceNative, true
	for i := first + 1; i <= last; i++ {
		event := &r.events[i]
		if !event.IsOutput() {
			continue
		}
		held, estimated := r.scope.tokensOf(event)
		count, chunks = count+held, chunks+1
		switch {
		case estimated:
			source, isKnown = sourceEstimate, isKnown && event.Text != ""
		case event.Estimated && source == sourceNative: // the server's total shows that each chunk is one token
			source = SourceServer
		}
	}
	switch {
	case !isKnown:
		return Unknown(reasonNoCounts), chunks
	case chunks == 0:
		return Known(0), 0
	}
	return countFrom(source, count), chunks
}
