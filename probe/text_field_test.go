package probe

import (
	"fmt"
	"strings"
	"testing"
)

// eventsOf makes an SSE event of each text, in the place of TEXT.
func eventsOf(template string, texts ...string) (body string) {
	for _, text := range texts {
		body += sse(strings.ReplaceAll(template, "TEXT", text))
	}
	return body
}

func seaIn(template string) string { return eventsOf(template, "The", " sea", " rose") }

func byField(r *Report) string {
	return fmt.Sprintf("%s: %s|%s, %d, %s", r.TextField, r.Reasoning, r.Answer, r.Counts.OutputEvents, r.Ending.Kind)
}

var fieldCases = map[string]struct{ body, named, want string }{
	"beside ids, times and constants": {body: sse(
		`{"id":"a1","at":"10:00:01","title":"My chat ","note":"same ","w":"The"}`,
		`{"id":"a2","at":"10:00:02","title":"My talk ","note":"same ","w":" sea"}`,
	), want: "w: |The sea, 2, unknown"},
	"in arrays, and not a tool's result": {
		body: seaIn(`[{"type":"AIMessageChunk","content":"TEXT"},{"node":"agent"}]`) +
			eventsOf(`[{"type":"tool","content":"TEXT"}]`, " a", " b", " c", " d"),
		want: "0.content: |The sea rose, 3, unknown",
	},
	"bare strings":          {body: seaIn(`"TEXT"`) + sse(`"[DONE]"`), want: "@this: |The sea rose, 3, unknown"},
	"lines of bare strings": {body: "\"The\"\n\" sea\"\n", want: "@this: |The sea, 2, unknown"},
	"a name with a dot":     {body: seaIn(`{"a.b":"TEXT"}`), want: `a\.b: |The sea rose, 3, unknown`},
	"in a field that redaction keeps": {
		body: seaIn(`{"status":"TEXT"}`), named: "status", want: "status: |The sea rose, 3, unknown",
	},
	"Chinese": {body: eventsOf(`{"v":"TEXT"}`, "大海", "涨", "了"), want: "v: |大海涨了, 3, unknown"},
	"a closing event that repeats it": {
		body: seaIn(`{"text":"TEXT"}`) + sse(`{"text":""}`, `{"text":"The sea rose","last":true}`, "[DONE]"),
		want: "text: |The sea rose, 3, unknown",
	},
	"cumulative": {
		body: eventsOf(`{"out":["TEXT"]}`, "The", "The sea", "The sea", "The sea rose", "The sea rose"),
		want: "out.0: |The sea rose, 3, unknown",
	},
	"cumulative, with a second message": {
		body: eventsOf(`{"text":"TEXT"}`, "The", "The sea", "The sea rose", " It", " It fell"),
		want: "text: |The sea rose It fell, 5, unknown",
	},
	"events of other kinds with the same field": {
		body: eventsOf(`{"type":"notice","content":"TEXT"}`, "Wait", "Reading", "Ranking", "Nearly", "Ready") +
			seaIn(`{"type":"token","content":"TEXT"}`) + sse(`{"type":"end","content":"The sea rose"}`),
		want: "content: |The sea rose, 3, unknown",
	},
	"reasoning in its own field": {
		body: eventsOf(`{"thinking":"TEXT"}`, "Hm", " so", " well", " then") + seaIn(`{"text":"TEXT"}`),
		want: "text: Hm so well then|The sea rose, 7, unknown",
	},
	"reasoning in its own kind": {
		body: eventsOf(`{"type":"reasoning","v":"TEXT"}`, "Hm", " so") + seaIn(`{"type":"text","v":"TEXT"}`),
		want: "v: Hm so|The sea rose, 5, unknown",
	},
	"thoughts in the Agent Client Protocol": {
		body: eventsOf(`{"sessionUpdate":"agent_thought_chunk","text":"TEXT"}`, "Hm", " so") +
			seaIn(`{"sessionUpdate":"agent_message_chunk","text":"TEXT"}`),
		want: "text: Hm so|The sea rose, 5, unknown",
	},
	"between events that look like a dialect's": {
		body: sse(`{"type":"start"}`) + seaIn(`{"type":"token","v":"TEXT"}`) + sse(`{"type":"finish"}`,
			`{"choices":[{"message":{"content":"The sea rose"},"finish_reason":"stop"}]}`),
		want: "v: |The sea rose, 3, unknown",
	},
	"an app's events before a dialect's": {
		body: eventsOf(`{"text":"TEXT"}`, " a", " b", " c", " d") +
			seaIn(`{"choices":[{"delta":{"content":"TEXT"}}]}`) + sse("[DONE]"),
		want: ": |The sea rose, 3, complete",
	},
	"an error": {
		body: seaIn(`{"event":"message","answer":"TEXT"}`) + sse(`{"event":"error","message":"busy"}`),
		want: "answer: |The sea rose, 3, error",
	},
	"cut inside an event": {body: seaIn(`{"text":"TEXT"}`) + `data: {"te`, want: "text: |The sea rose, 3, truncated"},
	"a logger's lines": {
		body: eventsOf(`{"level":"info","msg":"TEXT","message":"TEXT","user_agent":"TEXT"}`, "got ", " sent"),
		want: ": |, 0, unknown",
	},
	"chunks that a logger wrote": {
		body: seaIn(`{"level":"debug","msg":"got TEXT ","chunk":"TEXT"}`), want: "chunk: |The sea rose, 3, unknown",
	},
	"sentences about progress": {
		body: eventsOf(`{"message":"TEXT"}`, "Pulling a layer", "Checking it", "All done"), want: ": |, 0, unknown",
	},
	"ids under a name for text": {
		body: eventsOf(`{"token":"TEXT"}`, "9f8e7d6c5b4a39281706", "0a1b2c3d4e5f60718293"), want: ": |, 0, unknown",
	},
	"one value":               {body: sse(`{"text":"The sea"}`), want: ": |, 0, unknown"},
	"one value that is named": {body: sse(`{"text":"The sea"}`), named: "text", want: "text: |The sea, 1, unknown"},
	"named against the choice": {
		body: seaIn(`{"text":"TEXT","b":["x","y"]}`), named: "b", want: "b: |xyxyxy, 3, unknown",
	},
	"named with a filter": {
		body:  seaIn(`{"k":1,"v":"TEXT"}`) + sse(`{"k":2,"v":" fell"}`),
		named: `[@this].#(k==1).v`, want: "[@this].#(k==1).v: |The sea rose, 3, unknown",
	},
	"named with a path that multiplies": {
		body: seaIn(`{"v":"TEXT"}`), named: `[v,v]`, want: ": |, 0, unknown",
	},
}

