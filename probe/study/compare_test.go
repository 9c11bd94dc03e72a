package study

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/units"
)

// stream reports on 41 tokens that are generated gap ms apart after a wait, and delivered in clumps of a size.
func stream(model string, wait, gap float64, clump int) *probe.Report {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNO"
	trace := probe.Trace{Header: probe.Header{Request: probe.Request{Model: model}}}
	for i := range 41 {
		chunk := `data: {"choices":[{"delta":{"content":" ` + letters[i:i+1] + `"}}]}` + "\n\n"
		lastOfClump := min(i/clump*clump+clump-1, 40)
		trace.Reads = append(trace.Reads, probe.Read{At: units.FromMs(wait + float64(lastOfClump)*gap), Data: chunk})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: trace.Duration(), Data: "data: [DONE]\n\n"})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return probe.Inspect(trace).Report()
}

// withWaits returns an even stream for each TTFT. Its E2E is 800 ms more.
func withWaits(waits ...float64) (reports []*probe.Report) {
	for _, wait := range waits {
		reports = append(reports, stream("m", wait, 20, 1))
	}
	return reports
}

func TestStatements(t *testing.T) {
	even := stream("m", 200, 20, 1) // its E2E is 1,000 ms
	for _, c := range []struct {
		a, b *probe.Report
		want string
	}{
		{even, stream("m", 200, 20, 8), "Same generation time, but B delivers in bursts"},
		{stream("m", 200, 20, 8), even, "Same generation time, but A delivers in bursts"},
		{even, stream("m", 299, 20, 8), "Same generation time"},
		{even, stream("m", 301, 20, 8), "B delivers in bursts, which also bends"},
		{stream("m", 200, 30, 1), stream("m", 1200, 10, 1), "B starts later, and finishes first for replies over 51"},
		{even, stream("n", 200, 20, 1), "The models differ: m and n"},
		{even, stream("m", 900, 20, 1), "One run is a case"},
	} {
		got := Compare([]*probe.Report{c.a}, []*probe.Report{c.b})
		said := fmt.Sprint(got.Statements, got.Warnings)
		if !strings.Contains(said, c.want) || got.Differences[ttftRow].Better != "" {
			t.Errorf("want %q and no winner: %s", c.want, said)
		}
	}
}

func TestWhichSideStartsSooner(t *testing.T) {
	const noDifference = "No difference in the wait or the pace stands out from the noise."
	steady := func(count int, wait float64) []float64 { return slices.Repeat([]float64{wait}, count) }
	for name, c := range map[string]struct {
		a, b              []float64
		better, statement string
	}{
		"4.9% of the larger": {steady(3, 951), steady(3, 1000), "", noDifference},
		"5.1% of the larger": {steady(3, 949), steady(3, 1000), "a", "A starts 51.0 ms sooner."},
		"5.1% in B's favour": {steady(3, 1000), steady(3, 949), "b", "B starts 51.0 ms sooner."},
		"only two streams":   {steady(3, 949), steady(2, 1000), "", "A starts 51.0 ms sooner."},
		// The ranges are 20 and 10 ms.
		"within both ranges": {[]float64{190, 200, 210}, []float64{224, 229, 234}, "", noDifference},
		"beyond both ranges": {[]float64{190, 200, 210}, []float64{226, 231, 236}, "a", "A starts 31.0 ms sooner."},
		// One slow stream widens the range to 700 ms, and leaves the interquartile range at 0.
		"one slow of seven": {append(steady(6, 200), 900), steady(7, 240), "", noDifference},
		"one slow of eight": {append(steady(7, 200), 900), steady(8, 240), "a", "A starts 40.0 ms sooner."},
	} {
		got := Compare(withWaits(c.a...), withWaits(c.b...))
		if better := got.Differences[ttftRow].Better; better != c.better || got.Statements[0] != c.statement {
			t.Errorf("%s: %q is better, and %q", name, better, got.Statements)
		}
	}
}

