package probe

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

func TestCredentialsReachNoSink(t *testing.T) {
	const key = "sk-live-0123456789"
	header := Header{Note: "with " + key, Request: Request{
		URL: "https://ann:hunter2-url@host/v1?alt=sse&key=hunter2-query&tenant=hunter2-tenant",
		Headers: map[string]string{
			"Authorization":   "Bearer " + key,
			"x-custom":        "hunter2-custom",
			"cookie":          "a=hunter2-a; b=hunter2-b",
			"accept-encoding": "gzip",
		},
		Body: `{"max_tokens":5,"tools":[{"authorization_token":"hunter2-body",` +
			`"server_url":"https://ann:hunter2-tool@host/?token=hunter2-link",` +
			`"headers":{"X-Tenant":"hunter2-header"}}],` +
			`"api_key":"hunter2-top","azure_ad_token":"hunter2-ad",` +
			`"eos_token":"<end>","url":"https://host/a.png?w=9"}`,
	}}
	response := Response{Status: 401, Headers: map[string]string{
		"set-cookie":                   "hunter2-cookie",
		"x-echo":                       key,
		"x-api-base":                   "https://ann:hunter2-base@host/v1",
		"x-ratelimit-remaining-tokens": "7",
	}}
	harmless := []string{"alt=sse", "gzip", `"max_tokens":5`, "remaining-tokens:7", "starts sk-l", "<end>", "a.png?w=9"}
	body := `{"error":"wrong key ` + key + `, or hunter2-query, hunter2-custom, hunter2-a, hunter2-b; starts sk-l"}`
	for cut := range len(body) {
		var got Collector
		reads := []Read{{At: 1, Data: body[:cut]}, {At: 2, Data: body[cut:]}}
		Trace{header, &response, reads, &End{Detail: key}}.Play(WithoutCredentials(&got))
		trace := got.Trace
		all := fmt.Sprint(trace.Header, *trace.Response, joinReads(trace.Reads), *trace.End)
		if containsAny(all, "hunter2", key, "ann") {
			t.Fatalf("cut at %d: %s", cut, all)
		}
		for _, kept := range harmless {
			if !strings.Contains(all, kept) {
				t.Fatalf("%q is lost: %s", kept, all)
			}
		}
		if len(trace.Reads) != 2 || len(trace.Reads[0].Data) != cut || trace.Reads[0].At != 1 {
			t.Fatalf("cut at %d: the reads changed: %+v", cut, trace.Reads)
		}
	}
}

func TestAPlaceholderKeyIsNotMaskedInTheReply(t *testing.T) {
	r := newReply().say(1, "ask ollama anything")
	r.Header.Request.Headers = map[string]string{"authorization": "Bearer ollama", "x-api-key": "anything"}
	var stream Stream
	r.Play(WithoutCredentials(&stream))
	if got := stream.Report().Answer; got != "ask ollama anything" {
		t.Errorf("answer = %q", got)
	}
}

func TestRedactionLeavesNoText(t *testing.T) {
	const (
		call   = `{"function":{"name":"PRIVATE","arguments":{"PRIVATE":"PRIVATE"}}}`
		choice = `{"stop_reason":"PRIVATE","delta":{"content":"PRIVATE","tool_calls":[` + call + `]},` +
			`"logprobs":{"content":[{"token":"PRIVATE","bytes":[80,82,73]}]},` +
			`"token_ids":[80,82,73],"message":{"content":"PRIVATE"}}`
		event = `{"id":"chatcmpl-1","PRIVATE":1,"novel":"PRIVATE","code":"PRIVATE","choices":[` + choice + `],` +
			`"usage":{"PRIVATE":1,"completion_tokens":4}}`
	)
	r := newReply().raw(1, ": PRIVATE\n\nPRIVATE\n").
		event(2, event).
		event(3, `{"choices":[{"delta":{"content":"PRIV`).
		event(4, `{"error":{"message":"PRIVATE is too long","code":"too_long"}}`)
	r.Header.Request = Request{Body: `{"prompt":"PRIVATE"}`, Headers: map[string]string{"x-user": "PRIVATE"}}
	r.Response.Headers = map[string]string{"x-request-id": "req-7", "x-novel": "PRIVATE"}
	r.done()
	trace := Inspect(r.Trace).Redacted()
	all := fmt.Sprint(trace.Header.Request, *trace.Response, joinReads(trace.Reads))
	if containsAny(all, "PRIV", "80,82") || !containsAll(all, "req-7", "chatcmpl-1", "too_long") {
		t.Error(all)
	}
}

