package screen

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/load"
	"tokbeat/replay"
	"tokbeat/ui/internal/layout"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

// A driver stands in for bubbletea. Inside a synctest bubble, its frames take no real time.
type driver struct {
	*App
	pending []tea.Cmd
	frames  int
}

func drive(ctx context.Context, config Config, open func(*App)) *driver {
	d := &driver{App: New(ctx, config)}
	open(d.App)
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return d
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		d.pending = append(d.pending, msg...)
		return
	case frameMsg:
		d.frames++
	}
	if _, cmd := d.Update(msg); cmd != nil {
		d.pending = append(d.pending, cmd)
	}
}

// wait runs the program for a time, or until it has nothing more to do.
func (d *driver) wait(limit time.Duration) *driver {
	for end := time.Now().Add(limit); len(d.pending) > 0 && !time.Now().After(end); {
		cmd := d.pending[0]
		d.pending = d.pending[1:]
		d.send(cmd())
	}
	return d
}

var namedKeys = map[string]tea.KeyType{
	"space": tea.KeySpace, "enter": tea.KeyEnter, "esc": tea.KeyEsc, "up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "tab": tea.KeyTab,
}

func (d *driver) keys(names ...string) *driver {
	for _, name := range names {
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
		if kind, ok := namedKeys[name]; ok {
			msg = tea.KeyMsg{Type: kind}
		}
		d.send(msg)
		d.wait(4 * framePeriod)
	}
	return d
}

func (d *driver) shows(t *testing.T, texts ...string) *driver {
	t.Helper()
	screen := ansi.Strip(d.View())
	for _, text := range texts {
		if absent, negated := strings.CutPrefix(text, "no "); strings.Contains(screen, absent) == negated {
			t.Errorf("want %q on:\n%s", text, screen)
		}
	}
	return d
}

func sourceOf(name string, trace probe.Trace) Source {
	return Source{Name: name, Open: func() (*probe.Stream, error) { return probe.Inspect(trace), nil }}
}

func demos(names ...string) func(*App) {
	return func(a *App) {
		var sources []Source
		for _, name := range names {
			trace, _ := fixtures.Demo{Name: name}.Trace()
			source := sourceOf(name, trace)
			if name == "load" {
				source = Source{Name: name, Load: func() (load.Record, error) { return fixtures.LoadRun(), nil }}
			}
			sources = append(sources, source)
		}
		a.Inspect(sources, 0)
	}
}

func bubble(t *testing.T, test func(*testing.T)) {
	probe.LoadTokenizer("")
	synctest.Test(t, test)
}

func TestGoldenScreens(t *testing.T) {
	for name, c := range map[string]struct {
		demo, view    string
		width, height int
	}{
		"live": {"two-rates", "live", 80, 24}, "live-large": {"stall", "live", 120, 40}, "rates": {"two-rates", "rates", 80, 24},
		"text": {"reasoning", "text", 80, 24}, "wire": {"bursty", "wire", 80, 24}, "findings": {"catch-up", "findings", 80, 24}, "load": {"load", "", 80, 24},
	} {
		bubble(t, func(t *testing.T) {
			d := drive(t.Context(), Config{Speed: 1, View: c.view}, demos(c.demo)).wait(time.Minute)
			d.send(tea.WindowSizeMsg{Width: c.width, Height: c.height})
			var got strings.Builder
			for line := range strings.Lines(ansi.Strip(d.View())) {
				got.WriteString(strings.TrimRight(line, " \n") + "\n")
			}
			path := filepath.Join("testdata", name+".txt")
			if *update {
				_ = os.WriteFile(path, []byte(got.String()), 0o600)
			}
			if want, _ := os.ReadFile(path); got.String() != string(want) {
				t.Errorf("%s differs; if that is meant, run with -update and read the diff:\n%s", path, &got)
			}
		})
	}
}

// hostile has wide characters, and everything that a terminal would act on, wherever a server can put text.
func hostile() probe.Trace {
	const text = "漢字👩‍👩‍👧\x1b]0;title\a\x1b[2J\r\b\u009b\u202e\t\n"
	quoted := strings.NewReplacer("\x1b", `\u001b`, "\a", `\u0007`, "\r", `\r`, "\b", `\b`, "\t", `\t`, "\n", `\n`).Replace(text)
	trace := probe.Trace{
		Header:   probe.Header{Note: text, Remarks: []string{text}, Request: probe.Request{Model: text, Headers: map[string]string{"accept-encoding": text}}},
		Response: &probe.Response{Status: 200, Proto: text, Headers: map[string]string{text: text, "content-encoding": text}},
		End:      &probe.End{At: time.Second, Cause: probe.Reset, Detail: text},
	}
	for i := range 30 {
		data := `data: {"choices":[{"delta":{"content":"` + strings.Repeat(quoted, 1+i%7) + `"}}]}` + "\n\n"
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(i*i) * time.Millisecond, Data: data})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: time.Second, Data: text + `data: {"error":"` + quoted + `"}` + "\n\n"})
	return trace
}