func TestEachSideIsShownByItsMedian(t *testing.T) {
	got := Compare(withWaits(200, 220, 210), withWaits(500, 480, 490, 510))
	waits := [2]float64{got.A.Metrics.TTFT.Value, got.B.Metrics.TTFT.Value}
	if change := got.Differences[ttftRow].Change.Value; change != 495-210 || waits != [2]float64{210, 490} {
		t.Errorf("a change of %v ms, and reports with waits of %v", change, waits)
	}
	if len(got.Warnings) > 0 {
		t.Errorf("warnings: %q", got.Warnings)
	}
}

func TestLengthsDifferByOverAFifth(t *testing.T) {
	for tokens, want := range map[float64]string{
		81: "",
		79: "The reply lengths differ: ~79 and ~100 tokens, so E2E is not comparable.",
	} {
		a, b := withWaits(200), withWaits(200)
		a[0].Tokens.Output.Value, b[0].Tokens.Output.Value = tokens, 100
		if got := strings.Join(Compare(slices.Repeat(a, 3), slices.Repeat(b, 3)).Warnings, ""); got != want {
			t.Errorf("%v tokens against 100: %q, want %q", tokens, got, want)
		}
	}
}

func TestHoldingTheOutputWinsNothing(t *testing.T) {
	heldOpening := stream("m", 200, 20, 1).Trace
	for i := range 25 {
		heldOpening.Reads[i].At = heldOpening.Reads[25].At
	}
	for name, held := range map[string]*probe.Report{
		"at one instant":      stream("m", 200, 20, 41),
		"within microseconds": stream("m", 4000, 0.001, 1),
		"its opening":         probe.Inspect(heldOpening).Report(),
	} {
		for _, count := range []int{1, 3} {
			got := Compare(slices.Repeat(withWaits(200), count), slices.Repeat([]*probe.Report{held}, count))
			for _, difference := range got.Differences {
				if difference.Better == "b" {
					t.Errorf("%s: the held side has the better %s", name, difference.Name)
				}
			}
			said := fmt.Sprint(got.Statements)
			if strings.Contains(said, "B takes") || strings.Contains(said, "finishes first") || got.Crossover.Known {
				t.Errorf("%s: %s, %+v", name, said, got.Crossover)
			}
		}
	}
}

func TestWhatCountsAsHeld(t *testing.T) {
	withRate := func(rate float64) probe.Report {
		return probe.Report{Metrics: probe.Metrics{DecodeRate: probe.Known(rate)}}
	}
	withFinding := func(id string) probe.Report { return probe.Report{Findings: []probe.Finding{{ID: id}}} }
	for name, c := range map[string]struct {
		report probe.Report
		want   bool
	}{
		"the fastest engine's rate": {withRate(units.FastestStream), false},
		"a higher rate":             {withRate(units.FastestStream + 1), true},
		"bursts":                    {withFinding(diagnose.Bursty), true},
		"falling behind":            {withFinding(diagnose.FallingBehind), true},
		"a stall with no backlog":   {withFinding(diagnose.Stall), false},
	} {
		if got := wasHeld(&c.report); got != c.want {
			t.Errorf("%s: held = %t", name, got)
		}
	}
}

func TestAHeldSideCanStillStartSooner(t *testing.T) {
	held := slices.Repeat([]*probe.Report{stream("m", 200, 20, 8)}, 3) // Its first burst comes at 340 ms.
	if got := Compare(held, withWaits(900, 900, 900)).Differences[ttftRow].Better; got != "a" {
		t.Errorf("the better TTFT is that of %q", got)
	}
}

