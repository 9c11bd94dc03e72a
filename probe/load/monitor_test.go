package load

import (
	"slices"
	"testing"
	"time"
)

func TestARequestTakesTheFirstFreeLane(t *testing.T) {
	// The first two overlap, and the third is sent once the first has ended.
	playback := playbackOf(t, oneStep, request(0, 100, 10, 11), request(100, 100, 100, 11), request(500, 100, 10, 11))
	_, _ = playback.Advance(550 * time.Millisecond)
	var lanes []int
	for _, entry := range playback.Monitor.Streams().InMemory() {
		lanes = append(lanes, entry.InRun.Lane)
	}
	if inFlight := playback.Monitor.InFlight(); !slices.Equal(lanes, []int{0, 1, 0}) || inFlight != 2 {
		t.Errorf("lanes %v, with %d in flight", lanes, inFlight)
	}
}

func TestWarmUpIsNotAmongTheWorstRequests(t *testing.T) {
	warmup := request(0, 900, 10, 11)
	warmup.Warmup = true
	playback := playbackOf(t, oneStep, warmup, request(2000, 100, 10, 11))
	_ = playback.Finish()
	if worst := playback.Monitor.WorstStreams(); len(worst) != 1 || worst[0].ID != 2 {
		t.Errorf("%d worst requests", len(worst))
	}
}

func TestTheTimeLeftFollowsThePaceOfTheCurrentStep(t *testing.T) {
	requests := []recordedRequest{
		request(0, 100, 10, 11), request(1000, 100, 10, 11), request(10_000, 100, 10, 11), request(19_000, 100, 10, 11),
	}
	requests[2].Step, requests[3].Step = 1, 1
	playback := playbackOf(t, Plan{Steps: make([]Step, 3), Requests: 2}, requests...)
	_, _ = playback.Advance(12 * time.Second)
	// Half of the second step took 2 s, and a step and a half remain.
	if done, left := playback.Monitor.Progress(12 * time.Second); done != 0.5 || left != 6*time.Second {
		t.Errorf("%v done, %v left", done, left)
	}
}
