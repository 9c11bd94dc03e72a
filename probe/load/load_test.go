package load

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/units"
)

const word = `data: {"choices":[{"delta":{"content":" word"}}]}` + "\n\n"

func usage(tokens int) string {
	return fmt.Sprintf(`data: {"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":%d}}`+"\n\ndata: [DONE]\n\n", tokens)
}

// request is a recorded one whose times are in milliseconds. With no tokens it is a 429.
func request(start, wait, gap float64, tokens int) Recorded {
	trace := probe.Trace{Header: probe.Header{Started: time.Unix(1e9, 0).Add(units.FromMs(start))}, Response: &probe.Response{Status: 429, At: units.FromMs(wait)}}
	for i := range tokens {
		trace.Response.Status = 200
		trace.Reads = append(trace.Reads, probe.Read{At: units.FromMs(wait + float64(i)*gap), Data: word})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: trace.Duration(), Data: usage(tokens)})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return Recorded{Open: func() (probe.Trace, error) { return trace, nil }}
}

func played(t *testing.T, plan Plan, requests ...Recorded) Result {
	t.Helper()
	playback, err := NewPlayback(Record{Plan: plan, Requests: requests})
	if err != nil || playback.Finish() != nil {
		t.Fatal(err)
	}
	return playback.Monitor.Result()
}

func TestFiguresOfARun(t *testing.T) {
	warmup := request(0, 900, 1, 50)
	warmup.Warmup = true
	run := played(t, Plan{Steps: []Step{{Concurrency: 3}}, SLO: "ttft=300ms,tpot=20ms"}, warmup,
		request(1000, 100, 10, 91), // G is 900 ms
		request(1000, 200, 40, 11), // G is 400 ms, and its TPOT is over the limit
		request(1500, 100, 0, 1),   // no TPOT, which misses no limit
		request(2900, 100, 0, 0),   // rejected, and the last to end
	).Runs[0]
	if want := (Requests{OK: 3, Failed: 1, Warmup: 1, WithoutTPOT: 1, Good: 2}); run.Requests != want || run.Window != 2 || run.Failures[0].Cause != "HTTP 429" {
		t.Errorf("%+v over %v s, %+v", run.Requests, run.Window, run.Failures)
	}
	got := []float64{run.OutputRate.Value, run.TotalRate.Value, run.RequestRate.Value, run.Goodput.Value, run.MeanTPOT.Value, run.PooledTPOT.Value, run.TTFT.Max, run.WarmupTTFT.Max}
	if want := []float64{51.5, 66.5, 1.5, 1, 25, 13, 200, 900}; !reflect.DeepEqual(got, want) || run.TPOT.LeftOut != 1 || run.ITL.N != 100 {
		t.Errorf("got %v, want %v; %+v", got, want, run.TPOT)
	}
}

func TestARunSaysWhenItsReaderFellBehind(t *testing.T) {
	for lag, want := range map[time.Duration]int{time.Millisecond: 0, 80 * time.Millisecond: 1} {
		r := request(0, 100, 10, 50)
		trace, _ := r.Open()
		trace.Reads[20].Lag = lag
		if warnings := played(t, Plan{Steps: []Step{{}}}, r).Runs[0].Warnings; len(warnings) != want {
			t.Errorf("%v late: %q", lag, warnings)
		}
	}
}

func TestCurrentRate(t *testing.T) {
	playback, _ := NewPlayback(Record{Plan: Plan{Steps: []Step{{}}}, Requests: []Recorded{request(0, 100, 100, 50), request(1000, 900, 20, 50)}})
	_, _ = playback.Advance(2 * time.Second)
	if got := CurrentRate(playback.Monitor.Flights(), 2*time.Second).Value; got != 10+6 {
		t.Errorf("%v tok/s", got)
	}
}

func TestMarksOfASweep(t *testing.T) {
	var requests []Recorded
	for step, tokens := range []int{11, 21, 22, 21} { // each step takes one second
		wait := 100 * float64(step+1)
		r := request(2000*float64(step), wait, (1000-wait)/float64(tokens-1), tokens)
		r.Step = step
		requests = append(requests, r)
	}
	result := played(t, Plan{Steps: make([]Step, 4), SLO: "ttft=300ms"}, requests...)
	if result.Knee == nil || *result.Knee != 1 || result.BestWithinSLO == nil || *result.BestWithinSLO != 2 {
		t.Errorf("knee %v, best %v", result.Knee, result.BestWithinSLO)
	}
}

