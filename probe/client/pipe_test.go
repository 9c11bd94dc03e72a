package client

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

// readsAt puts the first read at 10 ms, the second at 20 ms, and so on.
func readsAt(data []string) (reads []probe.Read) {
	for i, text := range data {
		reads = append(reads, probe.Read{At: time.Duration(i+1) * 10 * time.Millisecond, Data: text})
	}
	return reads
}

func pipedAt(data ...string) *probe.Report {
	var stream probe.Stream
	_ = feedPiped(body.FromReads(readsAt(data)), probe.Header{Started: time.Now()}, &stream, nil)
	return stream.Report()
}

func TestPipedEventsKeepTheTimesOfTheirReads(t *testing.T) {
	const meter = "\r100    118   0    103 100     15     71     10   00:01   00:01             83"
	const request = "> POST / HTTP/2\r\n> \r\n"
	r := pipedAt(request, "< HTTP/2 200 \r\n< \r\n", meter, word, meter+word[:20], meter, word[20:],
		strings.TrimSpace(word), meter+"\n", "* Connection #0 to host h left intact\n")
	if got := fmt.Sprint(r.Metrics.Headers.Value, r.Metrics.TTFT.Value, r.Event(1).At); got != "20 40 70ms" {
		t.Errorf("the headers, the first event and the second came at %s", got)
	}
	// The last brace could start a line of curl's, so it waits for the next read.
	r = pipedAt(request, `{"response":"a","done":false}`, "\n"+`{"response":"b","done":true}`, meter)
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

func TestOnlyASecondResponseIsAnError(t *testing.T) {
	const reply = "HTTP/1.1 200 OK\r\n\r\n" + word
	for input, want := range map[string]error{
		reply:                                nil,
		reply + "curl: (18) closed\n":        nil,
		"HTTP/1.1 307 Moved\r\n\r\n" + reply: nil,
		reply + reply:                        ErrSecondResponse,
	} {
		var stream probe.Stream
		err := ReadPipe(t.Context(), strings.NewReader(input), probe.Header{Started: time.Now()}, &stream, nil)
		if !errors.Is(err, want) {
			t.Errorf("%q: %v, want %v", input, err, want)
		}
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

func pipedFrom(t *testing.T, input io.Reader) *probe.Report {
	var stream probe.Stream
	Pipe(t.Context(), input, probe.Header{Started: time.Now()}, &stream, nil)
	return stream.Report()
}

func TestPipeUndoesWhatTheShellDid(t *testing.T) {
	const (
		heading = "  % Total    % Received % Xferd\n"
		meter   = "\r100   944    0   868  100    76   1709    149 --:--:--  0:00:01 --:--:--  1858"
		key     = "> Authorization: Bearer sk-secret\r\n"
	)
	line := strings.TrimSuffix(word, "\n")
	for _, c := range []struct {
		name  string
		reads []string
		want  string
	}{
		{"grep took the blank lines", []string{line, line, "data: [DONE]\n"}, " word word: "},
		{"curl's meter", []string{heading, meter, word, meter + word + done, meter + "\n"}, " word word: "},
		{"a key, repeated", []string{key, `{"error":"bad sk-secret"}` + "\n"}, ": bad *********"},
	} {
		var readers []io.Reader
		for _, read := range c.reads {
			readers = append(readers, strings.NewReader(read))
		}
		r := pipedFrom(t, io.MultiReader(readers...))
		readsWereMerged := r.Counts.Events == 3 && r.Event(1).IsSameRead
		if r.Answer+": "+r.Ending.Detail != c.want || r.Counts.Events > 3 || readsWereMerged {
			t.Errorf("%s: %q, %+v, %+v", c.name, r.Answer, r.Ending, r.Counts)
		}
	}
}

func TestPipeKeepsOnlyTheBody(t *testing.T) {
	const (
		head     = "HTTP/2 200 \r\ntransfer-encoding: chunked\r\nset-cookie: secret\r\n\r\n"
		tunnel   = "HTTP/1.1 200 Connection established\r\n\r\n"
		redirect = "HTTP/1.1 307 Moved\r\n\r\n"
		request  = "*   Trying…\n> POST / HTTP/1.1\r\n> Authorization: secret\r\n>\r\n} [2 bytes data]\n"
	)
	for name, before := range map[string]string{
		"curl":                      "",
		"curl -i":                   head,
		"curl -iL, through a proxy": tunnel + redirect + head,
		"curl -v":                   request + "< set-cookie: secret\r\n{ [5 bytes data]\n",
	} {
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader} {
			r, kept := pipedFrom(t, cut(strings.NewReader(before+word+done))), ""
			for _, read := range r.Trace.Reads {
				kept += read.Data
			}
			showsCookie := strings.Contains(fmt.Sprint(r.Trace.Response), "secret")
			if kept != word+done || r.Ending.Kind != probe.Complete || !r.Metrics.TTFT.Estimated || showsCookie {
				t.Errorf("%s: %q, %+v, %+v", name, kept, r.Ending, r.Trace.Response)
			}
		}
	}
}
