package screen

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
	"tokbeat/ui/internal/history"
	"tokbeat/ui/internal/layout"
)

// A startDriver works the start page. Its requests are built by a real client, and answered without being sent.
type startDriver struct {
	*driver
	t        *testing.T
	options  []client.Options
	requests []probe.Request
	opened   []string
}

func onStartPage(t *testing.T, asker Asker, test func(*testing.T, *startDriver)) {
	withFakeClock(t, func(t *testing.T) {
		d := &startDriver{t: t}
		asker.Send = d.answer
		open := func(name string) ([]replay.Input, int, error) {
			d.opened = append(d.opened, name)
			return nil, 0, errors.New("not opened")
		}
		d.driver = drive(t.Context(), Config{Asker: asker, Open: open}, (*App).Start)
		test(t, d)
	})
}

func (d *startDriver) answer(_ context.Context, o client.Options, call client.Call, stream *probe.Stream) error {
	o.Model = cmp.Or(o.Model, "only")
	c, err := client.New(o)
	if err != nil {
		return err
	}
	request := c.Describe(call)
	d.options, d.requests = append(d.options, o), append(d.requests, request)
	call.Started(time.Now())
	stream.Begin(probe.Header{Request: request})
	stream.Respond(probe.Response{Status: 200})
	stream.Read(probe.Read{Data: chatEvent("Hello") + doneEvent})
	stream.End(probe.End{Cause: probe.EOF})
	return nil
}

func (d *startDriver) pressKey(kind tea.KeyType) *startDriver {
	d.send(tea.KeyMsg{Type: kind})
	return d
}

// mouseOn uses a button on the first place where a text is on the screen.
func (d *startDriver) mouseOn(text string, button tea.MouseButton) *startDriver {
	d.t.Helper()
	for y, line := range strings.Split(ansi.Strip(d.View()), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			d.send(tea.MouseMsg{X: layout.Width(before), Y: y, Button: button})
			return d
		}
	}
	d.t.Fatalf("no %q on:\n%s", text, d.View())
	return nil
}

func (d *startDriver) clickOn(text string) *startDriver {
	d.t.Helper()
	return d.mouseOn(text, tea.MouseButtonLeft)
}

// fill replaces the text of the field with a label.
func (d *startDriver) fill(label, text string) *startDriver {
	d.t.Helper()
	d.clickOn(label + " ").pressKey(tea.KeyCtrlU)
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
	return d
}

// sendForm returns the options of the request that it has sent.
func (d *startDriver) sendForm() client.Options {
	d.t.Helper()
	before := len(d.options)
	d.clickOn("[ Send ]").wait(time.Minute)
	if d.feeding.Wait(); len(d.options) != before+1 {
		d.t.Fatalf("nothing was sent from:\n%s", d.View())
	}
	return d.options[before]
}

