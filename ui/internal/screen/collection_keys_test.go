package screen

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/replay"
)

// folderOf has a file for each trace, and a minute from the start of one to that of the next.
func folderOf(traces ...probe.Trace) *probe.Collection {
	streams := &probe.Collection{Name: "folder"}
	for i, trace := range traces {
		trace.Header.Started = time.Date(2026, time.March, 1, 9, i, 0, 0, time.UTC)
		name := fmt.Sprintf("%03d.jsonl", i+1)
		streams.AddFile(name, func() ([]probe.Trace, error) { return []probe.Trace{trace}, nil })
	}
	return streams
}

func showingFolder(streams *probe.Collection) func(*App) {
	return func(a *App) { a.Inspect([]replay.Input{{Streams: streams, IsCollection: true}}, 0) }
}

// withFolder shows four streams. Their TTFTs are 800, 400, 450 and 400 ms, and the second and third have problems.
// Only the first is about tides.
func withFolder(t *testing.T, test func(*testing.T, *driver)) {
	withFakeClock(t, func(t *testing.T) {
		streams := folderOf(
			demoTrace(t, "two-rates"), demoTrace(t, "stall"), demoTrace(t, "cut"), demoTrace(t, "smooth"),
		)
		streams.AddFile("notes.txt", func() ([]probe.Trace, error) { return nil, errors.New("it is prose") })
		test(t, drive(t.Context(), Config{}, showingFolder(streams)).wait(time.Minute))
	})
}

func TestOneKeyFindsFiveBadRecordingsAmongTwoHundred(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		traces := make([]probe.Trace, 200)
		for i := range traces {
			traces[i] = demoTrace(t, "smooth")
		}
		bad := map[int]string{17: "stall", 60: "cut", 99: "bursty", 150: "buffered", 200: "catch-up"}
		for number, demo := range bad {
			traces[number-1] = demoTrace(t, demo)
		}
		d := drive(t.Context(), Config{}, showingFolder(folderOf(traces...))).wait(time.Minute)
		d.shows(t, "200 streams", "✗ 5 problems", "no 150.jsonl").keys("!")
		d.shows(t, "5 of 200 streams", "017.jsonl", "060.jsonl", "099.jsonl", "150.jsonl", "200.jsonl", "no 001.jsonl")
		if d.shows(t, "truncated", "buffered"); len(d.wait(time.Minute).pending) > 0 {
			t.Error("a folder that has been read still asks for frames")
		}
	})
}

func TestSortingByKeysAndByClicks(t *testing.T) {
	withFolder(t, func(t *testing.T, d *driver) {
		d.selects(t, "✓ 1 ").keys("r").selects(t, "✓ 4 ").shows(t, "by start, the largest first")
		d.clickText(t, "TTFT").selects(t, "✓ 1 ").shows(t, "TTFT↓").keys("down").selects(t, "✗ 3 ")
		d.clickText(t, "TTFT").selects(t, "✗ 2 ").shows(t, "TTFT↑")
		// The longest gap has no room at this width until the list is sorted by it.
		d.shows(t, "no max gap↓").keys("right", "right").shows(t, "max gap↓").selects(t, "✗ 2 ")
		// The cut stream has no input count, and comes last in either order.
		d.keys("right", "G").shows(t, "in↓").selects(t, "✗ 3 ").keys("r", "G").selects(t, "✗ 3 ")
	})
}

func TestFilteringLooksInPromptsAndReplies(t *testing.T) {
	withFolder(t, func(t *testing.T, d *driver) {
		for query, count := range map[string]string{
			"TWO TIDES": "1 of 4", "hills of water": "1 of 4", "does bread": "3 of 4", "most likely rise": "2 of 4",
			"003.j": "1 of 4", "stall": "1 of 4", "messages": "0 of 4",
		} {
			d.keys("/", query, "enter").wait(time.Minute).shows(t, count, "/"+query)
			d.keys("esc").wait(time.Minute).shows(t, "· 4 streams")
		}
		// The totals are of what is shown: 109 tokens of the stalled reply, and 58 of the cut one.
		d.keys("/", "bread", "enter", "!").wait(time.Minute).shows(t, "2 of 4", "out ~167 estimate")
		d.keys("/", "x", "esc").wait(time.Minute).shows(t, "2 of 4", "problems only · /bread")
	})
}

