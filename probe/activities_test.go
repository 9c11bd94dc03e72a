package probe

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

// anthropicAnswer sends 21 words 25 ms apart from a moment on, as Anthropic does.
func (r *reply) anthropicAnswer(from float64) *reply {
	return r.each(21, from, `{"type":"content_block_delta","index":9,"delta":{"type":"text_delta","text":"WORD"}}`)
}

func (r *reply) block(at float64, fields string) *reply {
	return r.event(at, `{"type":"content_block_start","content_block":{`+fields+`}}`)
}

// responsesAnswer sends 21 words 25 ms apart from a moment on, as the Responses API does.
func (r *reply) responsesAnswer(from float64) *reply { return r.each(21, from, responsesText) }

// aroundItem is two answers of the Responses API, and an item that takes the time between them but for 10 ms each side.
func aroundItem(fields string, secondAnswerAt float64) *reply {
	return newReply().responsesAnswer(200).
		event(710, `{"type":"response.output_item.added","item":{`+fields+`}}`).
		event(secondAnswerAt-10, `{"type":"response.output_item.done","item":{`+fields+`}}`).
		responsesAnswer(secondAnswerAt)
}

// ollamaReply sends 30 lines at a pace. The server's own timestamps in them are stampGap apart.
func ollamaReply(pace float64, stampGap time.Duration) *Report {
	const format = `{"created_at":%q,"response":%q,"done":%v}` + "\n"
	r, created := newReply(), time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	for i := range 30 {
		r.raw(pace*float64(i), fmt.Sprintf(format, created.Format(time.RFC3339Nano), r.word(), i == 29))
		created = created.Add(stampGap)
	}
	return r.end(r.now(), EOF)
}

// checkEvidence looks for each case's words in the evidence alone, and in that of a redacted copy too.
func checkEvidence(t *testing.T, cases map[string]findingCase) {
	t.Helper()
	for name, c := range cases {
		for _, r := range withRedacted(c.report) {
			if got := findingIDs(r); got != c.ids || got != "" && !strings.Contains(r.Findings[0].Evidence, c.says) {
				t.Errorf("%s: %+v, want %s with %q", name, r.Findings, c.ids, c.says)
			}
		}
	}
}

// searching is an answer until 700 ms, and then the start of Anthropic's web search.
func searching() *reply {
	return newReply().anthropicAnswer(200).block(710, `"type":"server_tool_use","id":"s","name":"web_search"`)
}

const (
	searchResult    = `"type":"web_search_tool_result"`
	anthropicFinish = `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`
)

func TestAServersToolExplainsAPause(t *testing.T) {
	compaction := newReply().block(70, `"type":"compaction"`).
		event(4000, `{"type":"content_block_delta","delta":{"type":"compaction_delta"}}`).
		anthropicAnswer(4200)
	runsCode := newReply().each(21, 200, geminiText).
		event(710, geminiPart(`{"executableCode":{"code":"1"}}`)).
		event(3690, geminiPart(`{"codeExecutionResult":{"output":"1"}}`)).
		each(21, 3700, geminiText)
	checkEvidence(t, map[string]findingCase{
		"Anthropic's search": {
			searching().block(3400, searchResult+`,"tool_use_id":"s"`).anthropicAnswer(3700).done(), "server-tool",
			"paused for 3.00 s while the server ran web_search. Apart from that, the text ran at ~40.0 tok/s",
		},
		"cancelled in a search": {searching().end(9700, Cancelled), "server-tool", "9.00 s"},
		"long after a search":   {searching().block(800, searchResult).anthropicAnswer(9700).done(), "stall", "9.00 s"},
		"compaction":            {compaction.done(), "server-tool", "3.93 s of a wait of 4.20 s went to compaction"},
		"Gemini's code":         {runsCode.done(), "server-tool", "code_execution"},
		"the Responses API's search": {
			aroundItem(`"type":"file_search_call","id":"f"`, 3700).done(), "server-tool", "file_search.",
		},
		"a tool with no end in a reply that finished": {
			searching().anthropicAnswer(3700).event(4200, anthropicFinish).done(), "stall", "3.00 s",
		},
		"a function call is no server tool": {aroundItem(`"type":"function_call","id":"f"`, 3700).done(), "stall", ""},
	})
}

