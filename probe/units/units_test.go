package units

import (
	"testing"
	"time"
)

func TestWriting(t *testing.T) {
	for i, c := range []struct{ got, want string }{
		{Time(0), "0 ms"}, {Time(4.254), "4.25 ms"}, {Time(-61_980), "-62.0 s"},
		{Time(9.994), "9.99 ms"}, {Time(9.996), "10.0 ms"},
		{Time(99.94), "99.9 ms"}, {Time(99.96), "100 ms"},
		{Time(999.4), "999 ms"}, {Time(999.6), "1.00 s"},
		{Duration(2800 * time.Millisecond), "2.80 s"},

		{Bytes(241), "241 B"}, {Bytes(999), "999 B"}, {Bytes(1000), "1 KB"}, {Bytes(4096), "4 KB"},
		{Bytes(999 << 10), "999 KB"}, {Bytes(3 << 19), "1.5 MB"}, {Bytes(5 << 30), "5 GB"},

		{Count(0, "event"), "0 events"}, {Count(1, "event"), "1 event"}, {Count(2, "event"), "2 events"},

		{StreamRate(40, false), "40.0"}, {StreamRate(10_000, true), "~10000"}, {StreamRate(10_001, true), ">10k"},
		{StreamRate(0.004, false), "<0.01"}, {StreamRate(0.006, false), "0.01"},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
}

func TestLongTimesAndShares(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{LongTime(19_600), "19.6 s"}, {LongTime(119_000), "119 s"}, {LongTime(245_000), "4 min 5 s"},
		{LongTime(3_599_700), "1 h"}, {LongTime(7_190_000), "2 h"}, {LongTime(12_000_000), "3 h 20 min"},
		{LongTime(187_200_000), "2 d 4 h"},
		{Percent(0), "0%"}, {Percent(0.004), "<1%"}, {Percent(0.42), "42%"},
		{Percent(0.996), ">99%"}, {Percent(1), "100%"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
