package replay

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

const (
	chatPath      = "POST /v1/chat/completions"
	streamingBody = `{"stream":true}`
)

// replyTrace is a reply of one read, which began at a second of the day.
func replyTrace(second int, body string) probe.Trace {
	return probe.Trace{
		Header: probe.Header{Started: time.Date(2026, 1, 1, 0, 0, second, 0, time.UTC)},
		Reads:  []probe.Read{{Data: body}},
		End:    &probe.End{Cause: probe.EOF},
	}
}

func chatReply(model, text string) string {
	return `data: {"model":"` + model + `","choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\ndata: [DONE]\n\n"
}

type testServer struct {
	*CollectionServer
	told []string
}

// serveTraces serves files named a, b, c and so on.
func serveTraces(t *testing.T, traces ...probe.Trace) *testServer {
	t.Helper()
	streams := &probe.Collection{}
	for i, trace := range traces {
		streams.AddFile(string(rune('a'+i)), func() ([]probe.Trace, error) { return []probe.Trace{trace}, nil })
	}
	return serveCollection(t, streams)
}

func serveCollection(t *testing.T, streams *probe.Collection) *testServer {
	t.Helper()
	s, err := &testServer{}, error(nil)
	tell := func(lines []string) { s.told = append(s.told, lines...) }
	if s.CollectionServer, err = NewCollectionServer(t.Context(), streams, tell); err != nil {
		t.Fatal(err)
	}
	s.Answered = tell
	return s
}

// ask sends a request such as "GET /path", or "GET /path ACCEPTED-TYPE".
func (s *testServer) ask(line, body string) *httptest.ResponseRecorder {
	words, w := append(strings.Fields(line), "*/*"), httptest.NewRecorder()
	request := httptest.NewRequest(words[0], words[1], strings.NewReader(body))
	request.Header.Set("Accept", words[2])
	s.ServeHTTP(w, request)
	return w
}

func (s *testServer) hasTold(text string) bool {
	return strings.Contains(strings.Join(s.told, "\n"), text)
}

func TestStreamsAreServedInTheOrderOfTheirStartsAndThenAgain(t *testing.T) {
	one, two, three := chatReply("m", "one"), chatReply("m", "two"), chatReply("m", "three")
	s := serveTraces(t, replyTrace(3, three), replyTrace(1, one), replyTrace(2, two))
	for i, step := range []struct{ request, want string }{
		{chatPath, one}, {"GET /events text/event-stream", two}, {"POST /my/backend", three}, {chatPath, one},
	} {
		for _, other := range []string{
			"OPTIONS /v1/chat/completions", "GET /v1/models", "GET /favicon.ico", "GET /", "HEAD /",
			"POST /v1/embeddings", "POST /v1/messages/count_tokens", "POST /v1beta/models/m:countTokens",
		} {
			if got := s.ask(other, "{}").Body.String(); strings.Contains(got, "data: ") {
				t.Fatalf("%s got %q", other, got)
			}
		}
		got := s.ask(step.request, streamingBody).Body.String()
		if got != step.want || s.hasTold("starting again") != (i == 3) {
			t.Errorf("request %d got %q, after %q", i+1, got, s.told)
		}
	}
	if !s.hasTold(chatPath+" → b (1 of 3)") || s.hasTold("warning") {
		t.Error(s.told)
	}
}

func TestASingleStreamAnswersEveryRequestButThatForModels(t *testing.T) {
	reply := chatReply("m", "one")
	s := serveTraces(t, replyTrace(0, reply))
	for _, request := range []string{"GET /", "GET /favicon.ico", "PUT /x", "POST /v1/embeddings", "POST /v1/models"} {
		if got := s.ask(request, "").Body.String(); got != reply {
			t.Errorf("%s got %q", request, got)
		}
	}
	if got := s.ask("GET /v1/models", "").Body.String(); gjson.Get(got, "data.0.id").Str != "m" || s.hasTold("again") {
		t.Errorf("%s after %q", got, s.told)
	}
}

func TestTheRecordedModelsAreListedForEachAPI(t *testing.T) {
	s := serveTraces(t, replyTrace(2, chatReply("y", "")), replyTrace(1, chatReply("x", "")),
		replyTrace(3, chatReply("x", "")), replyTrace(4, chatReply("", "")))
	for _, c := range []struct{ path, field, want string }{
		{"/v1/models", "data.#.id", `["x","y"]`},
		{"/models", "data.#.object", `["model","model"]`},
		{"/v1/models?limit=5", "[has_more,first_id,last_id]", `[false,"x","y"]`},
		{"/v1/models/y", "[id,object]", `["y","model"]`},
		{"/api/tags", "models.#.model", `["x","y"]`},
		{"/v1beta/models", "models.#.name", `["models/x","models/y"]`},
	} {
		if got := gjson.Get(s.ask("GET "+c.path, "").Body.String(), c.field).Raw; got != c.want {
			t.Errorf("%s has %s = %s", c.path, c.field, got)
		}
	}
}

func TestARequestThatDoesNotFitItsRecordingIsWarnedOf(t *testing.T) {
	const otherAPI, isStream, isWhole = "the request is for the", "does not ask for a stream", "is one whole reply"
	chat := replyTrace(0, chatReply("m", "Hi"))
	whole := replyTrace(0, `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`)
	ollama := replyTrace(0, `{"message":{"content":"Hi"},"done":false}`+"\n"+`{"message":{},"done":true}`+"\n")
	gemini := replyTrace(0, `data: {"candidates":[{"content":{"parts":[{"text":"Hi"}]}}]}`+"\n\n")
	refusal, backend := replyTrace(0, `{"error":{"message":"slow down"}}`), chat
	refusal.Response = &probe.Response{Status: http.StatusTooManyRequests}
	backend.Header.Request.URL = "http://app.test/api/chat"
	for i, c := range []struct {
		recording           probe.Trace
		request, body, want string
	}{
		{chat, chatPath, streamingBody, ""},
		{chat, chatPath, `{"stream":false}`, isStream},
		{chat, chatPath, `{"messages":[{"stream":true}]}`, isStream},
		{chat, chatPath, "not JSON", ""},
		{chat, "POST /own", "{}", ""},
		{chat, "POST /own", `{"stream":false}`, isStream},
		{chat, "POST /v1/messages", streamingBody, otherAPI},
		{chat, "POST /v1/responses", streamingBody, otherAPI},
		{backend, "POST /api/chat", "{}", ""},
		{whole, chatPath, "{}", ""},
		{whole, chatPath, streamingBody, isWhole},
		{ollama, "POST /api/chat", "{}", ""},
		{ollama, "POST /api/chat", `{"stream":false}`, isStream},
		{gemini, "POST /v1beta/models/m-1:streamGenerateContent?alt=sse", "{}", ""},
		{gemini, "POST /v1beta/models/m-stream:generateContent", "{}", isStream},
		{refusal, "POST /v1/messages", "{}", ""},
	} {
		s := serveTraces(t, c.recording)
		got := s.ask(c.request, c.body).Body.String()
		for _, warning := range []string{otherAPI, isStream, isWhole} {
			if s.hasTold(warning) != (warning == c.want) || got != c.recording.Reads[0].Data {
				t.Errorf("case %d got %q, and was told %q", i, got, s.told)
				break
			}
		}
	}
}

func TestWhatCannotBeServedIsNamedAndStopsNothing(t *testing.T) {
	streams, isGone := &probe.Collection{Name: "calls"}, map[string]bool{"notes.txt": true}
	add := func(name string, trace probe.Trace) {
		streams.AddFile(name, func() ([]probe.Trace, error) {
			if isGone[name] {
				return nil, errors.New("gone")
			}
			return []probe.Trace{trace}, nil
		})
	}
	add("notes.txt", probe.Trace{})
	add("times.jsonl", probe.Trace{Header: probe.Header{Unit: probe.UnitEvent}, Reads: []probe.Read{{Data: "x"}}})
	_, err := NewCollectionServer(t.Context(), streams, func([]string) {})
	if err == nil {
		t.Error("there is a server with nothing to serve")
	}

	add("a", replyTrace(1, chatReply("m", "one")))
	add("b", replyTrace(2, chatReply("m", "two")))
	s := serveCollection(t, streams)
	if s.Len() != 2 || !s.hasTold("notes.txt") || !s.hasTold("times.jsonl is left out") {
		t.Errorf("%d streams, after %q", s.Len(), s.told)
	}
	isGone["a"] = true
	if got := s.ask(chatPath, streamingBody).Body.String(); got != chatReply("m", "two") || !s.hasTold("a is skipped") {
		t.Errorf("%q after %q", got, s.told)
	}
	isGone["b"] = true
	if got := s.ask(chatPath, streamingBody); got.Code != http.StatusInternalServerError {
		t.Errorf("HTTP %d", got.Code)
	}
}

func TestReadingAStreamsFileDoesNotDelayIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		streams, trace := &probe.Collection{}, probe.Trace{Reads: []probe.Read{{At: time.Second, Data: "x"}}}
		for range 2 {
			streams.AddStored(probe.Entry{}, func() (probe.Trace, error) {
				time.Sleep(300 * time.Millisecond)
				return trace, nil
			})
		}
		s, began := serveCollection(t, streams), time.Now()
		if s.ask(chatPath, streamingBody); time.Since(began) != time.Second {
			t.Errorf("it took %v", time.Since(began))
		}
	})
}
