package transport

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func TestATimestampIsNotBelievedAcrossAStepOfTheWallClock(t *testing.T) {
	const start = 1000 * time.Second // the wall clock when the monotonic clock is 0
	clock := wallClock{offset: start}
	for _, c := range []struct {
		name                            string
		received, wallNow, monotonicNow time.Duration
		want                            time.Duration
	}{
		{"steady", start + 8*ms, start + 10*ms, 10 * ms, 2 * ms},
		{"a step forward", start + 18*ms, start + time.Hour + 20*ms, 20 * ms, unknownWait},
		{"steady again", start + time.Hour + 27*ms, start + time.Hour + 30*ms, 30 * ms, 3 * ms},
		{"a step back", start + time.Hour + 38*ms, start + 40*ms, 40 * ms, unknownWait},
		{"a drift of 1 ms", start + 47*ms, start + 51*ms, 50 * ms, 4 * ms},
		{"a step of 2 ms back", start + 55*ms, start + 59*ms, 60 * ms, unknownWait},
		{"no timestamp", 0, start + 69*ms, 70 * ms, unknownWait},
		{"a timestamp in the future", start + 81*ms, start + 79*ms, 80 * ms, unknownWait},
	} {
		if got := clock.waited(int64(c.received), int64(c.wallNow), c.monotonicNow); got != c.want {
			t.Errorf("%s: waited %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTimesOfAnExchangeNeverGoBack(t *testing.T) {
	exchange := Exchange{options: Options{T0: epoch.Add(100 * ms)}}
	for _, c := range []struct{ sinceEpoch, want time.Duration }{
		{90 * ms, 0},
		{120*ms + 1400*time.Nanosecond, 20*ms + time.Microsecond},
		{110 * ms, 20*ms + time.Microsecond},
	} {
		if got := exchange.sinceT0(c.sinceEpoch); got != c.want {
			t.Errorf("%v became %v, want %v", c.sinceEpoch, got, c.want)
		}
	}
}
