package replay

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tokbeat/probe"
)

// itemTrace gives the reads the times 100 ms, 120 ms and so on, and ends with the last.
func itemTrace(unit probe.Unit, reads ...probe.Read) probe.Trace {
	for i := range reads {
		reads[i].At = time.Duration(100+20*i) * time.Millisecond
	}
	end := &probe.End{At: reads[len(reads)-1].At, Cause: probe.EOF}
	return probe.Trace{Header: probe.Header{Unit: unit}, Reads: reads, End: end}
}

func itemTraces() map[string]probe.Trace {
	const (
		textDelta = `{"type":"content_block_delta","delta":{"type":"text_delta","text":"Tide"}}`
		stop      = `{"type":"message_stop"}`
	)
	refused := itemTrace(probe.UnitMessage, probe.Read{Data: `{"error":{"message":"Tide is out"}}`})
	refused.Response = &probe.Response{Status: 429}
	return map[string]probe.Trace{
		"messages": itemTrace(probe.UnitMessage,
			probe.Read{Data: events[0], WireBytes: 50}, probe.Read{Data: events[1]}, probe.Read{Data: events[2]}),
		"named messages": itemTrace(probe.UnitMessage,
			probe.Read{Data: textDelta, Item: &probe.Item{Name: "content_block_delta"}},
			probe.Read{Data: stop, Item: &probe.Item{Name: "message_stop"}}),
		"an error's body": refused,
		"events": itemTrace(probe.UnitEvent,
			probe.Read{Data: "Hmm", Item: &probe.Item{Kind: probe.KindReasoning}},
			probe.Read{Data: "Tide is", Item: &probe.Item{Tokens: 3}},
			probe.Read{Data: " in \xff"},
			probe.Read{Data: "stop", Item: &probe.Item{Kind: probe.KindFinish}},
			probe.Read{Item: &probe.Item{Kind: probe.KindUsage, Tokens: 6, InputTokens: 9}}),
		"bare times": itemTrace(probe.UnitEvent, make([]probe.Read, 4)...),
	}
}

func TestMessagesAndEventsReopenAsTheyWere(t *testing.T) {
	for name, trace := range itemTraces() {
		file := encoded(trace)
		if want := fmt.Sprintf(`{"tokbeat":2,"unit":%q,`, trace.Header.Unit); !strings.HasPrefix(file, want) {
			t.Errorf("%s: %s", name, file)
		}
		if got, err := read(file); err != nil || !reflect.DeepEqual(got, trace) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestRedactedMessagesAndEventsReopenToTheSameReport(t *testing.T) {
	for name, trace := range itemTraces() {
		redacted := probe.Inspect(trace).Redacted()
		file := encoded(redacted)
		reopened, err := read(file)
		if err != nil || strings.Contains(file, "Tide") || reportJSON(t, reopened) != reportJSON(t, redacted) {
			t.Fatalf("%s: %v in\n%s", name, err, file)
		}
		before, after := probe.Inspect(trace).Report(), probe.Inspect(reopened).Report()
		if before.Metrics != after.Metrics || before.Counts != after.Counts {
			t.Errorf("%s: %+v became %+v", name, before.Metrics, after.Metrics)
		}
	}
}

func TestAStreamOfBytesStaysInFormat1(t *testing.T) {
	file := encoded(itemTrace(probe.UnitBytes, probe.Read{Data: "x", Item: &probe.Item{Name: "unused"}}))
	const want = `{"tokbeat":1,"version":"test"}
{"t_ms":100,"data":"x"}
{"t_ms":100,"end":"eof"}
`
	if file != want {
		t.Error(file)
	}
}

func TestFormat1IgnoresTheFieldsOfFormat2(t *testing.T) {
	trace, err := read(`{"tokbeat":1,"unit":"event"}
{"t_ms":1,"kind":"done"}
{"t_ms":2,"data":"x","tokens":"many"}`)
	want := []probe.Read{{At: 2 * time.Millisecond, Data: "x"}}
	if err != nil || trace.Header.Unit != probe.UnitBytes || !reflect.DeepEqual(trace.Reads, want) {
		t.Errorf("%+v, %v", trace, err)
	}
}

func TestAnEventWithFieldsNeedsNoData(t *testing.T) {
	r := imported(t, `{"tokbeat":2,"unit":"event"}
{"t_ms":100,"tokens":2}
{"t_ms":120,"data":""}
{"t_ms":130,"kind":"done"}
{"t_ms":130,"end":"eof"}`, Options{})
	if got := fmt.Sprint(r.Counts.Events, r.Gaps.Samples, r.Ending.Kind); got != "3 [20]complete" {
		t.Error(got)
	}
}

func TestAServerFramesMessages(t *testing.T) {
	const asSSE = "event: a b\ndata: {\ndata: }\n\ndata: [DONE]\n\n"
	for _, c := range []struct {
		status             int
		recordedType       string
		wantType, wantBody string
	}{
		{200, "", "text/event-stream", asSSE},
		{200, "application/vnd.amazon.eventstream", "text/event-stream", asSSE},
		{200, "application/x-ndjson", "application/x-ndjson", "{ }\n[DONE]\n"},
		{200, "application/jsonl", "application/jsonl", "{ }\n[DONE]\n"},
		{300, "text/plain", "text/plain", "{\r\n}[DONE]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			trace := itemTrace(probe.UnitMessage,
				probe.Read{Data: "{\r\n}", Item: &probe.Item{Name: "a\nb"}}, probe.Read{Data: "[DONE]"})
			headers := map[string]string{"content-type": c.recordedType}
			trace.Response = &probe.Response{Status: c.status, Headers: headers}
			w := newTimedWriter()
			(&Server{Trace: trace}).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", nil))
			gotType, times := w.Header().Get("Content-Type"), fmt.Sprint(w.times)
			if gotType != c.wantType || w.Body.String() != c.wantBody || times != "[100ms 120ms]" {
				t.Errorf("recorded as %q: %s, %q at %s", c.recordedType, gotType, w.Body, times)
			}
		})
	}
}

func TestAServerRefusesDecodedEvents(t *testing.T) {
	server, w := &Server{Trace: itemTraces()["events"]}, httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", nil))
	if w.Code != http.StatusNotImplemented || !strings.Contains(w.Body.String(), "only decoded events") {
		t.Errorf("%d %s", w.Code, w.Body)
	}
}
