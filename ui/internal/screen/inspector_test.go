package screen

import (
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/fixtures"
	"tokbeat/probe"
)

func TestPlayback(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("two-rates", "stall"))
		d.shows(t, "Wait", "starting") // before anything has been parsed
		d.wait(400*time.Millisecond).shows(t, "ms …", "Waiting for the first token")
		d.keys("space", "]").shows(t, "▸  2    660 ms", "○ empty reasoning")
		d.keys("]]]").shows(t, `×~3 " the whole`, "TTFT  800 ms", "~7 estimate")
		d.keys(".").shows(t, "~8 estimate").keys(",", ",").shows(t, "~4 estimate")
		d.keys("r", "+", "+").wait(time.Minute)
		d.shows(t, "40.0 tok/s", "28.9 tok/s", "(81−1) / 2.000 s", "81 / 2.800 s", "81 server", "✓ Smooth")
		d.keys("2", "l").shows(t, "162 tokens after 800 ms", "33.6 tok/s") // 162 / (0.8 + 161 × 0.025)
		d.keys("0", "t").shows(t, "guidellm", "no What if")
		d.keys("n", "G", "5").shows(t, "1.42 s of silence").keys("enter").shows(t, "▸ 46", "1.42 s")
		d.keys("c").shows(t, "B pauses for 1.42 s")
		d.keys("esc", "?").shows(t, "help · Live").keys("G").shows(t, "from sending the request")
	})
}

func TestNothingIsDrawnWhileNothingChanges(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("two-rates")).keys("space", "space", "space")
		if d.wait(time.Hour); len(d.pending) > 0 || d.frames > 20 {
			t.Errorf("paused: %d frames, %d commands waiting", d.frames, len(d.pending))
		}
		if d.keys("space").wait(time.Hour); len(d.pending) > 0 || d.frames > 3*30+20 {
			t.Errorf("ended: %d frames, %d commands waiting", d.frames, len(d.pending))
		}
	})
}

func TestEveryPauseIsARowThatEnterGoesTo(t *testing.T) {
	trace := longStream(3000)
	for i := range trace.Reads { // a stall before every hundredth event, each 100 ms longer than the last
		stalls := i / 100
		stalledMs := stalls*980 + stalls*(stalls+1)/2*100
		trace.Reads[i].At = time.Duration(1000+i*20+stalledMs) * time.Millisecond
	}
	trace.Reads, trace.End.At = trace.Reads[:2950], trace.Reads[2949].At
	trace.Reads[2949].Data = doneEvent
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "findings"}, showing(trace)).wait(time.Minute)
		d.keys("jj").shows(t, "1.10 s from    2.98 s  answer     event 101")
		d.shows(t, "▸  1.20 s from    6.06 s  answer     event 201  ◂ enter")
		d.keys("enter").shows(t, "29 stalls, the longest 3.90 s", "▸ 201", "1.20 s")
		d.keys("5", strings.Repeat("j", 27)).shows(t, "▸  3.90 s", "event 2901", "no event 101")
	})
}

func TestTheNumberOfFindingsIsShownWholeOrNotAtAll(t *testing.T) {
	trace, _ := fixtures.Demo{Name: "stall"}.Trace()
	trace.Response.Headers["vary"] = "Accept-Encoding"
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, showing(trace)).wait(time.Minute)
		d.resize(78, 24) // the whole line takes 79 columns
		d.shows(t, "then the old pace resumed.", "no resumed.  2")
		d.resize(79, 24)
		d.shows(t, "then the old pace resumed.  2 findings")
	})
}

func TestEnterGoesToATextFaultWithoutTimes(t *testing.T) {
	trace := probe.Trace{
		Header: probe.Header{Clock: probe.ClockNone}, End: &probe.End{Cause: probe.EOF},
		Reads: []probe.Read{{Data: chatEvent("caf") + chatEvent(`\ufffd`) + chatEvent("!") + doneEvent}},
	}
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "findings"}, showing(trace)).wait(time.Minute)
		d.shows(t, "garbled-text", "At event 2").keys("enter").shows(t, "▸  2 ")
	})
}

func TestALargeCountIsShownWhole(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "rates"}, demos("two-rates")).wait(time.Minute)
		d.resize(76, 24)                                                                // the narrowest that has cards
		d.keys("llllllll").shows(t, "N     20736 what-if│", "40.0 tok/s  TPOT 25.0 ms") // 81 × 2⁸
	})
}

func TestSameReadIsLabelledWholeAt80Columns(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("bursty")).wait(time.Minute)
		d.resize(80, 24)
		d.shows(t, "gap  ↳ same read", "↳ finish stop ", "↳ done [DONE] ")
	})
}

func TestAPageGetsMessagesOtherThanKeys(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		numbered := func(int) []string { return strings.Fields("one two three four five six seven eight") }
		d := drive(t.Context(), Config{}, func(a *App) { a.push(a.newDocument("numbers", numbered)) }).resize(40, 5)
		d.shows(t, "one", "three", "no four", "5 more lines")
		d.send(tea.MouseMsg{Action: tea.MouseActionPress, Button: tea.MouseButtonWheelDown}) // three lines a notch
		d.shows(t, "no three", "four", "six", "2 more lines")
	})
}

// All 529 tokens in 2.35 + 0.8 s are 168 tok/s, and the decode rate is 100.
func TestAWhatIfNamesTheHiddenTokensThatPutEndToEndAboveDecode(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "rates"}, demos("hidden-reasoning")).wait(time.Minute)
		d.keys("W").shows(t, "81 + 448 hidden tokens, 2.35 s wait: end-to-end 168% of decode.")
	})
}
