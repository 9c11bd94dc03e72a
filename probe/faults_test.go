package probe

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// deltas is a chat event for each of some chunks, which are parted by a bar.
func deltas(field, chunks string) (body string) {
	for chunk := range strings.SplitSeq(chunks, "¦") {
		body += sse(`{"choices":[{"delta":{"` + field + `":` + strconv.Quote(chunk) + `}}]}`)
	}
	return body
}

func finishing(reason string) string {
	return sse(`{"choices":[{"delta":{},"finish_reason":"`+reason+`"}]}`, "[DONE]")
}

func answering(chunks string) string { return deltas("content", chunks) + finishing("stop") }

// calling is a chat event with one part of a tool call. Its fields, such as an index, each end with a comma.
func calling(fields, name, arguments string) string {
	const format = `{"choices":[{"delta":{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}}]}`
	return sse(fmt.Sprintf(format, fields, name, arguments))
}

func firstCall(name, arguments string) string { return calling(`"index":0,`, name, arguments) }

func secondCall(name, arguments string) string { return calling(`"index":1,`, name, arguments) }

func responding(kind, fields string) string {
	return sse(`{"type":"response.` + kind + `",` + fields + `}`)
}

var (
	responseStart = responding("created", `"response":{}`)
	responseEnd   = responding("completed", `"response":{"status":"completed"}`)
	anthropicCall = sse(
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","name":"save","input":{}}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"a\":"}}`,
	)
	callsFinish = finishing("tool_calls")
	seaDelta    = responding("output_text.delta", `"delta":"The sea"`)
	seaDone     = responding("output_text.done", `"text":"The sea goes up"`)
)

const longArgument = `"country":"the islands of New Zealand, in the south of the Pacific"}`

// In want, each fault is its id and its event.
var textCases = map[string]struct{ body, want string }{
	"arguments that are not JSON": {
		firstCall("f", "") + firstCall("", `{"a":1}`) + firstCall("", `}`) + callsFinish,
		"broken-tool-call@3",
	},
	"arguments cut by the limit": {firstCall("f", `{"a":`) + finishing("length"), "broken-tool-call@1"},
	"arguments cut by a failure": {firstCall("f", `{"a":`) + sse(`{"error":{"message":"overloaded"}}`), ""},
	"two calls under one index": {
		calling(`"index":0,"id":"a",`, "f", `{}`) + calling(`"index":0,"id":"b",`, "f", `{}`),
		"broken-tool-call@2",
	},
	"two calls with no index": {
		body: calling(`"id":"a",`, "f", `{}`) + calling(`"id":"b",`, "f", `{}`) + finishing("stop"),
	},
	"two calls in turns": {
		body: firstCall("f", `{"a":`) + secondCall("g", `[`) + firstCall("", `1}`) + secondCall("", `]`) + callsFinish,
	},
	"a name in every event": {
		body: calling(`"index":0,"id":"a",`, "f", `{"a":`) + firstCall("f", `1}`) + callsFinish,
	},
	"a call with no arguments":   {firstCall("f", "") + callsFinish, ""},
	"a block that is still open": {anthropicCall, ""},
	"a block that has closed": {
		anthropicCall + sse(`{"type":"content_block_stop","index":0}`),
		"broken-tool-call@2",
	},
	"a tool whose input is no JSON": {
		body: responding("output_item.added", `"item":{"type":"custom_tool_call","name":"sh"}`) +
			responding("custom_tool_call_input.delta", `"delta":"ls -l"`) + responseEnd,
	},

	"every chunk twice": {answering("The¦The¦ sea¦ sea¦,¦,¦ it¦ it¦ goes¦ goes¦ up¦ up"), "duplicated-text@2"},
	"four words twice":  {answering("So¦ the¦ the¦ sea¦ sea¦ goes¦ goes¦ up¦ up¦."), ""},
	"like arguments in two calls": {
		body: firstCall("f", `{"city":"Wellington",`) + secondCall("g", `{"city":"Wellington",`) +
			firstCall("", longArgument) + secondCall("", longArgument) + callsFinish,
	},
	"arguments that hold all so far": {
		firstCall("f", `{"city":`) + firstCall("", `{"city":"Wel`) + firstCall("", `{"city":"Wellington"}`),
		"duplicated-text@2",
	},
	"reasoning twice": {deltas("reasoning", "a¦a¦ b¦ b¦ c¦ c¦ d¦ d¦ e¦ e"), "duplicated-text@2"},
	"two long chunks twice": {
		answering(strings.Repeat("The tide comes in twice a day, they say. ¦", 2) +
			strings.Repeat("It is the Moon that pulls on all the water.¦", 2)),
		"duplicated-text@2",
	},
	"words that prose doubles": {
		body: answering("He¦ had¦ had¦ a¦ very¦ very¦ bad¦ day¦,¦ so¦ so¦ bad¦ that¦ that¦ was¦ bye¦ bye"),
	},
	"numbers in pairs":    {answering("1¦1¦2¦2¦3¦3¦4¦4¦5¦5¦6¦6"), ""},
	"all the text so far": {answering("The¦The sea¦The sea goes¦The sea goes up"), "duplicated-text@2"},
	"a word that grows":   {answering("in¦inter¦intern¦ is"), ""},
	"a triangle of stars": {answering("\n*¦\n**¦\n***¦\n****¦\n*****¦\n******¦\n*******\nDone"), ""},
	"the whole text at the end": {
		answering("The sea¦ goes up¦ and down¦The sea goes up and down"),
		"duplicated-text@4",
	},

	"text in the closing event only": {responseStart + seaDelta + seaDone, "dropped-text@3"},
	"reasoning in the last event only": {
		responseStart + responding("output_text.delta", `"delta":"Hi"`) +
			responding("completed", `"response":{"output":[{"type":"reasoning","summary":[{"text":"Greet."}]}]}`),
		"dropped-text@3",
	},
	"some arguments in the closing event only": {
		responding("output_item.added", `"item":{"type":"function_call","name":"f"}`) +
			responding("function_call_arguments.delta", `"delta":"{}"`) +
			responding("function_call_arguments.done", `"arguments":"{\"a\":1}"`) + responseEnd,
		"dropped-text@3",
	},
	"a closing event with other spaces": {
		body: responseStart + seaDelta + responding("output_text.done", `"text":"\nThe  sea\n"`),
	},
	"the end of a log": {responding("output_text.delta", `"delta":" goes up"`) + seaDone, ""},
	"a chat message that holds more": {
		deltas("content", "The sea") +
			sse(`{"choices":[{"delta":{},"message":{"content":"The sea goes up"},"finish_reason":"stop"}]}`),
		"dropped-text@2",
	},

	"U+FFFD":              {answering("Good¦ \ufffd¦\ufffd work"), "garbled-text@2"},
	"U+FFFD in arguments": {firstCall("f", "{\"a\":\"caf\ufffd"), "garbled-text@1"},
	"a character in two events": {
		sse(strings.Replace(chatText, "WORD", "caf\xc3", 1), strings.Replace(chatText, "WORD", "\xa9", 1)),
		"garbled-text@1",
	},
	"code about U+FFFD":    {answering("text.replace(\"¦\ufffd¦\", \"\")"), ""},
	"a reply about U+FFFD": {answering("The mark `¦\ufffd¦` stands for a lost character."), ""},

	"no answer after reasoning": {deltas("reasoning", "Let¦ me") + finishing("length"), "empty-answer@3"},
	"only white space":          {answering("\n\n"), "empty-answer@2"},
	"no answer yet":             {deltas("reasoning", "Let¦ me"), ""},
	"no answer, and an error":   {deltas("reasoning", "Let¦ me") + finishing("error"), ""},
	"audio for an answer":       {sse(`{"choices":[{"delta":{"audio":{"data":"AAAA"}}}]}`) + finishing("stop"), ""},
	"an image for an answer":    {sse(geminiLastImage), ""},
	"a new kind of delta":       {responseStart + responding("video.delta", `"delta":"AAAA"`) + responseEnd, ""},
	"an unknown format":         {sse(`{"token":"a"}`, "[DONE]"), ""},

	"think tags":              {answering("<¦think>Hm</think>¦Hi"), "leaked-markup@1"},
	"a lone closing tag":      {answering("Hm¦</think>¦Hi"), "leaked-markup@2"},
	"a tool call as text":     {answering("Sure.¦[TOOL_CALLS]¦f{}"), "leaked-markup@2"},
	"tags in code":            {answering("Strip `<think>` first:\n```\nre.sub('</think>', '', s)\n```"), ""},
	"tags in the reasoning":   {deltas("reasoning", "<think>") + answering("Hi"), ""},
	"a loop in the reasoning": {deltas("reasoning", "So¦"+strings.Repeat(" wait, no.¦", 9)), "repetition@3"},
	"a loop in arguments":     {firstCall("f", `{"text":"`+strings.Repeat("and so on ", 9)), "repetition@1"},
}

func faultsOf(r *Report) string {
	var faults []string
	for _, finding := range r.Findings {
		if finding.Event > 0 {
			faults = append(faults, fmt.Sprint(finding.ID, "@", finding.Event))
		}
	}
	return strings.Join(faults, ",")
}

func TestTextFaults(t *testing.T) {
	for name, c := range textCases {
		original := untimed(c.body)
		redacted := redactedCopy(original)
		if got, kept := faultsOf(original), faultsOf(redacted); got != c.want || kept != c.want {
			t.Errorf("%s: %q, and redacted %q; want %q\n%+v", name, got, kept, c.want, original.Findings)
		}
		for _, finding := range redacted.Findings {
			if finding.Event > 0 && strings.Contains(finding.Evidence, `"`) {
				t.Errorf("%s: the redacted copy quotes text: %s", name, finding.Evidence)
			}
		}
	}
}

func TestAFaultShowsFromItsEventButAnEmptyAnswerOnlyAtTheEnd(t *testing.T) {
	source := newReply().delta(100, `"reasoning":"Let"`).delta(200, `"reasoning":"\ufffd"`).finish(300, "length")
	source.end(400, EOF)
	stream := Inspect(source.Trace)
	faultsAt := map[time.Duration]string{150: "", 250: "garbled-text@2", 400: "garbled-text@2,empty-answer@3"}
	for at, want := range faultsAt {
		r := stream.ReportAt(at * time.Millisecond)
		if faultsOf(r) != want || want != "" && r.Findings[0].Moments[0] != 200 {
			t.Errorf("at %d ms: %+v, want %q", at, r.Findings, want)
		}
	}
}

func TestARedactedFileCannotPointOutsideItself(t *testing.T) {
	source := newReply().answer(3, 100, 25)
	claimed := []RedactedFinding{{"repetition", 99}, {"garbled-text", -1}, {"stall", 1}, {"dropped-text", 2}}
	source.Header.Redaction = &Redaction{Findings: claimed}
	if got := findingIDs(source.done()); got != "dropped-text" {
		t.Errorf("findings %q", got)
	}
}
