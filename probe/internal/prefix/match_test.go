package prefix

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

type exchange struct {
	body  string
	reply Reply
}

// verdicts describes each request that departs from another, such as "2<1 system prompt differs".
func verdicts(exchanges ...exchange) string {
	var requests []*Fingerprint
	for _, e := range exchanges {
		requests = append(requests, New(e.body, "m", e.reply))
	}
	var found []string
	for i, link := range Match(requests) {
		if link.Change.Kind != Unchanged {
			before, after, _ := Compare(exchanges[link.Earlier].body, exchanges[i].body)
			found = append(found, fmt.Sprintf("%d<%d %s", i+1, link.Earlier+1, link.Change.Describe(before, after)))
		}
	}
	return strings.Join(found, "; ")
}

// chat is a request whose messages are by the user and the model in turn. The last text is its reply.
func chat(system string, texts ...string) exchange {
	messages := `{"role":"system","content":` + strconv.Quote(system) + `}`
	for i, text := range texts[:len(texts)-1] {
		messages += fmt.Sprintf(`,{"role":%q,"content":%q}`, []string{"user", "assistant"}[i%2], text)
	}
	return exchange{`{"messages":[` + messages + `]}`, Reply{Text: texts[len(texts)-1]}}
}

func (e exchange) with(members string) exchange {
	e.body = "{" + members + "," + e.body[1:]
	return e
}

const (
	system, at17, at31 = "Be brief.", "Be brief. It is 12:04:17.", "Be brief. It is 12:04:31."

	q1, a1 = "Why are there two tides in each day?", "The Moon pulls the near side more than the far."
	q2, a2 = "Does the Sun play any part in them?", "It does, with about half of the Moon's effect."
	q3, a3 = "When are they at their very highest?", "At new and full moon, when the two are in line."
	q4, a4 = "And when are they at their lowest?", "At the quarters, when they pull at right angles."
	other  = "Bread rises because the yeast gives off a gas."

	clockFinding = `2<1 system prompt differs at "12:04:31"`
)

