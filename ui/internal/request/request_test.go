package request

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
)

func readBody(body string) Request { return Read(probe.Header{Request: probe.Request{Body: body}}) }

// describe writes each part on a line: its kind, whichever of its number, role, name and type it has, and its fields.
func describe(r Request) (lines []string) {
	kinds := strings.Fields("url headers settings system tool message reasoning call result")
	for _, part := range r.Parts {
		line := fmt.Sprint(kinds[part.Kind], " ", part.Number, " ", part.Role, " ", part.Name, " ", part.Type)
		line = strings.Join(strings.Fields(strings.Replace(line, " 0 ", " ", 1)), " ")
		for _, field := range part.Fields {
			line += " | " + strings.Repeat(">", field.Depth) + strings.TrimPrefix(field.Name+"="+field.Text, "=")
		}
		lines = append(lines, line)
	}
	return lines
}

func checkParts(t *testing.T, r Request, want ...string) {
	t.Helper()
	if got := describe(r); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// picture is 3 KB that start like a PNG file.
var picture = base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + strings.Repeat("x", 3064)))

func TestEveryDialectIsReadIntoParts(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"openai-chat": {
			`{"messages":[{"role":"system","content":"Be brief."},
			{"role":"user","name":"ann","content":[{"type":"text","text":"Hi"},
				{"type":"image_url","image_url":{"url":"data:image/png;base64,` + picture + `"}}]},
			{"role":"assistant","content":null,"tool_calls":[
				{"id":"c1","type":"function","function":{"name":"tide","arguments":"{\"port\":\"Hull\"}"}}]},
			{"role":"tool","tool_call_id":"c1","content":"6 m"},{"role":"system","content":"Sum up."}],
			"tools":[{"type":"function","function":{"name":"tide","description":"Height.","strict":true}}],
			"model":"m"}`,
			[]string{
				"settings | model=m",
				"system 1 system | Be brief.",
				"tool tide | Height. | strict=true",
				"message 2 user | Hi | name=ann",
				"message 2 user image_url | image_url= | >url=data:image/png;base64,‹image/png, 3 KB›",
				`call 3 assistant tide | id=c1 | arguments={"port":"Hull"} | content=null`,
				"result 4 tool tide | 6 m | tool_call_id=c1",
				"message 5 system | Sum up.",
			},
		},
		"openai-completions": {
			`{"prompt":["Once",[1,2,3]],"suffix":"end"}`,
			[]string{"settings | suffix=end", "message 1 | Once", "message 2 | text=[1,2,3]"},
		},
		"openai-responses": {
			`{"instructions":"Be brief.","input":[
			{"type":"message","role":"user","content":[{"type":"input_text","text":"Hi"}]},
			{"type":"reasoning","id":"r1","summary":[]},
			{"type":"function_call","id":"f1","call_id":"c1","name":"tide","arguments":"{"},
			{"type":"function_call_output","call_id":"c1","output":"6 m"},{"type":"web_search_call","id":"w"}],
			"tools":[{"type":"web_search"}]}`,
			[]string{
				"system | Be brief.",
				"tool web_search",
				"message 1 user | Hi",
				"reasoning 2 | id=r1 | summary=[]",
				"call 3 tide | id=f1 | call_id=c1 | arguments={",
				"result 4 tide | 6 m | call_id=c1",
				"call 5 web_search_call | id=w",
			},
		},
		"anthropic": {
			`{"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],"messages":[
			{"role":"assistant","content":[{"type":"thinking","thinking":"Hm.","signature":"s"},
				{"type":"tool_use","id":"t1","name":"tide","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"no","is_error":true}]}]}`,
			[]string{
				`system | Be brief. | cache_control={"type":"ephemeral"}`,
				"reasoning 1 assistant | Hm. | signature=s",
				"call 1 assistant tide | id=t1 | input={}",
				"result 2 user tide | no | tool_use_id=t1 | is_error=true",
			},
		},
		"gemini": {
			`{"contents":[{"role":"model","parts":[{"text":"Hm.","thought":true},
				{"functionCall":{"name":"tide","args":{}},"thoughtSignature":"s"}]},
			{"role":"user","parts":[{"functionResponse":{"name":"tide","response":{"m":6}}}]}],
			"systemInstruction":{"parts":[{"text":"Be brief."}]},"toolConfig":{"mode":"ANY"},
			"tools":[{"functionDeclarations":[{"name":"tide"},{"name":"wind"}]},{"googleSearch":{}}]}`,
			[]string{
				`settings | toolConfig={"mode":"ANY"}`,
				"system | Be brief.",
				"tool tide", "tool wind", "tool | googleSearch={}",
				"reasoning 1 model | Hm. | thought=true",
				"call 1 model tide | args={} | thoughtSignature=s",
				`result 2 user tide | response={"m":6}`,
			},
		},
		"ollama": {
			`{"messages":[{"role":"user","content":"Hi","images":["` + picture + `"]},
			{"role":"assistant","content":"Wait.","tool_calls":[{"function":{"name":"tide","arguments":{}}}]},
			{"role":"tool","tool_name":"tide","content":"6 m"}],"tools":[]}`,
			[]string{
				"settings | tools=[]",
				"message 1 user | Hi | images= | >0=‹image/png, 3 KB›",
				"message 2 assistant | Wait.",
				"call 2 assistant tide | arguments={}",
				"result 3 tool tide | 6 m",
			},
		},
		"bedrock": {
			`{"system":[{"text":"Be brief."}],"messages":[
			{"role":"assistant","content":[{"toolUse":{"toolUseId":"t1","name":"tide","input":{}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"t1","content":[{"text":"6 m"}]}}]}],
			"toolConfig":{"tools":[{"toolSpec":{"name":"tide"}}],"toolChoice":{"any":{}}}}`,
			[]string{
				`settings | toolConfig.toolChoice={"any":{}}`,
				"system | Be brief.",
				"tool tide",
				"call 1 assistant tide | toolUseId=t1 | input={}",
				`result 2 user tide | toolUseId=t1 | content=[{"text":"6 m"}]`,
			},
		},
		"cohere": {
			`{"documents":["a"],"messages":[{"role":"assistant","tool_plan":"Ask.","tool_calls":[
			{"id":"c1","type":"function","function":{"name":"tide"}}]}]}`,
			[]string{`settings | documents=["a"]`, "call 1 assistant tide | id=c1 | tool_plan=Ask."},
		},
		"unknown shapes": {
			`{"n":"100","stop":" ","":null,"messages":[7,{"role":5,"type":"odd","content":["a"]}],"n":2,"prompt":3}`,
			[]string{
				`settings | n="100" | stop=" " | ""=null | n=2 | prompt=3`,
				"message 1 | text=[7," + `{"role":5,"type":"odd","content":["a"]}]`,
			},
		},
		"an unknown type with blocks": {
			`{"messages":[{"role":5,"type":"odd","content":["a"]}]}`,
			[]string{"message 1 odd | role=5", "message 1 | a"},
		},
		"a string":  {`"{\"api_key\":\"abc\"}"`, []string{"settings | api_key=REMOVED"}},
		"no object": {`[1,2]`, []string{"settings | body=[1,2]"}},
	} {
		t.Run(name, func(t *testing.T) { checkParts(t, readBody(c.body), c.want...) })
	}
}

