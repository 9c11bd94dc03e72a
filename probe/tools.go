package probe

import (
	"time"

	"tokbeat/probe/units"
)

// A ToolRow is what another benchmarking tool would print for this stream, under its own names.
type ToolRow struct {
	ID      string `json:"id"`
	Version string `json:"version"`
	TTFT    Figure `json:"ttft_ms"`
	ITL     Figure `json:"itl_ms"`
	TPOT    Figure `json:"tpot_ms"`
	Rate    Figure `json:"tps"`
	Formula string `json:"formula"`
	Differs string `json:"differs"`
}

// A timingPoint is where a tool starts or stops a clock.
type timingPoint int

const (
	noPoint timingPoint = iota
	requestSent
	firstChoice
	firstText // answer or reasoning
	firstOutput
	firstOutputOrCall // a call starts with its tool's name, which is no chunk
	firstAnswer
	lastChoice
	lastText
	lastOutput
	lastAnswer
	lastJSON
	streamEnd
)

// A divisor is what a tool divides by.
type divisor int

const (
	usageTokens     divisor = iota + 1 // the server's count, else the tool's tokenizer
	usageOrEvents                      // the server's count, else the output events
	ownOutputTokens                    // the tool's tokenizer over all the output, and one for each call's name
	ownAnswerTokens
	choiceEvents
	textEvents
	jsonEvents // all but the usage event, which the tool never asks for
)

// A timePerCount is a formula that divides a time by a count. The zero value is a figure that the tool lacks.
type timePerCount struct {
	from, to timingPoint
	per      divisor
	lessOne  bool // the first thing counted starts the time, so it is left out
}

// tools holds each tool's OpenAI chat formulas with default options, as read from its source at that version.
var tools = []struct {
	id, version      string
	ttft             timingPoint
	itl, tpot, rate  timePerCount
	usesServerClock  bool
	formula, differs string
}{
	{
		id: "aiperf", version: "PR 804", ttft: firstOutputOrCall,
		itl:     timePerCount{firstOutputOrCall, lastOutput, ownOutputTokens, true},
		rate:    timePerCount{firstOutputOrCall, lastOutput, ownOutputTokens, true},
		formula: "ITL = (last−first)/(N−1); tok/s = 1/ITL", differs: "uses its own tokenizer",
	},
	{
		id: "genai-perf", version: "263c5f6", ttft: firstAnswer,
		itl:     timePerCount{firstAnswer, lastAnswer, ownAnswerTokens, true},
		rate:    timePerCount{firstAnswer, lastAnswer, ownAnswerTokens, true},
		formula: "ITL = (last−first)/(N−1); tok/s = 1/ITL", differs: "ignores reasoning",
	},
	{
		id: "vllm", version: "0.10.2", ttft: firstChoice,
		itl:     timePerCount{firstChoice, lastChoice, choiceEvents, true},
		tpot:    timePerCount{firstChoice, lastJSON, usageTokens, true},
		formula: "TPOT = (E2E−TTFT)/(N−1); ITL = event gaps", differs: "empty events stop TTFT",
	},
	{
		id: "sglang", version: "00f9ec4", ttft: firstText,
		itl:     timePerCount{firstText, lastText, textEvents, true},
		tpot:    timePerCount{firstText, streamEnd, usageTokens, true},
		formula: "TPOT = (end−TTFT)/(N−1); ITL = chunk gaps", differs: "runs on to [DONE]",
	},
	{
		id: "guidellm", version: "ee7a774", ttft: firstOutput,
		itl:     timePerCount{firstOutput, lastOutput, usageOrEvents, true},
		tpot:    timePerCount{requestSent, lastOutput, usageOrEvents, false},
		rate:    timePerCount{requestSent, streamEnd, usageOrEvents, false},
		formula: "TPOT = last/N; tok/s = N/end", differs: "TPOT includes the wait",
	},
	{
		id: "llmperf", version: "f1d6bed", ttft: firstAnswer,
		itl:     timePerCount{requestSent, lastAnswer, jsonEvents, false},
		rate:    timePerCount{requestSent, streamEnd, ownAnswerTokens, false},
		formula: "ITL = last/events; tok/s = N/end", differs: "ITL includes the wait",
	},
	{
		id: "inference-perf", version: "7de5ef2", ttft: firstAnswer,
		itl:     timePerCount{firstAnswer, lastAnswer, ownAnswerTokens, true},
		tpot:    timePerCount{firstAnswer, lastAnswer, ownAnswerTokens, true},
		formula: "TPOT = (last−first)/(N−1)", differs: "ignores reasoning",
	},
	{
		id: "ollama", version: "fb30760", usesServerClock: true,
		rate:    timePerCount{firstOutput, lastOutput, usageTokens, false},
		formula: "tok/s = N/eval_duration", differs: "divides N, not N−1",
	},
	{
		id: "vllm-2026", version: "PR 55508", ttft: firstChoice,
		itl:     timePerCount{firstChoice, lastChoice, choiceEvents, true},
		tpot:    timePerCount{firstChoice, lastChoice, usageTokens, true},
		formula: "TPOT = (E2E−TTFT)/(N−1); ITL = event gaps", differs: "ends before the usage",
	},
}

