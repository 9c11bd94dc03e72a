package replay

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tokbeat/probe"
)

func TestHeadersOfTheRecordedConnectionAreNotServed(t *testing.T) {
	headers := map[string]string{"connection": "keep-alive, X-Hop", "x-hop": "1", "x-kept": "1"}
	server, got := &Server{Trace: probe.Trace{Response: &probe.Response{Headers: headers}}}, httptest.NewRecorder()
	server.ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/", nil))
	if got.Header().Get("X-Hop") != "" || got.Header().Get("X-Kept") != "1" {
		t.Error(got.Header())
	}
}

// A timedWriter notes when each write came.
type timedWriter struct {
	*httptest.ResponseRecorder
	began time.Time
	times []time.Duration
}

func newTimedWriter() *timedWriter {
	return &timedWriter{ResponseRecorder: httptest.NewRecorder(), began: time.Now()}
}

func (w *timedWriter) WriteString(text string) (int, error) {
	w.times = append(w.times, time.Since(w.began))
	return w.ResponseRecorder.WriteString(text)
}

func TestAServerKeepsTheTimingAndDropsStaleHeaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trace, w := fullTrace(), newTimedWriter()
		trace.End.Cause = probe.EOF
		(&Server{Trace: trace}).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/any", nil))
		wantTimes, took := []time.Duration{2e6, 2e6, 86_400_123_456_789}, time.Since(w.began)
		if !slices.Equal(w.times, wantTimes) || took != trace.End.At || w.Body.String() != "café\n" {
			t.Errorf("%q at %v, ending at %v", w.Body, w.times, took)
		}
		if h := w.Header(); h.Get("Content-Encoding")+h.Get("Content-Length") != "" || h.Get("X-Request-Id") != "7" {
			t.Errorf("headers %v", h)
		}
	})
}

func TestAServerLetsOnlyLocalPagesRead(t *testing.T) {
	for origin, want := range map[string]bool{
		"http://localhost:5173":     true,
		"http://app.localhost":      true,
		"http://[::1]:3000":         true,
		"https://localhost.example": false,
		"null":                      false,
	} {
		w, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodOptions, "/", nil)
		request.Header.Set("Origin", origin)
		(&Server{}).ServeHTTP(w, request)
		if allowed := w.Header().Get("Access-Control-Allow-Origin") != ""; allowed != want {
			t.Errorf("%s: headers %v", origin, w.Header())
		}
	}
}

func TestAMissingContentTypeIsGuessed(t *testing.T) {
	for body, want := range map[string]string{
		"data: {}":     "text/event-stream",
		" {}":          "application/x-ndjson",
		"[{}":          "application/json",
		"\x00\x00\x00": "application/vnd.amazon.eventstream",
	} {
		trace, w := probe.Trace{Reads: []probe.Read{{Data: "\n"}, {Data: body}, {Data: "{}"}}}, httptest.NewRecorder()
		(&Server{Trace: trace}).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", nil))
		if got := w.Header().Get("Content-Type"); got != want {
			t.Errorf("%q: %s", body, got)
		}
	}
}

func TestARecordingCannotOpenItselfToOtherSites(t *testing.T) {
	response := &probe.Response{Status: 200, Headers: map[string]string{"access-control-allow-origin": "*"}}
	server, w := &Server{Trace: probe.Trace{Response: response}}, httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	if w.Header().Get("Access-Control-Allow-Origin") != "" {
		t.Error(w.Header())
	}
}

func TestAPreflightGetsNoStream(t *testing.T) {
	server, w := &Server{Trace: probe.Trace{Reads: []probe.Read{{Data: "x"}}}}, httptest.NewRecorder()
	server.ServeHTTP(w, httptest.NewRequest(http.MethodOptions, "/", nil))
	if w.Code != http.StatusNoContent || w.Body.Len() > 0 {
		t.Errorf("%d %q", w.Code, w.Body)
	}
}

func TestAServerEndsAsTheRecordingDid(t *testing.T) {
	for cause, wantError := range map[probe.Cause]bool{probe.EOF: false, probe.Reset: true} {
		trace := probe.Trace{Reads: []probe.Read{{Data: "x"}}, End: &probe.End{Cause: cause}}
		server := httptest.NewServer(&Server{Trace: trace})
		response, err := server.Client().Get(server.URL)
		if err == nil {
			_, err = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
		if server.Close(); (err != nil) != wantError {
			t.Errorf("%s: %v", cause, err)
		}
	}
}

func TestAServerStaysSilentWhereTheClientTimedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		server, w := &Server{Trace: probe.Trace{End: &probe.End{Cause: probe.Timeout}}}, newTimedWriter()
		defer func() {
			// The writer cannot be hijacked, so the handler aborts as it would over HTTP/2.
			if aborted, took := recover() != nil, time.Since(w.began); !aborted || took != time.Hour {
				t.Errorf("aborted is %t after %v", aborted, took)
			}
		}()
		server.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	})
}