func TestAStepThatWasNeverFilledGetsNoMark(t *testing.T) {
	var requests []Recorded
	for step, tokens := range []int{11, 21, 21} { // the third has the second's two requests, and so its throughput
		r := request(2000*float64(step), 100, 900/float64(tokens-1), tokens)
		r.Step = step
		requests = append(requests, r, r)
	}
	result := played(t, Plan{Steps: []Step{{Concurrency: 1}, {Concurrency: 2}, {Concurrency: 8}}, Requests: 2, SLO: "ttft=1s"}, requests...)
	if result.Knee != nil || *result.BestWithinSLO != 1 || fmt.Sprint(result.Runs[1].Warnings, result.Runs[2].Warnings) != "[] [only 2 of the 8 streams ran: raise --requests]" {
		t.Errorf("knee %v, best %v, %q", result.Knee, *result.BestWithinSLO, result.Runs[2].Warnings)
	}
}

func TestASketchTakesOverWithinItsError(t *testing.T) {
	var s sampler
	const n = 5*exactSamples + 1
	for i := range n {
		s.add(float64(i))
	}
	d := s.distribution()
	if s.exact != nil || d.N != n || d.Max != n-1 || d.Mean != 50_000 || math.Abs(d.P99/99_000-1) > sketchError || math.Abs(d.Std-28_867.8) > 0.1 {
		t.Errorf("n %d, max %v, mean %v, p99 %v, std %v", d.N, d.Max, d.Mean, d.P99, d.Std)
	}
}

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
	if a, b := last(Plan{Seed: 1}), last(Plan{Seed: 2}); a == b || a != last(Plan{Seed: 1}) || math.Abs(a.Seconds()-200) > 8 {
		t.Errorf("Poisson: %v and %v", a, b)
	}
}

func run(t *testing.T, plan Plan, server *httptest.Server) Result {
	t.Helper()
	c, _ := client.New(client.Options{URL: server.URL, Model: "m"})
	defer c.Close()
	monitor, _ := NewMonitor(plan)
	counters, _ := NewCounters(server.URL, client.Network{}, func(string) string { return "" })
	(&Runner{Client: c, Monitor: monitor, Prompts: []Prompt{{Text: "Hi"}}, Counters: counters, Epoch: time.Now()}).Run(t.Context())
	return monitor.Result()
}

// The server answers nobody until all have come, which a closed loop of fewer streams would never achieve.
func TestBothLoopsHaveTheirRequestsInFlightTogether(t *testing.T) {
	for _, step := range []Step{{Concurrency: 5}, {Rate: 1000}} {
		var waiting sync.WaitGroup
		var prompts sync.Map
		var served atomic.Int64
		waiting.Add(5)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if n := served.Load(); r.URL.Path == "/metrics" {
				_, _ = fmt.Fprintf(w, "# TYPE vllm:generation_tokens_total counter\nvllm:generation_tokens_total{e=\"0\"} %d\nvllm:generation_tokens_total{e=\"1\"} %d\n"+
					"# TYPE vllm:time_to_first_token_seconds histogram\nvllm:time_to_first_token_seconds_sum %g\nvllm:time_to_first_token_seconds_count %d\n", 70+n, n, 9+0.25*float64(n), 3+n)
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
		if got.Requests.OK != 5 || got.Requests.Warmup != 2 || got.Server.OutputTokens.Value != 10 || got.Server.TTFT.Value != 250 || got.Server.TPOT.Reason != noCounter {
			t.Errorf("%v: %+v, %+v", step, got.Requests, got.Server)
		}
	}
}

func TestADeadServerEndsTheRun(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	result := run(t, Plan{Steps: []Step{{Concurrency: 1}, {Concurrency: 2}}, Seconds: 3600}, server)
	if len(result.Runs) != 1 || result.Runs[0].Requests.Failed != maxUnanswered || !strings.Contains(result.Stop, "connection refused") {
		t.Errorf("%+v, %q", result.Runs[0].Requests, result.Stop)
	}
}
