package probe

import (
	"time"

	"tokbeat/probe/units"
)

// A Position is a place in a stream. Its time alone would not do, since several events can come at one moment.
type Position struct {
	Event int           // the index of the last event up to here, or -1 before the first
	At    time.Duration // from that event's time up to the next one's. The zero time before any event is the request
}

// A Span has the figures of the part of a stream between two positions.
type Span struct {
	Time   Figure // in milliseconds
	Tokens Figure // of the chunks that came after the first position, up to and including the last
	Rate   Figure // Tokens over Time, in tokens a second. Its caveat says why it may mislead
	Chunks int
}

// Span measures from one position to a later one. Like the decode rate, it leaves out the tokens of the event at the
// first position, which were made before the time began. It counts only the tokens that were streamed.
func (r *Report) Span(from, to Position) Span {
	count := r.countBetween(from, to)
	span := Span{Time: r.timeBetween(from, to), Tokens: count.tokens, Chunks: count.chunks}
	switch {
	case !span.Time.Known:
		span.Rate = Unknown(span.Time.Reason)
	case !span.Tokens.Known:
		span.Rate = Unknown(span.Tokens.Reason)
	case span.Time.Value <= 0:
		span.Rate = Unknown("no time passed")
	default:
		span.Rate = Known(span.Tokens.Value / (span.Time.Value / 1000))
		span.Rate.Estimated = span.Tokens.Estimated || span.Time.Estimated
	}
	if count.chunks < 2 { // Nobody takes this for a pace.
		return span
	}
	if caveat := r.Metrics.DecodeRate.Caveat; caveat != "" {
		span.Rate = span.Rate.withCaveat("overall, " + caveat)
	}
	if silence := units.Ms(count.longestSilence); 2*silence > span.Time.Value && r.IsLongSilence(silence) {
		span.Rate = span.Rate.withCaveat("for " + units.Time(silence) + " of it nothing came")
	}
	if r.Window.Hidden {
		span.Rate = span.Rate.withCaveat("it leaves out the reasoning that was not streamed")
	}
	return span
}

func (r *Report) timeBetween(from, to Position) Figure {
	startsAtRequest := from == Position{Event: -1}
	switch {
	case !r.Timed():
		return Unknown(reasonNoTimes)
	case from.Event < 0 && r.Origin == OriginUnknown:
		return Unknown(reasonNoRequestTime)
	case r.isUntimed(from.Event) || r.isUntimed(to.Event):
		return Unknown(reasonUntimed)
	}
	elapsed := Known(units.Ms(max(0, to.At-from.At)))
	elapsed.Estimated = startsAtRequest && r.Origin == OriginProcess
	return elapsed
}

type spanCount struct {
	tokens         Figure // its source is the least certain among the chunks
	chunks         int
	longestSilence time.Duration
}

func (r *Report) countBetween(from, to Position) (count spanCount) {
	tokens, source, isKnown, latest := 0, sourceNative, true, from.At
	for i := max(from.Event+1, 0); i <= min(to.Event, len(r.events)-1); i++ {
		event := &r.events[i]
		if !event.IsOutput() {
			continue
		}
		held, estimated := r.scope.tokensOf(event)
		tokens, count.chunks = tokens+held, count.chunks+1
		count.longestSilence, latest = max(count.longestSilence, event.At-latest), event.At
		switch {
		case estimated:
			source, isKnown = sourceEstimate, isKnown && event.Text != ""
		case event.Estimated && source == sourceNative: // the server's total shows that each chunk is one token
			source = SourceServer
		}
	}
	count.longestSilence = max(count.longestSilence, to.At-latest)
	switch {
	case !isKnown:
		count.tokens = Unknown(reasonNoCounts)
	case count.chunks == 0:
		count.tokens = Known(0)
	default:
		count.tokens = countFrom(source, tokens)
	}
	return count
}
