package load

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

func TestArrivals(t *testing.T) {
	last := func(plan Plan) (due time.Duration) {
		next := plan.arrivals(Step{Rate: 50})
		for range 10_001 {
			due = next()
		}
		return due
	}
	if constant := last(Plan{Constant: true}); constant != 200*time.Second {
		t.Errorf("constant: %v", constant)
	}
	a, b := last(Plan{Seed: 1}), last(Plan{Seed: 2})
	if a == b || a != last(Plan{Seed: 1}) || math.Abs(a.Seconds()-200) > 8 {
		t.Errorf("Poisson: %v and %v", a, b)
	}
}

func run(t *testing.T, plan Plan, server *httptest.Server) Result {
	t.Helper()
	c, _ := client.New(client.Options{URL: server.URL, Model: "m"})
	defer c.Close()
	monitor, _ := NewMonitor(plan)
	counters, _ := NewCounters(server.URL, client.Network{}, func(string) string { return "" })
	runner := Runner{Client: c, Monitor: monitor, Prompts: []Prompt{{Text: "Hi"}}, Counters: counters}
	runner.Epoch = time.Now()
	runner.Run(t.Context())
	return monitor.Result()
}

const vllmMetrics = `# TYPE vllm:generation_tokens_total counter
vllm:generation_tokens_total{e="0"} %d
vllm:generation_tokens_total{e="1"} %d
# TYPE vllm:time_to_first_token_seconds histogram
vllm:time_to_first_token_seconds_sum %g
vllm:time_to_first_token_seconds_count %d
`

// The server answers nobody until all have come, which a closed loop of fewer streams would never achieve.
func TestBothLoopsHaveTheirRequestsInFlightTogether(t *testing.T) {
	for _, step := range []Step{{Concurrency: 5}, {Rate: 1000}} {
		var waiting sync.WaitGroup
		var prompts sync.Map
		var served atomic.Int64
		waiting.Add(5)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if n := served.Load(); r.URL.Path == "/metrics" {
				_, _ = fmt.Fprintf(w, vllmMetrics, 70+n, n, 9+0.25*float64(n), 3+n)
				return
			}
			sent, _ := io.ReadAll(r.Body)
			if _, repeated := prompts.LoadOrStore(string(sent), true); repeated {
				t.Error("a prompt was sent twice")
			}
			if served.Add(1) > 2 { // past the warm-up
				waiting.Done()
				waiting.Wait()
			}
			_, _ = io.WriteString(w, word+word+usage(2))
		}))
		got := run(t, Plan{Steps: []Step{step}, Requests: 5, Warmup: 2}, server).Runs[0]
		server.Close()
		if got.Requests.OK != 5 || got.Requests.Warmup != 2 {
			t.Errorf("%v: %+v", step, got.Requests)
		}
		if s := got.Server; s.OutputTokens.Value != 10 || s.TTFT.Value != 250 || s.TPOT.Reason != noCounter {
			t.Errorf("%v: %+v", step, s)
		}
	}
}

func TestADeadServerEndsTheRun(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	result := run(t, Plan{Steps: []Step{{Concurrency: 1}, {Concurrency: 2}}, Seconds: 3600}, server)
	requests := result.Runs[0].Requests
	namesTheCause := strings.Contains(result.Stop, "connection refused")
	if len(result.Runs) != 1 || requests.Failed != maxUnanswered || !namesTheCause {
		t.Errorf("%+v, %q", requests, result.Stop)
	}
}

// runAgainst sends a plan to a server that gives five tokens a request. metrics is given the number of requests so far.
func runAgainst(t *testing.T, requests int, metrics func(served float64) string, prepare func(*Runner)) StepResult {
	t.Helper()
	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = io.WriteString(w, metrics(float64(served.Load())))
			return
		}
		served.Add(1)
		_, _ = io.WriteString(w, strings.Repeat(word, 5)+usage(5))
	}))
	defer server.Close()
	runner := &Runner{Prompts: []Prompt{{}}, Epoch: time.Now()}
	runner.Client, _ = client.New(client.Options{URL: server.URL})
	runner.Counters, _ = NewCounters(server.URL, client.Network{}, func(string) string { return "" })
	runner.Monitor, _ = NewMonitor(Plan{Steps: []Step{{Concurrency: 1}}, Requests: requests})
	prepare(runner)
	runner.Run(t.Context())
	return runner.Monitor.Result().Runs[0]
}