func TestIncompleteStreamsAreLeftOut(t *testing.T) {
	a, b := withWaits(200, 900), withWaits(200)
	a[1].Ending, b[0].Ending = probe.Ending{}, probe.Ending{}
	got := Compare(a, b)
	if got.Runs != [2]int{1, 1} || got.Differences[ttftRow].A.Max != 200 {
		t.Errorf("%v streams, with waits of %+v", got.Runs, got.Differences[ttftRow].A)
	}
	if got.Warnings[0] != "The figures leave out 1 of A's 2 runs, which did not complete." {
		t.Errorf("the warnings are %q", got.Warnings)
	}
}

func TestACrossoverInsideTheNoiseIsNotStated(t *testing.T) {
	for name, b := range map[string]*probe.Report{
		"TTFT is 4% longer":  stream("m", 1040, 10, 1),
		"TPOT is 4% shorter": stream("m", 2000, 19.2, 1),
	} {
		got := Compare(withWaits(1000), []*probe.Report{b})
		isStated := strings.Contains(fmt.Sprint(got.Statements), "finishes first")
		if isStated || !strings.Contains(got.Crossover.Caveat, "inside the noise") {
			t.Errorf("%s: %q, %+v", name, got.Statements, got.Crossover)
		}
	}
}

func TestASideWithNoTimes(t *testing.T) {
	timed, untimed := withWaits(200), []*probe.Report{probe.Inspect(probe.Trace{}).Report()}
	for _, got := range []Comparison{Compare(timed, untimed), Compare(untimed, timed)} {
		hasFigures := got.Projected || got.Crossover.Known || got.Differences[ttftRow].Change.Known
		if hasFigures || got.Statements[0] != "The sides have no timing figure in common." {
			t.Errorf("%q, %+v", got.Statements, got.Differences[ttftRow])
		}
	}
}

func TestSettingsAreComparedIfBothBodiesAreKnown(t *testing.T) {
	const warning = "The settings differ: temperature."
	for body, want := range map[string]string{
		`{"temperature":0,"n":1}`: warning,
		`{"temperature":1,"n":1}`: "",
		"":                        "",
	} {
		a, b := withWaits(200), withWaits(200)
		a[0].Trace.Header.Request.Body, b[0].Trace.Header.Request.Body = `{"n":1,"temperature":1}`, body
		if got := strings.Join(Compare(slices.Repeat(a, 3), slices.Repeat(b, 3)).Warnings, ""); got != want {
			t.Errorf("%s: %q, want %q", body, got, want)
		}
	}
}

// changed reports on a stream again, after a change to its trace.
func changed(r *probe.Report, change func(*probe.Trace)) *probe.Report {
	trace := r.Trace
	change(&trace)
	return probe.Inspect(trace).Report()
}

func TestASideThatSaysLessIsNotSaidToEndSooner(t *testing.T) {
	even := stream("m", 200, 20, 1)
	for want, change := range map[string]func(*probe.Trace){
		"[B was cut short. No difference in the wait or the pace stands out from the noise.]": func(cut *probe.Trace) {
			cut.Reads, cut.End = cut.Reads[:36], &probe.End{At: units.FromMs(900), Cause: probe.Reset}
		},
		"[No difference in the wait or the pace stands out from the noise.]": func(short *probe.Trace) {
			short.Reads = slices.Concat(short.Reads[:20], short.Reads[41:])
		},
	} {
		got := Compare([]*probe.Report{even}, []*probe.Report{changed(even, change)})
		if fmt.Sprint(got.Statements) != want {
			t.Errorf("%q, want %s", got.Statements, want)
		}
	}
}

