package document_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
)

const (
	askedBody = `{"model":"m","stream":true}`
	chatPath  = "/v1/chat/completions"
	savedKey  = "sk-a8Zq31xk0PwmN7"
)

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inBrotli(text string) string {
	var packed bytes.Buffer
	writer := brotli.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func withBody(body any) string {
	return toJSON(object{
		"request": object{
			"method": "POST", "url": chatPath, "body": askedBody, "headers": object{"api-key": savedKey},
		},
		"response": object{"statusCode": 200, "headers": object{"Content-Encoding": "gzip"}, "body": body},
	})
}

func shapes() map[string]string {
	quoted, packed := strconv.Quote(threeWords), gzipped(threeWords)
	var events, timedChunks []any
	for _, event := range chatEvents(3) {
		events = append(events, json.RawMessage(event))
		timedChunks = append(timedChunks, object{"delay": 5, "data": "data: " + event + "\n\n"})
	}
	return map[string]string{
		"parallel lists": "requests:\n- body: !!binary " + inBase64(askedBody) + "\n  headers: {api-key: [" + savedKey +
			"]}\n  method: POST\n  uri: " + chatPath + "\nresponses:\n- body:\n    string: !!binary " +
			inBase64(inBrotli(threeWords)) +
			"\n  headers: {Content-Encoding: ['**REDACTED**']}\n  status: {code: 200}\n",
		"when and then": "when:\n  path: " + chatPath + "\n  header:\n  - {name: api-key, value: " + savedKey +
			"}\n  body: '" + askedBody + "'\nthen:\n  status: 200\n  body: " + quoted + "\n",
		"Python's objects": `- request: !!python/object:vcr.request.Request
    body: !!python/object/new:_io.BytesIO
      state: !!python/tuple [!!binary ` + inBase64(askedBody) + `, 0, null]
    headers:
      ? !!python/object/new:multidict._multidict.istr [Api-Key]
      : [` + savedKey + `]
    uri: ` + chatPath + `
  response:
    body: {string: ` + quoted + `}
    status: {code: !!python/object/apply:http.HTTPStatus [200]}
`,
		"one object for both": toJSON([]object{{
			"scope": "https://api.test", "method": "POST", "path": chatPath, "body": json.RawMessage(askedBody),
			"reqheaders": object{"api-key": savedKey}, "status": 200, "rawHeaders": []string{"Server", "x"},
			"response": []string{hex.EncodeToString(packed[:10]), hex.EncodeToString(packed[10:])},
		}}),
		"patterns": toJSON(object{"mappings": []object{{
			"request": object{
				"urlPath": chatPath, "headers": object{"api-key": object{"equalTo": savedKey}},
				"bodyPatterns": []object{{"equalToJson": askedBody}},
			},
			"response": object{"status": 200, "base64Body": inBase64(threeWords)},
		}}}),
		"decoded already":   withBody(threeWords),
		"marked as base64":  withBody("base64:" + inBase64(string(packed))),
		"chunks":            withBody([]string{threeWords[:30], threeWords[30:]}),
		"chunks in base64":  withBody([]string{inBase64(threeWords[:31]), inBase64(threeWords[31:])}),
		"chunks in objects": withBody(timedChunks),
		"lines":             withBody(strings.Split(strings.TrimSpace(threeWords), "\n\n")),
		"events":            withBody(events),
		"events as text":    withBody(append(chatEvents(3), "[DONE]")),
	}
}

func TestAnExchangeIsFoundByItsShape(t *testing.T) {
	for name, file := range shapes() {
		t.Run(name, func(t *testing.T) {
			r := report(t, file)
			if r.Answer != " word time hand" || r.Ending.Kind != "complete" || r.Ending.Status != 200 ||
				problems(r) != "" {
				t.Errorf("answer %q, ending %+v, problems %q", r.Answer, r.Ending, problems(r))
			}
			request := r.Trace.Header.Request
			if _, hasKey := request.Headers["api-key"]; !hasKey || strings.Contains(fmt.Sprint(request), savedKey) ||
				request.Body != askedBody || !strings.HasSuffix(request.URL, chatPath) {
				t.Errorf("request %+v", request)
			}
		})
	}
}

func TestAResponseNeedsNoRequest(t *testing.T) {
	quoted := strconv.Quote(threeWords)
	for _, file := range []string{
		toJSON(object{"status": 200, "headers": object{"a": "b"}, "body": threeWords}),
		toJSON(object{"fixture": object{"sse": threeWords}}),
		`{"name":"a","chunks":[` + strings.Join(chatEvents(3), ",") + `]}`,
		"status: 200\nbody: " + quoted + "\n",
	} {
		if r := report(t, file); r.Answer != " word time hand" || r.Ending.Kind != "complete" {
			t.Errorf("%.40q: answer %q, ending %+v", file, r.Answer, r.Ending)
		}
	}
	r := report(t, `{"status":429,"headers":{"a":"b"},"body":{"error":{"message":"slow down"}}}`)
	checkSays(t, r.Ending.Detail, "429", "slow down")
}

func TestEachOfSeveralDocumentsIsRead(t *testing.T) {
	one := shapes()["when and then"]
	reports(t, one+"---\n"+one, 2)
	line := strings.ReplaceAll(withBody(threeWords), "\n", "") + "\n"
	reports(t, line+line+line, 3)
	checkSays(t, remarks(reports(t, line+line+line[:len(line)-80], 2)[0]), "cut short", "first 2 requests")
}

func TestABodyKeepsItsServersClock(t *testing.T) {
	const line = `{"created_at":"2026-01-01T00:00:00.%dZ","response":" a","done":%t}` + "\n"
	body := fmt.Sprintf(line, 100, false) + fmt.Sprintf(line, 125, false) + fmt.Sprintf(line, 425, true)
	for _, file := range []string{withBody(body), har(call(body))} {
		if r := report(t, file); r.Clock != "server" || r.Gaps.Max != 300 || r.Metrics.TTFT.Known {
			t.Errorf("clock %s, gaps %+v, TTFT %+v", r.Clock, r.Gaps, r.Metrics.TTFT)
		}
	}
}

func TestADocumentWithNoExchangeIsRefusedAsThat(t *testing.T) {
	for _, file := range []string{
		"name: build\nsteps:\n  - run: make\n    wait: 0.25\n  - run: make test\n    wait: 0.5\n",
		toJSON(object{"name": "app", "scripts": object{"test": "jest"}}),
	} {
		checkRefused(t, file, "a YAML or JSON document that holds no HTTP exchange")
	}
}

func TestRepliesAndLogsThatAreValidYAMLOrJSONAreNoCassettes(t *testing.T) {
	e := chatEvents(3)
	const asked = `{"method":"POST","url":"/v1/chat/completions","body":{"model":"m"}}` + "\n"
	for _, file := range []string{
		threeWords,
		"id: 1\n" + threeWords,
		"[" + strings.Join(e, ",\n") + "]",
		"INFO: " + strings.Join(e, "\nINFO: "),
		"Response:\n  data: " + strings.Join(e, "\n  data: "),
		"Response:\n  first: " + e[0] + "\n  second: " + e[1] + "\n  third: " + e[2],
		"Request:\n  method: POST\n  url: /v1/chat/completions\nResponse:\n" + strings.Join(e, "\n"),
		"Request:\n  method: POST\n  url: /chat\nResponse:\n  status: 200\n  data: " + strings.Join(e, "\n  data: "),
		"Response:\n  Status: 200\n  Body: " + strings.Join(e, "\n"),
		asked + threeWords,
		asked + strings.Join(e, "\n"),
		`{"choices":[{"message":{"content":" word time hand"},"finish_reason":"stop"}],"body":` +
			strconv.Quote(threeWords) + "}",
	} {
		if r := report(t, file); r.Answer != " word time hand" || strings.Contains(remarks(r), "cassette") {
			t.Errorf("%.40q: answer %q, remarks %q", file, r.Answer, remarks(r))
		}
	}
	checkSays(t, report(t, toJSON(object{"error": object{"code": 429, "message": "slow down"}})).Ending.Detail, "slow")
}

func TestAPrintedObjectIsNoDamagedDocument(t *testing.T) {
	printed := "{\n  object: 'chat.completion.chunk',\n  choices: [ { index: 0, delta: [Object] } ]\n}\n"
	checkRefused(t, printed+printed, "Node has printed [Object]")
}
