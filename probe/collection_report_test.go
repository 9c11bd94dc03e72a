package probe_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A call describes a stream of tokens 20 ms apart, which ends with its last one. Times are in milliseconds.
type call struct {
	start, wait       float64 // a start below 0 is unknown
	tokens, input     int     // 51 tokens, and so one second of streaming, if 0
	tool, model, host string
	pauseAt, pause    float64 // the token that is due at pauseAt, and all after it, come this much later
	cached            int
	id, curlRun       string
	origin            probe.Origin
}

func (c call) trace() (probe.Trace, error) {
	request := probe.Request{Model: c.model + "model", URL: "http://" + c.host + "host/v1/chat/completions"}
	trace := probe.Trace{Header: probe.Header{Request: request, Origin: c.origin}}
	if c.start >= 0 {
		trace.Header.Started = time.Date(2026, 3, 1, 23, 59, 58, 0, time.UTC).Add(units.FromMs(c.start))
	}
	if trace.Header.LocalStart.CurlRun = c.curlRun; c.tokens == 0 {
		c.tokens = 51
	}
	var at time.Duration
	add := func(data string) {
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: " + data + "\n\n"})
	}
	for i := range c.tokens {
		due := c.wait + 20*float64(i)
		if at = units.FromMs(due); c.pause > 0 && due >= c.pauseAt {
			at += units.FromMs(c.pause)
		}
		delta := fmt.Sprintf(`"content":" %d"`, i)
		if c.tool != "" && i == c.tokens-1 {
			delta = `"tool_calls":[{"index":0,"id":"c","function":{"name":"` + c.tool + `","arguments":"{}"}}]`
		}
		add(`{"id":"` + c.id + `","choices":[{"delta":{` + delta + `}}]}`)
	}
	add(`{"choices":[{"delta":{},"finish_reason":"stop"}]}`)
	if c.input > 0 {
		cached := ""
		if c.cached > 0 {
			cached = fmt.Sprintf(`,"prompt_tokens_details":{"cached_tokens":%d}`, c.cached)
		}
		const usage = `{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d%s}}`
		add(fmt.Sprintf(usage, c.input, c.tokens, cached))
	}
	add("[DONE]")
	trace.End = &probe.End{At: at, Cause: probe.EOF}
	return trace, nil
}

func reportOfCalls(t *testing.T, calls ...call) *probe.CollectionReport {
	t.Helper()
	var streams probe.Collection
	for i, c := range calls {
		streams.AddStored(probe.Entry{Name: fmt.Sprint("s", i+1)}, c.trace)
	}
	if err := streams.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return streams.Report()
}

func TestWhereTheTimeWent(t *testing.T) {
	for name, c := range map[string]struct {
		calls    []call
		want     []float64 // wall, waiting, streaming, between
		sentence string
	}{
		"an agent, given out of order": {
			[]call{{start: 8500, wait: 500}, {wait: 200, tool: "read_file"}, {start: 6200, wait: 300, tool: "grep"}},
			[]float64{10_000, 1000, 3000, 6000},
			"Of 10.0 s, 60% was spent between calls (5.00 s after read_file), 30% streaming and 10% waiting.",
		},
		"one waits while the other streams": { // Streaming is 500 to 1500 and 2000 to 3000.
			[]call{{wait: 500}, {start: 200, wait: 1800}},
			[]float64{3000, 1000, 2000, 0},
			"Of 3.00 s, 67% was spent streaming and 33% waiting.",
		},
		"one inside another": {
			[]call{{wait: 1000, tokens: 201}, {start: 2000, wait: 100}},
			[]float64{5000, 1000, 4000, 0},
			"Of 5.00 s, 80% was spent streaming and 20% waiting.",
		},
		"a context that grows": {
			[]call{
				{wait: 200, input: 500}, {start: 1200, wait: 800, input: 4000},
				{start: 3000, wait: 1000, input: 9000},
			},
			[]float64{5000, 2000, 3000, 0},
			"Of 5.00 s, 60% was spent streaming and 40% waiting (TTFT grew with the input, from 200 ms to 1.00 s).",
		},
		"one spike is no growth": {
			[]call{
				{wait: 200, input: 500}, {start: 1200, wait: 200, input: 900}, {start: 2400, wait: 2600, input: 1300},
			},
			[]float64{6000, 3000, 3000, 0},
			"Of 6.00 s, 50% was spent streaming and 50% waiting.",
		},
		"a tool is not blamed for the time before another model's call": {
			[]call{{tool: "grep"}, {start: 9000, model: "other"}},
			[]float64{10_000, 0, 2000, 8000},
			"Of 10.0 s, 80% was spent between calls and 20% streaming.",
		},
		"one curl trace": {
			[]call{{curlRun: "a"}, {start: 1000, curlRun: "a"}},
			[]float64{2000, 0, 2000, 0},
			"Of 2.00 s, 100% was spent streaming.",
		},
		"two curl traces": {
			[]call{{curlRun: "a"}, {start: 1000, curlRun: "b"}},
			[]float64{2000, 0, 2000, 0},
			"Of 2.00 s, 100% was spent streaming, but a curl trace lines up with other files only to within a second.",
		},
		"one of three has no start": {
			[]call{{start: -1, wait: 100}, {wait: 500}, {start: 3_598_500, wait: 500}},
			[]float64{3_600_000, 1000, 2000, 3_597_000},
			"Of 1 h, >99% was spent between calls, <1% streaming and <1% waiting, " +
				"without 1 stream that cannot be timed.",
		},
	} {
		r := reportOfCalls(t, c.calls...)
		got := []float64{r.Wall.Value, r.Waiting.Value, r.Streaming.Value, r.Between.Value}
		if !slices.Equal(got, c.want) || !r.Between.Known || r.Summary != c.sentence {
			t.Errorf("%s: got %v, want %v\n%s", name, got, c.want, r.Summary)
		}
	}
}

