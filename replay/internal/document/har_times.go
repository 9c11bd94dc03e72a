package document

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// harTimes are the times of an exchange as a whole, from its start.
type harTimes struct {
	sent, headers time.Duration // sent is when the browser stopped queueing the request
	receive       time.Duration // from the headers to the end. It is 0 if the tool does not measure it, as Polly
	connection    probe.Connection
}

func (t harTimes) end() time.Duration { return t.headers + t.receive }

// parseTimes parts "connect", which HAR 1.2 says is TCP and TLS. Chrome's also has the DNS time, and Firefox's lacks
// the TLS time. creator is the name of the program that wrote the file.
func parseTimes(timings gjson.Result, creator string) harTimes {
	phase := func(name string) time.Duration { return fromMs(timings.Get(name).Float()) }
	dns, tcp, tls := phase("dns"), phase("connect"), phase("ssl")
	if timings.Get("_blocked_queueing").Exists() && tcp >= dns { // Only Chrome's DevTools write this field.
		tcp -= dns
	}
	if creator != "Firefox" && tls <= phase("connect") {
		tcp = max(0, tcp-tls)
	}
	return harTimes{
		sent:       phase("blocked"),
		headers:    phase("blocked") + dns + tcp + tls + phase("send") + phase("wait"),
		receive:    phase("receive"),
		connection: probe.Connection{DNS: dns, Connect: tcp, TLS: tls, Reused: timings.Get("connect").Float() < 0},
	}
}

// A harMessage is an SSE event as DevTools lists it. A sanitized HAR leaves out the data.
type harMessage struct {
	at         time.Duration
	name, data string
	hasData    bool
}

// parseMessages returns none unless each has a time.
func parseMessages(list gjson.Result, started time.Time) (messages []harMessage) {
	for _, item := range list.ForEach {
		seconds, data := item.Get("time"), item.Get("data")
		if seconds.Type != gjson.Number {
			return nil
		}
		at := fromMs((seconds.Num-float64(started.Unix()))*1e3 - float64(started.Nanosecond())/1e6)
		at = at.Round(time.Microsecond) // An epoch in a float is no more exact.
		messages = append(messages, harMessage{at, item.Get("eventName").Str, data.Str, data.Exists()})
	}
	return messages
}

// trace uses the best times that the entry has.
func (e *harEntry) trace() (trace probe.Trace) {
	events, rest := splitEvents(e.body)
	hasTimes := e.timedMessages() > 0
	hasData := len(e.messages) > 0 && !slices.ContainsFunc(e.messages, func(m harMessage) bool { return !m.hasData })
	if hasData && (e.body == "" || len(events) < len(e.messages)) {
		events, rest = e.eventsOfMessages(), ""
		e.body, e.isCut = strings.Join(events, ""), e.body == "" // With no body, the reply may have been under way.
	}
	switch {
	case hasTimes && len(events) == len(e.messages):
		trace = e.pairedTrace(events, rest)
	case hasTimes && e.body == "":
		trace = e.textlessTrace()
	case e.cameAtOnce(len(events)):
		const atOnce = "a HAR with no time for an event, but the whole body came within %s of the headers, " +
			"so each is given the time of its end"
		trace = e.timedTrace([]probe.Read{{At: e.times.end(), Data: e.body}})
		trace.Header.Remarks = []string{fmt.Sprintf(atOnce, units.Duration(e.times.receive))}
	default:
		trace = e.untimedTrace(e.describeMissingTimes(len(events)))
		trace.End = e.end(0)
	}
	trace.Header.Started = e.started
	return trace
}

// splitEvents cuts an SSE body after each event that a browser would deliver. rest is what follows the last.
func splitEvents(body string) (events []string, rest string) {
	start, end, hasData := 0, 0, false
	for line := range strings.Lines(body) {
		end += len(line)
		line = strings.TrimRight(line, "\r\n")
		if hasData = hasData || line == "data" || strings.HasPrefix(line, "data:"); hasData && line == "" {
			events, start, hasData = append(events, body[start:end]), end, false
		}
	}
	return events, body[start:]
}

func (e *harEntry) eventsOfMessages() []string {
	events := make([]string, len(e.messages))
	for i, m := range e.messages {
		if m.name != "" && m.name != "message" {
			events[i] = "event: " + m.name + "\n"
		}
		events[i] += "data: " + strings.ReplaceAll(m.data, "\n", "\ndata: ") + "\n\n"
	}
	return events
}

// untimedMessages counts the first events, which came before DevTools began to follow the body. It gives those the
// time of the request, which is before the headers.
func (e *harEntry) untimedMessages() (count int) {
	const tick = time.Millisecond // The entry's start is rounded to this.
	for count < len(e.messages) && e.messages[count].at < max(e.times.headers-tick, e.times.sent+tick) {
		count++
	}
	return count
}

// timedMessages is 0 if the times lie outside the exchange, as they do if a tool has rewritten the entry's start.
func (e *harEntry) timedMessages() int {
	timed := e.messages[e.untimedMessages():]
	if len(timed) == 0 || e.started.IsZero() || timed[0].at > e.times.end()+time.Second {
		return 0
	}
	return len(timed)
}

