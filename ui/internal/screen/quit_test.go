package screen

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
)

var ctrlC = tea.KeyMsg{Type: tea.KeyCtrlC}

// asking sends a prompt that a demo answers.
func asking(t *testing.T, demo string, isRecorded bool) *driver {
	trace, _ := fixtures.Demo{Name: demo}.Trace()
	send := func(_ context.Context, _ client.Options, _ client.Call, stream *probe.Stream) error {
		trace.Play(stream)
		return nil
	}
	config := Config{IsRecorded: isRecorded, Asker: Asker{Send: send}}
	return drive(t.Context(), config, func(a *App) { a.Ask(client.Call{}, "Hi") }).wait(time.Minute)
}

func TestQuittingAsksOnlyIfSomethingWouldBeLost(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		t.Chdir(t.TempDir())
		for _, c := range []struct {
			demo       string
			isRecorded bool
			keys       []string
			lost       string
		}{
			{"smooth", false, nil, ""},
			{"smooth", false, []string{"a", "a"}, "3 runs"},
			{"smooth", false, []string{"a", "?"}, "2 runs"},
			{"smooth", false, []string{"a", "s", "enter"}, ""},
			{"smooth", false, []string{"a", "o", "s", "enter"}, ""},
			{"smooth", false, []string{"a", "m", "enter"}, "2 runs, marks"},
			{"stall", false, nil, "a stream with a problem"},
			{"stall", false, []string{"s", "enter"}, ""},
			{"stall", true, []string{"a"}, ""},
			{"stall", true, []string{"m", "enter"}, "marks"},
		} {
			d := asking(t, c.demo, c.isRecorded).keys(c.keys...).wait(time.Minute)
			for _, pressed := range []tea.KeyMsg{{Type: tea.KeyRunes, Runes: []rune("q")}, ctrlC} {
				if quits := d.handleKey(pressed) != nil; quits != (c.lost == "") {
					t.Errorf("%+v, %s: quits is %v", c, pressed, quits)
				} else if !quits {
					d.shows(t, "Not saved: "+c.lost+".").keys("esc").shows(t, "no Not saved")
				}
			}
		}
	})
}

func TestTheAnswerToQuittingWorksWhileAFieldHasTheKeys(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		for answer, drops := range map[string]bool{"q": true, "s": false} {
			d := asking(t, "stall", false).keys("e")
			d.handleKey(ctrlC)
			quits := d.handleKey(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(answer)}) != nil
			if !quits || d.dropsUnsaved != drops || !d.interrupted {
				t.Errorf("%s: quits is %v, %+v", answer, quits, d.quitState)
			}
		}
	})
}

func TestWhatIsUnsavedGoesToANewFolderWithItsMarks(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		t.Chdir(t.TempDir())
		if err := asking(t, "smooth", false).keys("a", "m", "here", "enter").saveUnsaved(); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob("tokbeat-unsaved-*/*")
		if len(files) != 2 {
			t.Fatalf("saved %q", files)
		}
		for marks, file := range files {
			if traces, err := replay.Open(file, replay.Options{}); err != nil || len(traces[0].Header.Marks) != marks {
				t.Errorf("%s: %v", file, err)
			}
		}
	})
}