func TestURLsLoseTheirParameters(t *testing.T) {
	r := newReply()
	r.Header.Request.URL = "https://host/v1?user=PRIVATE"
	r.Response = &Response{Status: 302, Headers: map[string]string{"location": "https://sso/login?state=PRIVATE"}}
	r.end(1, EOF)
	if got := Inspect(r.Trace).Redacted().Header.Request.URL; got != "https://host/v1" {
		t.Errorf("the redacted URL is %s", got)
	}
	r.Header.Request.URL = ""
	got := withoutKeys(r.Trace).Trace.Response.Headers["location"]
	if strings.Contains(got, "PRIVATE") || !strings.HasPrefix(got, "https://sso/login") {
		t.Errorf("the location is %s", got)
	}
}

func TestARedactedStreamsCountsAreKeptWithinItsText(t *testing.T) {
	r := newReply().say(1, "xxxx").say(2, "xxxx") // This is a quarter of the original text.
	r.Header.Redaction = &Redaction{Tokens: []int{99, -3}}
	r.Header.Redaction.Sizes[answerChannel], r.Header.Redaction.Estimates[answerChannel] = 32, 20
	report := r.done()
	first, second := report.Event(0), report.Event(1)
	if first.Tokens != 4 || first.Estimated || second.Tokens != 3 || !second.Estimated {
		t.Errorf("%+v, %+v", first, second)
	}
	figures{"estimate": {report.Tokens.Estimate, 5}}.check(t)
}

func TestCredentialsInTheValuesOfARequestsBody(t *testing.T) {
	const unchanged = ""
	for body, want := range map[string]string{
		`{"db_url":"postgres://ann:pw12@db/x"}`:        `{"db_url":"postgres://ann:****@db/x"}`,
		`{"a":"mongodb+srv://ann:p@ss@h1:1,h2:2/x"}`:   `{"a":"mongodb+srv://ann:****@h1:1,h2:2/x"}`,
		`{"prompt":"Try redis://:a/b#@cache now"}`:     `{"prompt":"Try redis://:****@cache now"}`,
		`{"a":"jdbc:mysql://db/x?password=a"}`:         `{"a":"jdbc:mysql://db/x?password=*"}`,
		`{"a":"git://Zq81vB7kLm2Xw9Pd4@host/r"}`:       `{"a":"git://*****************@host/r"}`,
		`{"cookie":"a=b","dbPwd":"c","pwd":"/home"}`:   `{"cookie":"REMOVED","dbPwd":"REMOVED","pwd":"REMOVED"}`,
		`{"server_url":"https://h/Zq81vB7kLm2Xw9Pd4"}`: `{"server_url":"https://h/*****************"}`,
		`{"input":[{"args":"sk-Zq81vB7kLm2Xw9"}]}`:     `{"input":[{"args":"*****************"}]}`,

		`{"prompt":"ssh://git@host:22/a@b or http://[::1]:80/@c or amqp://u:${PASSWORD}@h"}`: unchanged,
		`{"messages":[{"url":"https://cdn/0123456789abcdef0123.png"}]}`:                      unchanged,
	} {
		got := withoutKeys(Trace{Header: Header{Request: Request{Body: body}}}).Trace.Header.Request.Body
		if got != cmp.Or(want, body) {
			t.Errorf("%s became %s", body, got)
		}
	}
}

func TestAKeyInAURLsPathIsOverwritten(t *testing.T) {
	const unchanged = ""
	for path, want := range map[string]string{
		"/v1/Zq81vB7kLm2Xw9Pd4/chat/completions":  "/v1/*****************/chat/completions",
		"/users/sk-not-very-random/v1":            "/users/******************/v1",
		"/keys/0123456789abcdef":                  "/keys/****************",
		"/hooks/0123456789abcdef":                 "/hooks/****************",
		"/123e4567-e89b-12d3-a456-426614174000/a": "/************************************/a",

		"/v1beta/models/gemini-2.5-flash-preview-05-20:streamGenerateContent":          unchanged,
		"/model/anthropic.claude-3-5-sonnet-20241022-v2:0/invoke-with-response-stream": unchanged,
		"/v1/threads/thread_Zq81vB7kLm2Xw9Pd4/runs":                                    unchanged,
		"/meta-llama/Meta-Llama-3.1-70B-Instruct/llama3-70b-v20240806":                 unchanged,
	} {
		if got := SafeURL("https://host" + path); got != "https://host"+cmp.Or(want, path) {
			t.Errorf("%s became %s", path, got)
		}
	}
	r := newReply().say(1, "No route for /Zq81vB7kLm2Xw9Pd4/chat")
	r.Header.Request.URL = "https://host/Zq81vB7kLm2Xw9Pd4/chat"
	if r.done(); leaks(everything(withoutKeys(r.Trace))) {
		t.Error("the reply repeats the key")
	}
}
