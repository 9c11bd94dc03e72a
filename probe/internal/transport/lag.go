package transport

import (
	"sync"
	"sync/atomic"
	"time"
)

// tickPeriod is short beside any gap worth a finding, and long enough to cost nothing.
const tickPeriod = 5 * time.Millisecond

// processLag is shared by all connections, since a stall of the process delays them all.
var processLag lagMonitor

// A lagMonitor notices when this process is kept from running, by how late a ticker fires. Kernel timestamps
// cannot show that: packets that wait in the socket together all get the time of the last one.
type lagMonitor struct {
	mu    sync.Mutex
	users int
	stop  chan struct{}

	// These hold durations, and times as durations since epoch.
	tickAt, tickDelay     atomic.Int64 // of the latest tick
	stallEnd, stallLength atomic.Int64 // of the latest tick that was more than a whole period late
}

// start runs the ticker until every caller has called stop, so that an idle process has no goroutine for it.
// stop may be called more than once.
func (m *lagMonitor) start() (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.users++; m.users == 1 {
		m.stop = make(chan struct{})
		m.tickAt.Store(int64(sinceEpoch()))
		go m.tickUntil(m.stop)
	}
	return sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.users--; m.users == 0 {
			close(m.stop)
		}
	})
}

func (m *lagMonitor) tickUntil(stop <-chan struct{}) {
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			m.tick(sinceEpoch())
		}
	}
}

func (m *lagMonitor) tick(now time.Duration) {
	delay := m.overdue(now)
	if delay > tickPeriod {
		m.stallLength.Store(int64(delay))
		m.stallEnd.Store(int64(now))
	}
	m.tickDelay.Store(int64(delay))
	m.tickAt.Store(int64(now))
}

// overdue returns how long ago the next tick was due. It is negative before then.
func (m *lagMonitor) overdue(now time.Duration) time.Duration {
	return now - time.Duration(m.tickAt.Load()) - tickPeriod
}

// recentStall returns how long the process was kept from running just before now, or 0.
func (m *lagMonitor) recentStall(now time.Duration) time.Duration {
	if delay := m.overdue(now); delay > tickPeriod {
		return delay // The reader has woken from the stall before the ticker.
	}
	if now-time.Duration(m.stallEnd.Load()) < tickPeriod {
		return time.Duration(m.stallLength.Load())
	}
	return 0
}

// arrival returns when the bytes of a read arrived, and their lag: how late this process may have been to read them.
// The lag is at least 1 µs, because 0 in a probe.Read means that it was not measured.
func (m *lagMonitor) arrival(read rawRead) (at, lag time.Duration) {
	at, lag = read.returnedAt-read.waited, read.waited
	if read.waited == unknownWait {
		at, lag = read.returnedAt, time.Duration(m.tickDelay.Load())
	}
	return at, max(lag, m.recentStall(read.returnedAt), time.Microsecond).Round(time.Microsecond)
}
