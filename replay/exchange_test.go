package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// curlExchange writes a trace of a request and a head, and then a read at each of timesOfDay.
func curlExchange(write rowWriter, request, head string, reads ...string) string {
	trace := curlDump(write, "09:15:02.000", "=> Send header", request) +
		curlDump(write, "09:15:02.100", "<= Recv header", head)
	for i, data := range reads {
		trace += curlDump(write, timesOfDay[i], "<= Recv data", data)
	}
	return trace
}

// withoutRequest is a trace from its response's head on.
func withoutRequest(trace string) string {
	const headTime = "09:15:02.100"
	_, rest, _ := strings.Cut(trace, headTime)
	return headTime + rest
}

func headWith(header string) string { return "HTTP/1.1 200 OK\r\n" + header + "\r\n\r\n" }

func TestCurlTraces(t *testing.T) {
	const (
		get      = "GET /v1/models HTTP/1.1\r\nHost: h\r\n\r\n"
		redirect = "HTTP/1.1 307 Temporary Redirect\r\nContent-Length: 0\r\n\r\n"
		lostBody = "f: the body is compressed or binary"
	)
	var (
		whole     = curlTrace(hexRow)
		reads     = strings.SplitAfter(bareBody, "\n\n")[:3]
		gzipHead  = headWith("Content-Encoding: gzip")
		awsHead   = headWith("Content-Type: application/vnd.amazon.eventstream")
		modelList = curlExchange(hexRow, get, headWith("Content-Length: 2"), "{}")
		tlsRecord = curlDump(hexRow, "09:15:02.410", "<= Recv SSL data", "\x17\x03\x03")
		noReply   = curlDump(hexRow, "09:15:01.000", "=> Send header", requestBytes) +
			curlDump(hexRow, "09:15:01.100", "<= Recv header", "junk\r\n")
	)
	exchange := func(request, head string) string { return curlExchange(hexRow, request, head, reads...) }
	gzipped := func(write rowWriter) string { return curlExchange(write, requestBytes, gzipHead, gzipOf(bareBody)) }
	withoutTimes := regexp.MustCompile(`(?m)^09:\S+ `).ReplaceAllString(whole, "")
	checkCases(t, map[string]fileCase{
		"no times":              {withoutTimes, untimedReply, "add --trace-time"},
		"no request":            {withoutRequest(whole), wholeReply, "without its request"},
		"no chunk sizes":        {exchange(requestBytes, headBytes), wholeReply, ""},
		"a TLS record":          {strings.Replace(whole, timesOfDay[1], tlsRecord+timesOfDay[1], 1), wholeReply, ""},
		"after a list":          {modelList + whole, wholeReply, ""},
		"after a redirect":      {curlExchange(hexRow, requestBytes, redirect) + whole, wholeReply, ""},
		"after no reply":        {noReply + whole, wholeReply, ""},
		"after a stray row":     {"0000: 41\n" + whole, wholeReply, ""},
		"a GET of events":       {exchange(get, headWith("Content-Type: text/event-stream")), wholeReply, ""},
		"a GET of JSON lines":   {exchange(get, headWith("Content-Type: application/x-ndjson")), wholeReply, ""},
		"cut in its last block": {whole[:strings.LastIndex(whole, "0010: ")], "Tide café [20] truncated", ""},
		"gzip":                  {gzipped(hexRow), "Tide café 1.5 [0 0] complete", ""},
		"gzip as ASCII":         {gzipped(asciiRow), lostBody, ""},
		"AWS frames as ASCII":   {curlExchange(asciiRow, requestBytes, awsHead, "\x00\x00"), lostBody, ""},
	})
}

