package screen

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/replay"
)

// incident lasts 80 s from 14:00:00 UTC. Its 3,000 chunks are 20 ms apart from 1 s on, but for two stalls:
//
//	#1001 comes at 33.00 s, after 12.02 s    #1 to #1200 are reasoning
//	#2001 comes at 60.00 s, after  7.02 s    #1901 to #2100 are a call of read_file
//
// The word "refund" is split over #1501 and #1502, at 43 s, and again over #2501 and #2502, at 70 s.
func incident() probe.Trace {
	trace := probe.Trace{
		Header: probe.Header{
			Started: time.Date(2026, 1, 5, 14, 0, 0, 0, time.UTC),
			Request: probe.Request{
				URL:     "https://api.example/v1/chat/completions",
				Headers: map[string]string{"authorization": "Bearer sk-1"},
				Body:    `{"messages":[{"role":"user","content":"Where is my parcel?"}]}`,
			},
		},
		Response: &probe.Response{Status: 200, Headers: map[string]string{"x-request-id": "req_1"}},
		End:      &probe.End{At: 80 * time.Second, Cause: probe.EOF},
	}
	letters := rand.New(rand.NewPCG(1, 1)) // one letter over and over would be a finding of its own
	for i := range 3000 {
		word := fmt.Sprintf(`" %c"`, 'a'+letters.IntN(26))
		delta := `"content":` + word
		switch {
		case i < 1200:
			delta = `"reasoning_content":` + word
		case i == 1900:
			delta = `"tool_calls":[{"index":0,"id":"c1","function":{"name":"read_file","arguments":"1"}}]`
		case i > 1900 && i < 2100:
			delta = `"tool_calls":[{"index":0,"function":{"arguments":"1"}}]`
		case i%1000 == 500:
			delta = `"content":" ref"`
		case i%1000 == 501:
			delta = `"content":"und"`
		case i%1000 == 499 || i%1000 == 502:
			delta = `"content":" a"`
		}
		at := time.Duration(1000+20*i+[]int{0, 12_000, 19_000}[i/1000]) * time.Millisecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: `data: {"choices":[{"delta":{` + delta + "}}]}\n\n"})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: trace.End.At, Data: doneEvent})
	return trace
}

// withIncident runs a test on the incident, paused at its start. The screen is 92 wide, so that a column of the
// timeline is one second, and the second s is at x = 11 + s.
func withIncident(t *testing.T, test func(*testing.T, *driver)) {
	t.Chdir(t.TempDir())
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1, Paused: true}, showing(incident())).resize(92, 24).wait(time.Minute)
		d.terminal = new(bytes.Buffer)
		d.session.tab().name = "incident.jsonl"
		test(t, d)
	})
}

// copies presses y, and returns what the terminal was asked to put on the clipboard.
func (d *driver) copies(t *testing.T) string {
	t.Helper()
	return d.copiesWith(t, "y")
}

func (d *driver) copiesWith(t *testing.T, key string) string {
	t.Helper()
	terminal := d.terminal.(*bytes.Buffer)
	terminal.Reset()
	d.keys(key)
	encoded := strings.TrimSuffix(strings.TrimPrefix(terminal.String(), "\x1b]52;c;"), "\a")
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		t.Fatalf("%v in %q", err, terminal)
	}
	return string(text)
}

func TestAFileIsShownWholeFromItsFirstFrame(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.shows(t, "14:00:00.0 UTC  0.00 / 80.00 s", "Two stalls: 12.0 s at 21.0 s", "12.0 s↑", "7.02 s↑", "read_file")
		d.shows(t, "N     –", "so far", "3001 events", "no Waiting for")
		d.keys("}").shows(t, "▸1001", "Two stalls", "7.02 s↑", "~1001 estimate", "14:00:33.0 UTC")
		d.shows(t, "12.020 s", "from 20.98 s").keys("}").shows(t, "▸2001")
		d.keys("}").shows(t, "is no further problem").keys("{").shows(t, "▸1001")
		d.keys("G").shows(t, "no so far").keys("5").shows(t, "(14:00:20.980 UTC)").keys("4").shows(t, "req_1")
	})
}

func TestADemoUnfolds(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("stall")).wait(time.Second)
		d.shows(t, "no Stall", "no 1.42 s↑").wait(time.Minute).shows(t, "Stall", "1.42 s↑")
	})
}

