package document_test

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
)

const startSeconds = 1767225600.25 // the entries' startedDateTime

// An entry is a call in a HAR, which is sent at 5 ms.
type entry struct {
	method, url, mimeType, body string
	status                      int
	wait, receive               float64
	times                       []float64 // of the events, in milliseconds
	data                        []string
	failure                     string
	content                     object // more fields of it
}

func call(body string) entry {
	return entry{method: "POST", url: "https://app.test/answer", mimeType: "text/event-stream", body: body, status: 200}
}

// timedCall has a chunk at each time, and its headers at 100 ms.
func timedCall(times ...[]float64) entry {
	all := slices.Concat(times...)
	e := call(sse(chatEvents(len(all))))
	e.times, e.wait, e.receive = all, 95, max(all[len(all)-1]-100, 0)
	return e
}

func every(gap float64, count int, from float64) (times []float64) {
	for i := range count {
		times = append(times, from+float64(i)*gap)
	}
	return times
}

// untimed is what DevTools writes for the events that came before it followed the body.
func untimed(count int) []float64 { return every(0, count, 0.4) }

func (e entry) object() object {
	content := object{"mimeType": e.mimeType, "size": len(e.body), "text": e.body}
	for name, value := range e.content {
		content[name] = value
	}
	var messages []object
	for i, at := range e.times {
		messages = append(messages, object{"time": startSeconds + at/1000, "eventName": "message"})
		if e.data != nil {
			messages[i]["data"] = e.data[i]
		}
	}
	return object{
		"startedDateTime":      "2026-01-01T01:00:00.250+01:00",
		"request":              object{"method": e.method, "url": e.url},
		"response":             object{"status": e.status, "content": content, "_error": e.failure},
		"timings":              object{"blocked": 5, "dns": -1, "connect": -1, "wait": e.wait, "receive": e.receive},
		"_eventSourceMessages": messages,
	}
}

func harOf(entries ...object) string { return toJSON(object{"log": object{"entries": entries}}) }

func har(entries ...entry) string {
	objects := []object{}
	for _, e := range entries {
		objects = append(objects, e.object())
	}
	return harOf(objects...)
}

func TestDevToolsTimesEachEventHoweverTheTextWasSaved(t *testing.T) {
	sanitized := timedCall(every(25, 41, 300))
	withComments, both, onlyData := sanitized, sanitized, sanitized
	withComments.body = strings.ReplaceAll(": hi\n\nretry: 9\n\n"+sanitized.body, "\n", "\r\n")
	both.data = chatEvents(41)
	onlyData.data, onlyData.body, onlyData.failure = chatEvents(41), "", "net::ERR_ABORTED"
	for _, e := range []entry{sanitized, withComments, both, onlyData} {
		r := report(t, har(e))
		checkFigure(t, "headers", r.Metrics.Headers, 100)
		checkFigure(t, "TTFT", r.Metrics.TTFT, 300)
		checkFigure(t, "decode rate", r.Metrics.DecodeRate, 40)
		if r.Ending.Kind != "complete" || !r.Verdict().Smooth || r.Request.Started != "2026-01-01T00:00:00.25Z" {
			t.Errorf("ending %+v, verdict %+v, start %s", r.Ending, r.Verdict(), r.Request.Started)
		}
	}
}

func TestEventsWithTheRequestsTimeAreNoBurstAndGiveNoTTFT(t *testing.T) {
	r := report(t, har(timedCall(untimed(30), every(5, 31, 250))))
	checkFigure(t, "decode rate", r.Metrics.DecodeRate, 200)
	if r.Metrics.TTFT.Known || r.Counts.OutputEvents != 61 || r.Gaps.N != 30 || len(r.Findings) > 0 {
		t.Errorf("TTFT %+v, counts %+v, %d gaps, findings %+v", r.Metrics.TTFT, r.Counts, r.Gaps.N, r.Findings)
	}
	checkSays(t, remarks(r), "the first 30 events, which came between 100 ms and 250 ms")
}

