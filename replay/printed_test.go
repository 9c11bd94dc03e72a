package replay

import (
	"fmt"
	"strings"
	"testing"
)

// texts are those of the sample reply.
var texts = []string{"Tide", " café", " 1.5"}

// textLines writes a line for each of the sample's texts. <T> stands for its time of day and <X> for the text.
func textLines(format string) (log string) {
	for i, text := range texts {
		log += strings.NewReplacer("<T>", timesOfDay[i], "<X>", text).Replace(format) + "\n"
	}
	return log
}

// An SDK hides the end of the body, so without a finish reason the ending is unknown.
const openReply = "Tide café 1.5 [20 30] unknown"

// printedLogs returns the sample reply as programs print it, with no finish reason.
func printedLogs() map[string]string {
	const (
		chunk       = "ChatCompletionChunk(id='c', choices=[Choice(delta=ChoiceDelta(content='<X>'), index=0)])"
		nodeChunk   = "{\n  id: 'c',\n  choices: [\n    { index: 0, delta: { content: '<X>' } }\n  ]\n}"
		langChain   = "content='<X>' additional_kwargs={} response_metadata={} id='run-1'"
		langChainJS = "AIMessageChunk {\n  \"content\": \"<X>\",\n  \"additional_kwargs\": {},\n  a: undefined\n}"
		inEvent     = "{'chunk': Chunk(content='<X>', additional_kwargs={})}"
		anthropic   = "Event(delta=TextDelta(text='<X>', type='text_delta'), type='content_block_delta')"
		gemini      = "GenerateContentResponse(\n  candidates=[\n    Candidate(\n      content=Content(\n" +
			"        parts=[Part(text=\"\"\"<X>\"\"\"),],\n      )\n    ),\n  ],\n  sdk_http_response=<dict len=9>\n)"
	)
	return map[string]string{
		"a Python repr":       textLines("<T> " + chunk),
		"after other words":   textLines("2026-01-05 <T> DEBUG Context(user=7) got: " + chunk + " in 3 ms"),
		"a Python dict":       textLines(`<T> {'choices': [{'delta': {'content': "<X>"}, 'finish_reason': None}]}`),
		"pprint":              textLines("<T> {'choices': [{'delta': {'content': '<X>'},\n    'index': 0}]}"),
		"Node":                textLines("<T> " + nodeChunk),
		"Node through ts":     textLines("<T> " + strings.ReplaceAll(nodeChunk, "\n", "\n<T> ")),
		"a list of choices":   textLines("<T> [Choice(delta=ChoiceDelta(content='<X>'), index=0)]"),
		"a choice in JSON":    textLines(`<T> choice {"delta":{"content":"<X>"}}`),
		"a delta":             textLines("<T> ChoiceDelta(content='<X>', role=None)"),
		"Node's delta":        "09:15:02.300 { role: 'assistant' }\n" + textLines("<T> { content: '<X>' }"),
		"Anthropic's event":   textLines("<T> " + anthropic),
		"Anthropic's delta":   textLines("[<T>] content_block_delta { type: 'text_delta', text: '<X>' }"),
		"Ollama's SDK":        textLines("<T> model='m' done=False message=Message(role='assistant', content='<X>')"),
		"Google's SDK":        textLines("<T> " + gemini),
		"Google's print":      textLines("<T> candidates=[Candidate(\n  content=C(parts=[Part(text='<X>')])\n)] a=1"),
		"boto3":               textLines(`<T> {'chunk': {'bytes': b'{"choices":[{"text":"<X>"}]}'}}`),
		"the time after":      textLines("ChoiceDelta(content='<X>') <T>"),
		"the time in a field": textLines("{ time: '<T>', token: '<X>' }"),
		"LangChain's chain": textLines("<T> {'event': 'on_chat_model_stream', 'data': " + inEvent + "}\n" +
			"<T> {'event': 'on_chain_stream', 'data': " + inEvent + "}"),
		"LangChain":           textLines("<T> " + langChain),
		"LangChain's blocks":  textLines("<T> content=[{'text': '<X>', 'type': 'text'}] response_metadata={}"),
		"LangChain.js":        textLines("<T> " + langChainJS),
		"LangGraph's pair":    textLines("<T> (AIMessageChunk(content='<X>', additional_kwargs={}), {'node': 'a'})"),
		"LangChain's events":  textLines("<T> {'data': " + inEvent + "}"),
		"a chunk and a delta": textLines("<T> " + chunk + "\n<T> ChoiceDelta(content='<X>')"),
		"after the prompt":    "{'role': 'user', 'content': 'Hi'}\n" + textLines("<T> {'content': '<X>'}"),
	}
}