func TestSearchGoesRoundTheMatchesInAnyView(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys("/", "Refund").shows(t, "2 in the text", "0.00 / 80.00 s", strings.Repeat(" ", 11+43)+"•")
		d.keys("enter").shows(t, "1 of 2 in the text", "▸1501", "•1502")
		d.keys("n").shows(t, "▸2501", "2 of 2").keys("n").shows(t, "▸1501").keys("N").shows(t, "▸2501")
		d.keys("3").shows(t, "▸ ref╷und").keys("t").shows(t, "a refund a", "no ╷")
		d.keys("esc").shows(t, "no in the text").keys("/", "quit?", "enter").shows(t, "not in the text, labels or raw")
		d.keys("1", "g", "/", "read_f").shows(t, "200 in labels · tab: 1 in raw events")
		d.keys("tab", "enter").shows(t, "1 of 1 in raw events", "▸1901")
		d.keys("6", "/", "parcel", "enter").shows(t, "in the request", "no not in the request")
	})
}

func TestGoingToATimeOrAnEvent(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		for typed, want := range map[string]string{
			"49.9s": " 49.90 /", "12": " 12.00 /", "1m 10s": " 70.00 /", "800ms": " 0.80 /", "#2001": "▸2001",
			"14:00:51.5": " 51.50 /", "14:01": " 60.00 /", "14:00:07 UTC": " 7.00 /", "15:00:09+01:00": " 9.00 /",
			"2026-01-05T14:00:30Z": " 30.00 /", "2026-01-05 14:00:31.250": " 31.25 /",
			"81s": "ends at 80.00 s", "#3002": "has 3001 events", "#0": "is no event #0",
			"soon": "like 49.9s", "-1": "like 49.9s",
			"13:59:58": "runs from 2026-01-05 14:00:00 to 14:01:20 UTC", "2026-01-06T14:00:30Z": "runs from",
		} {
			d.keys("g", ":", typed, "enter").shows(t, want).session.cancelQuestion()
		}
	})
}

func TestATimeOfDayMayBeAfterMidnight(t *testing.T) {
	trace := incident()
	trace.Header.Started = time.Date(2025, 12, 31, 23, 59, 30, 500e6, time.UTC)
	report := probe.Inspect(trace).Report()
	for typed, want := range map[string]time.Duration{"00:00:10": 39500 * time.Millisecond, "23:59:30": 0} {
		if got, err := parseMoment(typed, report, time.Minute); got != want || err != nil {
			t.Errorf("%s: got %v and %v, want %v", typed, got, err, want)
		}
	}
}

func TestTheFilterAndPagingMoveThroughTheList(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys("f", "f").shows(t, "Only long gaps", "2 of 3001 events").keys("down").shows(t, "▸1001")
		d.keys("down", "down").shows(t, "▸2001").keys("f", "f").shows(t, "Only tool calls", "200 of 3001")
		// Of 24 rows, the top takes 2, the cards 6, the timeline 7, the list's headings 2 and the bottom 2.
		d.keys("esc", "pgdown").shows(t, "▸2006").keys("pgup", "pgup").shows(t, "▸1996")
		// A line of 90 cells holds 30 chunks of "╷ a", and 13 lines are in view under the table of tokens.
		d.keys(":", "#1", "enter", "3", "down", "1").shows(t, "▸  31 ").keys("3", "pgdown", "1").shows(t, "▸ 451 ")
	})
}

func TestARangeIsMeasuredAndCopied(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys(":", "#1000", "enter", "v").shows(t, "Move to the other end")
		d.keys("down").shows(t, "12.020 s · ~1 token (estimate) in 1 chunk · ~0.08 tok/s · from 20.98 s")
		d.keys("v", "G").shows(t, "12.020 s").keys("esc").shows(t, "no 12.020 s")
		d.keys("5", "down", "down", "enter").shows(t, "▸2001", "7.020 s · ~1 token")
		d.keys(":", "#1503", "enter", "v", "up", "up", "up")
		d.shows(t, "60.0 ms · ~3 tokens (estimate) in 3 chunks · ~50.0")
		if got := d.copies(t); got != " refund a" {
			t.Errorf("copied %q", got)
		}
	})
}

func TestYCopiesWhatIsInView(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys(":", "#1502", "enter")
		for view, want := range map[string]string{
			"1": `{"content":"und"}}]}` + "\n\n", "2": "N / (last − sent)", "3": "\nread_file(1111",
			"4": `data: {"choices"`,
			"5": "req_1 (x-request-id)", "6": `'authorization: Bearer '"$API_KEY"`,
		} {
			if got := d.keys(view).copies(t); !strings.Contains(got, want) || strings.Contains(got, "sk-1") {
				t.Errorf("view %s: want %q in %q", view, want, got)
			}
		}
	})
}

