package replay

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

// These pieces of output are as curl 7.88 and 8.23 print them.
const (
	meterHeading = "  % Total    % Received % Xferd  Average Speed  Time    Time    Time   Current\n" +
		"                                 Dload  Upload  Total   Spent   Left   Speed\n"
	oldMeter  = "\r100   118    0   103  100    15     72     10  0:00:01  0:00:01 --:--:--    83"
	newMeter  = "\r100    118   0    103 100     15     71     10   00:01   00:01             83"
	idleMeter = "\r  0      0   0      0   0      0      0      0                              0"
	fullBar   = "\r######################################################################## 100.0%"

	connected   = "*   Trying 127.0.0.1:80...\n* Connected to h (127.0.0.1) port 80 (#0)\n"
	sentRequest = "> POST /v1 HTTP/1.1\r\n> Host: h\r\n> \r\n} [15 bytes data]\n"
	requested   = connected + sentRequest
	dataMark    = "{ [58 bytes data]\n"
	keptOpen    = "* Connection #0 to host h left intact\n"
	okHead      = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nX-Request-Id: r1\r\n\r\n"
	movedHead   = "HTTP/1.1 307 Temporary Redirect\r\nLocation: /v2\r\nContent-Length: 6\r\n\r\n"
	busyHead    = "HTTP/2 429 \r\nx-request-id: r1\r\n\r\n"
	tunnel      = "HTTP/1.1 200 Connection established\r\nX-Request-Id: proxy\r\n\r\n"

	eventStart, eventEnd = `data: {"choices":[{"delta":{"content":"a * b `, `12"}}]}` + "\n\n"
	event                = eventStart + eventEnd
	doneLine             = "data: [DONE]"
	slowDown             = `{"error":{"message":"slow * down"}}`
)

// verboseHead returns a response's head as curl -v shows it.
func verboseHead(head string) (text string) {
	for line := range strings.Lines(head) {
		text += "< " + line
	}
	return text
}

func pageHead(page string) string {
	return fmt.Sprintf("HTTP/1.1 502 Bad Gateway\r\nContent-Length: %d\r\nX-Request-Id: r1\r\n\r\n", len(page))
}

func piped(input io.Reader) *probe.Report {
	var stream probe.Stream
	_ = client.ReadPipe(context.Background(), input, probe.Header{Started: time.Now()}, &stream, nil)
	return stream.Report()
}

// outline writes a report's number of events, the answer, the status, one header, and the ending.
func outline(r *probe.Report) string {
	id := "-"
	if r.Trace.Response != nil {
		id = r.Trace.Response.Headers["x-request-id"]
	}
	return strings.TrimSpace(fmt.Sprintf("%d %q %d %s %s %s",
		r.Counts.Events, r.Answer, r.Ending.Status, id, r.Ending.Kind, r.Ending.Detail))
}