func TestUntimedEventsHideNoFault(t *testing.T) {
	heldWhole := call(sse(chatEvents(60)))
	heldWhole.wait, heldWhole.receive = 2000, 3
	allUntimed := heldWhole
	allUntimed.times = untimed(60)
	for _, c := range []struct {
		entry
		want string
	}{
		{timedCall(untimed(16), every(0, 17, 400), every(0, 17, 700), every(0, 17, 1000)), "bursty"},
		{timedCall(untimed(1), every(0, 59, 900)), "buffered"},
		{timedCall(untimed(3), every(20, 40, 3100)), "stall"},
		{heldWhole, "buffered"},
		{allUntimed, "buffered"},
	} {
		if got := problems(report(t, har(c.entry))); got != c.want {
			t.Errorf("times %v: problems %q, want %q", c.times, got, c.want)
		}
	}
}

func TestAHARWithoutEventTimesGivesNoTiming(t *testing.T) {
	playwright := call(sse(chatEvents(60)))
	playwright.wait, playwright.receive = 2000, 60
	polly, unpaired, shifted := playwright, playwright, playwright
	polly.receive, unpaired.times, shifted.times = 0, every(1, 59, 2005), every(1, 60, 3600_000)
	for want, e := range map[string]entry{
		"The headers came after 2.00 s": playwright,
		"The whole exchange took 2.00":  polly,
		"it has 59 for a body of 60":    unpaired,
		"it has 0 for a body of 60":     shifted,
	} {
		r := report(t, har(e))
		if checkSays(t, remarks(r), want); r.Timed() || r.Counts.OutputEvents != 60 || problems(r) != "" {
			t.Errorf("%s: clock %s, counts %+v, problems %s", want, r.Clock, r.Counts, problems(r))
		}
	}
}

func TestTimesWithoutTextGiveGapsButNoTTFT(t *testing.T) {
	e := timedCall([]float64{110}, every(25, 41, 4000))
	e.body, e.failure = "", "net::ERR_ABORTED"
	r := report(t, har(e))
	if r.Gaps.N != 40 || r.Gaps.Max != 25 || r.Metrics.TTFT.Known || r.Answer != "" || r.Ending.Kind != "unknown" {
		t.Errorf("gaps %+v, TTFT %+v, ending %+v", r.Gaps, r.Metrics.TTFT, r.Ending)
	}
	checkSays(t, remarks(r), "with sensitive data")
}

func TestBodiesAreDecoded(t *testing.T) {
	body := strings.Replace(threeWords, "time", "日本", 1)
	packed, encode := gzipped(body), base64.StdEncoding.EncodeToString
	for name, content := range map[string]object{
		"base64":         {"encoding": "base64", "text": encode([]byte(body))},
		"Polly's pieces": {"encoding": "base64", "text": toJSON([]string{encode(packed[:10]), encode(packed[10:])})},
		"Polly's hex":    {"_isBinary": true, "text": toJSON([]string{hex.EncodeToString(packed)})},
		"Windows-1252":   {"text": strings.Replace(threeWords, "time", "æ—¥æœ¬", 1)},
	} {
		e := call(body)
		if e.content = content; report(t, har(e)).Answer != " word 日本 hand" {
			t.Errorf("%s: answer %q", name, report(t, har(e)).Answer)
		}
	}
}

func TestEndingsOfEntries(t *testing.T) {
	unfinished := sse(chatEvents(3)[:2])
	reset, aborted, clipped := call(unfinished), call(unfinished), call(unfinished)
	reset.failure, aborted.failure = "net::ERR_CONNECTION_RESET", "net::ERR_ABORTED"
	clipped.content = object{"size": 2 << 20}
	refused := entry{method: "POST", url: "/v1/messages", status: 429, body: `{"error":{"message":"Wait"}}`}
	unanswered := entry{method: "POST", url: refused.url, failure: "net::ERR_FAILED"}
	all := reports(t, har(reset, aborted, clipped, refused, unanswered), 5)
	for i, want := range []string{
		"truncated: the browser reports net::ERR_CONNECTION_RESET", "cancelled", "the recording is cut",
		"error: HTTP 429 Too Many Requests: Wait", "error: the browser reports net::ERR_FAILED",
	} {
		checkSays(t, all[i].Ending.Kind+": "+all[i].Ending.Detail, want)
	}
}