func TestEveryPageFitsEverySize(t *testing.T) {
	untimed := hostile()
	untimed.Header.Clock = probe.ClockNone
	single := func(trace probe.Trace) func(*App) {
		return func(a *App) { a.Inspect([]Source{sourceOf("x", trace)}, 0) }
	}
	for name, open := range map[string]func(*App){
		"hostile": single(hostile()), "untimed": single(untimed), "empty": single(probe.Trace{End: &probe.End{}}),
		"two": demos("buffered", "hidden-reasoning"), "load": demos("load"),
	} {
		bubble(t, func(t *testing.T) {
			d := drive(t.Context(), Config{Speed: 1}, open)
			for _, key := range []string{"1", "right", "up", "z", "G", "2", "l", "t", "3", "up", "4", "5", "n", "c", "?", "?", "esc", "e"} {
				d.keys(key)
				for _, width := range []int{0, 1, 7, 24, 60, 80, 141} {
					for _, height := range []int{0, 1, 3, 10, 24, 45} {
						d.width, d.height = width, height
						checkFrame(t, fmt.Sprintf("%s after %s at %d×%d", name, key, width, height), d.View(), width, height)
					}
				}
			}
		})
	}
}

func checkFrame(t *testing.T, name, frame string, width, height int) {
	t.Helper()
	lines := strings.Split(frame, "\n")
	for _, line := range lines {
		if layout.Width(line) > width || len(lines) > max(height, 1) || strings.ContainsAny(line, "\x1b\a\r\b\t\u009b\u202e") {
			t.Fatalf("%s: %d lines, one being %q", name, len(lines), line)
		}
	}
}

func TestPlayback(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("two-rates", "stall"))
		d.shows(t, "Wait", "starting") // before anything has been parsed
		d.wait(400*time.Millisecond).shows(t, "ms …", "Waiting for the first token")
		d.keys("space", "]").shows(t, "▸  2   660 ms", "○ empty reasoning")
		d.keys("]]]").shows(t, `×~3 " the whole`, "TTFT  800 ms", "~7 estimate")
		d.keys(".").shows(t, "~8 estimate").keys(",", ",").shows(t, "~4 estimate")
		d.keys("r", "+", "+").wait(time.Minute).shows(t, "40.0 tok/s", "28.9 tok/s", "(81−1) / 2.000 s", "81 / 2.800 s", "81 server", "✓ Smooth")
		d.keys("2", "l").shows(t, "162 tokens after 800 ms", "33.6 tok/s") // 162 / (0.8 + 161 × 0.025)
		d.keys("0", "t").shows(t, "guidellm", "no What if")
		d.keys("n", "G", "5").shows(t, "1.42 s of silence").keys("enter").shows(t, "▸ 46", "1.42 s")
		d.keys("c").shows(t, "B stalls").keys("esc", "?").shows(t, "From sending the request")
	})
}

func TestNothingIsDrawnWhileNothingChanges(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("two-rates")).keys("space", "space", "space")
		if d.wait(time.Hour); len(d.pending) > 0 || d.frames > 20 {
			t.Errorf("paused: %d frames, %d commands waiting", d.frames, len(d.pending))
		}
		if d.keys("space").wait(time.Hour); len(d.pending) > 0 || d.frames > 3*30+20 {
			t.Errorf("ended: %d frames, %d commands waiting", d.frames, len(d.pending))
		}
	})
}

// tenTokens answers with a token every 100 ms, once a model has been picked.
func tenTokens(ctx context.Context, endpoint, model string, call client.Call, stream *probe.Stream) error {
	if model == "" {
		return &client.ModelChoiceError{Models: []string{"small", "large"}}
	}
	t0 := time.Now()
	call.Started(t0)
	stream.Begin(probe.Header{Request: probe.Request{Model: model + " at " + endpoint}})
	for i := 0; i < 10 && ctx.Err() == nil; i++ {
		time.Sleep(100 * time.Millisecond)
		stream.Read(probe.Read{At: time.Since(t0), Data: `data: {"choices":[{"delta":{"content":` + strconv.Quote(call.Prompt) + `}}]}` + "\n\n"})
	}
	if ctx.Err() == nil {
		stream.Read(probe.Read{At: time.Since(t0), Data: "data: [DONE]\n\n"})
	}
	stream.End(probe.End{At: time.Since(t0), Cause: probe.Cancelled})
	return nil
}

