package load

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
)

// changed is a request of 11 tokens whose trace has been altered.
func changed(change func(*probe.Trace)) Recorded {
	trace, _ := request(0, 100, 10, 11).Open()
	change(&trace)
	return Recorded{Open: func() (probe.Trace, error) { return trace, nil }}
}

func TestOnlyAReplyThatIsKnownToBeWholeIsASuccess(t *testing.T) {
	run := played(t, Plan{Steps: []Step{{}}, SLO: "tpot=50ms"},
		request(0, 100, 10, 11),
		changed(func(trace *probe.Trace) {
			trace.Reads[10].Data = `data: {"choices":[{"finish_reason":"abort"}]}` + "\n\n"
		}),
		changed(func(trace *probe.Trace) {
			trace.Reads = []probe.Read{{Data: "data: {\"text\":\"Hi\"}\n\ndata: [DONE]\n\n"}}
		}),
	).Runs[0]
	if run.Requests != (Requests{OK: 1, Failed: 2, Good: 1}) || run.OutputTotal.Value != 11 ||
		run.Failures[0].Cause != "error in the stream" || run.Failures[1].Cause != "unknown format" {
		t.Errorf("%+v, %+v", run.Requests, run.Failures)
	}
}

func TestACutRecordingIsNotAnInterrupt(t *testing.T) {
	run := played(t, Plan{Steps: []Step{{}}}, request(0, 100, 10, 11), changed(func(trace *probe.Trace) {
		trace.Reads, trace.End.Detail = trace.Reads[:4], probe.CutRecording
	})).Runs[0]
	warnings := strings.Join(run.Warnings, " ")
	if run.Requests != (Requests{OK: 1, Good: 1}) || !strings.Contains(warnings, "1 recording cut") || strings.Contains(warnings, "interrupt") {
		t.Errorf("%+v: %s", run.Requests, warnings)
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
		return fmt.Sprintf("llamacpp:tokens_predicted_seconds_total %g\nllamacpp:tokens_predicted_total %g\n", 1+0.04*n, 70+5*n)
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