var noStreams = []entry{
	{method: "GET", url: "https://app.test/notes.txt", mimeType: "text/plain", status: 200, body: threeWords},
	{method: "OPTIONS", url: "https://app.test/v1/messages", mimeType: "text/event-stream", status: 204},
	{method: "POST", url: "https://app.test/log", mimeType: "application/json", status: 200, body: `{"ok":true}`},
	{method: "POST", url: "https://app.test/login", status: 401},
}

func TestOnlyStreamsAreTaken(t *testing.T) {
	mislabelled, notifications := call(threeWords), call(": ping\n\n")
	mislabelled.mimeType, notifications.method = "text/plain", "GET"
	all := reports(t, har(append(noStreams, call(threeWords), notifications, call(""), mislabelled)...), 2)
	checkSays(t, remarks(all[1]), "1 stream with no model's output", "1 stream saved without a body")

	checkRefused(t, har(noStreams...), "a HAR of 4 requests, with no stream", "Export HAR")
	checkRefused(t, har(), "a HAR of 0 requests")
	checkRefused(t, har(call("")), "1 stream, but was saved without the body")
}

func TestACutHARKeepsItsWholeEntries(t *testing.T) {
	file := har(call(threeWords), call(threeWords))
	checkSays(t, remarks(report(t, file[:len(file)-60])), "the file is cut short: only its first 1 request")
	checkRefused(t, file[:200], "it is a HAR, but the file is cut short")
	checkRefused(t, strings.Replace(file, `"POST"`, "sk-secret", 1), "damaged at byte")
}

func TestAWebSocketsRepliesAreParted(t *testing.T) {
	var frames []object
	for reply := range 2 {
		frames = append(frames, object{"type": "send", "opcode": 1, "time": startSeconds, "data": chatEvents(1)[0]})
		for i, data := range append(chatEvents(41), "[DONE]") {
			at := startSeconds + float64(2*reply) + float64(i)/40
			frames = append(frames, object{"type": "receive", "opcode": 1, "time": at, "data": data})
		}
	}
	socket := entry{method: "GET", url: "wss://app.test/live", status: 101}.object()
	socket["_webSocketMessages"] = frames
	for _, r := range reports(t, harOf(socket), 2) {
		checkFigure(t, "decode rate", r.Metrics.DecodeRate, 40)
		if r.Counts.OutputEvents != 41 || r.Metrics.TTFT.Known {
			t.Errorf("counts %+v, TTFT %+v", r.Counts, r.Metrics.TTFT)
		}
	}
}

// Each browser tells of 120 ms of DNS, 50 ms of TCP and 40 ms of TLS, and then a wait of 180 ms.
func TestEachBrowserCountsANewConnectionInItsOwnWay(t *testing.T) {
	for creator, timings := range map[string]object{
		"WebInspector": {"connect": 210, "_blocked_queueing": 0},
		"Firefox":      {"connect": 50},
		"by the spec":  {"connect": 90},
	} {
		timings["dns"], timings["ssl"], timings["wait"], timings["receive"] = 120, 40, 180, 510
		call := timedCall(every(25, 21, 400)).object()
		call["timings"] = timings
		r := report(t, toJSON(object{"log": object{"creator": object{"name": creator}, "entries": []object{call}}}))
		checkFigure(t, creator+"'s headers", r.Metrics.Headers, 390)
		checkFigure(t, creator+"'s TTFT", r.Metrics.TTFT, 400)
		if c := r.Trace.Response.Connection; c.Connect.Milliseconds() != 50 || c.TLS.Milliseconds() != 40 {
			t.Errorf("%s: %+v", creator, c)
		}
	}
}