// sentHeaders sends the form, goes back to it, and lists the headers that went and could have held a key.
func (d *startDriver) sentHeaders() string {
	d.t.Helper()
	d.sendForm()
	d.keys("e")
	var names []string
	for name := range d.requests[len(d.requests)-1].Headers {
		if !probe.IsPlainHeader(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func environment(pairs ...string) func(string) string {
	return func(name string) string {
		if i := slices.Index(pairs, name); i >= 0 {
			return pairs[i+1]
		}
		return ""
	}
}

func TestEveryFieldReachesTheRequest(t *testing.T) {
	onStartPage(t, Asker{}, func(t *testing.T, d *startDriver) {
		d.keys("Hi", "tab", "host", "tab", "vl", "tab", "tab", "big", "down")
		d.pressKey(tea.KeyCtrlU).keys("50", "down", "left", "down", "right")
		d.keys("down", "Be brief", "down", "User-Agent: me", "enter")
		d.shows(t, "to http://host/v1/chat/completions", "User-Agent: me", "● off", "● exact").keys("enter")
		d.feeding.Wait()
		const want = `{"stream":true,"messages":[{"role":"system","content":"Be brief"},` +
			`{"role":"user","content":"Hi"}],` +
			`"model":"big","stream_options":{"include_usage":true,"continuous_usage_stats":true},"max_tokens":50,` +
			`"chat_template_kwargs":{"enable_thinking":false,"thinking":false}}`
		if got := d.requests[0]; got.Body != want || got.Headers["user-agent"] != "me" {
			t.Errorf("sent %+v", got)
		}
	})
}

func TestTheFlagsFillTheFields(t *testing.T) {
	flags := client.Options{URL: "host", Model: "big", System: "a\tb\nc", Reasoning: true, Note: "mine"}
	onStartPage(t, Asker{Options: flags}, func(t *testing.T, d *startDriver) {
		d.shows(t, "host", "big", "● on", "2048").keys("Hi")
		if o := d.sendForm(); o.System != flags.System || o.MaxTokens != 2048 || !o.Reasoning || o.Note != "mine" {
			t.Errorf("sent %+v", o)
		}
		d.keys("e")
		if o := d.fill("Max tokens", "").sendForm(); o.MaxTokens != 0 {
			t.Errorf("an empty limit sent %d", o.MaxTokens)
		}
	})
}

func TestEditingAPromptFromTheCommandLineKeepsItsLimit(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		asker := Asker{Options: client.Options{URL: "host", Model: "m"}, Send: tenTokens}
		d := drive(t.Context(), Config{Asker: asker}, func(a *App) { a.Ask(client.Call{Prompt: "Hi"}, "Hi") })
		d.wait(time.Minute).keys("e").shows(t, "┃ Hi", "│ no limit")
	})
}

func TestAMistakeIsShownAndNothingIsSent(t *testing.T) {
	for _, c := range []struct{ label, text, want string }{
		{"Max tokens", "many", "max tokens must be a whole number"},
		{"Max tokens", "0", "max tokens must be a whole number"},
		{"Provider", "nobody", `unknown provider "nobody"`},
		{"Endpoint", "ftp://me:hunter2@host", "is not an http or https URL"},
		{"Endpoint", "me:hunter2/x@host", "is not an http or https URL"},
		{"Endpoint", "api.openai.com", "set OPENAI_API_KEY"},
		{"Headers", "Bad name: hunter2", `a header is written as "Name: value"`},
	} {
		onStartPage(t, Asker{Options: client.Options{URL: "host"}}, func(t *testing.T, d *startDriver) {
			d.keys("Hi")
			d.fill(c.label, c.text).clickOn("[ Send ]").shows(t, "✗ ", c.want, "no hunter2", "Ask a server")
		})
	}
}

func TestComparingReasoningOnAndOff(t *testing.T) {
	onStartPage(t, Asker{Options: client.Options{URL: "host"}}, func(t *testing.T, d *startDriver) {
		d.keys("Hi")
		d.clickOn("○ on").sendForm()
		d.shows(t, "no reasoning on").keys("e")
		d.clickOn("○ off").sendForm()
		d.shows(t, "reasoning off (2/2)").keys("c").shows(t, "A reasoning on ─", "B reasoning off ─")
	})
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	getenv := environment("TOKBEAT_API_KEY", "general", "MINE", "mine", "ANTHROPIC_API_KEY", "vendor's")
	type step struct{ label, text, want string }
	for name, c := range map[string]struct {
		flags client.Options
		steps []step
	}{
		"the general key": {client.Options{URL: "https://a"}, []step{
			{"Endpoint", "https://A:443/v2", "authorization"},
			{"Endpoint", "https://b", ""},
			{"Endpoint", "http://a", ""},
			{"Endpoint", "https://a:444", ""},
			{"Endpoint", "https://a", "authorization"},
		}},
		"the general key with no host": {client.Options{}, []step{{"Endpoint", "a", ""}}},
		"another provider": {client.Options{Provider: "vllm", Headers: []string{"X-Key: k"}}, []step{
			{"Provider", "vllm", "authorization x-key"},
			{"Provider", "sglang", ""},
			{"Provider", "anthropic", "x-api-key"},
		}},
		"flags with no host": {client.Options{KeyVariable: "MINE", Headers: []string{"X-Key: k"}}, []step{
			{"Endpoint", "a", "authorization x-key"},
			{"Endpoint", "b", ""},
			{"Endpoint", "a", "authorization x-key"},
		}},
		"typed": {client.Options{URL: "home"}, []step{
			{"Endpoint", "a", ""},
			{"Headers", "X-A: k", "x-a"},
			{"Endpoint", "b", ""},
			{"Headers", "X-B: k", "x-b"},
			{"Endpoint", "a", "x-a"},
			{"Endpoint", "me:secret@b", "authorization x-b"},
		}},
	} {
		c.flags.Getenv = getenv
		onStartPage(t, Asker{Options: c.flags}, func(t *testing.T, d *startDriver) {
			d.keys("Hi")
			for _, s := range c.steps {
				if got := d.fill(s.label, s.text).sentHeaders(); got != s.want {
					t.Errorf("%s, %s %s: sent %q, want %q", name, s.label, s.text, got, s.want)
				}
			}
		})
	}
}

func TestEditingTheHostOfAURLLeavesItsCredentialsBehind(t *testing.T) {
	flags := client.Options{URL: "http://me:hunter2@a", Body: `{"api_key":"hunter3"}`}
	onStartPage(t, Asker{Options: flags}, func(t *testing.T, d *startDriver) {
		d.keys("Hi", "tab").shows(t, "http://••••••••••@a", "no hunter")
		d.pressKey(tea.KeyBackspace).keys("b").shows(t, "not sent to this host: a key in --body, the URL's credentials")
		if o := d.sendForm(); o.URL != "http://b" || o.Body != `{"api_key":"REMOVED"}` {
			t.Errorf("sent %+v", o)
		}
	})
}

func TestMasks(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                    "",
		"host:8080/v1":                        "host:8080/v1",
		"https://me:p@ss@host/v1":             "https://•••••••@host/v1",
		"me:p?ss@host":                        "•••••••@host",
		"me:p/ss@host":                        "•••••••@host",
		"host/models/claude@2025:rawPredict":  "host/models/claude@2025:rawPredict",
		"http://h/0123456789abcdef/v1":        "http://h/••••••••••••••••/v1",
		"host?api-version=1&key=ké&bare#part": "host?api-version=1&key=••&••••#••••",
	} {
		if got := maskURL(typed, true); got != want {
			t.Errorf("%q shows as %q, want %q", typed, got, want)
		}
	}
	for typed, want := range map[string]string{"X-Key: a:b": "X-Key: •••", "Host: a": "Host: a", "sk-1": "••••"} {
		if got := maskHeader(typed, false); got != want {
			t.Errorf("%q shows as %q, want %q", typed, got, want)
		}
	}
}

