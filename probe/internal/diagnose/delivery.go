package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

// buffered reports a hold.
func buffered(in *ruleInput) []Finding {
	h := in.hold
	if h == nil {
		return nil
	}
	at, allEvents := in.Arrivals[h.arrival].At, in.Counts.WindowEvents
	f := Finding{
		Summary:    "Buffered: the output came all at once",
		Evidence:   fmt.Sprintf("%d of %d output events arrived at one instant", h.events, allEvents),
		Advice:     "A hop collected the body, or the reply was cached or is smaller than a buffer. ",
		Moments:    []float64{at},
		RateCaveat: "the stream was buffered, so this is the speed of delivery and not of generation",
	}
	if h.events == 1 {
		f.Evidence = fmt.Sprintf("One event held %d tokens", h.tokens)
	} else if h.length > 0 {
		f.Evidence = fmt.Sprintf("%d of %d output events arrived within %s", h.events, allEvents, units.Time(h.length))
	}
	if h.wait > 0 {
		f.Summary += " after " + units.Time(h.wait)
		f.Evidence += ", after " + units.Time(h.wait) + " of waiting"
	}
	if !h.instant {
		f.Advice = "The reply seems to have been made first and sent afterwards, " +
			"though a very fast engine behind a queue looks the same. "
	}
	bytes := 0
	for _, arrival := range in.Arrivals[h.first : h.last+1] {
		bytes += arrival.Bytes
	}
	clues := holdClues{times: []float64{h.wait, at - in.Wait.Headers}, bytes: bytes, wholeBody: true}
	f.Summary += "."
	f.Evidence += "."
	f.Advice += in.Path.holdAdvice(clues)
	return []Finding{f}
}

// bursty reports clumps that are a fault of delivery, and what their regularity says of the cause.
func bursty(in *ruleInput) []Finding {
	if !in.isBursty() {
		return nil
	}
	p := in.pattern
	size := p.describeSize()
	summary := "Bursty: " + p.describe() + "."
	if p.bytes > 0 {
		summary = "Bursty: " + p.describe() + ", " + size + " each."
	}
	var clues holdClues
	if p.mayBeTimer() {
		clues.times = []float64{p.period}
	}
	var whatIsConstant, cause string
	switch p.regularity {
	case tooFewToTell:
		whatIsConstant = size + " in the first: too few bursts to tell what is constant"
		cause = "Something releases the text in pieces; a longer reply would show how. "
	case sameSize:
		whatIsConstant = size + " each time: the size is constant"
		cause = "A buffer of that size, or a missing flush. "
		clues.bytes = int(p.bytes)
	case sameSizeAndPeriod:
		whatIsConstant = size + " each time: both size and period are constant"
		cause = "A timer or a size buffer, which look alike at an even pace. "
		if _, isKnown := knownTimer(p.period); !isKnown { // A well-known timer is likelier than an odd buffer size.
			clues.bytes = int(p.bytes)
		}
	case samePeriod:
		whatIsConstant = "in bursts of varying size: the period is constant"
		cause = "Something flushes on a timer, such as a proxy, a relay or a content filter. "
	case irregular:
		whatIsConstant = "on average: neither size nor period is shown to be constant"
		cause = "Something releases the text in pieces: " +
			"the vendor's batching, a content filter, a parser or a congested link. "
	}
	return []Finding{{
		Summary:  summary,
		Evidence: fmt.Sprintf("%s, %s (%d bursts).", p.describe(), whatIsConstant, len(p.clumps)),
		Advice:   cause + in.Path.holdAdvice(clues),
		Moments:  valuesOf(p.clumps, func(c clump) float64 { return c.start }),
	}}
}

// describeSize gives a clump's size in bytes, or in events if the source does not show the bytes.
func (p *clumpPattern) describeSize() string {
	if p.bytes == 0 {
		return fmt.Sprintf("about %.0f events", p.events)
	}
	if power, isNear := nearestPowerOfTwo(p.bytes); isNear {
		return "about " + units.Bytes(int(power))
	}
	return "about " + units.Bytes(int(p.bytes))
}

func (p *clumpPattern) describe() string {
	return fmt.Sprintf("%.0f events arrive together every %s", max(p.events, 2), units.Time(p.period))
}

// clumped notes clumps that may be the way in which the server generates.
func clumped(in *ruleInput) []Finding {
	p := in.pattern
	if p == nil || p.areBursts {
		return nil
	}
	advice := "Normal with speculative decoding or a vendor's batching. " +
		"The gaps within a clump say nothing of the model's pace."
	// Speculative decoding gives small clumps of varying size, which a timer on an even stream does not.
	looksLikeTimer := p.hasSteadyEvents || p.events > maxServerClumpEvents
	if hint, isKnown := knownTimer(p.period); isKnown && looksLikeTimer && !in.Path.AtVendor {
		advice += " If the server does neither: " + hint
	}
	return []Finding{{
		Summary:  "Clumped: " + p.describe() + ".",
		Evidence: fmt.Sprintf("About %s (%d clumps).", p.describe(), len(p.clumps)),
		Advice:   advice,
	}}
}

// compressed notes a compressed response, which is a problem if the output was held or came in bursts.
func compressed(in *ruleInput) []Finding {
	encoding := in.Path.Encoding
	if encoding == "" {
		return nil
	}
	f := Finding{
		Summary:  "Compressed with " + encoding + ".",
		Evidence: "The response has Content-Encoding: " + encoding + ".",
		Advice:   "Harmless if it is flushed after each event. To be sure, compare with Accept-Encoding: identity.",
	}
	if in.hold != nil || in.isBursty() {
		f.Severity = Problem
		f.Advice = "A compressor that does not flush is the likely reason for the held output. " +
			"Ask again with Accept-Encoding: identity, and see if that streams."
	}
	return []Finding{f}
}

// compressible notes that a hop would have compressed the response if the request had allowed it.
func compressible(in *ruleInput) []Finding {
	if p := in.Path; !p.VariesByEncoding || p.AskedForCompression || p.Encoding != "" || in.Ending.Failed {
		return nil
	}
	return []Finding{{
		Summary:  "A browser may get this reply compressed.",
		Evidence: "No compression was asked for, and the response has Vary: Accept-Encoding.",
		Advice: "Every browser asks for compression, and a compressor that does not flush holds the whole reply. " +
			"Ask again with --browser, or press b after a prompt on the screen.",
	}}
}
