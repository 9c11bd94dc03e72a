package transport

import "time"

// epoch is the zero of every time in this package. A duration since then is cheap to store and to share.
var epoch = time.Now()

func sinceEpoch() time.Duration { return time.Since(epoch) }

// unknownWait stands for the time that bytes waited in the kernel when there is no timestamp to tell it.
const unknownWait time.Duration = -1

// maxClockDrift is more than the wall clock and the monotonic clock drift apart between two reads.
// A larger change means that the wall clock was set.
const maxClockDrift = time.Millisecond

// A wallClock interprets the kernel's timestamps. They are in wall-clock time, which can be set at any moment.
type wallClock struct {
	offset time.Duration // the wall clock less the monotonic clock, at the previous read
}

func newWallClock() wallClock {
	now := time.Now()
	return wallClock{offset: time.Duration(now.UnixNano()) - now.Sub(epoch)}
}

// waited returns how long a packet waited in the kernel before it was read. receivedNs and nowNs are Unix
// nanoseconds, and monotonicNow is the same moment as nowNs. The result is unknownWait if the packet has no
// timestamp, or if the wall clock was set since the previous read.
func (c *wallClock) waited(receivedNs, nowNs int64, monotonicNow time.Duration) time.Duration {
	previousOffset := c.offset
	c.offset = time.Duration(nowNs) - monotonicNow
	if receivedNs == 0 || receivedNs > nowNs || (c.offset-previousOffset).Abs() > maxClockDrift {
		return unknownWait
	}
	return time.Duration(nowNs - receivedNs)
}

// countFrom turns a time since epoch into a time since t0.
// It rounds to microseconds, so that the time survives being written as milliseconds.
func countFrom(t0 time.Time, at time.Duration) time.Duration {
	return (at - t0.Sub(epoch)).Round(time.Microsecond)
}
