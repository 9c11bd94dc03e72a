package load

import (
	"slices"
	"testing"
	"time"
)

func TestTheReleasedWayToPlayARunStillWorks(t *testing.T) {
	slow, rejected, quick := request(0, 100, 100, 50), request(500, 100, 0, 0), request(1000, 900, 20, 50)
	requests := []Recorded{{Open: slow.open}, {Open: rejected.open}, {Open: quick.open}}
	playback, err := NewPlayback(Record{Plan: oneStep, Requests: requests})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = playback.Advance(2 * time.Second)
	flights := playback.Monitor.Flights()
	if got := CurrentRate(flights, 2*time.Second).Value; got != 10+6 {
		t.Errorf("%v tok/s", got)
	}
	if first := flights[0]; first.Number != 2 || !first.Failed || first.End != 600*time.Millisecond {
		t.Errorf("the request that has ended should come first, but got %+v", first)
	}
	_ = playback.Finish()
	var worstFirst []int
	for _, flight := range playback.Monitor.Worst() {
		worstFirst = append(worstFirst, flight.Number)
	}
	if !slices.Equal(worstFirst, []int{2, 3, 1}) {
		t.Errorf("from worst to best: %v", worstFirst)
	}
}
