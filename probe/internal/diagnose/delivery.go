package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

const tryEachHop = "Repeat the request at each hop with tokbeat compare."

func buffered(s *subject) []Finding {
	h := s.held
	if h == nil {
		return nil
	}
	together := "at one instant"
	if h.length > 0 {
		together = "within " + units.Time(h.length)
	}
	evidence := fmt.Sprintf("%d of %d output events arrived %s", h.events, s.WindowEvents, together)
	summary := "Buffered: the output came all at once"
	if h.wait > 0 {
		evidence += ", after " + units.Time(h.wait) + " of waiting"
		summary += " after " + units.Time(h.wait)
	}
	advice := "A proxy or relay collected the body, the reply was cached, or it is smaller than a fixed buffer. " +
		"Ask for a much longer reply; for nginx try proxy_buffering off or X-Accel-Buffering: no. " + tryEachHop
	if s.Encoding != "" {
		advice = "A compressor that does not flush holds a stream like this. Ask again with Accept-Encoding: identity; " +
			"if that streams, exempt the endpoint from " + s.Encoding + "."
	}
	return one(summary+".", evidence+".", advice, h.at)
}

func bursty(s *subject) []Finding {
	if s.clumps == nil {
		return nil
	}
	whole := s.clumps[:len(s.clumps)-1] // the last burst is whatever was left
	if len(whole) > 2 {
		whole = whole[1:] // and the first may share its buffer with the headers
	}
	var events, sizes, moments []float64
	for _, c := range whole {
		events, sizes = append(events, float64(c.events)), append(sizes, float64(c.bytes))
	}
	for _, c := range s.clumps {
		moments = append(moments, c.start)
	}
	periods := periodsOf(s.clumps[:max(len(s.clumps)-1, 2)])
	size, count, period := stats.Median(sizes), stats.Median(events), stats.Median(periods)
	rhythm := fmt.Sprintf("%.0f events arrive together every %s", count, units.Time(period))
	about := "about " + units.Bytes(int(size))
	// An event that straddles the buffer's edge is counted with one side or the other.
	nearest := math.Exp2(math.Round(math.Log2(size)))
	isBuffer := math.Abs(size-nearest) <= powerOfTwoSlack*nearest
	if isBuffer {
		about = "about " + units.Bytes(int(nearest))
	}

	var constant, advice string
	sameSize, samePeriod := isConstant(sizes), isConstant(periods)
	if samePeriod && len(sizes) > 2 && timerSteadiness*variation(periods) < variation(sizes) {
		sameSize = false
	}
	switch {
	case len(sizes) == 1:
		constant = about + " in the first: too few bursts to tell what is constant"
		advice = "Something on the way releases the text in pieces. Ask for a longer reply. "
	case sameSize && (isBuffer || !samePeriod):
		constant = about + " each time: the size is constant"
		advice = "A size buffer on the way, or a missing flush. For nginx try proxy_buffering off, and HTTP/1.1 to the upstream. "
	case sameSize:
		constant = about + " each time: both size and period are constant"
		advice = "A timer or a size buffer: at an even pace they look alike. Under a size buffer the bytes stay the same when the pace changes. "
	case samePeriod:
		constant = "in bursts of varying size: the period is constant"
		advice = "Something flushes on a timer: a relay, a content filter, or at 40 ms Nagle's algorithm (set TCP_NODELAY). "
	default:
		constant = "on average: neither size nor period is shown to be constant"
		advice = "Something releases the text in pieces: a content filter, a parser or a congested link. "
	}
	return one("Bursty: "+rhythm+", "+about+" each.",
		fmt.Sprintf("%s, %s (%d bursts).", rhythm, constant, len(s.clumps)), advice+tryEachHop, moments...)
}

func isConstant(samples []float64) bool {
	sorted := slices.Sorted(slices.Values(samples))
	return len(sorted) > 1 && stats.Quantile(sorted, .75)-stats.Quantile(sorted, .25) <= constantSpread*stats.Quantile(sorted, .5)
}

// variation is the standard deviation as a share of the mean.
func variation(samples []float64) float64 {
	mean, std := stats.MeanStd(samples)
	return std / mean
}

// stalls gives one finding for pauses in generation and one for pauses in delivery.
func stalls(s *subject) (findings []Finding) {
	for _, catchUp := range []bool{false, true} {
		pauses := slices.DeleteFunc(slices.Clone(s.pauses), func(p pause) bool { return p.catchUp != catchUp })
		if len(pauses) > 0 {
			slices.SortStableFunc(pauses, func(a, b pause) int { return cmp.Compare(b.gap, a.gap) })
			findings = append(findings, s.describeStalls(pauses))
		}
	}
	return findings
}

