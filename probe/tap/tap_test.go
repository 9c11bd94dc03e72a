package tap

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tokbeat/probe"
)

const word = `data: {"choices":[{"delta":{"content":" word"}}]}` + "\n\n"

type testProxy struct {
	url      string
	proxy    *Proxy
	upstream *httptest.Server
	reports  chan *probe.Report
}

func startProxy(t *testing.T, record func(*Call) probe.Sink, upstream http.HandlerFunc) testProxy {
	t.Helper()
	r := testProxy{upstream: httptest.NewServer(upstream), reports: make(chan *probe.Report, 1000)}
	var err error
	r.proxy, err = New(Options{
		Upstream: r.upstream.URL + "/api/v1",
		Record:   record,
		Finished: func(_ *Call, report *probe.Report) { r.reports <- report },
	})
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(r.proxy)
	t.Cleanup(func() {
		front.Close()
		r.proxy.Close()
		r.upstream.Close()
	})
	r.url = front.URL
	return r
}

func (r testProxy) post(t *testing.T, header http.Header) *http.Response {
	t.Helper()
	url, body := r.url+"/v1/chat/completions?x=1", strings.NewReader(`{"model":"m"}`)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	request.Host = "elsewhere.example" // This must change nothing.
	for name, values := range header {
		request.Header[name] = values
	}
	response, err := (&http.Transport{DisableCompression: true, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func send(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func TestBytesPassUnchanged(t *testing.T) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = io.WriteString(zipper, word+"data: [DONE]\n\n")
	_ = zipper.Close()
	seen := make(chan string, 1)
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		seen <- fmt.Sprint(r.URL, " ", r.Header, " ", string(sent))
		w.Header()["Set-Cookie"], w.Header()["Content-Encoding"] = []string{"a=1", "b=2"}, []string{"gzip"}
		w.WriteHeader(http.StatusAccepted)
		send(w, packed.String())
	})
	response := r.post(t, http.Header{"Authorization": {"Bearer sk-the-apps-own"}, "User-Agent": {"app"}})
	got, err := io.ReadAll(response.Body)
	hasSameHead := response.StatusCode == http.StatusAccepted && len(response.Header["Set-Cookie"]) == 2
	if err != nil || !bytes.Equal(got, packed.Bytes()) || !hasSameHead {
		t.Errorf("the app got %d %v %q, %v", response.StatusCode, response.Header, got, err)
	}
	const wantHeader = "map[Authorization:[Bearer sk-the-apps-own] Content-Length:[13] User-Agent:[app]]"
	if got := <-seen; got != "/api/v1/chat/completions?x=1 "+wantHeader+` {"model":"m"}` {
		t.Errorf("upstream got %s", got)
	}
	report := <-r.reports
	showsKey := strings.Contains(fmt.Sprint(report.Trace.Header), "sk-")
	if report.Answer != " word" || report.Request.Model != "m" || showsKey {
		t.Errorf("%q, %+v", report.Answer, report.Trace.Header)
	}
}

// A blockedSink stands for a full disk or a frozen screen.
type blockedSink struct {
	probe.Collector
	until chan struct{}
}

func (s *blockedSink) Begin(probe.Header) { <-s.until }

func TestInspectionNeverHoldsTheApp(t *testing.T) {
	const megabytes = 40 // more than inspection may fall behind
	sink := &blockedSink{until: make(chan struct{})}
	r := startProxy(t, func(*Call) probe.Sink { return sink }, func(w http.ResponseWriter, _ *http.Request) {
		for range megabytes {
			send(w, ":"+strings.Repeat("x", 1<<20-2)+"\n")
		}
	})
	n, err := io.Copy(io.Discard, r.post(t, nil).Body)
	close(sink.until)
	ending := (<-r.reports).Ending
	if n != megabytes<<20 || err != nil || !strings.Contains(ending.Detail, "fell behind") {
		t.Errorf("the app got %d bytes, %v; the report says %+v", n, err, ending)
	}
}

func TestHangingUpCancelsUpstream(t *testing.T) {
	cancelled := make(chan struct{})
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		send(w, word)
		<-r.Context().Done()
		close(cancelled)
	})
	response := r.post(t, nil)
	if _, err := io.ReadFull(response.Body, make([]byte, len(word))); err != nil { // The upstream is still open.
		t.Fatal(err)
	}
	_ = response.Body.Close()
	<-cancelled
	if report := <-r.reports; report.Ending.Kind != probe.WasCancelled || report.Answer != " word" {
		t.Errorf("%+v", report.Ending)
	}
}

// An SDK leaves as soon as it has the last event, and its program may then exit.
func TestHangingUpAfterTheLastEventIsNoCancellation(t *testing.T) {
	const reply = word + "data: [DONE]\n\n"
	r := startProxy(t, nil, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		send(w, reply)
		<-r.Context().Done()
	})
	response := r.post(t, nil)
	if _, err := io.ReadFull(response.Body, make([]byte, len(reply))); err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if report := <-r.reports; report.Ending.Kind != probe.Complete || report.Trace.End.Cause != probe.EOF {
		t.Errorf("%+v, %+v", report.Ending, report.Trace.End)
	}
}

func TestUpstreamFaultsReachTheApp(t *testing.T) {
	r := startProxy(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		send(w, word)
		panic(http.ErrAbortHandler)
	})
	got, err := io.ReadAll(r.post(t, nil).Body)
	if err == nil || string(got) != word || (<-r.reports).Ending.Kind != probe.Truncated {
		t.Errorf("a cut stream: %q, %v", got, err)
	}
	r.upstream.Close()
	status := r.post(t, nil).StatusCode
	if status != http.StatusBadGateway || (<-r.reports).Ending.Kind != probe.Failed {
		t.Errorf("a dead upstream: HTTP %d", status)
	}
}

func TestOnlyRecentCallsAreKept(t *testing.T) {
	r := startProxy(t, nil, func(w http.ResponseWriter, _ *http.Request) { send(w, word) })
	for range 510 {
		_, _ = io.Copy(io.Discard, r.post(t, nil).Body)
		<-r.reports
	}
	if calls := r.proxy.Calls(); len(calls) != 500 || calls[0].ID != 11 {
		t.Errorf("%d calls are kept, from number %d", len(calls), calls[0].ID)
	}
}

func TestOtherCallsPassUninspected(t *testing.T) {
	r := startProxy(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		send(w, `{"data":[]}`)
	})
	response, err := http.Post(r.url+"/v1/embeddings", "application/json", strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != `{"data":[]}` || len(r.proxy.Streams().Entries()) > 0 {
		t.Errorf("the app got %q, and %d calls are listed", got, len(r.proxy.Streams().Entries()))
	}
}

func TestJoinPaths(t *testing.T) {
	for _, c := range []struct{ base, path, want string }{
		{"", "/v1/x", "/v1/x"},
		{"/v1", "/x", "/v1/x"},
		{"/v1/", "/v1/x", "/v1/x"},
		{"/v1", "/v1beta/x", "/v1/v1beta/x"},
		{"/v1/messages", "/v1/messages", "/v1/messages"},
		{"/v1/messages", "/v1/models", "/v1/models"},
	} {
		if got := joinPaths(c.base, c.path); got != c.want {
			t.Errorf("%q + %q = %q", c.base, c.path, got)
		}
	}
}
