package probe

import (
	"fmt"
	"time"

	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/units"
)

// The reasons for being unknown that several figures share.
const (
	reasonNoTimes       = "the source has no times"
	reasonNoRequestTime = "the source lacks the time of the request"
	reasonNoReads       = "the source does not show how the bytes arrived"
	reasonNoText        = "the source lacks the text"
	reasonNoCounts      = "the source has neither the chunks' text nor their token counts"
	reasonNotStreamed   = "the reply was not streamed"
)

// Metrics are the client-side figures. Times are in milliseconds from the request.
type Metrics struct {
	Headers        Figure `json:"headers_ms"`
	FirstEvent     Figure `json:"first_event_ms"`
	TTFT           Figure `json:"ttft_ms"`
	FirstAnswer    Figure `json:"first_answer_ms"`
	E2E            Figure `json:"e2e_ms"`
	DecodeRate     Figure `json:"decode_tps"`
	E2ERate        Figure `json:"e2e_tps"`
	TPOT           Figure `json:"tpot_ms"`
	SmoothingDelay Figure `json:"smoothing_delay_ms"`
}

// withRateCaveat adds a caveat to the decode rate and to TPOT, which is its inverse.
func (m Metrics) withRateCaveat(caveat string) Metrics {
	m.DecodeRate, m.TPOT = m.DecodeRate.withCaveat(caveat), m.TPOT.withCaveat(caveat)
	return m
}

func measureMetrics(s *survey, w *decodeWindow, d decoding) Metrics {
	whyNoOutput := s.whyNoOutput()
	m := Metrics{
		Headers:        timeOfHeaders(s),
		FirstEvent:     s.timeOf(s.nonComments.first, "no events"),
		TTFT:           s.timeOf(s.chunks.first, whyNoOutput),
		FirstAnswer:    timeOfAnswer(s),
		E2E:            s.timeOf(s.chunks.last, whyNoOutput),
		DecodeRate:     d.rate,
		TPOT:           d.tpot,
		SmoothingDelay: d.smoothingDelay,
	}
	if s.facts.Whole {
		m.TTFT, m.FirstAnswer = Unknown(reasonNotStreamed), Unknown(reasonNotStreamed)
	}
	m.E2ERate = tokensPerSecond(w.e2eTokens, m.E2E).withCaveat(w.e2eTokens.Caveat)

	for _, caveat := range d.caveats {
		m = m.withRateCaveat(caveat)
	}
	before, after := unreadOutsideText(s, w)
	m.TTFT, m.E2E, m.E2ERate = m.TTFT.withCaveat(before), m.E2E.withCaveat(after), m.E2ERate.withCaveat(after)
	return m
}

// sinceRequest turns a time on the stream's clock into a figure, as far as the clock's origin allows.
func (s *survey) sinceRequest(at time.Duration) Figure {
	const fromProcess = "counted from tokbeat's start, not from the request"
	switch {
	case !s.isTimed():
		return Unknown(reasonNoTimes)
	case s.Header.Origin == OriginRequest:
		return Known(units.Ms(at))
	case s.Header.Origin == OriginProcess:
		return Figure{Value: units.Ms(at), Known: true, Estimated: true, Caveat: fromProcess}
	}
	return Unknown(reasonNoRequestTime)
}

func (s *survey) timeOf(e *Event, reasonIfNil string) Figure {
	if e == nil {
		return Unknown(reasonIfNil)
	} else if e.IsUntimed {
		return Unknown(reasonUntimed)
	}
	return s.sinceRequest(e.At)
}

func timeOfHeaders(s *survey) Figure {
	switch {
	case s.Response == nil:
		return Unknown("no response headers were seen")
	case s.Response.Untimed && s.isTimed():
		return Unknown("the source lacks the time of the headers")
	}
	return s.sinceRequest(s.Response.At)
}

// timeOfAnswer passes over reasoning that a server left in the answer between think tags.
func timeOfAnswer(s *survey) Figure {
	answer := s.texts[answerChannel]
	bytesToSkip := textcheck.AnswerStart(answer)
	if redaction := s.Header.Redaction; redaction != nil {
		bytesToSkip = redaction.AnswerStart
	}
	if bytesToSkip <= 0 || answer == "" {
		return s.timeOf(s.answer.first, "no answer text")
	}
	for i := range s.events {
		if bytesToSkip -= int(s.events[i].textSizes[answerChannel]); bytesToSkip < 0 {
			return s.timeOf(&s.events[i], "")
		}
	}
	return Unknown("no answer text followed the reasoning in think tags")
}

func tokensPerSecond(tokens, ms Figure) Figure {
	switch {
	case !ms.Known:
		return ms
	case !tokens.Known:
		return Unknown(tokens.Reason)
	case ms.Value <= 0:
		return Unknown("no time passed")
	}
	estimated := tokens.Estimated || ms.Estimated
	return Figure{Value: tokens.Value * 1000 / ms.Value, Known: true, Estimated: estimated, Caveat: ms.Caveat}
}

// explainRates says why the end-to-end rate differs from the decode rate, or returns "" if either is unknown.
func explainRates(s *survey, w *decodeWindow, waitMs float64, m Metrics) string {
	if !m.DecodeRate.Known || !m.E2ERate.Known {
		return ""
	}
	if w.untimed > 0 {
		const withUntimed = "End-to-end also counts the wait and the %s with no time, which took %s (%s) together."
		share := units.Percent(waitMs / m.E2E.Value)
		return fmt.Sprintf(withUntimed, units.Count(w.untimed, "chunk"), units.Time(waitMs), share)
	}
	extraTokens := "the first token"
	if w.hasHiddenReasoning || s.facts.Unstreamed.Value > 0 {
		extraTokens = fmt.Sprintf("%.0f hidden tokens", max(0, w.e2eTokens.Value-w.tokens.Value))
	}
	wait, share := units.Time(waitMs), units.Percent(waitMs/m.E2E.Value)
	return fmt.Sprintf("End-to-end also counts %s, and the %s (%s) spent waiting.", extraTokens, wait, share)
}