func TestHiddenReasoningExplainsAPause(t *testing.T) {
	const (
		usage   = `"output_tokens":342,"output_tokens_details":{"reasoning_tokens":300}`
		summary = `{"type":"response.reasoning_summary_text.delta","delta":"%s"}`
	)
	reasons := func() *reply { return aroundItem(`"type":"reasoning"`, 8700) }
	summarised := newReply()
	for i := range 40 {
		summarised.event(200+10*float64(i)+4000*float64(i/20), fmt.Sprintf(summary, summarised.word()))
	}
	checkEvidence(t, map[string]findingCase{
		"in the middle":                  {reasons().responsesEnd(usage), "hidden-reasoning", ""},
		"before the usage":               {report: reasons().end(9200, Cancelled)},
		"in a summary, before the usage": {report: summarised.responsesAnswer(9000).end(9500, Cancelled)},
	})
}

func TestAPauseBeforeTheFinish(t *testing.T) {
	even := func() *reply { return newReply().answer(21, 200, 25) }
	finished := func() *reply { return even().finish(700, "stop") }
	lateCall := newReply().anthropicAnswer(200).block(60_700, `"type":"tool_use","name":"now"`)
	lateAudio := even().delta(9000, `"audio":{"id":"a","data":"AAAA"}`).finish(9010, "stop")
	checkEvidence(t, map[string]findingCase{
		"a late call with no arguments": {lateCall.done(), "slow-finish", "60.0 s later"},
		"a late finish reason":          {even().finish(22_700, "stop").done(), "slow-finish", "22.0 s later"},
		"no terminator":                 {finished().end(60_700, Reset), "slow-finish", "60.0 s later"},
		"open after the terminator":     {report: even().event(700, "[DONE]").end(60_700, EOF)},
		"audio after the text":          {report: lateAudio.done()},
		"a late terminator": {
			finished().event(5700, "[DONE]").end(5700, EOF), "slow-finish", "5.00 s later",
		},
	})
}

func TestTheServersOwnTimesExplainTheArrivals(t *testing.T) {
	const stampGap = 25 * time.Millisecond
	oneEvent := func(times string) *Report { return newReply().batch(9000, 300).usage(300, times).done() }
	checkEvidence(t, map[string]findingCase{
		"a slow reader": {
			ollamaReply(100, stampGap), "falling-behind", "725 ms by the server's own times, and 2.90 s",
		},
		"a reader that keeps up":  {report: ollamaReply(25, stampGap)},
		"equal timestamps":        {report: ollamaReply(100, 0)},
		"one event after a queue": {oneEvent(`,"queue_time":8.7,"completion_time":0.2`), "queued", ""},
		"one event made in 9 s":   {oneEvent(`,"completion_time":8.9`), "buffered", "One event held 300 tokens"},
	})
}

func TestAToolsPauseKeepsTheFormulaAndGainsACaveat(t *testing.T) {
	r := searching().block(3400, searchResult).anthropicAnswer(3700).done()
	figures{"decode": {r.Metrics.DecodeRate, 10.25}}.check(t) // 41 / 4 s
	const caveat = "without the 3.00 s that went to web_search, the rate is ~40.0 tok/s"
	if got := r.Metrics.DecodeRate.Caveat; got != caveat || r.Verdict().Kind != "uneven" {
		t.Errorf("%q, %+v", got, r.Verdict())
	}
	want := []Pause{{At: 3700, Length: 3000, Channel: "answer", Event: 24}}
	if !reflect.DeepEqual(r.Findings[0].Pauses, want) {
		t.Errorf("%+v", r.Findings[0].Pauses)
	}
}
