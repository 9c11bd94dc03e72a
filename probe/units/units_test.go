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
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %q, want %q", i, c.got, c.want)
		}
	}
}
