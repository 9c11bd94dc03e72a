package tap

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tokbeat/probe"
)

// Each round fills the collection's 10,000 summaries, and is a day of one call every nine seconds.
func TestADayOfCallsStaysBounded(t *testing.T) {
	const round = 10_000
	reply := strings.Repeat(word, 3) + "data: [DONE]\n\n"
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Keep-Alive", "timeout=60") // A connection for each call could use up the machine's ports.
		_, _ = io.WriteString(w, reply)
	}))
	defer upstream.Close()
	finished := make(chan struct{})
	proxy, err := New(Options{Upstream: upstream.URL, Finished: func(*Call, *probe.Report) { finished <- struct{}{} }})
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	heapAfter := func(calls int) int64 {
		for i := range calls {
			prompt := fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":"%d %01000d"}]}`, i, 0)
			request := httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(prompt))
			proxy.ServeHTTP(httptest.NewRecorder(), request)
			<-finished
		}
		return liveBytes()
	}
	start := liveBytes()
	full := heapAfter(round) - start
	later := heapAfter(round) - start
	t.Logf("%d KiB after %d calls, and %d KiB after twice as many", full>>10, round, later>>10)
	// A leak of 50 bytes a call would pass the allowance.
	if later > full+round*50 || later > 64<<20 || len(proxy.Streams().Entries()) != round {
		t.Errorf("%d KiB grew to %d KiB, with %d entries", full>>10, later>>10, len(proxy.Streams().Entries()))
	}
}