func TestAPartKnowsItsPlaceInTheBody(t *testing.T) {
	part := readBody(`{"messages":[{"content":"a"},{"content":[{"text":"b"},{"text":"cd"}]}]}`).Parts[2]
	if part.Path != "messages.1.content.1" || part.Size != 13 {
		t.Errorf("got %s of %d bytes", part.Path, part.Size)
	}
}

func TestOnlyDataIsTakenForBase64(t *testing.T) {
	letters, path := strings.Repeat("ACGT", 100), "/srv/Models/"+strings.Repeat("v1/", 30)
	for text, want := range map[string]string{
		letters:                              letters,
		path:                                 path,
		"a = b":                              "a = b",
		"see " + picture + " and " + picture: "see ‹image/png, 3 KB› and ‹image/png, 3 KB›",
		strings.Repeat("aB3-", 75) + "aa==.": "‹base64, 226 B›.",
	} {
		if got := withoutBase64(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCredentialsThatARecordingKeptAreRemoved(t *testing.T) {
	const key = "sk-4fQz81LmXw"
	r := Read(probe.Header{Request: probe.Request{
		URL:     "https://ann:hunter2@example.test/v1?key=" + key,
		Headers: map[string]string{"Authorization": "Bearer " + key, "accept": "*/*"},
		Body:    `{"api_key":"another","prompt":"Is ` + key + ` valid?"}`,
	}})
	checkParts(t, r,
		"url | https://example.test/v1?key=REMOVED",
		"headers | accept=*/* | authorization=REMOVED",
		"settings | api_key=REMOVED",
		"message 1 | Is ************* valid?")
}

func TestAMissingBodyIsExplained(t *testing.T) {
	for want, header := range map[string]probe.Header{
		"not the request":   {},
		"is redacted":       {Redaction: &probe.Redaction{}},
		"is cut short":      {Request: probe.Request{Body: `{"api_key":"abc`}},
		"is not JSON":       {Request: probe.Request{Body: "api_key=abc"}},
		"nested too deeply": {Request: probe.Request{Body: strings.Repeat("[", 5000) + strings.Repeat("]", 5000)}},
		"of 5 MB was not":   {Request: probe.Request{Headers: map[string]string{"content-length": "5242880"}}},
		"body was not":      {Request: probe.Request{URL: "http://localhost"}},
	} {
		r := Read(header)
		if _, err := r.Curl(); err == nil || !strings.Contains(r.Missing, want) {
			t.Errorf("got %q and the error %v, want %q and an error", r.Missing, err, want)
		}
		if text := fmt.Sprint(r); strings.Contains(text, "abc") {
			t.Errorf("a key is left in %s", text)
		}
	}
}