func TestTimeThatCannotBeDividedIsUnknown(t *testing.T) {
	for _, calls := range [][]call{nil, {{start: -1}, {start: -1}}, {{start: -1}, {}}} {
		r := reportOfCalls(t, calls...)
		for _, figure := range []probe.Figure{r.Wall, r.Waiting, r.Streaming, r.Between} {
			if figure.Known || figure.Reason == "" || !strings.Contains(r.Summary, "unknown") {
				t.Errorf("%v: %+v, and %q", calls, figure, r.Summary)
			}
		}
	}
	r := reportOfCalls(t, call{origin: probe.OriginUnknown}, call{start: 3000, origin: probe.OriginUnknown})
	if r.Waiting.Known || r.Streaming != probe.Known(2000) || r.Wall.Value != 4000 || r.Between.Caveat == "" {
		t.Errorf("without the times of the requests: %+v", r)
	}
}

func TestTotalsAndTheOrderOfRows(t *testing.T) {
	r := reportOfCalls(t, call{start: -1, wait: 300}, call{start: 700, wait: 100, input: 40, tool: "grep"},
		call{start: 200, wait: 200, input: 2, pauseAt: 500, pause: 2000})
	var rows []string
	for _, row := range r.Rows {
		rows = append(rows, fmt.Sprint(row.Entry.Name, " ", row.Start.Known, row.Start.Value, " ", row.EndsIn()))
	}
	if want := []string{"s3 true 0 stop", "s2 true 500 grep", "s1 false 0 stop"}; !slices.Equal(rows, want) {
		t.Errorf("rows %q", rows)
	}
	if r.Streams != 3 || r.Problems != 1 || r.TTFT.P50 != 200 || r.Cached.Known || r.Cached.Reason != "not reported" {
		t.Errorf("%+v", r)
	}
	if r.Input.Value != 42 || r.Input.Caveat != "leaves out 1 stream with no such count" || !r.Output.Estimated {
		t.Errorf("input %+v, output %+v", r.Input, r.Output)
	}
	if r.Gaps.N != 150 || r.Gaps.P50 != 20 || r.Gaps.Max != 2020 {
		t.Errorf("gaps %+v", r.Gaps)
	}
	idle := reportOfCalls(t, call{tokens: 201}, call{start: 1000}, call{start: 4500}).Rows
	if idle[0].IdleBefore != 0 || idle[1].IdleBefore != 0 || idle[2].IdleBefore != 500 {
		t.Errorf("idle before each: %v, %v, %v", idle[0].IdleBefore, idle[1].IdleBefore, idle[2].IdleBefore)
	}
	part := r.Only(probe.Row.NeedsAttention)
	if part.Streams != 1 || part.Wall.Value != 3200 || part.Output.Value != 51 || part.Output.Source != "server" {
		t.Errorf("problems only: %+v", part)
	}
}

func TestALongStreamWeighsAsMuchAsItsGaps(t *testing.T) {
	gaps := reportOfCalls(t, call{tokens: 5001}, call{tokens: 2, pauseAt: 20, pause: 5001}).Gaps
	if gaps.N != 5001 || gaps.Max != 5021 || math.Abs(gaps.Mean-21) > 1e-9 || math.Abs(gaps.P99/20-1) > 0.002 {
		t.Errorf("n %d, max %v, mean %v, p99 %v", gaps.N, gaps.Max, gaps.Mean, gaps.P99)
	}
}

func streamsFound(r *probe.CollectionReport, id string) string {
	var found []string
	for _, finding := range r.Findings {
		if finding.ID == id {
			found = append(found, strings.Join(finding.Streams, "+"))
		}
	}
	return strings.Join(found, " ")
}