func TestAskingFromTheStartScreen(t *testing.T) {
	t.Chdir(t.TempDir())
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Asker: Asker{Send: tenTokens}}, (*App).Start)
		d.keys("quiz", "enter").shows(t, "Where should it go?")
		d.keys("host", "enter").shows(t, "Which one?").keys("down", "enter", "space").shows(t, "large at host", "still capturing")
		d.wait(time.Minute).shows(t, "~1 estimate").keys("G").shows(t, "10.0 tok/s", "~10 estimate")
		d.keys("s").shows(t, "Saved tokbeat-")
		saved, _ := filepath.Glob("*.jsonl")
		if traces, err := replay.Open(saved[0], replay.Options{}); err != nil || len(traces[0].Reads) != 11 {
			t.Errorf("the saved recording: %v", err)
		}
		d.keys("e", "zes", "enter", "x").wait(time.Minute).shows(t, "(2/2)", "quizzes", "Cancelled")
		d.keys("p").shows(t, "(1/2)", "no quizzes")
	})
}

// behindCompression streams 20 words, but holds them all if compression is asked for.
func behindCompression(_ context.Context, _, _ string, call client.Call, stream *probe.Stream) error {
	t0, headers := time.Now(), map[string]string{"vary": "Accept-Encoding", "x-powered-by": "Express"}
	call.Started(t0)
	stream.Begin(probe.Header{Request: probe.Request{Headers: map[string]string{"accept-encoding": call.AcceptEncoding}}})
	pace := 50 * time.Millisecond
	if strings.Contains(call.AcceptEncoding, "gzip") {
		time.Sleep(20 * pace)
		headers["content-encoding"], pace = "gzip", 0
	}
	stream.Respond(probe.Response{Status: 200, Headers: headers})
	for i := range 20 {
		time.Sleep(pace)
		stream.Read(probe.Read{At: time.Since(t0), Data: fmt.Sprintf(`data: {"choices":[{"delta":{"content":"%d"}}]}`+"\n\n", i)})
	}
	stream.Read(probe.Read{At: time.Since(t0), Data: "data: [DONE]\n\n"})
	stream.End(probe.End{At: time.Since(t0), Cause: probe.EOF})
	return nil
}

func TestSendingAgainAsABrowser(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Asker: Asker{Send: behindCompression}}, func(a *App) { a.Ask(client.Call{Prompt: "Hi"}, "Hi") })
		d.keys("b").shows(t, "Wait for this reply").wait(time.Minute).keys("1").shows(t, "✓ Smooth", "b as a browser")
		d.keys("b").wait(time.Minute).shows(t, "compare", "B delivers everything at once", "B as a browser")
		d.keys("esc").shows(t, "as a browser (2/2)", "✗ Buffered").keys("5").shows(t, "In Express, call res.flush()")
		d.keys("b").wait(time.Minute).shows(t, "A delivers everything at once", "B uncompressed")
		drive(t.Context(), Config{}, demos("smooth")).wait(time.Minute).keys("b").shows(t, "ask --from FILE --browser")
	})
}

func TestEveryPauseIsARowThatEnterGoesTo(t *testing.T) {
	trace := longStream(3000)
	for i := range trace.Reads { // a stall before every hundredth event, each 100 ms longer than the last
		stalls := time.Duration(i / 100)
		trace.Reads[i].At = time.Second + time.Duration(i)*20*time.Millisecond + stalls*(stalls+1)/2*100*time.Millisecond + stalls*980*time.Millisecond
	}
	trace.Reads, trace.End.At = trace.Reads[:2950], trace.Reads[2949].At
	trace.Reads[2949].Data = "data: [DONE]\n\n"
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "findings"}, func(a *App) { a.Inspect([]Source{sourceOf("x", trace)}, 0) }).wait(time.Minute)
		d.keys("jj").shows(t, "1.10 s from    2.98 s  answer     event 101", "▸  1.20 s from    6.06 s  answer     event 201  ◂ enter shows it")
		d.keys("enter").shows(t, "29 stalls, the longest 3.90 s", "▸ 201", "1.20 s")
		d.keys("5", strings.Repeat("j", 27)).shows(t, "▸  3.90 s", "event 2901", "no event 101")
	})
}

func TestTheNumberOfFindingsIsShownWholeOrNotAtAll(t *testing.T) {
	trace, _ := fixtures.Demo{Name: "stall"}.Trace()
	trace.Response.Headers["vary"] = "Accept-Encoding"
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{}, func(a *App) { a.Inspect([]Source{sourceOf("x", trace)}, 0) }).wait(time.Minute)
		d.send(tea.WindowSizeMsg{Width: 78, Height: 24}) // the whole line takes 79 columns
		d.shows(t, "then the old pace resumed.", "no resumed.  2")
		d.send(tea.WindowSizeMsg{Width: 79, Height: 24})
		d.shows(t, "then the old pace resumed.  2 findings")
	})
}