func readByField(body, named string, readBytes int) *Report {
	trace := Trace{Header: Header{Clock: ClockNone, TextField: named}, End: &End{Cause: EOF}}
	for ; body != ""; body = body[min(len(body), readBytes):] {
		trace.Reads = append(trace.Reads, Read{Data: body[:min(len(body), readBytes)]})
	}
	return Inspect(trace).Report()
}

func TestTheFieldThatCarriesTheText(t *testing.T) {
	for name, c := range fieldCases {
		t.Run(name, func(t *testing.T) {
			for _, readBytes := range []int{1, 50, len(c.body)} {
				if got := byField(readByField(c.body, c.named, readBytes)); got != c.want {
					t.Fatalf("in reads of %d bytes:\n got %s\nwant %s", readBytes, got, c.want)
				}
			}
			r := readByField(c.body, c.named, len(c.body))
			if ids := findingIDs(r); ids != "" && r.Ending.Kind == UnknownEnding {
				t.Errorf("found %s", ids)
			}
			redacted := redactedCopy(r)
			if figuresOf(redacted) != figuresOf(r) || redacted.TextField != r.TextField {
				t.Errorf("redacted:\n got %s\nwant %s", figuresOf(redacted), figuresOf(r))
			}
			if left := joinReads(redacted.Trace.Reads); containsAny(left, "The", "sea", "海") {
				t.Errorf("redaction left %q", left)
			}
		})
	}
}

