package document_test

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const vcrpyRequest = `- request:
    body: '{"model":"m","stream":true}'
    headers:
      authorization:
      - Bearer sk-a8Zq31xk0PwmN7
    method: POST
    uri: https://api.test/v1/chat/completions
`

func vcrpyCall(body string) string {
	return vcrpyRequest + "  response:\n    body:\n      string: " + body + `
    headers:
      Content-Type:
      - text/event-stream
    status:
      code: 200
      message: OK
`
}

// foldedBody is threeWords as PyYAML writes it: a line end is an empty line, and a space may be a line end.
var foldedBody = "'" + strings.NewReplacer("\n\n", "\n\n\n        ", `" `, "\"\n        ").Replace(threeWords) + "'"

func cassettes() map[string]string {
	quoted, binary := strconv.Quote(threeWords), base64.StdEncoding.EncodeToString(gzipped(threeWords))
	return map[string]string{
		"folded":   "interactions:\n" + vcrpyCall(foldedBody) + "version: 1\n",
		"CRLF":     strings.ReplaceAll("# a comment\nversion: 1\ninteractions:\n"+vcrpyCall(foldedBody), "\n", "\r\n"),
		"CR":       strings.ReplaceAll("interactions:\n"+vcrpyCall(foldedBody), "\n", "\r"),
		"Python 2": "interactions:\n" + vcrpyCall("!!python/unicode "+quoted),
		"gzip":     "interactions:\n" + vcrpyCall("!!binary |\n        "+binary[:20]+"\n        "+binary[20:]),
		"httpx": "interactions:\n" + vcrpyRequest + "  response:\n    content: " + quoted +
			"\n    headers: {content-encoding: gzip}\n    status_code: 200\n",
		"go-vcr": `---
version: 2
interactions:
    - id: 0
      request: {url: "https://api.test/v1/chat/completions", method: POST, body: &asked '{"model":"m"}'}
      response:
        echo: *asked
        body: |+
            ` + strings.ReplaceAll(threeWords, "\n\nd", "\n\n            d") + `        code: 200
        duration: 727.24ms
`,
		"Ruby": "---\nhttp_interactions:\n" + strings.Replace(vcrpyCall(binary), " string:", " base64_string:", 1),
		"JSON": `{"version":1,"interactions":[{"request":{"method":"POST",` +
			`"body":"{\"model\":\"m\",\"x\":\"\ud83d\ude00\"}"},` +
			`"response":{"status":{"code":200},"body":{"string":` + quoted + `}}}]}`,
	}
}

func TestEachLayoutOfCassetteGivesTheWholeReply(t *testing.T) {
	for name, file := range cassettes() {
		t.Run(name, func(t *testing.T) {
			r := report(t, file)
			if r.Answer != " word time hand" || r.Ending.Kind != "complete" || r.Timed() || r.Request.Model != "m" {
				t.Errorf("answer %q, ending %+v, clock %s, request %+v", r.Answer, r.Ending, r.Clock, r.Request)
			}
			if kept := fmt.Sprint(r.Trace.Header); strings.Contains(kept, "a8Zq31xk0PwmN7") {
				t.Errorf("the key is in %s", kept)
			}
		})
	}
	checkSays(t, remarks(report(t, cassettes()["go-vcr"])), "The headers came after 727 ms")
}

func TestAReplyThatWasSavedAsYAMLIsACall(t *testing.T) {
	file := "interactions:\n" + vcrpyRequest + `  response:
    parsed_body: {object: chat.completion, choices: [{message: {content: Hi}, finish_reason: stop}]}
    status: {code: 200}
` + vcrpyCall(foldedBody)
	if all := reports(t, file, 2); all[0].Answer != "Hi" {
		t.Errorf("answer %q", all[0].Answer)
	}
}

func TestACutCassetteKeepsWhatIsWhole(t *testing.T) {
	two := "interactions:\n" + vcrpyCall(foldedBody) + vcrpyCall(foldedBody)
	checkSays(t, remarks(report(t, two[:strings.LastIndex(two, "hand")])), "cut or damaged", "first 1 request")

	block := cassettes()["go-vcr"]
	r := report(t, block[:strings.LastIndex(block, "data:")])
	if r.Answer != " word time" || r.Ending.Detail != "the recording is cut" {
		t.Errorf("answer %q, ending %+v", r.Answer, r.Ending)
	}
	inFirst, _, _ := strings.Cut(two, "hand")
	checkRefused(t, inFirst, "it is a cassette, but the file's YAML is cut or damaged")
}

func TestCassettesThatAreRefused(t *testing.T) {
	bomb := "interactions:\n- request:\n    a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	checkRefused(t, bomb, "the limit of 32 MiB once its aliases are expanded")
	checkRefused(t, "interactions:\n- request: &loop {body: *loop}\n", "no HTTP exchange")
	checkRefused(t, "interactions:\n"+vcrpyCall(strings.Repeat("x", 16<<20)), "larger than the limit of 16 MiB")
	checkRefused(t, "interactions:\n- request: ["+strings.Repeat("1,", 2_000_000), "the limit of 2,000,000")
	checkRefused(t, strings.ReplaceAll(cassettes()["go-vcr"], "    ", "\t"), "damaged at line 4")
	checkRefused(t, "interactions: []\n", "no HTTP exchange")
	checkRefused(t, "interactions:\n"+vcrpyCall("''"), "has 1 stream, but was saved without the body")
	checkRefused(t, `[{"method":"POST","url":"/users","status":200,"response":[{"id":1},{"id":2}]}]`,
		"a cassette of 1 request, with no stream")

	packed := base64.StdEncoding.EncodeToString(gzipped(strings.Repeat("\n", 65<<20)))
	checkRefused(t, "interactions:\n"+strings.Repeat(vcrpyCall("!!binary "+packed), 2), "the limit of 128 MiB")
}

func TestACassetteMayStartWithAVeryLongRequest(t *testing.T) {
	long := strings.Replace(vcrpyCall(foldedBody), `"m"`, `"m","image":"`+strings.Repeat("x", 1<<20)+`"`, 1)
	inJSON := toJSON(object{"request": object{"body": strings.Repeat("x ", 1<<20), "method": "POST"},
		"response": object{"status": 200, "body": threeWords}})
	for _, file := range []string{"interactions:\n" + long, inJSON} {
		if r := report(t, file); r.Answer != " word time hand" {
			t.Errorf("answer %q", r.Answer)
		}
	}
}
