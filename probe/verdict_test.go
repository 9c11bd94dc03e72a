package probe

import (
	"encoding/json"
	"testing"
)

func TestVerdicts(t *testing.T) {
	even := func(wait float64) *reply { return newReply().answer(41, wait, 25) }
	nine, eight := newReply().answer(9, 800, 25), func() *reply { return newReply().answer(8, 800, 25) }
	withoutTimes := untimed(joinReads(even(0).event(0, "[DONE]").Reads))
	oneLongGap := newReply().answer(12, 0, 100).answer(11, 1500, 100) // 21 gaps of 100 ms and one of 400 take 2.5 s.
	speedsUp := newReply().answer(31, 0, 100).answer(200, 3020, 20)
	twoStalls := even(0).answer(41, 2000, 0).answer(9, 2025, 25).words("reasoning", 9, 5225, 25)
	for _, c := range []struct {
		r          *Report
		kind, text string
	}{
		{even(800).usage(41, "").done(), "smooth", "Smooth: 40.0 tok/s, and no gap over 25.0 ms."},
		{even(2990).done(), "smooth", "Smooth: ~40.0 tok/s, and no gap over 25.0 ms."},
		{even(3000).done(), "smooth", "Smooth: ~40.0 tok/s, and no gap over 25.0 ms, after a wait of 3.00 s."},
		{even(800).end(1810, Cancelled), "smooth", "Smooth until cancelled: ~40.0 tok/s, and no gap over 25.0 ms."},
		{nine.done(), "smooth", "Smooth: ~40.0 tok/s, and no gap over 25.0 ms."},
		{eight().done(), "unknown", "Too few chunks to judge. The longest gap is 25.0 ms."},
		{eight().end(990, Cancelled), "unknown", "Cancelled before the reply was complete."},
		{withoutTimes, "unknown", "Smoothness is unknown: the source has no times."},
		{oneLongGap.done(), "uneven", "Uneven: ~8.80 tok/s, with gaps of up to 400 ms."},
		{speedsUp.done(), "uneven", "Speedup: from 100 ms to 20.0 ms a token."},
		{newReply().end(900, Timeout), "problem", "Timed out: a time limit was passed."},
		{twoStalls.done(), "problem", "Two stalls: 1.00 s at 1.00 s, 3.00 s at 2.23 s while reasoning."},
	} {
		want := Verdict{Kind: c.kind, Text: c.text, Smooth: c.kind == "smooth", Problem: c.kind == "problem"}
		if got := c.r.Verdict(); got != want {
			t.Errorf("%+v, want %+v", got, want)
		}
		var decoded struct{ Verdict Verdict }
		err := json.Unmarshal([]byte(encode(t, c.r)), &decoded)
		if err != nil || decoded.Verdict != (Verdict{Kind: c.kind, Text: c.text}) {
			t.Errorf("the JSON has %+v, %v; want %+v", decoded.Verdict, err, want)
		}
	}
}