func TestRemarksSayWhichFieldWasTaken(t *testing.T) {
	own, chat := seaIn(`{"event":"message","answer":"TEXT"}`), seaIn(`{"choices":[{"delta":{"content":"TEXT"}}]}`)
	for _, c := range []struct {
		body, named, want string
		succeeded         bool
	}{
		{own, "", `the field "answer" of the "message" events; --text-field overrules that`, false},
		{own, "answer", `the text is taken from the field "answer", as --text-field says`, true},
		{own, "reply", `none of the events has text in the field "reply"`, false},
		{chat + sse("[DONE]"), "reply", `"reply" was not used, because the events are in the openai-chat`, true},
	} {
		r := readByField(c.body, c.named, len(c.body))
		if len(r.Remarks) != 1 || !strings.Contains(r.Remarks[0], c.want) || r.Ending.Succeeded() != c.succeeded {
			t.Errorf("with %q: %q, %+v", c.named, r.Remarks, r.Ending)
		}
	}
}

func TestAStreamInNoDialectGetsFiguresAndFindings(t *testing.T) {
	r := newReply()
	for i := range 30 { // These come first, so the bytes must be kept for longer than usual.
		r.event(float64(i), fmt.Sprintf(`{"event":"node_started","node_id":"n%d"}`, i))
	}
	for i := range 101 {
		at := 200 + 20*float64(i) + 3000*float64(i/50)
		r.event(at, `{"event":"message","answer":"`+r.word()+`"}`)
	}
	want := r.end(r.now(), EOF)
	figures{
		"TTFT": {want.Metrics.TTFT, 200}, "N": {want.Tokens.Output, 101}, "TPOT": {want.Metrics.TPOT, 80},
	}.check(t)
	if ids := findingIDs(want); ids != "stall" || want.Dialect != "unknown" {
		t.Errorf("%s, in the dialect %s", ids, want.Dialect)
	}
	lean := Stream{DiscardBytes: true}
	r.Play(&lean)
	if got := lean.Report(); encode(t, got) != encode(t, want) || got.Raw(got.Event(130)) != "" {
		t.Errorf("without its bytes: %s, and the last event has %q", byField(got), got.Raw(got.Event(130)))
	}
}

func TestAClosingEventWithMoreTextShowsThatSomeWasDropped(t *testing.T) {
	body := eventsOf(`{"text":"TEXT"}`, "The sea", " rose and", " fell", "The sea rose and fell again")
	if r := untimed(body); r.Answer != "The sea rose and fell" || findingIDs(r) != "dropped-text,batched" {
		t.Errorf("%s, %s", byField(r), findingIDs(r))
	}
}

func TestAPauseForAnAppsToolAndItsNextCallIsNoStall(t *testing.T) {
	for dialect, events := range map[string][4]string{
		"ai-sdk": {
			`{"type":"text-delta","delta":"WORD"}`,
			`{"type":"tool-input-available","toolCallId":"a","toolName":"weather","input":{}}`,
			`{"type":"tool-output-available","toolCallId":"a"}`, `{"type":"finish"}`,
		},
		"ag-ui": {
			`{"type":"TEXT_MESSAGE_CONTENT","delta":"WORD"}`,
			`{"type":"TOOL_CALL_START","toolCallId":"a","toolCallName":"weather"}` + "\n\ndata: " +
				`{"type":"TOOL_CALL_END","toolCallId":"a"}`,
			`{"type":"TOOL_CALL_RESULT","toolCallId":"a"}`, `{"type":"RUN_FINISHED"}`,
		},
	} {
		r := newReply()
		say := func(from float64) {
			for i := range 20 {
				r.event(from+25*float64(i), strings.Replace(events[0], "WORD", r.word(), 1))
			}
		}
		say(200)
		r.event(700, events[1]).event(900, events[2])
		say(3725)
		report := r.event(4210, events[3]).done()
		if findingIDs(report) != "server-tool" || !containsAll(fmt.Sprint(report.Findings), "weather", "next call") {
			t.Errorf("%s: %+v", dialect, report.Findings)
		}
	}
}

func TestASpokenReplysCountIsNotTakenForItsText(t *testing.T) {
	for details, want := range map[string]string{``: "(audio)", `,"output_token_details":{"audio_tokens":100}`: ""} {
		r := newReply()
		for i := range 21 {
			r.event(200+25*float64(i), `{"type":"response.output_audio_transcript.delta","delta":"`+r.word()+`"}`)
		}
		r.event(701, `{"type":"response.done","response":{"usage":{"output_tokens":121`+details+`}}}`)
		rate := r.end(702, EOF).Metrics.DecodeRate
		if !strings.Contains(rate.Caveat, want) || want == "" && rate != Known(40) {
			t.Errorf("with %q: %+v", details, rate)
		}
	}
}
