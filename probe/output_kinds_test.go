package probe

import (
	"fmt"
	"strings"
	"testing"
)

// each sends count events 25 ms apart, with a one-token word in the place of WORD.
func (r *reply) each(count int, from float64, template string) *reply {
	for i := range count {
		r.event(from+25*float64(i), strings.ReplaceAll(template, "WORD", r.word()))
	}
	return r
}

const (
	chatText      = `{"choices":[{"delta":{"content":"WORD"}}]}`
	responsesText = `{"type":"response.output_text.delta","delta":"WORD"}`
	geminiText    = `{"candidates":[{"content":{"parts":[{"text":"WORD"}]}}]}`

	geminiLastImage = `{"candidates":[{"content":{"parts":[{"inlineData":{"data":"AAAA"}}]},"finishReason":"STOP"}]}`
)

func (r *reply) responsesEnd(usage string) *Report {
	return r.event(r.now(), `{"type":"response.completed","response":{"usage":{`+usage+`}}}`).end(r.now(), EOF)
}

func (r *reply) geminiEnd(usage string) *Report {
	return r.event(r.now(), `{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{`+usage+`}}`).end(r.now(), EOF)
}

func geminiPart(part string) string { return `{"candidates":[{"content":{"parts":[` + part + `]}}]}` }

// Each of these has 21 tokens of text from 200 to 700 ms, which is 40 a second.
func TestEveryKindOfOutputIsTimed(t *testing.T) {
	responsesCall := func(kind, delta string) *Report {
		return newReply().event(100, `{"type":"response.output_item.added","item":{"type":"`+kind+`","id":"a"}}`).
			each(15, 200, `{"type":"response.`+delta+`.delta","delta":"WORD"}`).
			event(560, `{"type":"response.shell_call_output_content.delta","delta":{"stdout":"not the model's"}}`).
			each(6, 575, responsesText).responsesEnd(`"output_tokens":21`)
	}
	for name, report := range map[string]*Report{
		"a shell command": responsesCall("shell_call", "shell_call_command"),
		"a patch":         responsesCall("apply_patch_call", "apply_patch_call_operation_diff"),
		"a whole action": newReply().
			event(100, `{"type":"response.output_item.added","item":{"type":"local_shell_call","id":"a"}}`).
			event(200, `{"type":"response.output_item.done","item":{"type":"local_shell_call","id":"a","action":{}}}`).
			each(20, 225, responsesText).responsesEnd(`"output_tokens":21`),
		"speech in Responses": newReply().
			each(21, 200, `{"type":"response.audio.transcript.delta","delta":"WORD"}`).
			responsesEnd(`"output_tokens":321,"output_tokens_details":{"audio_tokens":300}`),
		"speech in chat": newReply().
			each(21, 200, `{"choices":[{"delta":{"audio":{"transcript":"WORD","data":"AAAA"}}}]}`).
			usage(121, `,"completion_tokens_details":{"audio_tokens":100}`).done(),
		"a custom tool": newReply().delta(100, `"tool_calls":[{"index":0,"type":"custom","custom":{"name":"sql"}}]`).
			each(21, 200, `{"choices":[{"delta":{"tool_calls":[{"index":0,"custom":{"input":"WORD"}}]}}]}`).
			usage(21, "").done(),
		"a tool that Groq runs": newReply().
			delta(200, `"executed_tools":[{"index":0,"type":"search","arguments":"tides"}]`).
			delta(210, `"executed_tools":[{"index":0,"type":"search","arguments":"tides","output":"many words"}]`).
			each(20, 225, chatText).usage(21, "").done(),
		"rejected predictions": newReply().each(21, 200, chatText).
			usage(39, `,"completion_tokens_details":{"accepted_prediction_tokens":9,"rejected_prediction_tokens":18}`).
			done(),
		"code": newReply().event(200, geminiPart(`{"executableCode":{"code":"pass"}}`)).
			event(210, geminiPart(`{"codeExecutionResult":{"output":"many words"}}`)).
			each(20, 225, geminiText).geminiEnd(`"candidatesTokenCount":21`),
		"partial arguments": newReply().
			event(100, geminiPart(`{"functionCall":{"name":"note","willContinue":true}}`)).
			event(200, geminiPart(`{"functionCall":{"partialArgs":[{"jsonPath":"$.n","numberValue":7}]}}`)).
			each(20, 225, geminiPart(`{"functionCall":{"partialArgs":[{"jsonPath":"$.text","stringValue":"WORD"}]}}`)).
			geminiEnd(`"candidatesTokenCount":21`),
		"an image": newReply().each(21, 200, geminiText).event(700, geminiPart(`{"inlineData":{"data":"AAAA"}}`)).
			geminiEnd(`"candidatesTokenCount":1311,"candidatesTokensDetails":` +
				`[{"modality":"TEXT","tokenCount":21},{"modality":"IMAGE","tokenCount":1290}]`),
	} {
		for _, r := range withRedacted(report) {
			m := r.Metrics
			figures{
				name + ": TTFT":   {m.TTFT, 200},
				name + ": decode": {m.DecodeRate, 40},
				name + ": count":  {r.Window.Tokens, 21},
			}.check(t)
			if m.DecodeRate.Caveat+m.TTFT.Caveat+m.E2ERate.Caveat != "" || len(r.Findings) > 0 {
				t.Errorf("%s: %+v, findings %q", name, m, findingIDs(r))
			}
		}
	}
}

