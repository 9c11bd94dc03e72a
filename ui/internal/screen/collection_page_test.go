package screen

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/fixtures"
	"tokbeat/probe"
)

// callsOf is what tap holds once those streams have passed through it.
func callsOf(traces ...probe.Trace) *probe.Collection {
	calls := &probe.Collection{}
	for _, trace := range traces {
		addCall(calls, trace)
	}
	return calls
}

// addCall leaves the call live if its trace has no end.
func addCall(calls *probe.Collection, trace probe.Trace) {
	started := time.Date(2026, time.March, 1, 14, 2, 51, 0, time.UTC)
	entry := calls.AddLive(probe.Entry{Name: "call", Started: started, Stream: probe.Inspect(trace)})
	if trace.End != nil {
		calls.Finish(entry, entry.Stream.Report())
	}
}

func demoTrace(t *testing.T, name string) probe.Trace {
	t.Helper()
	trace, err := fixtures.Demo{Name: name}.Trace()
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// selectedLine is the line that has the pointer, with single spaces between its words.
func (d *driver) selectedLine() string {
	for line := range strings.Lines(ansi.Strip(d.View())) {
		if strings.Contains(line, "▸") {
			return strings.Join(strings.Fields(line), " ")
		}
	}
	return ""
}

func (d *driver) selects(t *testing.T, start string) *driver {
	t.Helper()
	if line := d.selectedLine(); !strings.HasPrefix(line, "▸ "+start) {
		t.Errorf("the selected line is %q, want it to start with %q", line, start)
	}
	return d
}

func TestTapListsCallsAsTheyCome(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		calls := callsOf()
		d := drive(t.Context(), Config{}, func(a *App) { a.Tap(calls, "here → there", nil) })
		d.keys("enter").shows(t, "tap  here → there", "Waiting for the app")

		// 81 tokens come over 2 s, after a wait of 0.8 s.
		addCall(calls, demoTrace(t, "two-rates"))
		d.wait(time.Second).selects(t, "✓ 1 800 ms 2.83 s 14 81 40.0 28.9 ···").shows(t, "no Waiting")
		d.resize(120, 24).selects(t, "✓ 1 14:02:51 800 ms").resize(80, 24)

		unfinished := demoTrace(t, "two-rates")
		unfinished.Reads, unfinished.End = unfinished.Reads[:20], nil
		addCall(calls, unfinished)
		d.wait(time.Second).selects(t, "● 2 800 ms")
	})
}

func TestACallThatIsStillWaitingHasNoDuration(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, func(a *App) { a.Tap(callsOf(probe.Trace{}), "", nil) })
		d.wait(time.Second).selects(t, "● 1 ").shows(t, "The first call is still waiting.", "no 0 ms")
	})
}

func TestTapKeepsTheSelectedCallWhenOthersCome(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		calls := callsOf(demoTrace(t, "two-rates"), demoTrace(t, "stall"), demoTrace(t, "smooth"))
		d := drive(t.Context(), Config{Speed: 1}, func(a *App) { a.Tap(calls, "", nil) }).wait(time.Second)
		d.selects(t, "✓ 3 ").keys("up").selects(t, "✗ 2 ").shows(t, "✗ Stall")
		addCall(calls, demoTrace(t, "bursty"))
		d.wait(time.Second).selects(t, "✗ 2 ")
		d.keys("enter").wait(time.Second).shows(t, "call 2 (2/4)", "1.42 s")
		d.keys("c").wait(time.Second).shows(t, "A call 1", "B call 2").keys("esc")
		d.keys("p").wait(time.Second).shows(t, "call 1 (1/4)", "40.0 tok/s")
		d.keys("esc").selects(t, "✗ 2 ")
		d.resize(80, 5).keys("g").selects(t, "✓ 1 ").keys("G").selects(t, "✗ 4 ") // two rows fit at a time
		addCall(calls, demoTrace(t, "smooth"))
		d.wait(time.Second).selects(t, "✓ 5 ") // at the bottom, the selection follows the newest call
	})
}

func TestTapShowsARecordingThatFailed(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		problems := make(chan error, 1)
		d := drive(t.Context(), Config{}, func(a *App) { a.Tap(callsOf(), "", problems) })
		problems <- errors.New("the disk is full")
		d.wait(time.Second).shows(t, "✗ the disk is full").keys("down").shows(t, "no the disk is full")
	})
}
