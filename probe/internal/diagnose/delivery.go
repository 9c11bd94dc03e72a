package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

func buffered(in *ruleInput) []Finding {
	h := in.hold
	if h == nil {
		return nil
	}
	at := in.Arrivals[h.arrival].At
	f := Finding{
		Summary:    "Buffered: the output came all at once",
		Evidence:   fmt.Sprintf("%d of %d output events arrived at one instant", h.events, in.Counts.WindowEvents),
		Advice:     "A hop collected the body, or the reply was cached or is smaller than a buffer. ",
		Moments:    []float64{at},
		RateCaveat: "the stream was buffered, so this is the speed of delivery and not of generation",
	}
	if h.events == 1 {
		f.Evidence = fmt.Sprintf("One event held %d tokens", h.tokens)
	} else if h.length > 0 {
		f.Evidence = fmt.Sprintf("%d of %d output events arrived within %s", h.events, in.Counts.WindowEvents, units.Time(h.length))
	}
	if h.wait > 0 {
		f.Summary += " after " + units.Time(h.wait)
		f.Evidence += ", after " + units.Time(h.wait) + " of waiting"
	}
	if !h.instant {
		f.Advice = "The reply seems to have been made first and sent afterwards, though a very fast engine behind a queue looks the same. "
	}
	bytes := 0
	for _, arrival := range in.Arrivals[h.first : h.last+1] {
		bytes += arrival.Bytes
	}
	seen := signature{times: []float64{h.wait, at - in.Wait.Headers}, bytes: bytes, wholeBody: true}
	f.Summary, f.Evidence, f.Advice = f.Summary+".", f.Evidence+".", f.Advice+in.Path.cureForHolding(seen)
	return []Finding{f}
}

func bursty(in *ruleInput) []Finding {
	if !in.isBursty() {
		return nil
	}
	c := in.clumping
	about := "about " + units.Bytes(int(c.bytes))
	if buffer, isNear := nearestBuffer(c.bytes); isNear {
		about = "about " + units.Bytes(int(buffer))
	}
	summary := "Bursty: " + c.describe() + ", " + about + " each."
	if c.bytes == 0 { // the source does not show them
		summary, about = "Bursty: "+c.describe()+".", fmt.Sprintf("about %.0f events", c.events)
	}
	var constant, cause string
	var seen signature
	if c.mayBeTimer {
		seen.times = []float64{c.beat}
	}
	switch c.regularity {
	case tooFewToTell:
		constant, cause = about+" in the first: too few bursts to tell what is constant",
			"Something releases the text in pieces; a longer reply would show how. "
	case sameSize:
		constant, cause = about+" each time: the size is constant", "A buffer of that size, or a missing flush. "
		seen.bytes = int(c.bytes)
	case sizeAndPeriod:
		constant, cause = about+" each time: both size and period are constant",
			"A timer or a size buffer, which look alike at an even pace. "
		if timerHint(c.beat) == "" { // a well-known timer is likelier than a buffer of an odd size
			seen.bytes = int(c.bytes)
		}
	case samePeriod:
		constant, cause = "in bursts of varying size: the period is constant", "Something flushes on a timer, such as a proxy, a relay or a content filter. "
	case irregular:
		constant, cause = "on average: neither size nor period is shown to be constant",
			"Something releases the text in pieces: the vendor's batching, a content filter, a parser or a congested link. "
	}
	return []Finding{{
		Summary:  summary,
		Evidence: fmt.Sprintf("%s, %s (%d bursts).", c.describe(), constant, len(c.clumps)),
		Advice:   cause + in.Path.cureForHolding(seen),
		Moments:  measure(c.clumps, func(c clump) float64 { return c.start }),
	}}
}

func (c *clumping) describe() string {
	return fmt.Sprintf("%.0f events arrive together every %s", max(c.events, 2), units.Time(c.beat))
}

func clumped(in *ruleInput) []Finding {
	c := in.clumping
	if c == nil || c.areBursts {
		return nil
	}
	advice := "Normal with speculative decoding or a vendor's batching. " +
		"The gaps within a clump say nothing of the model's pace."
	// Speculative decoding gives few events, and an uneven number. A timer on an even stream gives neither.
	if timer := timerHint(c.beat); timer != "" && !in.Path.AtVendor && (c.steadyEvents || c.events > maxServerClumpEvents) {
		advice += " If the server does neither: " + timer
	}
	return []Finding{{
		Summary:  "Clumped: " + c.describe() + ".",
		Evidence: fmt.Sprintf("About %s (%d clumps).", c.describe(), len(c.clumps)),
		Advice:   advice,
	}}
}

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