func TestOpeningAndComparingFromTheList(t *testing.T) {
	withFolder(t, func(t *testing.T, d *driver) {
		d.keys("!", "G", "enter").wait(time.Second).shows(t, "003.jsonl (2/2)")
		d.keys("esc").selects(t, "✗ 3 ").keys("esc").selects(t, "✗ 3 ").shows(t, "· 4 streams")
		d.keys("c").shows(t, "Picked #3").keys("g", "c").wait(time.Second).shows(t, "A 003.jsonl", "B 001.jsonl")
		d.keys("esc", "space", "down", "space", "G", "space", "g").shows(t, "A✗ 2", "B✓ 4")
		d.keys("c").wait(time.Second).shows(t, "A 002.jsonl", "B 004.jsonl")
	})
}

func TestTheMouseInAList(t *testing.T) {
	withFolder(t, func(t *testing.T, d *driver) {
		d.clickText(t, "003.jsonl").selects(t, "✗ 3 ").clickText(t, "✓ 4").shows(t, "▸A✓ 4")
		d.useMouse(tea.MouseButtonWheelUp, tea.MouseActionPress, 9, 9).selects(t, "✓ 1 ")
		d.clickText(t, "001.jsonl").wait(time.Second).shows(t, "001.jsonl (1/4)").keys("esc")
		d.shows(t, "1 unreadable").clickText(t, "3 Findings").shows(t, "notes.txt: it is prose")
		d.clickText(t, "2 Totals").shows(t, "wall time      3 min 3 s", "leaves out 1 stream")
	})
}

func TestAListIsCopiedWhole(t *testing.T) {
	withFolder(t, func(t *testing.T, d *driver) {
		d.terminal = &bytes.Buffer{}
		if got := d.resize(80, 5).copies(t); strings.Count(got, ".jsonl") != 4 || !strings.HasPrefix(got, "Of 3 min") {
			t.Errorf("copied:\n%s", got)
		}
	})
}

func TestSavingKeepsTheStreamsThatAreShownAndTheirMarks(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "bad")
	withFolder(t, func(t *testing.T, d *driver) {
		d.keys("!", "enter", "m", "here", "enter", "esc", "s", "ctrl+u", folder, "enter").wait(time.Minute)
		d.shows(t, "Saved 2 recordings").keys("s", "ctrl+u", folder, "enter").wait(time.Minute)
		d.shows(t, "nothing was saved")
		if d.quit() == nil {
			t.Error("the marks count as unsaved")
		}
	})
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	traces, err := replay.Open(filepath.Join(folder, "002.jsonl"), replay.Options{})
	if len(files) != 2 || err != nil || len(traces[0].Header.Marks) != 1 {
		t.Errorf("saved %q: %v", files, err)
	}
}

func TestTheSessionsListSavesATabsMarks(t *testing.T) {
	folder := t.TempDir()
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, showing(demoTrace(t, "stall"))).wait(time.Minute)
		d.keys("m", "here", "enter", "o").wait(time.Minute).keys("s", "ctrl+u", folder, "enter").wait(time.Minute)
	})
	traces, err := replay.Open(filepath.Join(folder, "file.jsonl"), replay.Options{})
	if err != nil || len(traces[0].Header.Marks) != 1 {
		t.Errorf("the marks are lost: %v", err)
	}
}

func TestTheAgentDemoShowsWhereItsCacheWasLost(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, demos("agent", "smooth")).wait(time.Minute)
		d.keys("!").selects(t, "! 4 ").keys("enter", "6")
		d.shows(t, "call 4", "Continues #3", "is 12:04:17", "is 12:04:31")
		d.keys("esc", "n").shows(t, "smooth (2/2)").keys("p").selects(t, "! 4 ")
	})
}

func TestALoadRunAndTheSessionListTheirStreams(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, demos("load")).wait(time.Minute)
		d.keys("o").wait(time.Minute).shows(t, "50 streams", "Of 10.0 s").keys("esc").shows(t, "lanes ─")

		d = drive(t.Context(), Config{}, demos("smooth", "stall", "load")).wait(time.Minute)
		d.keys("o").wait(time.Minute).shows(t, "runs · 2 streams", "each from its own start").selects(t, "✓ 1 smooth")
		d.keys("down", "enter").wait(time.Minute).shows(t, "stall (2/3)").keys("esc").selects(t, "✗ 2 stall")
	})
}