func TestACurlTraceGivesTheRequest(t *testing.T) {
	head, body, _ := strings.Cut(requestBytes, "{")
	sent := curlDump(hexRow, "09:15:02.000", "=> Send header", head[:16]) +
		curlDump(hexRow, "09:15:02.010", "=> Send header", head[16:]) +
		curlDump(hexRow, "09:15:02.020", "<= Recv header", "HTTP/1.1 100 Continue\r\n\r\n") +
		curlDump(hexRow, "09:15:02.030", "=> Send data", "{"+body)
	trace := sent + withoutRequest(curlTrace(hexRow))
	for remark, scheme := range map[string]string{"": "http", "== Info: SSL connection using TLSv1.3\n": "https"} {
		r := imported(t, remark+trace, Options{})
		got := fmt.Sprintf("%s %s %g", r.Trace.Header.Request.URL, r.Request.Model, r.Metrics.TTFT.Value)
		if got != scheme+"://h/v1/chat/completions m 400" {
			t.Error(got)
		}
	}
}

func TestAnASCIITraceGetsItsLineFeedsBack(t *testing.T) {
	for _, body := range []string{
		"event: response.created\ndata: {\"n\":1.5,\"text\":\"a.\\\".b}\"}\n\ndata: [DONE]\n\n",
		"[{\n  \"a\": {\n    \"n\": 1\n  },\n  \"b\": [\n2.5]\n}\n,\r\n{\n}\n]",
		"data: {}\n\ndata: [DO",
		`data: {"cut":1`,
		// An editor trims the spaces that end the first row of 64 bytes, and the one that ends the read.
		`data: {"text":"` + strings.Repeat(" ", 60) + `x `,
	} {
		trace := curlExchange(asciiRow, requestBytes, headWith("Content-Encoding: identity"), body)
		trimmed := regexp.MustCompile(` +\n`).ReplaceAllString(trace, "\n")
		for _, content := range []string{trace, trimmed} {
			if got := imported(t, content, Options{}).Trace.Reads[0].Data; got != body {
				t.Errorf("%q became %q", body, got)
			}
		}
	}
}

func TestPacketCaptures(t *testing.T) {
	all := exchangeSegments()
	isClients := func(s segment) bool { return !s.fromServer }
	isSecondEvent := func(s segment) bool { return s.ms == 410 || s.ms == 420 }
	without := func(drop func(segment) bool) string { return pcapOf(slices.DeleteFunc(slices.Clone(all), drop)) }
	lateRequest := slices.Clone(all)
	lateRequest[2].ms = 401
	pcapng := pcapngOf(all)
	checkCases(t, map[string]fileCase{
		"only the server's side":       {without(isClients), wholeReply, "the request is not in the capture"},
		"a request after the reply":    {pcapOf(lateRequest), wholeReply, "the request is not in the capture"},
		"missing packets":              {without(isSecondEvent), "Tide [] truncated", "packets are missing"},
		"cut in its last packet":       {pcapng[:len(pcapng)-10], "Tide café [20] truncated", ""},
		"cut in its header":            {pcapng[:30], "f: the packet capture is damaged", ""},
		"shorter than a header":        {pcapOf(all)[:3], "f: no stream found", ""},
		"text that starts like pcapng": {"\n\r\r\n" + epochLog, wholeReply, ""},
	})
}

func TestAPacketCaptureSaysHowACutStreamEnded(t *testing.T) {
	all := exchangeSegments()
	cut, last := all[:len(all)-1], all[len(all)-1]
	end := imported(t, pcapOf(cut), Options{}).Trace.End
	if got := fmt.Sprint(end.At, " ", end.Detail); got != "420ms the capture ends in the middle of the body" {
		t.Errorf("with no FIN: %s", got)
	}
	closed := slices.Concat(cut, []segment{{ms: 900, fromServer: true, seq: last.seq, fin: true}})
	trace := imported(t, pcapOf(closed), Options{}).Trace
	end = trace.End
	if end.At.Milliseconds() != 900 || strings.Contains(end.Detail, "capture") || len(trace.Reads) != 2 {
		t.Errorf("with a FIN: %+v after %d reads", end, len(trace.Reads))
	}
}
