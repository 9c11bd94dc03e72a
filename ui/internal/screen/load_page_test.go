package screen

import (
	"slices"
	"testing"
	"time"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/replay"
)

func TestALoadRunPlaysAndItsRequestsOpen(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("load", "stall")).wait(5 * time.Second)
		d.shows(t, "in flight 10", "s left").wait(time.Minute).shows(t, "300 tok/s", "40.0 tok/s", "50 ok")
		d.keys("w").shows(t, "TTFT  805 ms").keys("esc", "down", "enter").shows(t, "request", "60 server")
		d.keys("esc", "n").shows(t, "stall (2/2)")
	})
}

func TestSeekingInALoadReplay(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		// Each of ten users waits 0.5 s and then takes 1.5 s, and a step is 0.4 s.
		d := drive(t.Context(), Config{Speed: 1, Paused: true}, demos("load")).wait(time.Second)
		d.keys(slices.Repeat([]string{"right"}, 7)...).shows(t, "‖  2.8 s", "10 ok")
		early := d.View()
		d.keys(slices.Repeat([]string{"right"}, 5)...).shows(t, "‖  4.8 s", "20 ok")
		if d.keys(slices.Repeat([]string{"left"}, 5)...); d.View() != early {
			t.Errorf("going back gave\n%s\nand going forward\n%s", d.View(), early)
		}
	})
}

func TestALoadReplayWaitsForItsStreams(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		input := fixtures.Demo{Name: "load", IsLoad: true}.Input()
		requests := input.Streams.Entries()
		input.Run.Streams = &probe.Collection{}
		input.Run.Streams.AddStored(*requests[0], func() (probe.Trace, error) {
			time.Sleep(2 * time.Second) // as loading the tokenizer can take on a busy machine
			trace, err := requests[0].Trace()
			trace.Reads = trace.Reads[:len(trace.Reads)/2]
			return trace, err
		})
		for _, request := range requests[1:] {
			input.Run.Streams.AddStored(*request, request.Trace)
		}
		d := drive(t.Context(), Config{Speed: 1}, func(a *App) { a.Inspect([]replay.Input{input}, 0) })
		d.wait(4800*time.Millisecond).shows(t, "9 ok  1 failed", "✗··│") // about 3 s into the run
	})
}

func TestALoadReplayWaitsWhileALanesRequestsAreInspected(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		// Each of ten users sends a request every 2 s.
		d := drive(t.Context(), Config{Speed: 1}, demos("load")).wait(2500 * time.Millisecond)
		d.keys("down", "enter").shows(t, "request", "(1/2)")
		time.Sleep(time.Minute)
		d.keys("esc").wait(500*time.Millisecond).shows(t, "10 ok")
	})
}
