package load

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

const word = `data: {"choices":[{"delta":{"content":" word"}}]}` + "\n\n"

// usage is the end of a stream, with the server's counts.
func usage(tokens int) string {
	event := fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":%d}}`, tokens)
	return "data: " + event + "\n\ndata: [DONE]\n\n"
}

type recordedRequest struct {
	probe.RunPosition
	probe.Trace
}

// request has its times in milliseconds. With no tokens it is rejected with status 429.
func request(start, wait, gap float64, tokens int) (r recordedRequest) {
	r.Header.Started = time.Unix(1e9, 0).Add(units.FromMs(start))
	r.Response = &probe.Response{Status: http.StatusTooManyRequests, At: units.FromMs(wait)}
	for i := range tokens {
		r.Response.Status = http.StatusOK
		r.Reads = append(r.Reads, probe.Read{At: units.FromMs(wait + float64(i)*gap), Data: word})
	}
	r.Reads = append(r.Reads, probe.Read{At: r.Duration(), Data: usage(tokens)})
	r.End = &probe.End{At: r.Duration(), Cause: probe.EOF}
	return r
}

func (r recordedRequest) open() (probe.Trace, error) { return r.Trace, nil }

// oneStep is the simplest plan.
var oneStep = Plan{Steps: []Step{{}}}

func playbackOf(t *testing.T, plan Plan, requests ...recordedRequest) *Playback {
	t.Helper()
	record := Record{Plan: plan, Streams: &probe.Collection{}}
	for _, r := range requests {
		record.Streams.AddStored(probe.Entry{InRun: r.RunPosition}, r.open)
	}
	playback, err := NewPlayback(record)
	if err != nil {
		t.Fatal(err)
	}
	return playback
}

func played(t *testing.T, plan Plan, requests ...recordedRequest) Result {
	t.Helper()
	playback := playbackOf(t, plan, requests...)
	if err := playback.Finish(); err != nil {
		t.Fatal(err)
	}
	return playback.Monitor.Result()
}

func TestFiguresOfAStep(t *testing.T) {
	warmup := request(0, 900, 1, 50)
	warmup.Warmup = true
	step := played(t, Plan{Steps: []Step{{Concurrency: 3}}, SLO: "ttft=300ms,tpot=20ms"}, warmup,
		request(1000, 100, 10, 91), // decodes for 900 ms
		request(1000, 200, 40, 11), // decodes for 400 ms, and its TPOT is over the limit
		request(1500, 100, 0, 1),   // has no TPOT, which misses no limit
		request(2900, 100, 0, 0),   // is rejected, and is the last to end
	).Runs[0]
	want := Requests{OK: 3, Failed: 1, Warmup: 1, WithoutTPOT: 1, Good: 2}
	if step.Requests != want || step.Window != 2 || step.Failures[0].Cause != "HTTP 429" {
		t.Errorf("%+v over %v s, %+v", step.Requests, step.Window, step.Failures)
	}
	for name, figure := range map[string]struct{ got, want float64 }{
		"output rate":          {step.OutputRate.Value, 51.5},
		"total rate":           {step.TotalRate.Value, 66.5},
		"request rate":         {step.RequestRate.Value, 1.5},
		"goodput":              {step.Goodput.Value, 1},
		"mean TPOT":            {step.MeanTPOT.Value, 25},
		"pooled TPOT":          {step.PooledTPOT.Value, 13},
		"longest TTFT":         {step.TTFT.Max, 200},
		"longest warm-up TTFT": {step.WarmupTTFT.Max, 900},
		"TPOTs left out":       {float64(step.TPOT.LeftOut), 1},
		"number of ITLs":       {float64(step.ITL.N), 100},
	} {
		if figure.got != figure.want {
			t.Errorf("%s: %v, want %v", name, figure.got, figure.want)
		}
	}
}

func TestAStepSaysWhenItsReaderFellBehind(t *testing.T) {
	for lag, want := range map[time.Duration]int{time.Millisecond: 0, 80 * time.Millisecond: 1} {
		r := request(0, 100, 10, 50)
		r.Reads[20].Lag = lag
		if warnings := played(t, oneStep, r).Runs[0].Warnings; len(warnings) != want {
			t.Errorf("%v late: %q", lag, warnings)
		}
	}
}

