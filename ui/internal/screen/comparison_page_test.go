package screen

import (
	"fmt"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/study"
)

func comparing(a, b probe.Trace) func(*App) {
	return comparingNamed([2]string{"left", "right"}, a, b)
}

func comparingNamed(names [2]string, a, b probe.Trace) func(*App) {
	c := study.Compare([]*probe.Report{probe.Inspect(a).Report()}, []*probe.Report{probe.Inspect(b).Report()})
	return func(app *App) { app.Compare(c, names) }
}

func comparingDemos(t *testing.T, a, b string) func(*App) {
	t.Helper()
	var traces [2]probe.Trace
	for side, name := range []string{a, b} {
		var err error
		if traces[side], err = (fixtures.Demo{Name: name}).Trace(); err != nil {
			t.Fatal(err)
		}
	}
	return comparingNamed([2]string{a, b}, traces[0], traces[1])
}

// numberedWords has the words " a1;", " a2;" and so on for the prefix "a", the first after a wait.
func numberedWords(prefix string, count int, wait, gap time.Duration) (trace probe.Trace) {
	for i := range count {
		word := chatEvent(fmt.Sprint(" ", prefix, i+1, ";"))
		trace.Reads = append(trace.Reads, probe.Read{At: wait + time.Duration(i)*gap, Data: word})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: trace.Duration(), Data: doneEvent})
	trace.End = &probe.End{At: trace.Duration(), Cause: probe.EOF}
	return trace
}

// starterAndGenerator compares 25 words from 1 s to 25 s with 25 words from 10 s to 16 s.
func starterAndGenerator() func(*App) {
	a, b := numberedWords("a", 25, time.Second, time.Second), numberedWords("b", 25, 10*time.Second, time.Second/4)
	return comparing(a, b)
}

func TestBothRepliesPlayAtTheirOwnTiming(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, starterAndGenerator())
		d.wait(3500*time.Millisecond).shows(t, "▶ 1×", "a3;▌", "no a4;", "no b1;")
		d.shows(t, "TTFT 1.00 s", "A starts 9.00 s sooner")
		d.keys("space").wait(time.Minute).shows(t, "‖ 1×", "a3;▌")
		d.keys("+", "space").wait(4*time.Second).shows(t, "▶ 2×", "a11;▌", "b5;", "no b10;")
		d.wait(time.Minute).shows(t, "■ 25.00 / 25.00 s", "a25;", "b25;", "no ▌", "E2E 25.0 s", "E2E 16.0 s")
		if d.top().moving() {
			t.Error("it still draws frames after the end")
		}
		d.keys("space").shows(t, "▶ 2×", "no a1;")
	})
}

func TestSeekingInAComparison(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1, Paused: true}, starterAndGenerator()).wait(time.Minute)
		d.shows(t, " 0.00 / 25.00 s").keys("right", "right", "right", "left")
		d.shows(t, " 2.00 / 25.00 s", "a2;▌", "TTFT 2.00 s …")
		d.keys("G").shows(t, "■ 25.00").keys("g").shows(t, "‖ 1×  0.00")
		// The timelines have 68 columns from the twelfth cell, so the 34th ends halfway.
		_, lane := d.placeOf(t, "answer ")
		d.clickCell(11+33, lane).shows(t, " 12.50 / 25.00 s", "a12;▌", "b10;▌")
		d.useMouse(tea.MouseButtonWheelUp, tea.MouseActionPress, 20, lane)
		d.keys("right").shows(t, "13.00 / 25.00 s  zoom 2×")
		d.keys("r").shows(t, "▶ 1×", "no a1;")
	})
}

func TestTheFiguresOfAComparisonAreInReach(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, starterAndGenerator()).wait(time.Minute).shows(t, "no Smoothing delay")
		d.keys("tab").shows(t, "Smoothing delay", "One run is a case", "no even at").keys("G").shows(t, "even at")
		d.keys("up").shows(t, "↓ 2 more lines").clickText(t, "1 Play").shows(t, "a25;")
		d.resize(200, 55).shows(t, "a25;", "Smoothing delay", "One run is a case", "even at")
	})
}

func TestAComparisonSaysWhatItsSourcesLack(t *testing.T) {
	whole := numberedWords("a", 10, time.Second, time.Second)
	untimed, log := numberedWords("b", 10, 0, 0), numberedWords("b", 10, 0, time.Second)
	untimed.Header.Clock, log.Header.Origin = probe.ClockNone, probe.OriginUnknown
	failed := probe.Trace{End: &probe.End{Cause: probe.Reset, Detail: "no route"}}
	withFakeClock(t, func(t *testing.T) {
		start := func(a, b probe.Trace) *driver {
			return drive(t.Context(), Config{Speed: 1, Paused: true}, comparing(a, b)).wait(time.Minute)
		}
		start(whole, untimed).shows(t, "no a1;", "b10;", "so it cannot play", "0.00 / 10.00 s")
		start(untimed, untimed).shows(t, "b10;", "no space", "no 0.00")
		start(whole, log).shows(t, "a1;▌", "b1;▌", "from first chunks", "request's time unknown", "0.00 / 9.00 s")
		start(whole, probe.Inspect(whole).Redacted()).keys("G").shows(t, "redacted", "xxxx")
		start(whole, failed).shows(t, "B failed.", "No text came: no route")
	})
}

func TestAComparisonWaitsForAStreamThatIsStillArriving(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		ask := func(a *App) { a.Ask(client.Call{Prompt: "Hi"}, "Hi") }
		d := drive(t.Context(), Config{Asker: Asker{Send: behindCompression}}, ask).wait(time.Minute)
		d.keys("a", "c").shows(t, "Waiting for both streams to end").wait(time.Minute)
		d.shows(t, "No difference in the wait", "A first", "B second")
	})
}

// BenchmarkComparisonFrame is a frame in the middle of two streams of so many events.
func BenchmarkComparisonFrame(b *testing.B) {
	lipgloss.SetColorProfile(termenv.TrueColor)
	for _, size := range [][2]int{{120, 40}, {200, 55}} {
		for _, events := range []int{1000, 100_000} {
			b.Run(fmt.Sprintf("%dx%d/%d", size[0], size[1], events), func(b *testing.B) {
				open := comparing(longStream(events), longStream(events))
				d := drive(b.Context(), Config{Speed: 1, Paused: true}, open).resize(size[0], size[1]).wait(time.Minute)
				for range seekSteps / 2 {
					d.keys("right")
				}
				d.wait(time.Minute)
				for b.Loop() {
					d.Update(frameMsg(time.Now()))
					onTerminal{d.App}.View()
				}
			})
		}
	}
}
