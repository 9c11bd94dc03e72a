package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestWorkedExample(t *testing.T) {
	r := workedExample()
	m := r.Metrics
	figures{
		"first event": {m.FirstEvent, 200}, "TTFT": {m.TTFT, 800}, "first answer": {m.FirstAnswer, 800},
		"E2E": {m.E2E, 2800}, "TPOT": {m.TPOT, 25}, "smoothing": {m.SmoothingDelay, 0},
		"decode": {m.DecodeRate, 40}, "end-to-end": {m.E2ERate, 28.93},
		"N": {r.Tokens.Output, 81}, "input": {r.Tokens.Input, 12}, "estimate": {r.Tokens.Estimate, 81},
	}.check(t)
	if want := (Counts{Reads: 86, Events: 86, OutputEvents: 81, EmptyReasoningEvents: 1}); r.Counts != want {
		t.Errorf("counts = %+v", r.Counts)
	}
	if r.ITL.N != 80 || r.Gaps.N != 80 || r.Gaps.Max != 25 || r.Tokens.Output.Source != SourceServer {
		t.Errorf("%+v %+v", r.Gaps, r.Tokens.Output)
	}
	if want := (Ending{Kind: Complete, Finish: "stop", Status: 200}); r.Ending != want {
		t.Errorf("ending = %+v", r.Ending)
	}
	unknown(t, "not reported", r.Tokens.Reasoning, r.Tokens.Cached, r.Server.TPOT)
}

func TestOtherToolsOnTheWorkedExample(t *testing.T) {
	const none = -1
	want := map[string][4]float64{ // TTFT, ITL, TPOT, tokens a second
		"aiperf": {800, 25, none, 40}, "genai-perf": {800, 25, none, 40}, "vllm": {200, 31.45, 32.75, none},
		"sglang": {800, 25, 25.375, none}, "guidellm": {800, 25, 34.57, 28.62}, "llmperf": {800, 33.33, none, 28.62},
		"inference-perf": {800, 25, 25, none}, "ollama": {none, none, none, 40.5},
		"vllm-2026": {200, 31.45, 32.625, none},
	}
	rows := workedExample().Tools
	if len(rows) != len(want) {
		t.Fatalf("%d tools", len(rows))
	}
	for _, row := range rows {
		for i, got := range []Figure{row.TTFT, row.ITL, row.TPOT, row.Rate} {
			if value := want[row.ID][i]; value == none {
				unknown(t, "does not print", got)
			} else {
				figures{row.ID: {got, value}}.check(t)
			}
		}
	}
	if !rows[0].Rate.Estimated || rows[2].TPOT.Estimated {
		t.Error("a tool's own tokenizer makes an estimate, and the server's usage does not")
	}
}

func TestArrivalsAndLabels(t *testing.T) {
	five := `data: {"choices":[{"delta":{"content":" five"}}]}` + "\n\n"
	r := newReply().raw(50, ": ping\n\n").say(100, "one").say(190, " two three four").raw(200, five+five).done()
	wantGaps, wantITL := []float64{0, 10, 90}, []float64{5, 5, 30, 30, 30}
	if !slices.Equal(r.Gaps.Samples, wantGaps) || !slices.Equal(r.ITL.Samples, wantITL) {
		t.Errorf("gaps %v, ITL %v", r.Gaps.Samples, r.ITL.Samples)
	}
	// An even pace is 20 ms a token. The second token is due at 120 and comes at 190.
	m := r.Metrics
	figures{"smoothing": {m.SmoothingDelay, 70}}.check(t)
	figures{"first event": {m.FirstEvent, 100}, "decode": {m.DecodeRate, 50}}.check(t)
	multi, same := r.Event(2), r.Event(4)
	if multi.Tokens != 3 || !slices.Equal(multi.Labels(), []string{labelMultiToken}) {
		t.Errorf("%+v", multi)
	}
	if !slices.Equal(same.Labels(), []string{labelSameRead}) || r.Raw(same) != five {
		t.Errorf("%+v %q", same, r.Raw(same))
	}
	if !r.Metrics.DecodeRate.Estimated || !r.Metrics.E2ERate.Estimated || r.Tokens.Output.Source != sourceEstimate {
		t.Errorf("with no usage the rates are estimates: %+v", r.Metrics)
	}
}