func TestTokensInTheLastSecondAreSummedOverRequests(t *testing.T) {
	playback := playbackOf(t, oneStep, request(0, 100, 100, 50), request(1000, 900, 20, 50))
	_, _ = playback.Advance(2 * time.Second)
	if got := TokensInLastSecond(playback.Monitor.Streams().InMemory(), 2*time.Second).Value; got != 10+6 {
		t.Errorf("%v tok/s", got)
	}
}

func TestMarksOfASweep(t *testing.T) {
	var requests []recordedRequest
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
	var requests []recordedRequest
	for step, tokens := range []int{11, 21, 21} { // the third has the second's two requests, and so its throughput
		r := request(2000*float64(step), 100, 900/float64(tokens-1), tokens)
		r.Step = step
		requests = append(requests, r, r)
	}
	steps := []Step{{Concurrency: 1}, {Concurrency: 2}, {Concurrency: 8}}
	result := played(t, Plan{Steps: steps, Requests: 2, SLO: "ttft=1s"}, requests...)
	if result.Knee != nil || *result.BestWithinSLO != 1 {
		t.Errorf("knee %v, best %v", result.Knee, *result.BestWithinSLO)
	}
	warnings := fmt.Sprint(result.Runs[1].Warnings, result.Runs[2].Warnings)
	if warnings != "[] [only 2 of the 8 streams ran: raise --requests]" {
		t.Errorf("the warnings of the last two steps are %s", warnings)
	}
}

func TestOnlyAReplyThatIsKnownToBeWholeIsASuccess(t *testing.T) {
	whole, aborted, foreign := request(0, 100, 10, 11), request(0, 100, 10, 11), request(0, 100, 10, 11)
	aborted.Reads[10].Data = `data: {"choices":[{"finish_reason":"abort"}]}` + "\n\n"
	foreign.Reads = []probe.Read{{Data: "data: {\"text\":\"Hi\"}\n\ndata: [DONE]\n\n"}}
	step := played(t, Plan{Steps: []Step{{}}, SLO: "tpot=50ms"}, whole, aborted, foreign).Runs[0]
	if step.Requests != (Requests{OK: 1, Failed: 2, Good: 1}) || step.OutputTotal.Value != 11 ||
		step.Failures[0].Cause != "error in the stream" || step.Failures[1].Cause != "unknown format" {
		t.Errorf("%+v, %+v", step.Requests, step.Failures)
	}
}

func TestACutRecordingIsNotAnInterrupt(t *testing.T) {
	cut := request(0, 100, 10, 11)
	cut.Reads, cut.End.Detail = cut.Reads[:4], probe.CutRecording
	step := played(t, oneStep, request(0, 100, 10, 11), cut).Runs[0]
	warnings := strings.Join(step.Warnings, " ")
	blamesTheCut := strings.Contains(warnings, "1 recording cut") && !strings.Contains(warnings, "interrupt")
	if step.Requests != (Requests{OK: 1, Good: 1}) || !blamesTheCut {
		t.Errorf("%+v: %s", step.Requests, warnings)
	}
}

func TestLagIsBlamedOnlyForGapsThatItCanExplain(t *testing.T) {
	for _, c := range []struct {
		pause, lag float64
		want       string
	}{
		{2500, 37, "tokbeat read up to 37.0 ms late, which does not explain the stalls"},
		{70, 37, "tokbeat read up to 37.0 ms late, which does not explain the longest gap, of 80.0 ms"},
		{60, 37, "tokbeat fell behind: it read up to 37.0 ms late, so the longer gaps may be its own"},
	} {
		r := request(0, 100, 10, 300)
		r.Header.Clock = probe.ClockKernel
		for i := range r.Reads {
			if r.Reads[i].Lag = units.FromMs(c.lag); i >= 30 {
				r.Reads[i].At += units.FromMs(c.pause)
			}
		}
		r.End.At += units.FromMs(c.pause)
		if got := played(t, oneStep, r).Runs[0].Warnings; len(got) != 1 || got[0] != c.want {
			t.Errorf("a pause of %v ms: %q", c.pause, got)
		}
	}
}
