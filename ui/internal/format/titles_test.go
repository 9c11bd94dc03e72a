package format

import (
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

func TestSidesAreTitledByWhatSetsThemApart(t *testing.T) {
	const long = "incident-2026-01-05-gateway-"
	sent := func(r probe.Request) probe.Trace { return probe.Trace{Header: probe.Header{Request: r}} }
	to := func(url string) probe.Trace { return sent(probe.Request{URL: url}) }
	model := func(name string) probe.Trace { return sent(probe.Request{Model: name}) }
	body := func(json string) probe.Trace { return sent(probe.Request{Body: json}) }
	header := func(name, value string) probe.Trace {
		return sent(probe.Request{Headers: map[string]string{name: value}})
	}
	note := func(text string) probe.Trace { return probe.Trace{Header: probe.Header{Note: text}} }
	var none probe.Trace
	nginx := probe.Trace{Response: &probe.Response{Status: 200, Headers: map[string]string{"server": "nginx"}}}
	longNames := [2]string{long + "direct.jsonl", long + "proxied.jsonl"}
	for want, c := range map[string]struct {
		names [2]string
		a, b  probe.Trace
	}{
		"smooth|bursty · via nginx":        {[2]string{"smooth", "bursty"}, none, nginx},
		"…direct.jsonl|via nginx":          {longNames, none, nginx},
		"…direct.jsonl|…proxied.jsonl":     {longNames, body(`{"max_tokens":5}`), none},
		"first · a.jsonl|second · a.jsonl": {[2]string{"a.jsonl", "a.jsonl"}, none, none},
		"small|big␛":                       {longNames, model("small"), model("big\x1b")},
		"a:1|b:2": {
			[2]string{"a:1/v1", "b:2/v1"}, to("http://u:key@a:1/v1"), to("http://b:2/v1?k=key"),
		},
		"/v1/chat|/v1/completions": {longNames, to("http://a/v1/chat"), to("http://a/v1/completions")},
		"a.jsonl|b:2":              {[2]string{"a.jsonl", "b:2/v1"}, none, to("http://b:2/v1")},
		"“before”|“after”":         {longNames, note("before"), note("after")},
		"no X-Key|with X-Key":      {longNames, none, header("x-key", "a-secret")},
		"uncompressed|as a browser": {
			longNames, header("accept-encoding", "identity"), header("accept-encoding", client.BrowserEncodings),
		},
		"reasoning on|reasoning off": {
			[2]string{"reasoning on", "reasoning off"}, body(`{"reasoning_effort":"high"}`), body(`{"think":false}`),
		},
		"reasoning default|reasoning off": {
			longNames, body(`{}`), body(`{"generationConfig":{"thinkingConfig":{"thinkingBudget":0}}}`),
		},
		"effort low|effort high": {
			longNames, body(`{"reasoning":{"effort":"low"}}`), body(`{"reasoning_effort":"high"}`),
		},
		"max 5 tokens · temperature 0.2|no token limit · temperature default": {
			longNames, body(`{"options":{"num_predict":5,"temperature":0.2}}`), body(`{}`),
		},
		"…1.jsonl|…2.jsonl": {
			[2]string{strings.Repeat("é", 30) + "1.jsonl", strings.Repeat("é", 30) + "2.jsonl"}, none, none,
		},
	} {
		titles := SideTitles(c.names, probe.Inspect(c.a).Report(), probe.Inspect(c.b).Report())
		if got := titles[0] + "|" + titles[1]; got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}