const devToolsRemark = "a HAR from DevTools: each event has the time at which the browser received it"

// pairedTrace gives the body's events the times of the messages, in order.
func (e *harEntry) pairedTrace(events []string, rest string) probe.Trace {
	var reads []probe.Read
	untimed := e.untimedMessages()
	for first, next := 0, 1; first < len(events); first, next = next, next+1 {
		for first >= untimed && next < len(events) && e.messages[next].at == e.messages[first].at {
			next++
		}
		reads = append(reads, probe.Read{At: e.messages[first].at, Data: strings.Join(events[first:next], "")})
	}
	if rest != "" {
		reads = append(reads, probe.Read{At: e.times.end(), Data: rest})
	}
	return e.withUntimedStart(e.timedTrace(reads))
}

// textlessTrace is for a sanitized HAR of a request that was aborted, as every EventSource is. It lacks the body.
func (e *harEntry) textlessTrace() probe.Trace {
	isDelta := func(m harMessage) bool { return strings.HasSuffix(m.name, "delta") }
	namesChunks := slices.ContainsFunc(e.messages, isDelta)
	reads := make([]probe.Read, len(e.messages))
	for i, m := range e.messages {
		// Where the names do not tell, the first event is likely to open the reply, and the wait after it is no stall.
		if reads[i].At = m.at; namesChunks && !isDelta(m) || !namesChunks && i == 0 || m.name == "ping" {
			reads[i].Item = &probe.Item{Kind: "meta"}
		}
	}
	trace := e.withUntimedStart(e.timedTrace(reads))
	trace.Header.Unit = probe.UnitEvent
	if trace.End.Cause == probe.Cancelled { // Nothing shows whether the reply was complete by then.
		trace.End = &probe.End{At: reads[len(reads)-1].At, Cause: probe.EOF}
	}
	remark := "the HAR has the events' times but not their text; to keep that, export it with sensitive data"
	if !namesChunks {
		trace.Header.Origin = probe.OriginUnknown
		remark += ". Each event after the first is taken for a chunk, and no time is counted from the request"
	}
	trace.Header.Remarks = append(trace.Header.Remarks, remark)
	return trace
}

// timedTrace keeps the reads in order and after the headers, which the rounding of a HAR's times can upset.
func (e *harEntry) timedTrace(reads []probe.Read) probe.Trace {
	response, latest := e.response, e.times.headers
	response.At, response.Connection = latest, new(e.times.connection)
	for i := range reads {
		latest = max(latest, reads[i].At)
		reads[i].At = latest
	}
	return probe.Trace{
		Header:   probe.Header{Request: e.request, Remarks: []string{devToolsRemark}},
		Response: &response, Reads: reads, End: e.end(max(latest, e.times.end())),
	}
}

// maxFollowDelay is well over the time that DevTools takes to follow a body, which was up to 0.15 s on a busy machine.
const maxFollowDelay = time.Second

// withUntimedStart marks the first reads as having no time. The trace must have a read for each of those messages.
func (e *harEntry) withUntimedStart(trace probe.Trace) probe.Trace {
	untimed, headers := e.untimedMessages(), e.times.headers
	if untimed == 0 {
		return trace
	}
	next := trace.Reads[untimed].At
	remark := fmt.Sprintf("DevTools has no time for the first %s, which came between %s and %s",
		units.Count(untimed, "event"), units.Duration(headers), units.Duration(next))
	if next-headers > maxFollowDelay { // A long pause followed them, which would not be seen if none had a time.
		untimed--
		remark += ". The last is given the time of the headers, so the pause after it may have been a little shorter"
	} else {
		for i := range untimed { // Drawn at one moment, they would look like a burst.
			trace.Reads[i].At += (next - headers) * time.Duration(i) / time.Duration(untimed)
		}
		remark += ". They are drawn evenly there, and left out of the gaps and the decode rate"
	}
	trace.Header.UntimedReads, trace.Header.Remarks = untimed, append(trace.Header.Remarks, remark)
	return trace
}

// cameAtOnce reports whether the body followed its headers faster than any engine generates. That shows buffering even
// where no event has a time, and it is all that DevTools keeps of a reply that was held whole.
func (e *harEntry) cameAtOnce(sseEvents int) bool {
	const fastestGap, minWaitFactor = 300 * time.Microsecond, 8
	events, receive := sseEvents, e.times.receive
	if events == 0 && e.hasStreamType() {
		events = strings.Count(e.body, "}\n")
	}
	return receive > 0 && receive <= time.Duration(events-1)*fastestGap && minWaitFactor*receive <= e.times.headers
}

func (e *harEntry) describeMissingTimes(events int) string {
	remark := "a HAR with no time for an event, which only the DevTools of Chrome or Edge save, and only for SSE"
	if len(e.messages) > 0 {
		const format = "a HAR whose times cannot be used: it has %d for a body of %s"
		remark = fmt.Sprintf(format, e.timedMessages(), units.Count(events, "event"))
	}
	switch end := units.Duration(e.times.end()); {
	case e.times.receive > 0:
		return remark + ". The headers came after " + units.Duration(e.times.headers) + ", and the end after " + end
	case e.times.headers > 0:
		return remark + ". The whole exchange took " + end
	}
	return remark
}