func TestCopiedTextCannotActOnATerminal(t *testing.T) {
	if got := withoutControls("a\x1b[2J\u009b\tb\r\n"); got != "a\ufffd[2J\ufffd\tb\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestMarksAreSavedBesideTheOriginal(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		if err := os.WriteFile("incident.jsonl", []byte("the original"), 0o600); err != nil {
			t.Fatal(err)
		}
		d.keys(":", "49.9s", "enter", "m", "deploy began", "enter").shows(t, "◆ deploy began")
		d.keys(":", "5s", "enter", "m", "mistake", "enter", "m", "ctrl+u", "enter").shows(t, "no mistake")
		if d.keys("q").shows(t, "Not saved"); d.handleKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q")}) == nil {
			t.Error("the second q did not quit")
		}
		d.keys("s").shows(t, "incident-marked.jsonl")
		d.keys("ctrl+u", "nowhere/x", "enter").shows(t, "such file", "Save as: nowhere/x")
		d.keys("ctrl+u", "incident.jsonl", "enter").shows(t, "Saved incident-2.jsonl")
		d.keys("m", "enter", "s", "enter").shows(t, "Saved incident-2.jsonl", "no was taken")

		if original, _ := os.ReadFile("incident.jsonl"); string(original) != "the original" {
			t.Errorf("the original now holds %.40q", original)
		}
		saved, err := replay.Open("incident-2.jsonl", replay.Options{})
		if err != nil || len(saved[0].Reads) != 3001 {
			t.Fatalf("the copy: %v", err)
		}
		reopened := drive(t.Context(), Config{View: "findings"}, showing(saved[0])).resize(92, 40).wait(time.Minute)
		reopened.shows(t, "◆ mark  5.00 s (14:00:05.000 UTC)", "◆ mark  49.90 s", "deploy began")
		if d.quit() == nil || reopened.quit() == nil {
			t.Error("marks that are in a file count as unsaved")
		}
	})
}

func TestARangeMayEndInASilence(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys(":", "25", "enter", "v", ":", "30", "enter").shows(t, "5.000 s · 0 chunks", "from 25.00 s")
		d.keys(":", "34", "enter").shows(t, "9.000 s · ~51 tokens", "! for 8.00 s of it nothing came")
		d.keys("esc", "5", "down", "m").shows(t, "Mark at 20.98 s")
	})
	cut := incident()
	cut.Reads, cut.End = cut.Reads[:1000], &probe.End{At: 80 * time.Second, Cause: probe.Reset}
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1, Paused: true}, showing(cut)).resize(92, 24).wait(time.Minute)
		_, lane := d.shows(t, "59.0 s↑").placeOf(t, "reasoning ·")
		d.dragMouse(11+30, lane, 11+50, lane).shows(t, "59.020 s · 0 chunks", "from 20.98 s")
	})
}

func TestEscKeepsTheLastSearchAndDoesNotLeaveAFile(t *testing.T) {
	withIncident(t, func(t *testing.T, d *driver) {
		d.keys("/", "refund", "enter", "/", "other", "esc", "n").shows(t, "2 of 2 in the text")
		d.keys("esc", "esc", "esc").shows(t, "[1 Live]")
	})
}

func TestAChunkOfManyPagesCanBeReadAndSearched(t *testing.T) {
	var words strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&words, " w%06d", i)
	}
	trace := probe.Trace{Reads: []probe.Read{{At: time.Second, Data: chatEvent(words.String())}}, End: &probe.End{}}
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "text"}, showing(trace)).wait(time.Minute).shows(t, "w019999")
		d.keys("/", "w012345", "enter").shows(t, "w012345 w0", "no w019999")
		// A line holds 9 words, so 30 lines on, the 12 or so in view have the word 270 later and not the first.
		d.keys(strings.Repeat("j", 30)).shows(t, "w012615", "no w012345 w0")
		d.keys(strings.Repeat("k", 30)).shows(t, "w012345 w0")
	})
}

func TestAPausedLiveStreamIsStillJudgedAndCanBeSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	var feed FeedFunc = func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
		start := time.Now()
		started(start)
		stream.Begin(probe.Header{})
		for _, read := range incident().Reads[:1100] {
			time.Sleep(time.Until(start.Add(read.At)))
			stream.Read(read)
		}
		<-ctx.Done()
		stream.End(probe.End{At: time.Since(start), Cause: probe.Cancelled})
		return nil
	}
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, func(a *App) { a.Pipe(feed) }).wait(3*time.Second).shows(t, "✓ Smooth")
		d.keys("space").wait(40*time.Second).shows(t, "still capturing", "Stall: 12.0 s", "so far")
		d.keys("s", "ctrl+u", "part.md", "enter").shows(t, "tokbeat export")
		d.keys("ctrl+u", "part.jsonl", "enter").shows(t, "Saved part.jsonl up to 35.0 s").keys("x")
		saved, err := replay.Open("part.jsonl", replay.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if ending := probe.Inspect(saved[0]).Report().Ending; ending.Kind != probe.WasCancelled {
			t.Errorf("the part ends as %+v", ending)
		}
	})
}
