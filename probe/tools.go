package probe

import (
	"cmp"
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

// A moment is where a tool starts or stops a clock.
type moment int

const (
	sent moment = iota + 1
	firstChoice
	firstText // answer or reasoning
	firstOutput
	firstAnswer
	lastChoice
	lastText
	lastOutput
	lastAnswer
	lastJSON
	streamEnd
)

// A tally is what a tool divides by.
type tally int

const (
	usageTokens   tally = iota + 1 // the server's count, else the tool's tokenizer
	usageOrEvents                  // the server's count, else the output events
	ownTextTokens                  // the tool's tokenizer over answer and reasoning
	ownAnswerTokens
	choiceEvents
	textEvents
	jsonEvents // but not the usage event, which the tool never asks for
)

// A quotient is a time over a count, less one if the count is of fence posts. The zero value is not printed.
type quotient struct {
	from, to moment
	per      tally
	lessOne  bool
}

// tools holds each tool's OpenAI chat formulas with default options, as read from its source at that version.
var tools = []struct {
	id, version      string
	ttft             moment
	itl, tpot, rate  quotient
	usesServerClock  bool
	formula, differs string
}{
	{
		id: "aiperf", version: "db4f639", ttft: firstText,
		itl:     quotient{firstText, lastText, ownTextTokens, true},
		rate:    quotient{firstText, lastText, ownTextTokens, true},
		formula: "ITL = (last−first)/(N−1); tok/s = 1/ITL", differs: "uses its own tokenizer",
	},
	{
		id: "genai-perf", version: "263c5f6", ttft: firstAnswer,
		itl:     quotient{firstAnswer, lastAnswer, ownAnswerTokens, true},
		rate:    quotient{firstAnswer, lastAnswer, ownAnswerTokens, true},
		formula: "ITL = (last−first)/(N−1); tok/s = 1/ITL", differs: "ignores reasoning",
	},
	{
		id: "vllm", version: "0.10.2", ttft: firstChoice,
		itl:     quotient{firstChoice, lastChoice, choiceEvents, true},
		tpot:    quotient{firstChoice, lastJSON, usageTokens, true},
		formula: "TPOT = (E2E−TTFT)/(N−1); ITL = event gaps", differs: "empty events stop TTFT",
	},
	{
		id: "sglang", version: "00f9ec4", ttft: firstText,
		itl:     quotient{firstText, lastText, textEvents, true},
		tpot:    quotient{firstText, streamEnd, usageTokens, true},
		formula: "TPOT = (end−TTFT)/(N−1); ITL = chunk gaps", differs: "runs on to [DONE]",
	},
	{
		id: "guidellm", version: "ee7a774", ttft: firstOutput,
		itl:     quotient{firstOutput, lastOutput, usageOrEvents, true},
		tpot:    quotient{sent, lastOutput, usageOrEvents, false},
		rate:    quotient{sent, streamEnd, usageOrEvents, false},
		formula: "TPOT = last/N; tok/s = N/end", differs: "TPOT includes the wait",
	},
	{
		id: "llmperf", version: "f1d6bed", ttft: firstAnswer,
		itl:     quotient{sent, lastAnswer, jsonEvents, false},
		rate:    quotient{sent, streamEnd, ownAnswerTokens, false},
		formula: "ITL = last/events; tok/s = N/end", differs: "ITL includes the wait",
	},
	{
		id: "inference-perf", version: "7de5ef2", ttft: firstAnswer,
		itl:     quotient{firstAnswer, lastAnswer, ownAnswerTokens, true},
		tpot:    quotient{firstAnswer, lastAnswer, ownAnswerTokens, true},
		formula: "TPOT = (last−first)/(N−1)", differs: "ignores reasoning",
	},
	{
		id: "ollama", version: "fb30760", usesServerClock: true,
		rate:    quotient{firstOutput, lastOutput, usageTokens, false},
		formula: "tok/s = N/eval_duration", differs: "divides N, not N−1",
	},
	{
		id: "vllm-2026", version: "PR 55508", ttft: firstChoice,
		itl:     quotient{firstChoice, lastChoice, choiceEvents, true},
		tpot:    quotient{firstChoice, lastChoice, usageTokens, true},
		formula: "TPOT = (E2E−TTFT)/(N−1); ITL = event gaps", differs: "ends before the usage",
	},
}

const notPrinted = "the tool does not print it"

func (a *analysis) toolRows() []ToolRow {
	rows := make([]ToolRow, len(tools))
	for i, tool := range tools {
		row := ToolRow{
			ID: tool.id, Version: tool.version, Formula: tool.formula, Differs: tool.differs,
			TTFT: a.elapsed(sent, tool.ttft), ITL: a.timePer(tool.itl), TPOT: a.timePer(tool.tpot),
			Rate: a.timePer(tool.rate).derive(func(ms float64) float64 { return 1000 / ms }),
		}
		if tool.usesServerClock && a.facts.DecodeMs.Known {
			row.Rate = rate(a.Tokens.Output, reported(a.facts.DecodeMs))
		} else if tool.usesServerClock && row.Rate.Known {
			row.Rate = row.Rate.with("the client's clock stands in for the server's")
			row.Rate.Estimated = true
		}
		rows[i] = row
	}
	return rows
}

func (a *analysis) timePer(q quotient) Figure {
	ms := a.elapsed(q.from, q.to)
	if !ms.Known {
		return ms
	}
	count := a.tally(q.per)
	if !count.Known {
		return count
	}
	if q.lessOne {
		count.Value--
	}
	if count.Value < 1 || ms.Value <= 0 {
		return Unknown("too few tokens or arrivals")
	}
	ms.Value, ms.Estimated = ms.Value/count.Value, ms.Estimated || count.Estimated
	return ms
}

func (a *analysis) elapsed(from, to moment) Figure {
	start, began := a.when(from)
	stop, stopped := a.when(to)
	switch {
	case to == 0:
		return Unknown(notPrinted)
	case !a.Timed():
		return Unknown(noTimes)
	case a.facts.Whole:
		return Unknown(notStreamed)
	case !began || !stopped:
		return Unknown("no event that the tool counts")
	case from == sent:
		return a.sinceRequest(stop)
	}
	return Known(units.Ms(stop - start))
}

func (a *analysis) when(m moment) (at time.Duration, found bool) {
	switch {
	case m == sent:
		return 0, true
	case m == streamEnd && a.terminator == nil:
		return a.log.Duration(), true
	}
	event := [...]*Event{
		firstChoice: a.choices.first, firstText: a.text.first, firstOutput: a.output.first, firstAnswer: a.answer.first,
		lastChoice: a.choices.last, lastText: a.text.last, lastOutput: a.output.last, lastAnswer: a.answer.last,
		lastJSON: a.json.last, streamEnd: a.terminator,
	}[m]
	return cmp.Or(event, &Event{}).At, event != nil
}

func (a *analysis) tally(t tally) Figure {
	if (t == usageTokens || t == usageOrEvents) && a.Tokens.Output.Source == SourceServer {
		return a.Tokens.Output
	}
	if a.textless > 0 && (t == usageTokens || t == ownTextTokens || t == ownAnswerTokens) {
		return Unknown(noText)
	}
	switch t {
	case usageTokens, ownTextTokens:
		return countFrom(sourceEstimate, a.estimates[answerChannel]+a.estimates[reasoningChannel])
	case ownAnswerTokens:
		return countFrom(sourceEstimate, a.estimates[answerChannel])
	}
	return Known(float64([...]int{
		usageOrEvents: a.output.count, choiceEvents: a.choices.count, textEvents: a.text.count, jsonEvents: a.jsonWithoutUsage,
	}[t]))
}