func TestTheServersTPOTIsTheTimeBetweenTokens(t *testing.T) {
	llama := runAgainst(t, 3, func(n float64) string { // four gaps of 10 ms
		const metrics = "llamacpp:tokens_predicted_seconds_total %g\nllamacpp:tokens_predicted_total %g\n"
		return fmt.Sprintf(metrics, 1+0.04*n, 70+5*n)
	}, func(*Runner) {}).Server.TPOT
	if math.Abs(llama.Value-10) > 1e-6 {
		t.Errorf("llama.cpp: %+v", llama)
	}
	tgi := runAgainst(t, 3, func(n float64) string {
		const name = "tgi_request_mean_time_per_token_duration"
		return fmt.Sprintf("%s_sum %g\n%s_count %g\n", name, 0.048*n, name, n)
	}, func(*Runner) {}).Server.TPOT
	if tgi.Known || !strings.Contains(tgi.Reason, "48.0 ms, includes prefill") {
		t.Errorf("TGI: %+v", tgi)
	}
}

func TestARequestsClockStartsAfterItsWaitForTheMonitor(t *testing.T) {
	var released, started time.Time
	runAgainst(t, 1, func(float64) string { return "" }, func(r *Runner) {
		r.Record = func(int, int, bool) probe.Sink {
			r.Monitor.mu.Lock()
			time.AfterFunc(20*time.Millisecond, func() {
				released = time.Now().Add(-time.Microsecond) // to which start times are rounded
				r.Monitor.mu.Unlock()
			})
			return nil
		}
		r.Finished = func(report *probe.Report) { started = report.Trace.Header.Started }
	})
	if started.Before(released) {
		t.Errorf("the clock started %v before the lock was free", released.Sub(started))
	}
}

func TestAServerThatAnswersNowAndThenIsNotGivenUp(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && requests.Add(1)%10 != 0 {
			panic(http.ErrAbortHandler) // which closes the connection with no response
		}
		w.Header().Set("Connection", "close") // so that no request is sent again on a fresh connection
		_, _ = io.WriteString(w, word+usage(1))
	}))
	defer server.Close()
	result := run(t, Plan{Steps: []Step{{Concurrency: 1}}, Requests: 40}, server)
	if got := result.Runs[0].Requests; got.OK != 4 || got.Failed != 36 || result.Stop != "" {
		t.Errorf("%+v, %q", got, result.Stop)
	}
}

func TestACounterThatGoesBackIsUnknown(t *testing.T) {
	tokens := runAgainst(t, 1, func(served float64) string {
		return fmt.Sprintf("vllm:generation_tokens_total %g\n", 70-served)
	}, func(*Runner) {}).Server.OutputTokens
	if tokens.Known || !strings.Contains(tokens.Reason, "restarted") {
		t.Errorf("%+v", tokens)
	}
}

func TestARunThatKeepsNoBytesQuotesNoPasswordFromAnError(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `data: {"error":"cannot reach redis://app:Hunter22@db/0"}`+"\n\n")
	}))
	defer server.Close()
	c, _ := client.New(client.Options{URL: server.URL, Model: "m"})
	defer c.Close()
	monitor, _ := NewMonitor(Plan{Steps: []Step{{Concurrency: 1}}, Requests: 1})
	runner := Runner{Client: c, Monitor: monitor, Prompts: []Prompt{{Text: "Hi"}}, DiscardBytes: true}
	runner.Epoch = time.Now()
	runner.Run(t.Context())
	if got := monitor.Result().Runs[0].Failures[0].Example; got != "cannot reach redis://app:********@db/0" {
		t.Error(got)
	}
}
