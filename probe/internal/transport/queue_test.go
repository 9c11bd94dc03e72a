package transport

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"tokbeat/probe"
)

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

func TestAFullQueueWithBackpressureMakesItsProducerWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, pushed := NewQueue(true), 0
		go func() {
			for ; pushed < 3; pushed++ {
				queue.Push(probe.Read{Data: strings.Repeat("x", backpressureBytes)})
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