func TestCurlsOutputReadsAlikeInAPipeAndInAFile(t *testing.T) {
	const (
		whole       = `3 "a * b 12a * b 12" 200 r1 complete`
		withoutHead = `3 "a * b 12a * b 12" 0 - complete`
		refused     = `1 "" 429 r1 error HTTP 429 Too Many Requests: slow * down`
		continued   = "< HTTP/1.1 100 Continue\r\n* Done waiting\n"
		badGateway  = `1 "" 502 r1 error HTTP 502 Bad Gateway`
		body        = event + event + doneLine
		restOfBody  = eventEnd + event + doneLine
		meteredBody = event + oldMeter + event + doneLine + oldMeter + "\n"
		cut         = "transfer closed with outstanding read data remaining"
		late        = "Operation timed out after 1200 milliseconds with 9 bytes received"
		noServer    = "Failed to connect to h port 80 after 0 ms: Couldn't connect to server"
		tls         = "* TLSv1.2 (IN), TLS header, Supplemental data (23):\n{ [5 bytes data]\n"
		bullets     = "* Try later\n> a quote\n< less\n* Connection is busy\nHTTP/1.1 503 from upstream\nlast"
		html        = "<html>\r\n< b >\r\n<script>x = {\"a\": 1}</script>\r\n</html>"
	)
	const timedHeads = "10:41:56.003093 > POST / HTTP/1.1\r\n" +
		"10:41:56.004645 [0-0] < HTTP/1.1 200 OK\r\n" +
		"10:41:56.004780 < X-Request-Id: r1\r\n" +
		"10:41:56.005276 < \r\n"
	verbose := requested + verboseHead(okHead) + dataMark
	oldSpinner, newSpinner := fmt.Sprintf("%-78s\r", "##-=#=-#"), fmt.Sprintf("\r%-79s", "#=#=#")
	for name, c := range map[string]struct{ output, want string }{
		"-sv":        {verbose + body + keptOpen, whole},
		"-sv, cut":   {verbose + body, whole},
		"-si":        {okHead + body, whole},
		"-svi":       {verbose + okHead + body + keptOpen, whole},
		"-v":         {meterHeading + oldMeter + verbose + meteredBody + keptOpen, whole},
		"new meter":  {meterHeading + idleMeter + event + newMeter + event + doneLine + newMeter + "\n", withoutHead},
		"in a line":  {meterHeading + idleMeter + okHead + eventStart + newMeter + restOfBody, whole},
		"-#":         {fullBar + okHead + eventStart + fullBar + restOfBody + fullBar + "\n", whole},
		"-#, curl 7": {oldSpinner + eventStart + oldSpinner + restOfBody + oldSpinner + "\n", withoutHead},
		"-#, curl 8": {newSpinner + eventStart + newSpinner + restOfBody + newSpinner + "\n", withoutHead},
		"without -N": {meterHeading + verbose + eventStart + newMeter + "\n" + keptOpen + restOfBody, whole},
		"TLS records": {verbose + tls + eventStart + tls + eventEnd + "* news\n" + eventStart + "* more\n" +
			eventEnd + doneLine, whole},
		"a mark in a line": {verbose + eventStart + dataMark + restOfBody, whole},
		"-vi, line by line": {requested + "< HTTP/2 200 \r\nHTTP/2 200 \r\n< x-request-id: r1\r\n" +
			"x-request-id: r1\r\n< \r\n\r\n" + body, whole},
		"--trace-time": {timedHeads + body + "10:41:56.024199 " + keptOpen, whole},
		"-vL": {requested + verboseHead(movedHead) + "* Ignoring the response-body\n{ [6 bytes data]\n" + keptOpen +
			"* Issue another request to this URL: 'http://h/v2'\n" + verbose + movedHead + okHead + body, whole},
		"-iL":              {meterHeading + oldMeter + "\n" + oldMeter + movedHead + okHead + body, whole},
		"-v, 100 Continue": {requested + continued + verboseHead(okHead) + body, whole},
		"-i, a proxy":      {tunnel + "HTTP/1.1 100 Continue\r\n\r\n" + okHead + body, whole},
		"-v, a proxy": {connected + "> CONNECT h:443 HTTP/1.1\r\n> \r\n< HTTP/1.1 200 OK\r\n< \r\n{ [5 bytes data]\n" +
			"* Server certificate:\n" + verbose + body, whole},
		"after the command": {"$ curl -v h\n" + verbose + body + keptOpen, whole},

		"-sv, an error": {requested + verboseHead(busyHead) + dataMark + slowDown + keptOpen, refused},
		"-v, an error":  {requested + verboseHead(busyHead) + slowDown + newMeter + "\n" + keptOpen, refused},
		"-i, an error":  {busyHead + slowDown + "curl: (22) The requested URL returned error: 429\n", refused},
		"in an array":   {requested + verboseHead(busyHead) + "[" + slowDown + "\n]" + keptOpen, refused},
		"bullets": {requested + verboseHead(pageHead(bullets)) + dataMark + bullets + keptOpen,
			badGateway + ": * Try later > a quote < less * Connection is busy HTTP/1.1 503 from upstream last"},
		"HTML":    {requested + verboseHead(pageHead(html)) + html + keptOpen, badGateway},
		"no body": {requested + verboseHead(busyHead) + keptOpen, `0 "" 429 r1 error HTTP 429 Too Many Requests`},

		"18": {verbose + event + `data: {"cho* ` + cut + "\n* Closing connection 0\ncurl: (18) " + cut + "\n",
			`2 "a * b 12" 200 r1 truncated curl: (18) ` + cut},
		"18, -sS": {event + `data: {"chocurl: (18) ` + cut + "\n",
			`2 "a * b 12" 0 - truncated curl: (18) ` + cut},
		"28":      {event + "curl: (28) " + late + "\n", `1 "a * b 12" 0 - timeout curl: (28) ` + late},
		"28, -sv": {verbose + event + "* " + late + "\n", `1 "a * b 12" 200 r1 timeout curl: ` + late},
		"56": {okHead + event + "curl: (56) Recv failure\n",
			`1 "a * b 12" 200 r1 truncated curl: (56) Recv failure`},
		"56, in a tunnel": {tunnel + "curl: (56) Recv failure\n", `0 "" 0 - error curl: (56) Recv failure`},
		"7": {meterHeading + oldMeter + "*   Trying 127.0.0.1:80...\n" + oldMeter + "\ncurl: (7) " + noServer + "\n",
			`0 "" 0 - error curl: (7) ` + noServer},
		"an answer about curl": {verbose +
			strings.Replace(event, "a * b", "curl: (7) x* Connection #0 to host h", 1) + doneLine,
			`2 "curl: (7) x* Connection #0 to host h 12" 200 r1 complete`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := outline(piped(iotest.OneByteReader(strings.NewReader(c.output)))); got != c.want {
				t.Errorf("piped a byte at a time: %s", got)
			}
			for at := range len(c.output) {
				input := io.MultiReader(strings.NewReader(c.output[:at]), strings.NewReader(c.output[at:]))
				if got := outline(piped(input)); got != c.want {
					t.Errorf("piped with a cut at %d: %s", at, got)
					break
				}
			}
			if got := outline(imported(t, c.output, Options{})); got != c.want {
				t.Errorf("as a file: %s", got)
			}
		})
	}
}

