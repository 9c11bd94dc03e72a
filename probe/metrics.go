package probe

import (
	"fmt"
	"math"
	"time"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/units"
)

// The reasons that several figures share.
const (
	noTimes       = "the source has no times"
	noRequestTime = "the source lacks the time of the request"
	noReads       = "the source does not show how the bytes arrived"
	noText        = "the source lacks the text"
	noCounts      = "the source has neither the chunks' text nor their token counts"
	notStreamed   = "the reply was not streamed"
)

// A first arrival that changes the decode rate by more than this earns a caveat.
const firstArrivalShare = 0.02

func (a *analysis) measure() {
	m := &a.Metrics
	m.Headers = Unknown("no response headers were seen")
	if response := a.log.Response; response != nil && response.Untimed && a.Timed() {
		m.Headers = Unknown("the source lacks the time of the headers")
	} else if response != nil {
		m.Headers = a.sinceRequest(response.At)
	}
	m.FirstEvent = a.timeOf(a.all.first, "no events")
	m.TTFT = a.timeOf(a.output.first, a.whyNoOutput())
	m.FirstAnswer = a.timeOfAnswer()
	m.E2E = a.timeOf(a.output.last, a.whyNoOutput())
	if a.facts.Whole {
		m.TTFT, m.FirstAnswer = Unknown(notStreamed), Unknown(notStreamed)
	}
	m.E2ERate = rate(a.Window.Total, m.E2E)
	a.measureWindow()
	a.addUnreadCaveats()
	a.measureLag()
	if a.Timed() && a.log.End != nil && a.Ending.Kind != Complete && a.Ending.Kind != UnknownEnding && a.output.last != nil {
		a.silence = units.Ms(a.log.Duration() - a.output.last.At)
	}
}

func (a *analysis) sinceRequest(at time.Duration) Figure {
	switch {
	case !a.Timed():
		return Unknown(noTimes)
	case a.Origin == OriginRequest:
		return Known(units.Ms(at))
	case a.Origin == OriginProcess:
		return Figure{Value: units.Ms(at), Known: true, Estimated: true, Caveat: "counted from tokbeat's start, not from the request"}
	}
	return Unknown(noRequestTime)
}

func (a *analysis) timeOf(e *Event, ifMissing string) Figure {
	if e == nil {
		return Unknown(ifMissing)
	}
	return a.sinceRequest(e.At)
}

// timeOfAnswer passes over reasoning that a server left in the answer between think tags.
func (a *analysis) timeOfAnswer() Figure {
	skipped := textcheck.AnswerStart(a.Answer)
	if redaction := a.log.Header.Redaction; redaction != nil {
		skipped = redaction.AnswerStart
	}
	if skipped <= 0 || a.Answer == "" {
		return a.timeOf(a.answer.first, "no answer text")
	}
	for i := range a.events {
		if skipped -= int(a.events[i].sizes[answerChannel]); skipped < 0 {
			return a.sinceRequest(a.events[i].At)
		}
	}
	return Unknown("no answer text followed the reasoning in think tags")
}

// rate is tokens a second over a time in milliseconds.
func rate(tokens, ms Figure) Figure {
	switch {
	case !ms.Known:
		return ms
	case !tokens.Known:
		return Unknown(tokens.Reason)
	case ms.Value <= 0:
		return Unknown("no time passed")
	}
	return Figure{Value: tokens.Value * 1000 / ms.Value, Known: true, Estimated: tokens.Estimated || ms.Estimated, Caveat: ms.Caveat}
}

// whyNoWindow says why there is no decode rate, or returns "".
func (a *analysis) whyNoWindow() string {
	switch {
	case a.output.count == 0:
		return a.whyNoOutput()
	case !a.Timed():
		return noTimes
	case a.facts.Whole:
		return notStreamed
	case len(a.arrivals) == 0:
		return "no answer or tool text followed the hidden reasoning"
	case !a.Window.Tokens.Known:
		return a.Window.Tokens.Reason
	case a.Window.Tokens.Value < 2:
		return "only one token"
	case len(a.arrivals) == 1:
		return "all the tokens arrived at once"
	}
	return ""
}