func TestWhichConversationsDepart(t *testing.T) {
	long := strings.Repeat("Keep to the rules. ", 500)
	for name, c := range map[string]struct {
		want      string
		exchanges []exchange
	}{
		"a clock": {clockFinding, []exchange{
			chat(at17, q1, a1), chat(at31, q1, a1, q2, a2), chat(at31, q1, a1, q2, a2, q3, a3),
		}},
		"a clock at the end of a long system prompt": {clockFinding, []exchange{
			chat(long+at17, "hi", "Hello"), chat(long+at31, "hi", "Hello", q2, a2),
		}},
		"a clock, and a reply that the app rewrote": {clockFinding, []exchange{
			chat(at17, q1, a1), chat(at31, q1, other, q2, a2),
		}},
		"a clock, and a reminder that is removed": {clockFinding, []exchange{
			chat(at17, q1, a1, q2+" Remember!", a2), chat(at31, q1, a1, q2, a2, q3, a3),
		}},
		"a side call, beside which the conversation goes on": {"", []exchange{
			chat(system, q1, a1), chat("You write titles.", q1, a1, "Name it.", "Tides"), chat(system, q1, a1, q2, a2),
		}},
		"a side call at the end, with a short prompt of its own": {"", []exchange{
			chat(long, q1, a1), chat("You write titles.", q1, a1, "Name it.", "Tides"),
		}},
		"a clock, and then a retry": {clockFinding, []exchange{
			chat(at17, q1, a1), chat(at31, q1, a1, q2, ""), chat(at31, q1, a1, q2, a2), chat(at31, q1, a1, q3, a3),
		}},
		"another system prompt": {`2<1 system prompt differs at "Write in French"`, []exchange{
			chat(system, q1, a1), chat("Write in French.", q1, a1, q2, a2),
		}},
		"a clock in a message": {`2<1 message 2 differs at "9:59"; 3<2 message 2 differs at "10:00"`, []exchange{
			chat(system, "At 9:58: "+q1, a1), chat(system, "At 9:59: "+q1, a1, q2, a2),
			chat(system, "At 10:00: "+q1, a1, q2, a2, q3, a3),
		}},
		"an early message, where every reply is the same": {`4<3 message 4 differs at "[cleared]"`, []exchange{
			chat(system, q1, a1), chat(system, q1, a1, q2, a1), chat(system, q1, a1, q2, a1, q3, a1),
			chat(system, q1, a1, "[cleared]", a1, q3, a1, q4, a1),
		}},
		"a sliding window": {"2<1 oldest messages were dropped; 3<2 oldest messages were dropped", []exchange{
			chat(system, q1, a1, q2, a2), chat(system, q2, a2, q3, a3), chat(system, q3, a3, q4, a4),
		}},
		"a summary": {"2<1 oldest messages were dropped", []exchange{
			chat(system, q1, a1, q2, a2, q3, a3), chat(system, "We spoke of tides.", a2, q3, a3, q4, a4),
		}},
		"one of two interleaved": {`4<2 system prompt differs at "12:04:31"`, []exchange{
			chat(at17, q1, a1), chat(at17, q1, other), chat(at17, q1, a1, q2, a2), chat(at31, q1, other, q3, a3),
		}},

		"appending":        {"", []exchange{chat(system, q1, a1), chat(system, q1, a1, q2, a2).with(`"seed":1`)}},
		"a regeneration":   {"", []exchange{chat(at17, q1, a1, q2, a2), chat(at31, q1, a1, q2, a3)}},
		"an edited turn":   {"", []exchange{chat(system, q1, a1, q2, a2), chat(system, q1, a1, q3, a3)}},
		"a first reminder": {"", []exchange{chat(system, "Remember! "+q1, a1), chat(system, q1, a1, q2, a2)}},
		"a later reminder": {"", []exchange{chat(system, q1, a1, q2+long, a2), chat(system, q1, a1, q2, a2, q3, a3)}},
		"a late message": {"", []exchange{
			chat(system, long, a1, q2, a2, q3, a3), chat(system, long, a1, "[cleared]", a2, q3, a3, q4, a4),
		}},
		"unrelated":      {"", []exchange{chat(at17, q1, a1), chat(at31, q2, a2, q3, a3)}},
		"the same reply": {"", []exchange{chat(system, q1, a1), chat(system, q2, a1, q3, a3)}},
		"the same hi":    {"", []exchange{chat(at17, "hi", "Hello"), chat(at31, "hi", "Hey", q1, a1)}},
		"a stock reply":  {"", []exchange{chat(system, "hi", other), chat("Bake.", "hi", other, q1, a1)}},
		"the same ending": {"", []exchange{
			chat(system, q1, "OK", "go on", "OK"), chat(system, q2, "OK", "go on", "OK", q3, a3),
		}},
		"the same examples": {"", []exchange{
			chat(system, q1, "yes", q2, "no", q3, "yes"), chat(system, q1, "yes", q4, "no", a1, "yes", a2, "no"),
		}},
		"interleaved, each with its id": {"", []exchange{
			chat("Session 1.", q1, a1), chat("Session 2.", q1, a1),
			chat("Session 1.", q1, a1, q2, a2), chat("Session 2.", q1, a1, q2, a2),
		}},
		"another model": {"", []exchange{chat(at17, q1, a1), chat(at31, q1, a1, q2, a2).with(`"model":"n"`)}},
		"no bodies":     {"", []exchange{{}, {body: "{"}, {body: "[1]"}, {body: `{"messages":[null,{}]}`}}},
	} {
		if got := verdicts(c.exchanges...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestChangesOfTools(t *testing.T) {
	const (
		tide = `{"name":"tide","parameters":{"type":"object","title":"T"}}`
		wind = `{"name":"wind"}`
	)
	for tools, want := range map[string]string{
		wind + "," + tide:                       "2<1 tools are in another order",
		tide:                                    `2<1 tools have one fewer, "wind"`,
		wind:                                    `2<1 tools have one fewer, "tide"`,
		tide + `,{"name":"rain"},` + wind:       `2<1 tools have one more, "rain"`,
		tide + `,{"name":"wind","strict":true}`: `2<1 tools differ in "wind"`,

		`{"name":"tide","parameters":{"title":"T","type":"object"}},` + wind:         `2<1 tools differ in "tide"`,
		`{"parameters": { "type":"object", "title":"\u0054"},"name":"tide"},` + wind: "",
		tide + `,{"name":"wind","cache_control":{"type":"ephemeral"}}`:               "",
		tide + "," + wind + `,{"cachePoint":{"type":"default"}}`:                     "",
	} {
		got := verdicts(chat(system, q1, a1).with(`"tools":[`+tide+","+wind+"]"),
			chat(system, q1, a1, q2, a2).with(`"tools":[`+tools+"]"))
		if got != want {
			t.Errorf("%s: got %q, want %q", tools, got, want)
		}
	}
}

// Each later body writes the earlier one's messages in another way, and adds to them.
func TestEveryDialectIsMatchedHoweverItIsWritten(t *testing.T) {
	const marker = `"cache_control":{"type":"ephemeral"}`
	for name, bodies := range map[string][2]string{
		"openai-chat": {
			`{"messages":[{"role":"system","content":"$S"},{"role":"user","content":"$Q"},
			{"role":"assistant","content":"é","reasoning_content":"Hm.","tool_calls":[
				{"id":"c1","type":"function","function":{"name":"f","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"c1","content":[{"type":"text","text":"6 m",` + marker + `}]}$M]}`,
			`{"messages":[{"content":[{"type":"text","text":"$S"}],"role":"system"},{"content":"$Q","role":"user"},
			{"tool_calls":[{"function":{"arguments":"{}","name":"f"},"type":"function","id":"c1"}],"refusal":null,
				"content":[{"text":"\u00e9","type":"text"}],"role":"assistant"},
			{"role":"tool","tool_call_id":"c1","content":"6 m"}$M,{"role":"assistant","content":"$A"},"more"]}`,
		},
		"openai-responses": {
			`{"instructions":"$S","input":"$Q"}`,
			`{"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"$Q"}]},
			{"type":"reasoning","id":"r"},{"type":"function_call","call_id":"$C","name":"f","arguments":"{}"},
			{"type":"function_call_output","call_id":"$C","output":"6 m"}],"instructions":"$S"}`,
		},
		"a stored response": {
			`{"instructions":"$S","input":[{"role":"developer","content":"Hm."},{"role":"user","content":"$Q"}]}`,
			`{"instructions":"$S","previous_response_id":"resp_1","input":"more"}`,
		},
		"anthropic": {
			`{"system":[{"type":"text","text":"$S",` + marker + `}],"messages":[{"role":"user","content":"$Q"},
			{"role":"assistant","content":[{"type":"thinking","thinking":"Hm."},
				{"type":"tool_use","id":"t","name":"f","input":{"a":1,"b":2}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"6 m",` + marker + `}]}$M]}`,
			`{"system":"$S","messages":[{"role":"user","content":[{"type":"text","text":"$Q",` + marker + `}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"f","input":{"b":2,"a":1}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"t",
				"content":[{"type":"text","text":"6 m"}]}]}
			$M,{"role":"assistant","content":"$A"},{"role":"user","content":"more"}]}`,
		},
		"gemini": {
			`{"systemInstruction":{"parts":[{"text":"$S"}]},"contents":[{"parts":[{"text":"$Q"}]}]}`,
			`{"contents":[{"role":"user","parts":[{"text":"$Q"}]},
			{"role":"model","parts":[{"functionCall":{"name":"f","args":{}},"thoughtSignature":"s"}]},
			{"role":"user","parts":[{"functionResponse":{"name":"f","response":{}}}]}],
			"system_instruction":{"role":"user","parts":[{"text":"$S"}]}}`,
		},
		"bedrock": {
			`{"system":[{"text":"$S"},{"cachePoint":{"type":"default"}}],
			"messages":[{"role":"user","content":[{"text":"$Q"},{"cachePoint":{"type":"default"}}]}$M]}`,
			`{"system":[{"text":"$S"}],"messages":[{"role":"user","content":[{"text":"$Q"}]}$M,
			{"role":"assistant","content":[{"text":"$A"}]},{"role":"user","content":[{"text":"more"}]}]}`,
		},
		"ollama": {
			`{"messages":[{"role":"system","content":"$S"},{"role":"user","content":"$Q"},
			{"role":"assistant","content":"","thinking":"Hm.","tool_calls":[{"function":{"name":"f"}}]}$M]}`,
			`{"messages":[{"role":"system","content":"$S"},{"role":"user","content":"$Q","images":[]},
			{"role":"assistant","tool_calls":[{"function":{"name":"f"}}]}$M,
			{"role":"assistant","content":"$A"},"more"]}`,
		},
		"cohere": {
			`{"preamble":"$S","message":"$Q"}`,
			`{"message":"more","preamble":"$S",
			"chat_history":[{"role":"USER","message":"$Q"},{"role":"CHATBOT","message":"$A"}]}`,
		},
	} {
		const callID = "call_0123456789"
		fill := func(body, system string) exchange {
			const turns = `,{"role":"user","content":"Go on."},{"role":"assistant","content":"No."},"Do."`
			body = strings.NewReplacer("$S", system, "$Q", q1, "$A", a1, "$C", callID, "$M", turns).Replace(body)
			return exchange{body, Reply{ID: "resp_1", Text: a1, CallID: callID, CallName: "f", CallArguments: "{}"}}
		}
		if before, after, differ := Compare(fill(bodies[0], at17).body, fill(bodies[1], at17).body); differ {
			t.Errorf("%s: %v is taken to differ from %v", name, after, before)
		}
		if got := verdicts(fill(bodies[0], at17), fill(bodies[1], at31)); got != clockFinding {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestADifferenceIsQuotedInWholeWordsAndWithoutKeys(t *testing.T) {
	for _, c := range [][3]string{
		{"On 2026-01-01T12:04:17Z, go.", "On 2026-01-01T12:04:31Z, go.", "On [2026-01-01T12:04:31Z], go."},
		{"(id 3f2a-77) go", "(id 3f9b-77) go", "(id [3f9b-77]) go"},
		{"It is café time", "It is cafè time", "It is [cafè] time"},
		{"现在是上午九点", "现在是下午九点", "现在是[下]午九点"},
		{"Be very brief", "Be brief", "Be []brief"},
		{"At 1:00 you are in room 7", "At 2:00 you are in room 8", "At [2:00] you are in room 8"},
		{"Be brief", "Be briefer", "Be [briefer]"},
		{"Use sk-4fQz81LmXw now", "Use sk-9kHs27RtYu now", "Use [*************] now"},
		{"Authorization: Bearer abc12345", "Authorization: Bearer abc12346", "Authorization: Bearer [********]"},
		{`{"password":"hunter22"} 1`, `{"password":"hunter22"} 2`, `{"password":"********"} [2]`},
		{"db://ann:hunter2@host 1", "db://ann:hunter2@host 2", "db://ann:*******@host [2]"},
		{
			strings.Repeat("lead ", 20) + "a" + strings.Repeat(" tail", 20),
			strings.Repeat("lead ", 20) + "b" + strings.Repeat(" tail", 20),
			"…" + strings.Repeat("lead ", 12) + "[b]" + strings.Repeat(" tail", 12) + "…",
		},
	} {
		_, e, _ := Compare(chat(c[0], q1, a1).body, chat(c[1], q1, a1).body)
		if got := e.Lead + "[" + e.Changed + "]" + e.Trail; got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func FuzzAnyTwoBodiesCanBeCompared(f *testing.F) {
	f.Add(chat(at17, q1, a1).body, chat(at31, q1, a1, q2, a2).body)
	f.Add("{\"system\":\"\x80\x80a\",\"prompt\":\"a\"}", "{\"system\":\"\x80\x81\",\"prompt\":[\"a\",\"b\"]}")
	f.Fuzz(func(_ *testing.T, earlier, later string) {
		verdicts(exchange{body: earlier}, exchange{body: later})
		verdicts(chat(earlier, q1, a1), chat(later, q1, a1, q2, a2))
		before, after, _ := Compare(earlier, later)
		change := Change{Kind: SystemEdited}
		change.Describe(before, after)
		change.Locate(before, after)
	})
}

func BenchmarkFingerprintOf4MB(b *testing.B) {
	texts := make([]string, 400)
	for i := range texts {
		texts[i] = strings.Repeat("A line of a \"file\".\n", 450)
	}
	body := chat(system, texts...).body
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		New(body, "m", Reply{})
	}
}

func BenchmarkMatch10000(b *testing.B) {
	var requests []*Fingerprint
	for conversation := range 200 {
		var texts []string
		for turn := range 50 {
			texts = append(texts, fmt.Sprint(q1, conversation, turn), a1)
			e := chat(fmt.Sprint(system, turn), texts...)
			requests = append(requests, New(e.body, "m", e.reply))
		}
	}
	for b.Loop() {
		Match(requests)
	}
}