func TestPrintedObjectsGiveTheSameReply(t *testing.T) {
	cases := map[string]fileCase{}
	for name, log := range printedLogs() {
		cases[name] = fileCase{content: log, want: openReply}
	}
	checkCases(t, cases)
}

func TestEventsInsideOtherLines(t *testing.T) {
	const cut = "Tide café 1.5 [20 30] truncated"
	event := `{"choices":[{"delta":{"content":"<X>"}}]}`
	glued := func(field string) string {
		return "0.40 " + field + events[0] + field + events[1] + "\n0.45 " + field + events[2]
	}
	checkCases(t, map[string]fileCase{
		"glued":            {glued(""), "Tide café 1.5 [0 50] complete", ""},
		"glued with data:": {glued("data: "), "Tide café 1.5 [0 50] complete", ""},
		"glued in bytes":   {"b'" + events[0] + events[1] + "'\nb'" + events[2] + "'", untimedReply, ""},
		"in a list":        {"[" + strings.Join(events, ", ") + "]", untimedReply, ""},
		"in a record":      {textLines(`{"level":"debug","time":"<T>","msg":"got","chunk":` + event + `}`), cut, ""},
		"beside a time":    {textLines(`{"t":"<T>","event":` + event + `}`), cut, ""},
		"beside others":    {textLines(`<T> {"req":7} ` + event + ` {"took":1}`), cut, ""},
		"among others":     {textLines(`<T> cache {"text":"hit"}` + "\n<T> got " + event), cut, "skipped 3 lines"},
		"quoted by Go":     {textLines(fmt.Sprintf("<T> %q", "data: "+event+"\n\n")), cut, ""},
	})
}

func TestWhatAPrintedLogLoses(t *testing.T) {
	const role, untimed = "{ role: 'assistant' }\n", "Tide café 1.5 [] unknown"
	deltas := textLines("{ content: '<X>' }")
	chunks := textLines("Chunk(choices=[Choice(delta=Delta(content='<X>'))])")
	checkCases(t, map[string]fileCase{
		"a clipped line": {strings.Replace(chunks, "fé'))])", "…", 1), "Tide 1.5 [] unknown", "1 event clipped"},
		"a part left out": {
			content: chunks + "{ choices: [ { delta: [Object] } ] }",
			want:    untimed,
			remark:  "1 event with [Object] in place of a part, the first at line 4",
		},
		"dots typed into JSON": {
			content: `{"response":"a","done":false}` + "\n" + `{ "response": " b", "done": false, "extra": {...} }`,
			want:    "a b [] truncated",
		},
		"dots typed into SSE": {strings.Replace(bareBody, `"delta"`, `"extra":{...},"delta"`, 1), untimedReply, ""},
		"dots in place of text": {
			content: strings.Repeat(`data: {"choices":[{"delta":{...}}]}`+"\n", 2),
			want:    "f: the text is not in the file",
		},
		"two replies of deltas": {role + deltas + role + deltas, untimed + " | " + untimed, ""},
	})
}

func TestCountsAndCallsInPrintedObjects(t *testing.T) {
	const (
		call = "ToolCall(index=0, id='c1', function=Function(arguments='', name='find'))\n" +
			`ToolCall(index=0, id=None, function=Function(arguments='{"a":1}', name=None))`
		langChain = `content='' response_metadata={} tool_call_chunks=[{'name': 'find', 'args': '', 'index': 0}]
content='' response_metadata={} tool_call_chunks=[{'name': None, 'args': '{"a":1}', 'id': None, 'index': 0}]
content='' response_metadata={'finish_reason': 'tool_calls'}
content='' response_metadata={} usage_metadata={'input_tokens': 9, 'output_tokens': 7}`
		gemini = `candidates=[Candidate(content=Content(` +
			`parts=[Part(function_call=Call(name='find', args={'a': 1}))]), ` +
			`finish_reason=<FinishReason.STOP: 'STOP'>)] usage_metadata=Usage(candidates_token_count=7)`
	)
	for log, want := range map[string]string{
		call:      `find {"a":1}  estimate`,
		langChain: `find {"a":1} tool_calls server`,
		gemini:    `find {"a":1} STOP server`,
	} {
		r := imported(t, log, Options{})
		if len(r.ToolCalls) != 1 {
			t.Fatalf("%d calls in %s", len(r.ToolCalls), log)
		}
		call, output := r.ToolCalls[0], r.Tokens.Output
		got := strings.Join([]string{call.Name, call.Arguments, r.Ending.Finish, output.Source}, " ")
		if got != want || !output.Estimated && output.Value != 7 {
			t.Errorf("%s, %v tokens, in %s", got, output.Value, log)
		}
	}
}