func (a *analysis) measureWindow() {
	m, w := &a.Metrics, &a.Window
	if len(a.arrivals) > 0 {
		w.Start = a.arrivals[0].At
	}
	if reason := a.whyNoWindow(); reason != "" {
		none := Unknown(reason)
		a.onlyLacksCounts = a.Timed() && !w.Tokens.Known && len(a.arrivals) > 1
		w.Span, m.DecodeRate, m.TPOT, m.SmoothingDelay, a.ITL = none, none, none, none, Distribution{Reason: reason}
		if a.Gaps.N == 0 {
			a.Gaps.Reason = reason
		}
		return
	}
	w.Span = Known(a.arrivals[len(a.arrivals)-1].At - w.Start)
	m.DecodeRate = rate(w.Tokens.derive(func(n float64) float64 { return n - 1 }), w.Span)
	m.TPOT = Figure{Value: w.Span.Value / (w.Tokens.Value - 1), Known: true, Estimated: w.Tokens.Estimated}
	a.addWindowCaveats()

	if a.uncounted > 0 && !a.oneToOne {
		a.ITL, m.SmoothingDelay = Distribution{Reason: noCounts}, Unknown(noCounts)
		return
	}
	estimated := a.ITL.Estimated
	a.ITL = Summarise(itlSamples(a.arrivals))
	a.ITL.Estimated = estimated
	m.SmoothingDelay = Figure{Value: smoothingDelay(a.arrivals), Known: true, Estimated: estimated}
}

func (a *analysis) addWindowCaveats() {
	w := a.Window
	rateOf := func(tokens float64, estimated bool) string {
		return units.StreamRate(tokens*1000/w.Span.Value, estimated) + " tok/s"
	}
	if a.miscounted() {
		a.addRateCaveat(fmt.Sprintf("the server's count of %.0f looks wrong: on the estimate of %d the rate is %s",
			w.Tokens.Value, w.estimate, rateOf(float64(w.estimate-1), true)))
	}
	if k := float64(a.arrivals[0].Tokens); k < w.Tokens.Value && (k-1)/(w.Tokens.Value-1) > firstArrivalShare {
		a.addRateCaveat(fmt.Sprintf("the first arrival held %.0f tokens: (N − %.0f) / G is %s", k, k, rateOf(w.Tokens.Value-k, false)))
	}
	if a.Clock == ClockServer {
		a.addRateCaveat("on the server's clock, so it shows generation and not delivery")
	}
}

func (a *analysis) addRateCaveat(caveat string) {
	a.Metrics.DecodeRate, a.Metrics.TPOT = a.Metrics.DecodeRate.with(caveat), a.Metrics.TPOT.with(caveat)
}

// itlSamples gives an arrival of k tokens after a gap g as k samples of g / k.
func itlSamples(arrivals []diagnose.Arrival) []float64 {
	samples := make([]float64, 0, len(arrivals))
	for i, arrival := range arrivals[1:] {
		each := (arrival.At - arrivals[i].At) / float64(arrival.Tokens)
		for range arrival.Tokens {
			samples = append(samples, each)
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
	delay, before := 0.0, 0
	for _, arrival := range arrivals { // an arrival's first token is its latest
		delay = max(delay, arrival.At-start-float64(before)*pace)
		before += arrival.Tokens
	}
	return math.Round(delay*1e6) / 1e6 // so that a perfect stream gives 0, not a rounding error
}

func (a *analysis) measureLag() {
	var lags []float64
	for i := range a.log.Reads {
		if lag := a.log.Reads[i].Lag; lag > 0 {
			lags = append(lags, units.Ms(lag))
		}
	}
	if a.Lag = Summarise(lags); a.Lag.N == 0 {
		a.Lag.Reason = "not measured by this source"
	}
}

// explain writes the sentences that say why the numbers are what they are.
func (a *analysis) explain() {
	a.Tokens.Explanation = a.explainLedger()
	m, w := a.Metrics, a.Window
	if !m.DecodeRate.Known || !m.E2ERate.Known {
		return
	}
	wait := fmt.Sprintf("the %s (%.0f%%) spent waiting", units.Time(w.Start), 100*w.Start/m.E2E.Value)
	if w.Hidden || a.facts.Unstreamed.Value > 0 {
		a.Why = fmt.Sprintf("End-to-end also counts %.0f hidden tokens, and %s.", max(0, w.Total.Value-w.Tokens.Value), wait)
	} else {
		a.Why = "End-to-end also counts the first token, and " + wait + "."
	}
}
