package panel

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/ui/internal/index"
)

const ms = time.Millisecond

// awkwardText has characters that take two cells or none, and everything that a terminal would act on.
const awkwardText = "漢字かな👩‍👩‍👧🇯🇵e\u0301❤️ well-known-words\x1b]0;title\a\x1b[2J\r\b\u009b\u202e\t\n"

const terminator = "data: [DONE]\n\n"

// chunk is the message of an OpenAI-style chunk.
func chunk(field, text string) string {
	quoted, _ := json.Marshal(text)
	return `data: {"choices":[{"delta":{"` + field + `":` + string(quoted) + `}}]}` + "\n\n"
}

// tokensAt is a complete stream with a chunk of one token at each of the times.
func tokensAt(times ...time.Duration) probe.Trace {
	last := times[len(times)-1]
	trace := probe.Trace{End: &probe.End{At: last, Cause: probe.EOF}}
	for _, at := range times {
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: chunk("content", " a")})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: last, Data: terminator})
	return trace
}

// awkwardTrace has awkwardText wherever a server or a file can put text.
func awkwardTrace() probe.Trace {
	long := strings.Repeat(awkwardText, 6)
	request := probe.Request{Model: long, Headers: map[string]string{"accept-encoding": long}}
	trace := probe.Trace{
		Header:   probe.Header{Note: long, Remarks: []string{long}, Request: request},
		Response: &probe.Response{Status: 200, Proto: long, Headers: map[string]string{long: long, "server": "nginx"}},
		End:      &probe.End{At: time.Second, Cause: probe.Reset, Detail: long},
	}
	for i := range 30 {
		field, text := "content", strings.Repeat(awkwardText, 1+i%3)
		if i < 10 {
			field, text = "reasoning_content", strings.Repeat("漢字👩‍👩‍👧", 1+i)
		}
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(i*i) * ms, Data: chunk(field, text)})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: time.Second, Data: "data: " + long + "\n\n"})
	return trace
}

func demo(t testing.TB, name string) probe.Trace {
	t.Helper()
	trace, err := fixtures.Demo{Name: name}.Trace()
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func sceneOf(trace probe.Trace) Scene { return WholeStreamScene(probe.Inspect(trace).Report()) }

// sceneAt is a replay of a trace that is paused at a moment.
func sceneAt(trace probe.Trace, now time.Duration) Scene {
	stream := probe.Inspect(trace)
	events := index.New(stream.Report())
	return Scene{EventIndex: events, SoFar: stream.ReportAt(now), Now: now, To: events.End(), Selected: -1}
}

// everyState has a scene for each state that a stream can be in, and for each kind of content that is hard to fit.
func everyState(t testing.TB) map[string]Scene {
	untimed := awkwardTrace()
	untimed.Header.Clock = probe.ClockNone

	refused := probe.Trace{
		Response: &probe.Response{Status: 500},
		Reads:    []probe.Read{{At: ms, Data: strings.Repeat(awkwardText, 9)}},
		End:      &probe.End{At: ms, Cause: probe.EOF},
	}
	bareTimes := probe.Trace{
		Header: probe.Header{Unit: probe.UnitEvent},
		Reads:  []probe.Read{{At: 10 * ms}, {At: 30 * ms}, {At: 60 * ms}},
		End:    &probe.End{At: 60 * ms, Cause: probe.EOF},
	}
	zoomed := sceneAt(demo(t, "stall"), 3*time.Second)
	zoomed.From, zoomed.To, zoomed.Selected = 2500*ms, 3500*ms, 50

	atWork := sceneAt(awkwardTrace(), 300*ms)
	atWork.ShowsAll, atWork.Selected, atWork.Filter = true, 17, index.OnlyLabelled
	atWork.Range = &Range{From: atWork.PositionOf(-1), To: atWork.PositionOf(20)}
	atWork.Matches, atWork.CleanText = atWork.Search("字", index.InText), true
	atWork.Marks = []probe.Mark{{At: 0}, {At: 500 * ms, Note: strings.Repeat(awkwardText, 9)}}

	return map[string]Scene{
		"at work":          atWork,
		"not begun":        WholeStreamScene(new(probe.Stream).Report()),
		"waiting":          sceneAt(demo(t, "two-rates"), 400*ms),
		"silent":           sceneAt(demo(t, "stall"), 2500*ms),
		"zoomed":           zoomed,
		"complete":         sceneOf(demo(t, "two-rates")),
		"buffered":         sceneOf(demo(t, "buffered")),
		"hidden reasoning": sceneOf(demo(t, "hidden-reasoning")),
		"server's times":   sceneOf(demo(t, "llama-cpp")),
		"very slow":        sceneOf(tokensAt(time.Hour, time.Hour+11*time.Second, time.Hour+40*time.Second)),
		"refused":          sceneOf(refused),
		"awkward":          sceneOf(awkwardTrace()),
		"untimed":          sceneOf(untimed),
		"bare times":       sceneOf(bareTimes),
	}
}

// loadSceneAt is a replay of a load run that is paused at a moment.
func loadSceneAt(t testing.TB, record load.Record, now time.Duration) LoadScene {
	t.Helper()
	playback, err := load.NewPlayback(record)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := playback.Advance(now); err != nil {
		t.Fatal(err)
	}
	monitor := playback.Monitor
	return LoadScene{
		Step:     monitor.Result().Runs[0],
		Requests: monitor.Streams().InMemory(),
		InFlight: monitor.InFlight(),
		Now:      now,
		Span:     10 * time.Second,
	}
}

// loadRunOf is a run of one step whose requests are the traces, which are sent the same time apart.
func loadRunOf(apart time.Duration, traces ...probe.Trace) load.Record {
	plan := load.Plan{Steps: []load.Step{{Concurrency: len(traces)}}, Requests: len(traces)}
	record := load.Record{Plan: plan, Streams: new(probe.Collection)}
	for i, trace := range traces {
		trace.Header.Started = time.Unix(0, 0).Add(time.Duration(i) * apart)
		record.Streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return trace, nil })
	}
	return record
}

func everyLoadState(t testing.TB) map[string]LoadScene {
	many := loadRunOf(ms, slices.Repeat([]probe.Trace{demo(t, "smooth")}, 60)...)
	lastLane := loadSceneAt(t, many, time.Minute)
	lastLane.Lane = 59
	slow := tokensAt(time.Hour, time.Hour+11*time.Second, time.Hour+40*time.Second)
	return map[string]LoadScene{
		"not begun": {},
		"running":   loadSceneAt(t, many, time.Second),
		"last lane": lastLane,
		"failed":    loadSceneAt(t, loadRunOf(ms, awkwardTrace(), demo(t, "cut")), 10*time.Second),
		"very slow": loadSceneAt(t, loadRunOf(ms, slow, slow), 2*time.Hour),
	}
}

// sweep is a run that doubles its load at each step, with the knee at the second and the SLO met at the first.
func sweep(steps int) load.Result {
	first, second := 0, 1
	result := load.Result{Plan: load.Plan{SLO: "ttft<1s"}, Knee: &second, BestWithinSLO: &first}
	for i := range steps {
		step := load.Step{Concurrency: 1 << i}
		result.Plan.Steps = append(result.Plan.Steps, step)
		result.Runs = append(result.Runs, load.StepResult{
			Step:       step,
			OutputRate: probe.Known(float64(int64(50) << i)),
			DecodeRate: probe.Summarise([]float64{60 / float64(i+1)}),
		})
	}
	return result
}
