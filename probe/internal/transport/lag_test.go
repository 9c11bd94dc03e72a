package transport

import (
	"testing"
	"time"
)

func TestArrivalAndLag(t *testing.T) {
	// The monitor has ticked at 1000 ms, and then at secondTick, which was due at 1005 ms.
	for _, c := range []struct {
		name                       string
		secondTick, readAt, waited time.Duration
		wantAt, wantLag            time.Duration
	}{
		{"the kernel's timestamp", 1005 * ms, 1008 * ms, 2 * ms, 1006 * ms, 2 * ms},
		{"no wait at all", 1005 * ms, 1008 * ms, 0, 1008 * ms, time.Microsecond},
		{"no timestamp, and a tick 3 ms late", 1008 * ms, 1009 * ms, unknownWait, 1009 * ms, 3 * ms},
		{"a tick one period overdue is no stall", 1005 * ms, 1015 * ms, ms, 1014 * ms, ms},
		{"the reader wakes from a stall first", 1005 * ms, 3010 * ms, ms, 3009 * ms, 2000 * ms},
		{"the ticker wakes from a stall first", 3005 * ms, 3006 * ms, ms, 3005 * ms, 2000 * ms},
		{"a period after a stall", 3005 * ms, 3010 * ms, ms, 3009 * ms, ms},
	} {
		var monitor lagMonitor
		monitor.tickAt.Store(int64(1000 * ms))
		monitor.tick(c.secondTick)
		at, lag := monitor.arrival(rawRead{returnedAt: c.readAt, waited: c.waited})
		if at != c.wantAt || lag != c.wantLag {
			t.Errorf("%s: arrived at %v with a lag of %v, want %v and %v", c.name, at, lag, c.wantAt, c.wantLag)
		}
	}
}