func TestSharedStall(t *testing.T) {
	// stalling pauses from a moment of the collection's clock.
	stalling := func(start, from, length float64) call {
		return call{start: start, wait: 100, tokens: 200, pauseAt: from - start + 20, pause: length - 20}
	}
	even := call{wait: 100, tokens: 400}
	elsewhere, unplaced := even, stalling(-1, 2000, 2000)
	elsewhere.host = "other"
	original, byCurl := stalling(0, 2000, 2000), stalling(600, 2000, 1500)
	original.id, byCurl.curlRun = "chatcmpl-1", "a"
	for name, c := range map[string]struct {
		calls []call
		want  string
	}{
		"at one time of day": {
			[]call{stalling(0, 2000, 2000), stalling(600, 2000, 2000), stalling(1200, 2040, 2000)}, "s1+s2+s3",
		},
		"at one point of each":         {[]call{stalling(0, 2000, 2000), stalling(2500, 4500, 2000)}, ""},
		"overlapping by 60%":           {[]call{stalling(0, 2000, 2000), stalling(600, 2800, 2000)}, "s1+s2"},
		"overlapping by 40%":           {[]call{stalling(0, 2000, 2000), stalling(600, 3200, 2000)}, ""},
		"a short one in a long one":    {[]call{stalling(0, 2000, 6000), stalling(1600, 3000, 1000)}, ""},
		"loosely, while as many go on": {[]call{stalling(0, 2000, 2000), stalling(600, 2800, 2000), even, even}, ""},
		"loosely, while another host goes on": {
			[]call{stalling(0, 2000, 2000), stalling(600, 2800, 2000), elsewhere, elsewhere}, "s1+s2",
		},
		"closely, while more go on": {
			[]call{stalling(0, 2000, 2000), stalling(600, 2100, 2000), even, even, even}, "s1+s2",
		},
		"without starts":                     {[]call{unplaced, unplaced}, ""},
		"a stream and its copy":              {[]call{original, original}, ""},
		"too short for a curl trace's clock": {[]call{original, byCurl}, ""},
		"twice": {
			[]call{
				stalling(0, 2000, 2000), stalling(600, 2000, 2000),
				stalling(9000, 11000, 900), stalling(9600, 11000, 900),
			},
			"s1+s2 s3+s4",
		},
	} {
		if got := streamsFound(reportOfCalls(t, c.calls...), probe.SharedStall); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	finding := reportOfCalls(t, stalling(0, 2000, 2000), stalling(600, 2100, 2000), even).Findings[0]
	const want = "#1 and #2 were silent together for 1.90 s, from 2.10 s after the earliest start. " +
		"1 other stream to the same server and model went on."
	if finding.Evidence != want {
		t.Errorf("got %q", finding.Evidence)
	}
}

func TestTTFTOutlier(t *testing.T) {
	waits := func(waits ...float64) (calls []call) {
		for _, wait := range waits {
			calls = append(calls, call{start: -1, wait: wait, input: 2000})
		}
		return calls
	}
	for name, c := range map[string]struct {
		calls []call
		want  string
	}{
		"three times the median":      {waits(380, 400, 420, 1200), "s4"},
		"just under that":             {waits(380, 400, 420, 1190), ""},
		"too short to feel":           {waits(48, 50, 52, 540), ""},
		"just long enough":            {waits(48, 50, 52, 550), "s4"},
		"too few to compare":          {waits(400, 400, 9000), ""},
		"all vary widely":             {waits(100, 300, 500, 1500, 2500, 4000), ""},
		"two, the longest first":      {waits(400, 5000, 400, 410, 390, 7000, 400, 400), "s6 s2"},
		"another model":               {append(waits(380, 400, 420), call{wait: 5000, input: 2000, model: "big"}), ""},
		"a longer prompt":             {append(waits(380, 400, 420), call{wait: 5000, input: 5000}), ""},
		"a prompt of like length":     {append(waits(380, 400, 420), call{wait: 5000, input: 2600}), "s4"},
		"a prompt of no known length": {append(waits(380, 400, 420), call{wait: 5000}), ""},
	} {
		if got := streamsFound(reportOfCalls(t, c.calls...), probe.TTFTOutlier); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	warm := call{wait: 400, input: 2000, cached: 1900}
	for want, slow := range map[string]call{
		"3 of them had most of their prompt cached.":      {wait: 5000, input: 2000, cached: 10},
		"It went to otherhost, and most of them did not.": {wait: 5000, input: 2000, cached: 1900, host: "other"},
		"have a median of 400 ms.":                        {wait: 5000, input: 2000, cached: 1900},
	} {
		if got := reportOfCalls(t, warm, warm, warm, slow).Findings[0].Evidence; !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
	r := reportOfCalls(t, waits(380, 400, 420, 1200)...)
	const want = "#4 waited 1.20 s for its first token, where like requests wait 400 ms."
	part := r.Only(probe.Row.NeedsAttention)
	if part.Streams != 1 || r.Problems != 0 || part.Findings[0].Summary != want {
		t.Errorf("%d need attention, with %v", part.Streams, part.Findings)
	}
}
