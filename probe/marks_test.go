package probe

import (
	"slices"
	"testing"
	"time"
)

func TestMarksAreSortedAndStayWhenRedactedOrReadBack(t *testing.T) {
	reply := newReply().say(100, "Hi")
	reply.Header.Marks = []Mark{{time.Second, "late"}, {1500 * time.Microsecond, "early"}}
	for _, r := range withRedacted(reply.done()) {
		encoded := mustMarshal(t, r)
		if !containsAll(encoded, `"marks":[{"t_ms":1.5,"note":"early"},{"t_ms":1000,"note":"late"}]`) {
			t.Errorf("got %s", encoded)
		}
		if back := mustUnmarshal(t, encoded); !slices.Equal(back.Marks, r.Marks) {
			t.Errorf("read back as %v", back.Marks)
		}
	}
	reply.Header.Clock = ClockNone
	if encoded := mustMarshal(t, Inspect(reply.Trace).Report()); !containsAll(encoded, `{"t_ms":null,"note":"early"}`) {
		t.Errorf("without times: %s", encoded)
	}
}

func TestTheTimeOfDayNeedsAStartAndTimes(t *testing.T) {
	started := time.Date(2026, time.January, 5, 0, 59, 59, 0, time.FixedZone("CET", 3600))
	for _, c := range []struct {
		header Header
		want   string
	}{
		{Header{Started: started}, "2026-01-05T00:00:00.5Z"},
		{Header{Started: started, Clock: ClockNone}, ""},
		{Header{}, ""},
	} {
		r := Inspect(Trace{Header: c.header}).Report()
		for _, r := range []*Report{r, mustUnmarshal(t, mustMarshal(t, r))} {
			wall, known := r.WallClock(1500 * time.Millisecond)
			if known != (c.want != "") || known && wall.Format(time.RFC3339Nano) != c.want {
				t.Errorf("%+v: got %v, %t", c.header, wall, known)
			}
		}
	}
}