func TestOutputOfANewKindGivesACaveat(t *testing.T) {
	const anthropicText = `{"type":"content_block_delta","delta":{"type":"text_delta","text":"WORD"}}`
	// 40 tokens of the new kind come first, and then 11 of text from 1,200 to 1,450 ms.
	start := func(novel, text string) *reply { return newReply().each(40, 200, novel).each(11, 1200, text) }
	for name, report := range map[string]*Report{
		"Responses": start(`{"type":"response.sketch.delta","delta":"WORD"}`, responsesText).
			responsesEnd(`"output_tokens":51`),
		"Gemini": start(geminiPart(`{"sketch":{"lines":"WORD"}}`), geminiText).geminiEnd(`"candidatesTokenCount":51`),
		"Anthropic": start(`{"type":"content_block_delta","delta":{"type":"sketch","lines":"WORD"}}`, anthropicText).
			event(1450, `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":51}}`).
			end(1450, EOF),
		"chat, with a tool call": start(`{"choices":[{"delta":{"sketch":"WORD"}}]}`, chatText).
			delta(1450, `"tool_calls":[{"function":{"name":"save"}}]`).usage(51, "").done(),
	} {
		for i, r := range withRedacted(report) {
			m := r.Metrics
			const unread = "40 events may hold output that tokbeat cannot read"
			hasCaveats := containsAll(m.DecodeRate.Caveat, unread, "~40.0 tok/s") &&
				strings.Contains(m.TTFT.Caveat, "at 200 ms")
			isRedacted := i == 1
			if !hasCaveats || !isRedacted && !strings.Contains(m.TTFT.Caveat, "sketch") || len(r.Findings) > 0 {
				t.Errorf("%s: %q, %q, findings %q", name, m.DecodeRate.Caveat, m.TTFT.Caveat, findingIDs(r))
			}
		}
	}

	between := newReply().each(20, 200, chatText).each(80, 700, `{"choices":[{"delta":{"sketch":"WORD"}}]}`).
		each(20, 2700, chatText).done()
	if !strings.Contains(between.Metrics.DecodeRate.Caveat, "leaves out") || len(between.Findings) > 0 {
		t.Errorf("with no usage: %q, findings %q", between.Metrics.DecodeRate.Caveat, findingIDs(between))
	}
	late := newReply().each(21, 200, geminiText).
		event(5000, geminiLastImage).
		geminiEnd(`"candidatesTokenCount":1311,"candidatesTokensDetails":[{"modality":"IMAGE","tokenCount":1290}]`)
	if got := late.Metrics.E2ERate.Caveat; !strings.Contains(got, "until 5.00 s") || len(late.Findings) > 0 {
		t.Errorf("an image after the text: %q, findings %q", got, findingIDs(late))
	}
	alone := newReply().event(5000, geminiPart(`{"inlineData":{"data":"AAAA"}}`)).geminiEnd("")
	unknown(t, "inlineData", alone.Metrics.TTFT)
}

func TestBookkeepingGivesNoCaveat(t *testing.T) {
	for name, r := range map[string]*Report{
		"known fields": newReply().delta(50, `"role":"assistant","channel":"final"`).each(21, 200, chatText).
			delta(710, `"annotations":[{"type":"url_citation"}]`).done(),
		"an app's own event":   newReply().event(50, `{"sources":["a"]}`).each(21, 200, chatText).done(),
		"ruled out by a count": newReply().delta(50, `"sketch":"x"`).each(21, 200, chatText).usage(22, "").done(),
	} {
		if m := r.Metrics; m.DecodeRate.Caveat+m.TTFT.Caveat+m.E2ERate.Caveat != "" {
			t.Errorf("%s: %+v", name, m)
		}
	}
}

func TestTheAnswerBeginsAfterInlineReasoning(t *testing.T) {
	const none = -1
	for chunks, want := range map[string]float64{ // the chunks are 100 ms apart, from 100
		"<think>|Hm|</think>|\n\n|Yes":    500,
		"\n<th|ink>Hm</th|ink>Y|es":       300,
		"Hm|, so|\n</think>\n|Yes":        400,
		"[THINK]|Hm|[/THINK]|Yes":         400,
		"<think>|Hm|, and":                none,
		"<think>|Hm|</think>|\n":          none,
		"Use| `</think>`| to end":         100,
		"It ends at| </think>| as a rule": 100,
		"Write| <think>|a|</think>| so":   100,
	} {
		reply := newReply()
		for i, chunk := range strings.Split(chunks, "|") {
			reply.say(float64(100*(i+1)), chunk)
		}
		report := reply.done()
		if report.Answer != strings.ReplaceAll(chunks, "|", "") || report.Metrics.TTFT.Value != 100 {
			t.Errorf("%q: the answer is %q, and TTFT %+v", chunks, report.Answer, report.Metrics.TTFT)
		}
		for _, r := range withRedacted(report) {
			if want == none {
				unknown(t, "think tags", r.Metrics.FirstAnswer)
			} else {
				figures{chunks: {r.Metrics.FirstAnswer, want}}.check(t)
			}
		}
	}
}

