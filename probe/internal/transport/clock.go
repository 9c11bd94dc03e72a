package transport

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// epoch turns monotonic times into durations, which are cheap to store and to share.
var epoch = time.Now()

func sinceEpoch() time.Duration { return time.Since(epoch) }

// beatPeriod is short beside any gap worth a finding, and long enough to cost nothing.
const beatPeriod = 5 * time.Millisecond

// heart notices when this process is kept from running. Timestamps cannot: reads
// that the kernel merged while we were away carry only the last packet's time.
var heart heartbeat

type heartbeat struct {
	mu    sync.Mutex
	users int
	stop  chan struct{}
	spare int // processors added to GOMAXPROCS

	last, overshoot    atomic.Int64 // of the latest beat
	pauseEnd, pauseLen atomic.Int64 // of the latest beat that was a whole period late
}

// hold keeps the heart beating until release is called.
func (h *heartbeat) hold() (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users++; h.users == 1 {
		h.stop = make(chan struct{})
		h.last.Store(int64(sinceEpoch()))
		go h.beat(h.stop)
	}
	return sync.OnceFunc(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.users--; h.users == 0 {
			close(h.stop)
			h.setSpare(0)
		}
	})
}

func (h *heartbeat) beat(stop <-chan struct{}) {
	ticker := time.NewTicker(beatPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
		}
		now := int64(sinceEpoch())
		late := now - h.last.Load() - int64(beatPeriod)
		if late > int64(beatPeriod) {
			h.pauseLen.Store(late)
			h.pauseEnd.Store(now)
			h.makeRoom()
		}
		h.overshoot.Store(late)
		h.last.Store(now)
	}
}

// mostSpare is more than the goroutines that tokbeat can keep busy at once.
const mostSpare = 8

// makeRoom answers a late beat. Go lets a ready reader wait 10 ms or more behind each busy goroutine,
// and the kernel merges the packets meanwhile. With a processor to spare the reader has a thread
// of its own, which the system wakes at once.
func (h *heartbeat) makeRoom() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users > 0 {
		h.setSpare(min(h.spare+1, mostSpare))
	}
}

func (h *heartbeat) setSpare(spare int) {
	if spare != h.spare {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spare - h.spare)
		h.spare = spare
	}
}

// absence is how long the process had been kept from running just before now, or 0.
func (h *heartbeat) absence(now time.Duration) time.Duration {
	if late := now - time.Duration(h.last.Load()) - beatPeriod; late > beatPeriod {
		return late // the reader woke before the heart did
	}
	if now-time.Duration(h.pauseEnd.Load()) < beatPeriod {
		return time.Duration(h.pauseLen.Load())
	}
	return 0
}

// stamp gives the arrival time and the lag of bytes that were read just now.
// waited is how long they lay in the kernel, or negative if it did not say.
func stamp(now, waited time.Duration) (at, lag time.Duration) {
	at, lag = now-waited, waited
	if waited < 0 {
		at, lag = now, time.Duration(heart.overshoot.Load())
	}
	return at, max(lag, heart.absence(now), time.Microsecond).Round(time.Microsecond)
}

// stepSlack is more than the two clocks drift apart between reads, and less than any step that matters.
const stepSlack = time.Millisecond

// A wallWatch converts the kernel's wall-clock stamps, and refuses to across a step of that clock.
type wallWatch struct{ offset time.Duration } // wall less monotonic, at the last look

// waited returns how long before wall a packet was received, or -1 if that cannot be trusted.
func (w *wallWatch) waited(received, wall int64, monotonic time.Duration) time.Duration {
	before := w.offset
	w.offset = time.Duration(wall) - monotonic
	if received == 0 || received > wall || (w.offset-before).Abs() > stepSlack {
		return -1
	}
	return time.Duration(wall - received)
}

func newWallWatch() wallWatch {
	now := time.Now()
	return wallWatch{time.Duration(now.UnixNano()) - now.Sub(epoch)}
}
