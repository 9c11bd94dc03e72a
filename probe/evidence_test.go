package probe

import (
	"testing"
	"time"
)

func TestTheServersTimestampsAreAClockOnlyIfOverHalfAdvance(t *testing.T) {
	// Ten chunks are stamped 1 s apart until the stamps stop advancing.
	for advancing, want := range map[int]float64{5: 0, 6: 5000} {
		r := newReply()
		for i := range 10 {
			stamp := time.Date(2026, 1, 5, 9, 0, min(i, advancing-1), 0, time.UTC).Format(time.RFC3339)
			r.raw(float64(i), `{"created_at":"`+stamp+`","response":"a","done":false}`+"\n")
		}
		s := surveyOf(r)
		if got := spanByServerTimestamps(s, chooseWindow(s, countOutput(s))); got != want {
			t.Errorf("%d stamps advance: a span of %v ms, want %v", advancing, got, want)
		}
	}
}

func TestIdentityIsNoCompression(t *testing.T) {
	for encoding, want := range map[string]bool{"": false, "Identity": false, "gzip": true} {
		r := newReply()
		r.Header.Request.Headers = map[string]string{"accept-encoding": encoding}
		r.Response.Headers = map[string]string{"content-encoding": encoding}
		if path := pathEvidence(surveyOf(r)); path.AskedForCompression != want || (path.Encoding != "") != want {
			t.Errorf("%q: %+v", encoding, path)
		}
	}
}

func TestALateReadOfTheTerminatorIsASlowFinishOnlyByTheKernelsClock(t *testing.T) {
	for clock, want := range map[Clock]bool{ClockKernel: true, ClockRead: false} {
		r := newReply().answer(21, 200, 25).event(5700, "[DONE]")
		r.Header.Clock, r.Reads[21].Lag = clock, 5*time.Second
		if _, found := r.end(5700, EOF).Finding("slow-finish"); found != want {
			t.Errorf("%s: a slow finish is %v", clock, found)
		}
	}
}

func TestOnlyACallInOneEventIsWhole(t *testing.T) {
	r := newReply().raw(10, firstCall("f", `{"a":`)).raw(20, firstCall("", `1}`)).raw(30, secondCall("g", `{}`))
	if whole := wholeCallEvents(surveyOf(r).callParts); len(whole) != 1 || !whole[3] {
		t.Errorf("%v, want only event 3", whole)
	}
}

func surveyOf(r *reply) *survey { return surveyEvents(new(Inspect(r.Trace).snapshot())) }