// toolRows applies each tool's formulas to the stream, given the ledger's count of the output.
func toolRows(s *survey, output Figure, hasHiddenReasoning bool) []ToolRow {
	rows := make([]ToolRow, len(tools))
	for i, tool := range tools {
		row := ToolRow{
			ID: tool.id, Version: tool.version, Formula: tool.formula, Differs: tool.differs,
			TTFT: timeBetween(s, requestSent, tool.ttft),
			ITL:  tool.itl.apply(s, output),
			TPOT: tool.tpot.apply(s, output),
			Rate: tool.rate.apply(s, output).mapValue(func(ms float64) float64 { return 1000 / ms }),
		}
		switch {
		case !tool.usesServerClock:
		case s.facts.DecodeMs.Known:
			row.Rate = tokensPerSecond(output, reportedFigure(s.facts.DecodeMs))
		case row.Rate.Known && hasHiddenReasoning:
			row.Rate = Unknown("the server's time would include the hidden reasoning")
		case row.Rate.Known:
			row.Rate = row.Rate.withCaveat("the client's clock stands in for the server's")
			row.Rate.Estimated = true
		}
		rows[i] = row
	}
	return rows
}

// apply returns the time for each thing counted, in milliseconds.
func (f timePerCount) apply(s *survey, output Figure) Figure {
	ms := timeBetween(s, f.from, f.to)
	if !ms.Known {
		return ms
	}
	count := f.per.count(s, output)
	if !count.Known {
		return count
	}
	if f.lessOne {
		count.Value--
	}
	if count.Value < 1 || ms.Value <= 0 {
		return Unknown("too few tokens or arrivals")
	}
	ms.Value, ms.Estimated = ms.Value/count.Value, ms.Estimated || count.Estimated
	return ms
}

func timeBetween(s *survey, from, to timingPoint) Figure {
	start, hasStart := from.time(s)
	stop, hasStop := to.time(s)
	switch {
	case to == noPoint:
		return Unknown("the tool does not print it")
	case !s.isTimed():
		return Unknown(reasonNoTimes)
	case s.facts.Whole:
		return Unknown(reasonNotStreamed)
	case !hasStart || !hasStop:
		return Unknown("no event that the tool counts")
	case from.isUntimed(s) || to.isUntimed(s):
		return Unknown(reasonUntimed)
	case from == requestSent:
		return s.sinceRequest(stop)
	}
	return Known(units.Ms(stop - start))
}

func (p timingPoint) time(s *survey) (at time.Duration, found bool) {
	switch {
	case p == requestSent:
		return 0, true
	case p == streamEnd && s.terminator == nil:
		return s.Duration(), true
	}
	if event := p.event(s); event != nil {
		return event.At, true
	}
	return 0, false
}

func (p timingPoint) isUntimed(s *survey) bool { return p.event(s) != nil && p.event(s).IsUntimed }

// event is nil if the stream has no such event.
func (p timingPoint) event(s *survey) *Event {
	return [...]*Event{
		firstChoice: s.withChoices.first, lastChoice: s.withChoices.last,
		firstText: s.text.first, lastText: s.text.last,
		firstOutput: s.chunks.first, lastOutput: s.chunks.last,
		firstOutputOrCall: s.outputOrCall.first,
		firstAnswer:       s.answer.first, lastAnswer: s.answer.last,
		lastJSON: s.json.last, streamEnd: s.terminator,
	}[p]
}

func (d divisor) count(s *survey, output Figure) Figure {
	switch {
	case (d == usageTokens || d == usageOrEvents) && output.Source == SourceServer:
		return output
	case d == usageOrEvents:
		return Known(float64(s.chunks.count))
	case d == choiceEvents:
		return Known(float64(s.withChoices.count))
	case d == textEvents:
		return Known(float64(s.text.count))
	case d == jsonEvents:
		return Known(float64(s.jsonWithoutUsage))
	case s.textlessChunks > 0: // The divisors that are left all tokenize the text.
		return Unknown(reasonNoText)
	case d == ownAnswerTokens:
		return countFrom(sourceEstimate, s.estimates[answerChannel])
	}
	return countFrom(sourceEstimate, s.totalEstimate()+s.facts.ToolCalls)
}