func (s *subject) describeStalls(pauses []pause) Finding {
	longest := pauses[0]
	what := fmt.Sprintf("%s of silence from %s", units.Time(longest.gap), units.Time(longest.at-longest.gap))
	if len(pauses) > 1 {
		what = fmt.Sprintf("%d pauses, the longest %s from %s", len(pauses), units.Time(longest.gap), units.Time(longest.at-longest.gap))
	}
	then := "the old pace resumed"
	advice := "Generation paused: another prompt's prefill, preemption, garbage collection, hidden thinking or a server-side tool. " +
		"Repeat on an idle server, and match the moment against its log."
	switch {
	case longest.opening:
		what, then = fmt.Sprintf("%d events together after %s of waiting", longest.backlog, units.Time(longest.at)), "the usual pace"
		advice = "The start of the reply was held, so TTFT is too high and so is the decode rate: a first buffer, a content filter or a parser. " + tryEachHop
	case longest.catchUp:
		then = fmt.Sprintf("a backlog of %d tokens", longest.backlog)
		advice = "Generation went on and delivery did not: packet loss, a blocked event loop, or a parser holding a tool call. " +
			"Run tokbeat next to the server to see if the pause is already there."
	case longest.unended && s.Idle >= 0 && s.Idle < longest.gap/2:
		then = "the client gave up"
		advice = "Other bytes kept coming, so the connection was alive and only the output had stopped. Check the server's log, and wait longer."
	case longest.unended:
		then = "the client gave up"
		advice = "The stream may have died without closing, or only paused. Check the server's log, and wait longer with --idle-timeout."
	case longest.atEnd:
		then = "too little to tell why"
		advice = "Too little followed to tell a pause in generation from one in delivery. Ask for a longer reply."
	}
	finding := Finding{
		Summary:  fmt.Sprintf("Stall: %s, then %s.", what, then),
		Evidence: fmt.Sprintf("%s, where the usual gap is %s; then %s.", what, units.Time(s.pace), then),
		Advice:   advice, CatchUp: longest.catchUp,
	}
	for _, p := range pauses {
		finding.Moments = append(finding.Moments, p.at)
	}
	return finding
}

func slowdown(s *subject) []Finding {
	if s.slow != nil {
		turn := s.slow[0].arrival
		return describeSlowdown(timePerToken(s.steps), timePerToken(s.slow), "until "+units.Time(s.Arrivals[turn-1].At), "from then on", s.Arrivals[turn].At)
	}
	if len(s.steps) < slowdownGaps {
		return nil
	}
	quarter := len(s.steps) / 4
	first, last := s.steps[:quarter], s.steps[len(s.steps)-quarter:]
	early, late := timePerToken(first), timePerToken(last)
	if late < slowdownFactor*early || late-early < slowdownStep {
		return nil
	}
	earlyMean, earlyError := logPace(first)
	lateMean, lateError := logPace(last)
	if lateMean-earlyMean < slowdownErrors*math.Hypot(earlyError, lateError) {
		return nil
	}
	return describeSlowdown(early, late, "in the first quarter of the reply", "in the last", s.Arrivals[last[0].arrival].At)
}

func describeSlowdown(early, late float64, whenEarly, whenLate string, at float64) []Finding {
	return one(fmt.Sprintf("Slowdown: from %s to %s a token.", units.Time(early), units.Time(late)),
		fmt.Sprintf("A token took %s %s and %s %s, %.1f times as long.", units.Time(early), whenEarly, units.Time(late), whenLate, late/early),
		"Longer context, rising load, or a hop that handles the whole text again for each token. Repeat on an idle server, then at each hop.", at)
}

// logPace returns the mean logarithm of the time per token, and its standard error.
func logPace(steps []step) (mean, standardError float64) {
	logs := make([]float64, len(steps))
	for i, s := range steps {
		logs[i] = math.Log(s.gap / float64(s.tokens))
	}
	mean, std := stats.MeanStd(logs)
	return mean, std / math.Sqrt(float64(len(logs)-1))
}

func observerLag(s *subject) []Finding {
	what, moments, worst := s.lateFor, s.lateAt, s.worstLate
	if what == "" {
		for _, arrival := range s.Arrivals {
			if arrival.Lag > max(lagFloor, s.pace) && couldHaveMerged(s.Evidence, arrival) {
				moments, worst = append(moments, arrival.At), max(worst, arrival.Lag)
			}
		}
		if what = "the uneven gaps"; len(moments) < clumpEvents || float64(len(moments)) < lateShare*float64(len(s.Arrivals)) {
			return nil
		}
	}
	return one(fmt.Sprintf("tokbeat itself read up to %s late: do not trust these gaps.", units.Time(worst)),
		fmt.Sprintf("tokbeat was up to %s late for %s, which could explain %s.", units.Time(worst), units.Count(len(moments), "arrival"), what),
		"This machine was busy, or tokbeat was suspended. Measure again with less running before blaming the server.", moments...)
}

func compressed(s *subject) []Finding {
	if s.Encoding == "" {
		return nil
	}
	finding := one("Compressed with "+s.Encoding+".", "The response has Content-Encoding: "+s.Encoding+".",
		"Harmless if it is flushed after each event. To be sure, compare with Accept-Encoding: identity.")
	if s.held != nil || s.clumps != nil {
		finding[0].Severity = Problem
		finding[0].Advice = "Compression is the likely reason for the held output. Exempt the stream, flush after each event, " +
			"or send Cache-Control: no-transform."
	}
	return finding
}