func TestHeadersAreReplacedAndRemoved(t *testing.T) {
	onStartPage(t, Asker{Options: client.Options{URL: "host"}}, func(t *testing.T, d *startDriver) {
		d.keys("Hi")
		d.fill("Headers", "A: hunter2").shows(t, "A: •••••••")
		d.keys("enter", "B: 2", "enter", "a: 3", "enter", "C: 4", "enter")
		d.pressKey(tea.KeyBackspace).shows(t, "B: •••  A: •••", "no C: ")
		if got := d.sendForm().Headers; !slices.Equal(got, []string{"B: 2", "a: 3"}) {
			t.Errorf("sent %q", got)
		}
	})
}

func TestTheHistoryOffersAndNeverSends(t *testing.T) {
	const key = "sk-9fQ2xLm7Rt4Vb8Nz"
	state := t.TempDir()
	asker := Asker{History: history.Locate(environment("XDG_STATE_HOME", state))}
	onStartPage(t, asker, func(_ *testing.T, d *startDriver) {
		d.fill("Prompt", "Why tides?").fill("Provider", "vllm").fill("Endpoint", "me:hunter2@host/v1?key=hunter3")
		d.fill("Model", "big").fill("Headers", "X-Api-Key: "+key).sendForm()
		d.keys("e")
		d.fill("Prompt", "Is "+key+" mine?").sendForm()
	})
	const want = `{"kind":"endpoint","text":"http://host/v1","provider":"vllm"}
{"kind":"model","text":"big","origin":"http://host:80"}
{"kind":"prompt","text":"Why tides?"}
`
	if got, _ := os.ReadFile(filepath.Join(state, "tokbeat", "history.jsonl")); string(got) != want {
		t.Errorf("the file holds:\n%s", got)
	}
	onStartPage(t, asker, func(t *testing.T, d *startDriver) {
		d.shows(t, "1 recent ▾", "no http://host", "needs an endpoint")
		d.pressKey(tea.KeyCtrlR).keys("enter").shows(t, "▸ Prompt     ┃ Why tides?")
		d.keys("tab", "htt").shows(t, "http://host/v1", "→ complete").keys("right").shows(t, "Provider   │ vllm")
		d.clickOn("Model").pressKey(tea.KeyCtrlR).clickOn("big").shows(t, "▸ Model      ┃ big")
		d.fill("Endpoint", "other").clickOn("Model").pressKey(tea.KeyCtrlR).shows(t, "nothing to offer")
		if d.wait(time.Minute); len(d.requests) > 0 {
			t.Errorf("sent %v", d.requests)
		}
	})
}

func TestFilesComeBeforeDemosAndPathsComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	_ = os.Mkdir("calls", 0o700)
	for age, name := range []string{"new.jsonl", "a-old.pcap", "notes.txt", "calls/first-1.sse", "calls/first-2.sse"} {
		_ = os.WriteFile(name, nil, 0o600)
		_ = os.Chtimes(name, time.Time{}, time.Unix(int64(1e9-age), 0))
	}
	onStartPage(t, Asker{}, func(t *testing.T, d *startDriver) {
		d.pressKey(tea.KeyPgDown).shows(t, "no notes.txt", "▸ new.jsonl").keys("enter", "down", "enter")
		d.mouseOn("a-old", tea.MouseButtonWheelDown).shows(t, "3 of ")
		d.fill("File", "cal").keys("tab").shows(t, "calls/", "  first-2.sse").keys("tab", "2", "tab", "enter")
		d.fill("File", "c").clickOn("calls/").clickOn("first-1").fill("File", "-").keys("enter", "down")
		d.fill("File", "smoo").keys("down", "enter")
		want := []string{"new.jsonl", "a-old.pcap", "calls/first-2.sse", "calls/first-1.sse", "./-", "smooth"}
		if !slices.Equal(d.opened, want) {
			t.Errorf("opened %q", d.opened)
		}
	})
}

func TestHelpWhileTyping(t *testing.T) {
	onStartPage(t, Asker{}, func(t *testing.T, d *startDriver) {
		d.keys("q?").shows(t, "q?", "F1 help")
		d.pressKey(tea.KeyF1).shows(t, "help · start", "ctrl+r").keys("esc").shows(t, "q?")
		d.clickOn("presets ▾").keys("?").shows(t, "help · menu").keys("esc")
		d.mouseOn("openai", tea.MouseButtonWheelDown).keys("enter").shows(t, "▸ Provider   ┃ anthropic")
	})
}

func TestTheStartPageFitsEverySize(t *testing.T) {
	long := strings.Repeat(awkwardText, 20)
	recent := history.Locate(environment("XDG_STATE_HOME", t.TempDir()))
	_ = recent.Add(history.Entry{Kind: history.Endpoint, Text: "host" + long, Provider: long})
	flags := client.Options{URL: "host", Model: long, System: long, Headers: []string{"User-Agent: " + long}}
	onStartPage(t, Asker{Options: flags, History: recent}, func(t *testing.T, d *startDriver) {
		const labels = "Prompt Endpoint Provider Model Max Reasoning Counts System Headers File"
		for label := range strings.FieldsSeq(labels) {
			checkEverySize(t, label, d.driver)
			d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(long), Paste: true})
			checkEverySize(t, label+" with text", d.driver)
			d.resize(40, 6).shows(t, "▸ "+label)
			d.keys("tab")
		}
		d.keys("tab")
		d.pressKey(tea.KeyCtrlR)
		checkEverySize(t, "a menu", d.driver)
	})
}
