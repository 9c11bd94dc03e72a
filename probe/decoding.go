package probe

import (
	"fmt"
	"math"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// The decode rate assumes that the first arrival is one token. It gets a caveat if that is wrong by over this share.
const firstArrivalShare = 0.02

// A decoding is the figures that are taken over the decode window. Times are in milliseconds.
type decoding struct {
	start          float64 // the first arrival
	span           Figure  // from the first arrival to the last; if it is unknown, so is all that follows
	rate, tpot     Figure
	itl            Distribution
	smoothingDelay Figure

	caveats []string // on rate and tpot, the most serious last
}

func measureDecoding(s *survey, w *decodeWindow, timing chunkTiming) decoding {
	var d decoding
	arrivals := timing.arrivals
	if len(arrivals) > 0 {
		d.start = arrivals[0].At
	}
	if reason := whyNoDecodeRate(s, w, len(arrivals)); reason != "" {
		unknown := Unknown(reason)
		d.span, d.rate, d.tpot, d.smoothingDelay = unknown, unknown, unknown, unknown
		d.itl = Distribution{Reason: reason}
		return d
	}
	d.span = Known(arrivals[len(arrivals)-1].At - d.start)
	afterFirst := w.tokens.mapValue(func(tokens float64) float64 { return tokens - 1 })
	d.rate = tokensPerSecond(afterFirst, d.span)
	d.tpot = Figure{Value: d.span.Value / afterFirst.Value, Known: true, Estimated: afterFirst.Estimated}
	d.caveats = decodeCaveats(s, w, arrivals[0], d.span.Value)

	if s.uncountedChunks > 0 && !w.isOneTokenPerChunk {
		d.itl, d.smoothingDelay = Distribution{Reason: reasonNoCounts}, Unknown(reasonNoCounts)
		return d
	}
	d.itl = Summarise(itlSamples(arrivals))
	d.itl.Estimated = timing.hasEstimatedBatch || w.serverCount.IsDistrusted
	d.smoothingDelay = Figure{Value: smoothingDelay(arrivals), Known: true, Estimated: d.itl.Estimated}
	return d
}

// ChunkRate is what the decode rate's formula gives if each chunk is taken for one token, and the number of chunks in
// the decode window. It is unknown whenever the decode rate is.
func (r *Report) ChunkRate() (perSecond Figure, chunks int) {
	for i := range r.events {
		if r.scope.contains(&r.events[i]) {
			chunks++
		}
	}
	return tokensPerSecond(Known(float64(chunks-1)), r.Window.Span), chunks
}

// whyNoDecodeRate returns "" if there is a decode rate.
func whyNoDecodeRate(s *survey, w *decodeWindow, arrivals int) string {
	switch {
	case s.chunks.count == 0:
		return s.whyNoOutput()
	case !s.isTimed():
		return reasonNoTimes
	case s.facts.Whole:
		return reasonNotStreamed
	case arrivals == 0 && w.untimed > 0:
		return reasonUntimed
	case arrivals == 0:
		return "no answer or tool text followed the hidden reasoning"
	case !w.tokens.Known:
		return w.tokens.Reason
	case w.tokens.Value < 2:
		return "only one token"
	case arrivals == 1:
		return "all the tokens arrived at once"
	}
	return ""
}

func decodeCaveats(s *survey, w *decodeWindow, first diagnose.Arrival, spanMs float64) (caveats []string) {
	add := func(format string, words ...any) { caveats = append(caveats, fmt.Sprintf(format, words...)) }
	rateOf := func(tokens float64, estimated bool) string {
		return units.StreamRate(tokens*1000/spanMs, estimated) + " tok/s"
	}
	count, inFirst := w.tokens.Value, float64(first.Tokens)
	if c := w.serverCount; c.IsDistrusted && w.untimed == 0 {
		add("%s: that count would give %s", describeMiscount(c.Tokens, c.Estimate), rateOf(float64(c.Tokens-1), false))
	} else if c.IsDistrusted {
		caveats = append(caveats, describeMiscount(c.Tokens, c.Estimate))
	}
	if inFirst < count && (inFirst-1)/(count-1) > firstArrivalShare {
		rate := rateOf(count-inFirst, w.tokens.Estimated)
		add("the first arrival held %.0f tokens: the rest came at %s", inFirst, rate)
	}
	if s.Header.Clock == ClockServer {
		add("on the server's clock, so it shows generation and not delivery")
	}
	if unread := unreadInWindow(s, w); unread.count > 0 {
		mayHold := units.Count(unread.count, "event") + " may hold " + s.describeUnread()
		if w.tokens.Source == SourceServer {
			rate := rateOf(float64(max(w.estimate-1, 0)), true)
			const format = "%s, whose tokens are in the count: on the text's estimate of %d the rate is %s"
			add(format, mayHold, w.estimate, rate)
		} else {
			add("%s, which the count leaves out", mayHold)
		}
	}
	return caveats
}

// itlSamples gives an arrival of k tokens after a gap g as k samples of g / k.
func itlSamples(arrivals []diagnose.Arrival) []float64 {
	samples := make([]float64, 0, len(arrivals))
	for i, arrival := range arrivals[1:] {
		perToken := (arrival.At - arrivals[i].At) / float64(arrival.Tokens)
		for range arrival.Tokens {
			samples = append(samples, perToken)
		}
	}
	return samples
}

// smoothingDelay is the furthest that any token falls behind an even pace from the first to the last.
func smoothingDelay(arrivals []diagnose.Arrival) float64 {
	total := 0
	for _, arrival := range arrivals {
		total += arrival.Tokens
	}
	start := arrivals[0].At
	pace := (arrivals[len(arrivals)-1].At - start) / float64(total-1)
	delay, tokensBefore := 0.0, 0
	for _, arrival := range arrivals { // Of the tokens that come together, the first is the furthest behind.
		delay = max(delay, arrival.At-start-float64(tokensBefore)*pace)
		tokensBefore += arrival.Tokens
	}
	return math.Round(delay*1e6) / 1e6 // A perfectly even stream gives 0, and not a rounding error.
}