func TestKeysThatCurlShowsReachNoOutput(t *testing.T) {
	const key = "k3y-0123456789abcdef"
	for _, request := range []string{
		"> POST /v1 HTTP/1.1\r\n> Authorization: Token " + key,
		"> POST /v1 HTTP/1.1\r\n> X-Gateway: Bearer " + key,
		"> POST /v1 HTTP/1.1\r\n> Cookie: a=1\r\n> Cookie: sid=" + key,
		"> POST /v1?alt=sse&key=" + key + " HTTP/1.1\r\n> Host: h",
		"> POST /v0?k=" + key + " HTTP/1.1\r\n> \r\n" + verboseHead(movedHead) + "> POST /v1 HTTP/1.1\r\n> Host: h",
	} {
		echo := `{"error":"bad ` + key + `"}`
		output := connected + request + "\r\n> \r\n" + verboseHead(busyHead) + echo + keptOpen
		for _, r := range []*probe.Report{piped(strings.NewReader(output)), imported(t, output, Options{})} {
			if !strings.HasSuffix(r.Ending.Detail, "****") || strings.Contains(encoded(r.Trace), key) {
				t.Errorf("%q: %s", request, encoded(r.Trace))
			}
		}
	}
}

func TestLinesKeepTheirNumbersAmongCurlsOwn(t *testing.T) {
	// Two lines connect, four ask, four answer and one announces data. The first event takes two more.
	r := imported(t, connected+sentRequest+verboseHead(okHead)+dataMark+event+"data: {\"cho\n\n"+event, Options{})
	if !hasRemark(r, "1 event clipped or not valid JSON, the first at line 14") {
		t.Errorf("%q", r.Remarks)
	}
}

func TestANewMeterInATimedLog(t *testing.T) {
	r := imported(t, lines("<T> "+newMeter+"data: <E>", timesOfDay...)+"09:15:02.500 "+newMeter+"\n", Options{})
	if got := fmt.Sprint(r.Answer, r.Gaps.Samples); got != "Tide café 1.5[20 30]" {
		t.Error(got)
	}
}

func TestALogWhoseTimesLookLikeCurlsOwn(t *testing.T) {
	throughProxy := requested + oldMeter + verboseHead(tunnel)
	output := throughProxy + sentRequest + oldMeter + verboseHead(okHead) + event + event + doneLine
	var log string
	for i, line := range strings.Split(output, "\n") {
		log += fmt.Sprintf("09:15:02.%02d0000 %s\n", i, line)
	}
	r := imported(t, log, Options{})
	if got := fmt.Sprint(outline(r), r.Gaps.Samples); got != `3 "a * b 12a * b 12" 200 r1 complete[20]` {
		t.Error(got)
	}
}
