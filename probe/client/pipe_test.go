package client

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// pipedAt pipes the first read at 10 ms, the second at 20 ms, and so on.
func pipedAt(data ...string) *probe.Report {
	var reads []probe.Read
	for i, text := range data {
		reads = append(reads, probe.Read{At: time.Duration(i+1) * 10 * time.Millisecond, Data: text})
	}
	var stream probe.Stream
	pipe(body.FromReads(reads), probe.Header{Started: time.Now()}, &stream, nil)
	return stream.Report()
}

func TestPipedEventsKeepTheTimesOfTheirReads(t *testing.T) {
	const meter = "\r100    118   0    103 100     15     71     10   00:01   00:01             83"
	r := pipedAt("> POST / HTTP/2\r\n> \r\n", "< HTTP/2 200 \r\n< \r\n", meter, word, meter+word[:20], meter, word[20:],
		strings.TrimSpace(word), meter+"\n", "* Connection #0 to host h left intact\n")
	if got := fmt.Sprint(r.Metrics.Headers.Value, r.Metrics.TTFT.Value, r.Event(1).At); got != "20 40 70ms" {
		t.Errorf("the headers, the first event and the second came at %s", got)
	}
	// The last brace could start a line of curl's, so it waits for the next read.
	r = pipedAt("> POST / HTTP/2\r\n> \r\n", `{"response":"a","done":false}`, "\n"+`{"response":"b","done":true}`, meter)
	if got := fmt.Sprint(r.Metrics.TTFT.Value, r.Gaps.Samples); got != "20 [10]" {
		t.Errorf("TTFT and the gaps are %s", got)
	}
}

func TestPipeReadsOneResponse(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n\r\n"
	r := pipedAt("HTTP/1.1 503 Busy\r\n\r\n", `{"error":"busy"}`, ok, word+done)
	if r.Ending.Status != 200 || r.Answer != " word" || !strings.Contains(fmt.Sprint(r.Remarks), "an error came") {
		t.Errorf("tried again: %+v, %q, %q", r.Ending, r.Answer, r.Remarks)
	}
	r = pipedAt(ok, word, ok, word+done)
	if r.Answer != " word" || r.Ending.Kind != probe.Truncated || !strings.Contains(r.Ending.Detail, "a second") {
		t.Errorf("two replies: %+v, %q", r.Ending, r.Answer)
	}
}

func TestPipeNamesTheLimitOnHeaders(t *testing.T) {
	for _, headers := range []string{strings.Repeat("a: b\r\n", 180_000), "a: " + strings.Repeat("b", 1<<20)} {
		r := pipedAt("HTTP/1.1 200 OK\r\n", headers, "\r\n", word)
		if !strings.Contains(r.Ending.Detail, "limit of 1 MiB") {
			t.Errorf("%+v", r.Ending)
		}
	}
}

func TestKeysIn(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"> GET /?alt=sse&k=a%2Fb HTTP/2\n> Host: h\n> X-Id: Bearer c\n> Cookie: d=e\n>\n",
			"map[cookie:d=e query-k:a/b x-id:Bearer c]"},
		{`curl 'h/?k=abc' -H 'Authorization: Token 0123456789'`, "map[authorization:Token 0123456789 query-k:abc]"},
		{"> Subject: slow replies\n", "map[]"},
	} {
		if got := fmt.Sprint(KeysIn(c.text)); got != c.want {
			t.Errorf("%q: %s", c.text, got)
		}
	}
}