func TestPercentilesInterpolate(t *testing.T) {
	d := Summarise([]float64{40, 10, 30, 20})
	figures{
		"p25": {Known(d.P25), 17.5},
		"p50": {Known(d.P50), 25},
		"p99": {Known(d.P99), 39.7},
		"std": {Known(d.Std), 11.18},
	}.check(t)
	if text, _ := json.Marshal(Summarise(nil)); !strings.HasPrefix(string(text), `{"n":0,"min":null,"mean":null`) {
		t.Errorf("an empty distribution is %s", text)
	}
}

func TestHiddenReasoning(t *testing.T) {
	answered := func(r *reply, output int, details string) *Report {
		return r.answer(21, 4000, 50).usage(output, details).done()
	}
	summary, whole := newReply().words("reasoning", 10, 1000, 10), newReply().words("reasoning", 20, 3000, 50)
	for name, c := range map[string]struct {
		r                   *Report
		decode, e2e, window float64
	}{
		"none streamed":  {answered(newReply(), 221, reasoningTokens(200)), 20, 44.2, 21},
		"a summary":      {answered(summary, 221, reasoningTokens(200)), 20, 44.2, 21},
		"all streamed":   {answered(whole, 41, reasoningTokens(20)), 20, 8.2, 41},
		"no count of it": {answered(newReply().delta(100, `"reasoning":""`), 221, ""), 20, 44.2, 21},
		"N − R below 1":  {answered(newReply(), 30, reasoningTokens(31)), 20, 6, 21},
	} {
		t.Run(name, func(t *testing.T) {
			figures{
				"decode":     {c.r.Metrics.DecodeRate, c.decode},
				"end-to-end": {c.r.Metrics.E2ERate, c.e2e},
				"window":     {c.r.Window.Tokens, c.window},
			}.check(t)
			_, found := c.r.Finding("hidden-reasoning")
			if found != (name != "all streamed") || c.r.ITL.N != int(c.window)-1 {
				t.Errorf("findings %s, %d ITL samples", findingIDs(c.r), c.r.ITL.N)
			}
		})
	}
}

func TestCaveatsKeepTheFigure(t *testing.T) {
	fullFirstChunk := newReply().say(0, "one two three four five six").answer(5, 200, 200).usage(11, "")
	for name, c := range map[string]struct {
		r      *Report
		decode float64
		caveat string
	}{
		"full first chunk":  {fullFirstChunk.done(), 10, "held 6 tokens: the rest came at 5.00 tok/s"},
		"buffered":          {newReply().answer(11, 2000, 0.1).usage(11, "").done(), 10_000, "speed of delivery"},
		"nothing to remark": {newReply().answer(11, 0, 100).usage(12, "").done(), 11, ""},
	} {
		figures{name: {c.r.Metrics.DecodeRate, c.decode}}.check(t)
		if got := c.r.Metrics.DecodeRate.Caveat; !strings.Contains(got, c.caveat) || c.caveat == "" && got != "" {
			t.Errorf("%s: caveat %q, want %q", name, got, c.caveat)
		}
	}
}

