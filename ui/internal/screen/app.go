// Package screen is the interactive program: a stack of pages, of which the top one is drawn and gets the input.
// Streams are fed by goroutines of their own, which never wait for the screen.
package screen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/replay"
	"tokbeat/ui/internal/theme"
)

// framePeriod gives 30 frames a second. No frame is drawn while nothing moves.
const framePeriod = time.Second / 30

type (
	// A frameMsg says that it is time for the next frame.
	frameMsg time.Time
	// An applyMsg carries the result of background work. It is called on the program's own goroutine.
	applyMsg func()
)

// Config is how the screen starts, and what it may do.
type Config struct {
	Speed   float64 // of playback; 0 is as fast as can be
	Paused  bool
	View    string // one of Views, or "" for the first
	Version string
	// IsRecorded says that the live streams go to files as they arrive.
	IsRecorded bool

	Asker Asker
	// Open reads a file or a demo that was picked on the start page, and says which of the inputs to show.
	Open func(name string) (inputs []replay.Input, shown int, err error)
}

// An App is one interactive session. Open its first page, and then Run it.
type App struct {
	config  Config
	ctx     context.Context
	cancel  context.CancelFunc
	feeding sync.WaitGroup // the goroutines that feed streams

	pages       []page
	session     *inspector              // has a tab for everything that the user has sent or opened
	liveStreams probe.Collection        // the streams that the App has fed itself
	marks       map[streamKey]*markList // kept here, so that they outlast an inspector that is closed
	saving      <-chan savedList        // nil unless a list's streams are being saved
	askState
	quitState

	terminal      io.Writer
	width, height int
	mouseIsOff    bool   // the terminal has the mouse, to select text with
	frameIsDue    bool   // a frameMsg is on its way
	notice        string // shown in place of the footer until the next key or click
}

// New makes an App that ends when the context does.
func New(ctx context.Context, config Config) *App {
	a := &App{config: config, terminal: io.Discard, marks: map[streamKey]*markList{}}
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.session, a.live = newInspector(a), []*probe.Collection{&a.liveStreams}
	a.liveStreams.MemoryLimit = math.MaxInt // The tabs hold every stream anyway.
	return a
}

// LastLive is the report of the last stream that the App fed itself. It is nil if that never began, or there is none.
func (a *App) LastLive() *probe.Report {
	entries := a.liveStreams.InMemory()
	if len(entries) == 0 {
		return nil
	}
	if last := entries[len(entries)-1].Stream; last.Trace().End != nil {
		return last.Report()
	}
	return nil
}

// PastLimit names the first stored stream that was opened and passed a limit, or is nil.
func (a *App) PastLimit() error {
	for _, t := range a.session.tabs {
		if t.feed == nil && t.stream != nil && t.stream.Err() != nil {
			return fmt.Errorf("%s: %w", t.name, t.stream.Err())
		}
	}
	return nil
}

func (a *App) top() page       { return a.pages[len(a.pages)-1] }
func (a *App) push(p page)     { a.pages = append(a.pages, p) }
func (a *App) showOnly(p page) { a.pages = []page{p} }
func (a *App) canGoBack() bool { return len(a.pages) > 1 }

func (a *App) goBack() {
	if a.canGoBack() {
		a.pages = a.pages[:len(a.pages)-1]
	}
}

// warn shows an error's first line as the notice. A cancellation is the user's own doing, and is not shown.
func (a *App) warn(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		a.notice = theme.Bad.Paint("✗ " + theme.Safe(firstLine))
	}
}

// Init implements tea.Model.
func (a *App) Init() tea.Cmd { return a.advance(time.Now()) }

// Update implements tea.Model. A message that is not the App's own goes to the top page.
func (a *App) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var commands []tea.Cmd
	now := time.Now()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case frameMsg:
		a.frameIsDue, now = false, time.Time(msg)
	case applyMsg:
		msg()
	case tea.KeyMsg:
		for _, single := range splitKeys(msg) {
			commands = append(commands, a.handleKey(single))
		}
	case tea.MouseMsg:
		if msg.Action == tea.MouseActionPress {
			a.notice, a.isAsking = "", false
		}
		commands = append(commands, a.top().update(msg))
	default:
		commands = append(commands, a.top().update(msg))
	}
	return a, tea.Batch(append(commands, a.advance(now))...)
}

// splitKeys undoes bubbletea's merging of keys that were typed faster than they were read.
func splitKeys(msg tea.KeyMsg) []tea.KeyMsg {
	if msg.Type != tea.KeyRunes || msg.Paste || len(msg.Runes) < 2 {
		return []tea.KeyMsg{msg}
	}
	singles := make([]tea.KeyMsg, len(msg.Runes))
	for i, r := range msg.Runes {
		singles[i] = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}
	}
	return singles
}

// handleKey deals with the keys that work on every page, and passes the others on.
func (a *App) handleKey(msg tea.KeyMsg) tea.Cmd {
	wasAsking := a.isAsking
	a.notice, a.isAsking = "", false
	if wasAsking && a.quitsAfterAsking(msg) {
		return tea.Quit
	}
	a.interrupted = msg.Type == tea.KeyCtrlC
	input, hasFields := a.top().(textInputPage)
	layered, canDismiss := a.top().(layeredPage)
	switch {
	case msg.Type == tea.KeyCtrlC:
		return a.quit()
	case wasAsking && key.Matches(msg, keys.back):
	case msg.Type == tea.KeyCtrlZ:
		return tea.Suspend
	case msg.Type == tea.KeyF1:
		a.toggleHelp()
	case key.Matches(msg, keys.back) && canDismiss && layered.dismiss():
	case key.Matches(msg, keys.back) && a.canGoBack():
		a.goBack()
	case hasFields && input.isTyping():
		return a.top().update(msg)
	case key.Matches(msg, keys.quit):
		return a.quit()
	case key.Matches(msg, keys.help):
		a.toggleHelp()
	case key.Matches(msg, keys.mouse):
		return a.toggleMouse()
	default:
		return a.top().update(msg)
	}
	return nil
}

// advance brings the top page up to a moment. It keeps exactly one frameMsg on its way while the page moves.
func (a *App) advance(now time.Time) tea.Cmd {
	work := a.top().advance(now)
	if a.warn(a.finishSaving()); a.frameIsDue || !a.top().moving() && a.saving == nil {
		return work
	}
	a.frameIsDue = true
	return tea.Batch(work, tea.Tick(framePeriod, func(at time.Time) tea.Msg { return frameMsg(at) }))
}
