package transport

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"tokbeat/probe"
)

func TestHowLongAConnectionMayBeIdle(t *testing.T) {
	for _, c := range []struct {
		proto, keepAlive string
		usual, cautious  time.Duration
	}{
		{"HTTP/1.1", "timeout=1", 500 * time.Millisecond, 500 * time.Millisecond},
		{"HTTP/1.1", "max=100, Timeout = 6", 3 * time.Second, 3 * time.Second},
		{"HTTP/1.1", "timeout=99999999999999999999", 4 * time.Second, 4 * time.Second},
		{"HTTP/1.1", "timeout=0", 0, 0},
		{"HTTP/1.1", "max=100", 4 * time.Second, 0},
		{"HTTP/1.1", "", 4 * time.Second, 0},
		{"HTTP/2", "", 4 * time.Second, 4 * time.Second},
	} {
		response := probe.Response{Proto: c.proto, Headers: map[string]string{"keep-alive": c.keepAlive}}
		usual, cautious := new(Transport).idleLimit(response), (&Transport{Cautious: true}).idleLimit(response)
		if usual != c.usual || cautious != c.cautious {
			t.Errorf("%+v: %v and %v", c, usual, cautious)
		}
	}
}

func TestAConnectionPastItsLimitIsNotTakenThoughItsTimerIsLate(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	transport := &Transport{}
	defer transport.Close()
	if err := transport.Open(t.Context(), httptest.NewRequest(http.MethodGet, server.URL, nil).URL); err != nil {
		t.Fatal(err)
	}
	if transport.pool.idle[0].until = time.Now(); transport.pool.take() != nil {
		t.Error("it was taken")
	}
}