func TestUnknownIsNotZero(t *testing.T) {
	m := newReply().delta(100, `"role":"assistant"`).done().Metrics
	unknown(t, "no tokens", m.TTFT, m.E2E, m.DecodeRate, m.E2ERate, m.TPOT)

	m = newReply().say(250, "Hi").done().Metrics
	unknown(t, "only one token", m.DecodeRate, m.TPOT, m.SmoothingDelay)
	figures{"end-to-end": {m.E2ERate, 4}}.check(t)

	unknown(t, "at once", newReply().say(250, "Hi there you").done().Metrics.DecodeRate)

	const notStreamed = `{"choices":[{"message":{"content":"Hi there"},"finish_reason":"stop"}]}`
	whole := newReply().raw(500, notStreamed).end(500, EOF)
	unknown(t, reasonNotStreamed, whole.Metrics.TTFT, whole.Metrics.DecodeRate)
	figures{"end-to-end": {whole.Metrics.E2ERate, 4}}.check(t)

	r := newReply().answer(11, 300, 10)
	r.Header.Origin = OriginUnknown
	m = r.done().Metrics
	unknown(t, reasonNoRequestTime, m.TTFT, m.E2E, m.E2ERate)
	figures{"decode": {m.DecodeRate, 100}}.check(t)

	bare := untimed(joinReads(r.Reads))
	unknown(t, reasonNoTimes, bare.Metrics.TTFT, bare.Metrics.DecodeRate, bare.Gaps.Median(), bare.ITL.Median())
	figures{"N": {bare.Tokens.Output, 11}}.check(t)

	if text, _ := json.Marshal(Unknown("why")); string(text) != `{"value":null,"reason":"why"}` {
		t.Errorf("an unknown figure is %s", text)
	}
}

func TestWaitPhases(t *testing.T) {
	r := newReply().say(500, "a").usage(11, `,"queue_time":0.2,"prompt_time":0.05,"completion_time":0.1`)
	r.Response.Connection = &Connection{DNS: 10e6, Connect: 20e6}
	report := r.done()
	want := []Phase{
		{"DNS", 10, "client"},
		{"connect", 20, "client"},
		{"queue", 200, "server"},
		{"prefill", 50, "server"},
		{"unexplained", 220, "client"},
	}
	if !slices.Equal(report.Wait, want) {
		t.Errorf("phases = %v", report.Wait)
	}
	figures{"server's TPOT": {report.Server.TPOT, 10}}.check(t)
}

func TestCrossover(t *testing.T) {
	quickStart, quickPace := Projection{Wait: 200, TPOT: 30}, Projection{Wait: 1200, TPOT: 10}
	figures{
		"one way":   {quickStart.Crossover(quickPace), 51},
		"the other": {quickPace.Crossover(quickStart), 51},
	}.check(t)
	unknown(t, "never catches up", quickStart.Crossover(Projection{Wait: 300, TPOT: 30}))
}

func TestSLO(t *testing.T) {
	for limits, want := range map[string]string{
		"ttft=800ms,tpot=25ms,gap=25ms,e2e=2.8s": "",
		"ttft=500ms, e2e=10s":                    "ttft was 800 ms, over its limit of 500ms",
	} {
		slo, err := ParseSLO(limits)
		if missed, _ := slo.Check(workedExample()); err != nil || strings.Join(missed, ";") != want {
			t.Errorf("%s: %q, %v", limits, missed, err)
		}
	}
	slo, _ := ParseSLO("tpot=1ms")
	if missed, unchecked := slo.Check(newReply().say(1, "Hi").done()); len(missed) != 0 || len(unchecked) != 1 {
		t.Errorf("one token: missed %q, unchecked %q", missed, unchecked)
	}
	if missed, _ := slo.Check(untimed(joinReads(newReply().answer(3, 0, 1).Reads))); len(missed) != 1 {
		t.Errorf("a source with no times cannot meet a limit: %q", missed)
	}
	for _, bad := range []string{"tft=1s", "ttft=500", "ttft", "gap=-1s", "gap=0s"} {
		if _, err := ParseSLO(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestAIPerfTimesAToolCallFromItsName(t *testing.T) {
	// The name and the three words are four tokens, from 200 to 500 ms.
	r := newReply().raw(200, firstCall("look", ""))
	for i, piece := range []string{" word", " time", " year"} {
		r.raw(300+100*float64(i), firstCall("", piece))
	}
	row := r.done().Tools[0]
	figures{"TTFT": {row.TTFT, 200}, "ITL": {row.ITL, 100}, "rate": {row.Rate, 10}}.check(t)
}
