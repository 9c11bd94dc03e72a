package replay

import (
	"net/http"
	"net/http/httptest"
	"testing"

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
