package transport

import (
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tokbeat/probe"
)

func TestAStepOfTheWallClockIsNotBelieved(t *testing.T) {
	const wall = int64(1000 * time.Second)
	watch := wallWatch{offset: time.Duration(wall)}
	for _, c := range []struct {
		name                        string
		received, now, stepped, ago time.Duration
	}{
		{"steady", 8e6, 10e6, 0, 2e6},
		{"a step forward", 18e6, 20e6, time.Hour, -1},
		{"steady again", time.Hour + 27e6, 30e6, time.Hour, 3e6},
		{"a step back", time.Hour + 38e6, 40e6, 0, -1},
	} {
		if got := watch.waited(wall+int64(c.received), wall+int64(c.now+c.stepped), c.now); got != c.ago {
			t.Errorf("%s: waited %v, want %v", c.name, got, c.ago)
		}
	}
}

func TestAnAbsenceIsNoticedByWhoeverWakesFirst(t *testing.T) {
	var h heartbeat
	h.last.Store(int64(time.Second))
	if got := h.absence(time.Second + beatPeriod); got != 0 {
		t.Errorf("on time: %v", got)
	}
	if got := h.absence(3*time.Second + beatPeriod); got != 2*time.Second {
		t.Errorf("before the heart: %v", got)
	}
	h.last.Store(int64(3 * time.Second))
	h.pauseEnd.Store(int64(3 * time.Second))
	h.pauseLen.Store(int64(2 * time.Second))
	if soon, later := h.absence(3*time.Second+time.Millisecond), h.absence(3*time.Second+beatPeriod+1); soon != 2*time.Second || later != 0 {
		t.Errorf("after the heart: %v, and then %v", soon, later)
	}
}

func TestSpareProcessorsAreBoundedAndGivenBack(t *testing.T) {
	var h heartbeat
	before, release := runtime.GOMAXPROCS(0), h.hold()
	for range 2 * mostSpare {
		h.makeRoom()
	}
	during := runtime.GOMAXPROCS(0)
	if release(); during != before+mostSpare || runtime.GOMAXPROCS(0) != before {
		t.Errorf("%d processors, then %d, then %d", before, during, runtime.GOMAXPROCS(0))
	}
}

func TestTheKernelStampsArrivalAndNotReading(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := (&net.Dialer{Control: askForStamps}).Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	server, _ := listener.Accept()
	defer server.Close()

	s, early := newSocket(conn), false
	for range 50 { // the kernel takes a moment to turn stamping on
		before := sinceEpoch()
		_, _ = io.WriteString(server, "x")
		time.Sleep(2 * time.Millisecond)
		reading := sinceEpoch()
		if _, err := s.Read(make([]byte, 1)); err != nil || s.at < before-stepSlack {
			t.Fatalf("sent at %v and stamped %v: %v", before, s.at, err)
		}
		if early = s.at < reading; early {
			break
		}
	}
	if early != s.fromKernel || runtime.GOOS != "linux" && s.fromKernel {
		t.Errorf("stamped before the read: %v; claims the kernel's clock: %v", early, s.fromKernel)
	}
}

func TestAFullQueueFailsAndKeepsWhatItHas(t *testing.T) {
	queue, read := NewQueue(false), probe.Read{Data: strings.Repeat("x", 1<<20)}
	for range 40 {
		queue.Push(read)
	}
	taken := 0
	_, err := queue.Pop()
	for ; err == nil; _, err = queue.Pop() {
		taken++
	}
	if taken != 32 || !errors.Is(err, ErrBacklog) {
		t.Errorf("%d reads, then %v", taken, err)
	}
}

func TestAFullQueueCanHoldItsProducerBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, pushed := NewQueue(true), 0
		go func() {
			for ; pushed < 3; pushed++ {
				queue.Push(probe.Read{Data: strings.Repeat("x", heldBackBytes)})
			}
		}()
		for want := 1; want <= 3; want++ {
			if synctest.Wait(); pushed != want {
				t.Fatalf("%d pushed, want %d", pushed, want)
			}
			_, _ = queue.Pop()
		}
	})
}