func TestTheWarningAboutPrompts(t *testing.T) {
	const chat = `{"messages":[{"role":"user","content":"Say hi"}]}`
	asked := func(body string) *probe.Report {
		return probe.Inspect(probe.Trace{Header: probe.Header{Request: probe.Request{Body: body}}}).Report()
	}
	for _, c := range []struct{ a, b, want string }{
		{chat, `{"prompt":"[012345678] Say hi","max_tokens":5}`, ""},
		{"", "", ""},
		{chat, `{"prompt":"Say bye"}`, "The prompts differ."},
		{chat, `{"system":"Hush","prompt":"Say hi"}`, "The prompts differ."},
		{"", chat, "The prompts may differ: A's was not recorded."},
		{chat, "{", "The prompts may differ: B's was not recorded."},
	} {
		if got := promptWarning(asked(c.a), asked(c.b)); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestStreamsAreLinedUpAtTheirFirstChunksIfARequestHasNoTime(t *testing.T) {
	a, b := stream("m", 200, 20, 1), stream("m", 30, 20, 1)
	if got := align(a, b); got != (Alignment{}) {
		t.Errorf("both requests have a time: %+v", got)
	}
	b = changed(b, func(log *probe.Trace) { log.Header.Origin = probe.OriginUnknown })
	got := Compare([]*probe.Report{a}, []*probe.Report{b})
	const warning = "The timelines are lined up at their first chunks, since the time of B's request is unknown."
	if zeros := got.Alignment.Zeros; fmt.Sprint(zeros) != "[200ms 30ms]" || !slices.Contains(got.Warnings, warning) {
		t.Errorf("%v, %q", zeros, got.Warnings)
	}
}

// paused delays all of a stream after its first 20 tokens, so that one gap is 2 s longer.
func paused(trace *probe.Trace) {
	trace.Reads = slices.Clone(trace.Reads)
	for i := 20; i < len(trace.Reads); i++ {
		trace.Reads[i].At += units.FromMs(2000)
	}
	trace.End = &probe.End{At: trace.Reads[len(trace.Reads)-1].At, Cause: probe.EOF}
}

func TestAPauseInGenerationIsNamedAndIsNeitherBlamedOnThePathNorProjected(t *testing.T) {
	b := changed(stream("m", 200, 20, 1), paused) // Its E2E is 3 s, and its TPOT 70 ms.
	for a, want := range map[*probe.Report]string{
		stream("m", 200, 70, 1):  "No difference in the wait or the pace stands out from the noise.",
		stream("m", 2200, 20, 1): "B starts 2.00 s sooner; A takes 50.0 ms less a token, pauses included.",
	} {
		got := Compare([]*probe.Report{a}, []*probe.Report{b})
		if !slices.Equal(got.Statements, []string{"B pauses for 2.02 s.", want}) || got.Crossover.Known {
			t.Errorf("%q and %+v, want %s", got.Statements, got.Crossover, want)
		}
	}
}

func TestAFaultIsSaidToBendTTFTOnlyIfItHoldsTheFirstToken(t *testing.T) {
	for id, want := range map[string]string{
		diagnose.Buffered:      "B delivers everything at once, which also bends its TTFT and its decode rate.",
		diagnose.FallingBehind: "B falls behind.",
		diagnose.Stall:         "B stalls and then catches up.",
		"broken-tool-call":     "B has a broken tool call.",
		"empty-answer":         "B gives no answer.",
	} {
		b := withWaits(900)
		b[0].Findings = []probe.Finding{{ID: id, Severity: diagnose.Problem, CatchUp: id == diagnose.Stall}}
		if got := Compare(withWaits(200), b).Statements[0]; got != want {
			t.Errorf("%s: %q", id, got)
		}
		if got := Compare(b, b).Statements[0]; strings.HasPrefix(got, "A ") {
			t.Errorf("%s on both sides: %q", id, got)
		}
	}
}

// B's summary of its reasoning comes at 100 ms and its answer at 1,200 ms, so it is 1,000 ms behind.
// It gains 10 ms a token.
func TestASideThatStartsSoonerIsNotAlsoSaidToStartLater(t *testing.T) {
	b := stream("m", 1200, 10, 1)
	b.Metrics.TTFT.Value, b.Window.Hidden = 100, true
	got := Compare(withWaits(200), []*probe.Report{b}).Statements
	if got[len(got)-1] != "B starts its answer later, and finishes first for answers over 101 tokens." {
		t.Errorf("%q", got)
	}
}