func TestEnterGoesToATextFaultWithoutTimes(t *testing.T) {
	chunk := func(text string) string { return `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\n" }
	trace := probe.Trace{
		Header: probe.Header{Clock: probe.ClockNone}, End: &probe.End{Cause: probe.EOF},
		Reads: []probe.Read{{Data: chunk("caf") + chunk(`\ufffd`) + chunk("!") + "data: [DONE]\n\n"}},
	}
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "findings"}, func(a *App) { a.Inspect([]Source{sourceOf("x", trace)}, 0) }).wait(time.Minute)
		d.shows(t, "garbled-text", "At event 2").keys("enter").shows(t, "▸  2 ")
	})
}

func TestTheLoadBoard(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("load", "stall")).wait(5 * time.Second)
		d.shows(t, "in flight 10", "s left").wait(time.Minute).shows(t, "300 tok/s", "40.0 tok/s", "50 ok")
		d.keys("w").shows(t, "TTFT  805 ms").keys("esc", "down", "enter").shows(t, "request", "60 server")
		d.keys("esc", "n").shows(t, "stall (2/2)")
	})
}

func TestSeekingInALoadReplay(t *testing.T) {
	bubble(t, func(t *testing.T) {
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
	bubble(t, func(t *testing.T) {
		record := fixtures.LoadRun()
		open := record.Requests[0].Open
		record.Requests[0].Open = func() (probe.Trace, error) {
			time.Sleep(2 * time.Second) // as loading the tokenizer can take on a busy machine
			trace, err := open()
			trace.Reads = trace.Reads[:len(trace.Reads)/2]
			return trace, err
		}
		source := Source{Load: func() (load.Record, error) { return record, nil }}
		d := drive(t.Context(), Config{Speed: 1}, func(a *App) { a.Inspect([]Source{source}, 0) })
		d.wait(4800*time.Millisecond).shows(t, "9 ok  1 failed", "✗··│") // about 3 s into the run
	})
}

func TestALargeCountIsShownWhole(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "rates"}, demos("two-rates")).wait(time.Minute)
		d.send(tea.WindowSizeMsg{Width: 76, Height: 24})                                // the narrowest that has cards
		d.keys("llllllll").shows(t, "N     20736 what-if│", "40.0 tok/s  TPOT 25.0 ms") // 81 × 2⁸
	})
}

func TestSameReadIsLabelledWholeAt80Columns(t *testing.T) {
	bubble(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1}, demos("bursty")).wait(time.Minute)
		d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
		d.shows(t, "gap  ↳ same read", "↳ finish stop ", "↳ done [DONE] ")
	})
}

func longStream(events int) probe.Trace {
	demo, _ := fixtures.Demo{Name: "two-rates"}.Trace()
	tokens, trace, at := demo.Reads[4:len(demo.Reads)-3], demo, time.Second
	trace.Reads = nil
	for i := range events {
		at += 15*time.Millisecond + time.Duration(i*i*7919%20_011)*time.Microsecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: tokens[i%len(tokens)].Data})
	}
	trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: [DONE]\n\n"})
	trace.End = &probe.End{At: at, Cause: probe.EOF}
	return trace
}

func opened(b *testing.B, view string, events int) *driver {
	b.Helper()
	lipgloss.SetColorProfile(termenv.TrueColor)
	d := drive(b.Context(), Config{View: view}, func(a *App) { a.Inspect([]Source{sourceOf("long", longStream(events))}, 0) })
	d.send(tea.WindowSizeMsg{Width: 120, Height: 40})
	return d.wait(time.Minute)
}

func BenchmarkFrame(b *testing.B) {
	for _, view := range Views()[:4] {
		for _, events := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(view, "/", events), func(b *testing.B) {
				d := opened(b, view, events)
				for b.Loop() {
					d.View()
				}
			})
		}
	}
}

// BenchmarkSeek is the frame that answers a seek, and apart from it the figures that follow.
func BenchmarkSeek(b *testing.B) {
	d := opened(b, "live", 200_000)
	b.Run("frame", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			d.Update(tea.KeyMsg{Type: []tea.KeyType{tea.KeyLeft, tea.KeyRight}[i%2]})
			d.View()
		}
	})
	b.Run("figures", func(b *testing.B) {
		r := d.runs.run()
		for b.Loop() {
			r.stream.ReportAt(r.digest.End() * 24 / 25)
		}
	})
}
