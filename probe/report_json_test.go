package probe

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
)

func mustMarshal[T any](t *testing.T, value T) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func mustUnmarshal(t *testing.T, encoded string) *Report {
	t.Helper()
	var report Report
	if err := json.Unmarshal([]byte(encoded), &report); err != nil {
		t.Fatal(err)
	}
	return &report
}

func variedReports() map[string]*Report {
	onlyTimes := Trace{Header: Header{Unit: UnitEvent}, End: &End{At: time.Second, Cause: EOF}}
	for i := range 30 {
		onlyTimes.Reads = append(onlyTimes.Reads, Read{At: time.Duration(i) * 20_000_001})
	}
	summarised := newReply().words("reasoning_content", 3, 100, 10).answer(30, 900, 20)
	twiceStalled := newReply().answer(40, 100, 20).answer(40, 4000, 20)
	return map[string]*Report{
		"worked example":   workedExample(),
		"hidden reasoning": summarised.usage(230, reasoningTokens(200)).done(),
		"two stalls":       twiceStalled.answer(40, 9000, 20).done(),
		"reset":            newReply().batch(10, 3).say(20.125, "Hi").end(30, Reset),
		"untimed":          untimed(sse(chatFinish("stop"), chatFinish("stop"), "[DONE]")),
		"only times":       Inspect(onlyTimes).Report(),
		"empty":            new(Stream).Report(),
	}
}

func TestAReportMarshalsTheSameByValueAndByPointer(t *testing.T) {
	for name, r := range variedReports() {
		want := mustMarshal(t, r)
		if !strings.Contains(want, `"verdict":{`) || !strings.Contains(want, `"events":[`) {
			t.Errorf("%s lacks its verdict or its events: %s", name, want)
		}
		if got := mustMarshal(t, *r); got != want {
			t.Errorf("%s by value:\n%s\nwant\n%s", name, got, want)
		}
		if got := mustMarshal(t, map[string]Report{"r": *r}); got != `{"r":`+want+`}` {
			t.Errorf("%s in a map:\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestAReportThatIsReadBackSaysTheSame(t *testing.T) {
	for name, r := range variedReports() {
		encoded := mustMarshal(t, r)
		back := mustUnmarshal(t, encoded)
		if again := mustMarshal(t, back); again != encoded {
			t.Errorf("%s marshals as\n%s\nwant\n%s", name, again, encoded)
		}
		if back.Verdict() != r.Verdict() || back.Reads() != r.Reads() || back.Window.Start != r.Window.Start {
			t.Errorf("%s: verdict %+v, reads %+v, start %v", name, back.Verdict(), back.Reads(), back.Window.Start)
		}
		for i := range r.Counts.Events {
			got, want := back.Event(i), r.Event(i)
			if got.At != want.At || got.Gap != want.Gap || got.HasGap != want.HasGap || back.Raw(want) != "" {
				t.Errorf("%s: event %d is %+v, want %+v", name, i, got, want)
			}
		}
	}
}

// The methods are found by reflection, so that one added later is covered too.
func TestNoMethodOfAnUnmarshalledReportPanics(t *testing.T) {
	inputs := map[string]string{
		"no fields":      `{}`,
		"events removed": `{"clock":"read","counts":{"events":5,"reads":5}}`,
		"a bare stall":   `{"findings":[{"id":"stall","severity":"problem","pauses":[{},{}]}],"events":[{"read":9}]}`,
	}
	for name, r := range variedReports() {
		inputs[name] = mustMarshal(t, r)
	}
	liveEvent := workedExample().Event(3)
	for name, encoded := range inputs {
		report := mustUnmarshal(t, encoded)
		arguments := map[reflect.Type]reflect.Value{
			reflect.TypeFor[int]():   reflect.ValueOf(report.Counts.Events - 1),
			reflect.TypeFor[Event](): reflect.ValueOf(liveEvent),
		}
		for method, call := range reflect.ValueOf(report).Methods() {
			var in []reflect.Value
			for parameter := range call.Type().Ins() {
				argument, found := arguments[parameter]
				if !found {
					argument = reflect.Zero(parameter)
				}
				in = append(in, argument)
			}
			if panicked := panicOf(func() { call.Call(in) }); panicked != nil {
				t.Errorf("%s: %s panics: %v", name, method.Name, panicked)
			}
		}
	}
}

func panicOf(call func()) (panicked any) {
	defer func() { panicked = recover() }()
	call()
	return nil
}

func TestRawIsEmptyForAnEventOfAnotherStream(t *testing.T) {
	short := newReply().raw(1, ":\n").end(1, EOF)
	if got := short.Raw(workedExample().Event(0)); got != "" {
		t.Errorf("%q", got)
	}
}