func TestWhichChoiceIsRead(t *testing.T) {
	// An event is an index and a letter, or an index and a dot for its finish.
	for events, want := range map[string]string{
		"1a 1b 1c 1.":             "abc",
		"0a 1b 2c 3.":             "abc",
		"1a 2b 3c 0.":             "abc",
		"0a 1b 2. 3.":             "ab",
		"0a 0b 1c 1d 2e 2.":       "abcde", // numbered by the block of content
		"0a 1x 0b 1y 0. 1.":       "ab, of several",
		"1x 0a 1y 0b 1. 0c 0.":    "abc, of several",
		"0a 1x 2p 0b 1y 2q 0.":    "ab, of several",
		"2p 1x 2q 1y 0a 0b 0.":    "ab, of several",
		"0a 0b 0. 1x 1y 1.":       "ab, of several",
		"0a 0b 1x 1y 0. 1.":       "ab, of several",
		"0a 0b 1. 0c 0.":          "abc, of several",
		"0a 0b 0c 1x 0d 1y 1. 0.": "abcd, of several",
	} {
		for dialect, formats := range map[string][2]string{
			"chat": {
				`{"choices":[{"index":%c,"delta":{"content":"%c"}}]}`,
				`{"choices":[{"index":%c,"finish_reason":"stop%c"}]}`,
			},
			"gemini": {
				`{"candidates":[{"index":%c,"content":{"parts":[{"text":"%c"}]}}]}`,
				`{"candidates":[{"index":%c,"finishReason":"STOP%c"}]}`,
			},
		} {
			reply := newReply()
			for i, event := range strings.Fields(events) {
				reply.event(float64(10*i), fmt.Sprintf(formats[strings.Count(event, ".")], event[0], event[1]))
			}
			var live Stream // which is asked for a report at each step, as the screen does
			live.Begin(reply.Header)
			for _, read := range reply.Reads {
				live.Read(read)
				live.Report()
			}
			const usage = `{"choices":[],"usage":{"completion_tokens":9},"usageMetadata":{"candidatesTokenCount":9}}`
			live.Read(Read{At: reply.Duration(), Data: "data: " + usage})
			live.End(End{At: reply.Duration(), Cause: EOF})
			r := live.Report()
			got := r.Answer
			if strings.Contains(r.Tokens.Explanation, "several choices") {
				got += ", of several"
			}
			if got != want || r.Ending.Kind != Complete || r.Counts.OutputEvents != len(r.Answer) {
				t.Errorf("%s, %s: %q in %d events, %+v", dialect, events, got, r.Counts.OutputEvents, r.Ending)
			}
		}
	}
}

func TestCountsAndTimesThatServersAdd(t *testing.T) {
	metrics := newReply().each(3, 200, responsesText).event(300, `{"type":"response.completed","response":{"metrics":`+
		`{"queue_time_ms":90,"time_to_first_token_ms":60,"mean_itl_ms":25}}}`).end(300, EOF)
	const withLogprobs = `{"choices":[{"delta":{"reasoning":"WORD"},"reasoning_logprobs":{"content":[{},{}]}}]}`
	logprobs := newReply().each(5, 200, withLogprobs).done()
	ids := newReply().each(5, 200, `{"choices":[{"delta":{"content":"WORD","tokens":[7,8,9]}}]}`).done()
	tools := newReply().each(3, 200, geminiText).geminiEnd(`"promptTokenCount":9,"toolUsePromptTokenCount":30`)
	figures{
		"queue": {metrics.Server.Queue, 90}, "prefill": {metrics.Server.Prefill, 60},
		"TPOT":     {metrics.Server.TPOT, 25},
		"logprobs": {logprobs.Tokens.Output, 10}, "ids": {ids.Tokens.Output, 15}, "input": {tools.Tokens.Input, 39},
	}.check(t)

	running := newReply()
	for i := range 30 { // three tokens an event, where the estimate sees one
		const format = `{"choices":[{"delta":{"content":"WORD"}}],"usage":{"completion_tokens":%d}}`
		running.each(1, float64(75*i), fmt.Sprintf(format, 3*i+3))
	}
	r := running.usage(90, "").done()
	_, mismatch := r.Finding("count-mismatch")
	if mismatch || strings.Contains(r.Metrics.DecodeRate.Caveat, "looks wrong") {
		t.Errorf("counts that add up: %q, findings %q", r.Metrics.DecodeRate.Caveat, findingIDs(r))
	}
}
