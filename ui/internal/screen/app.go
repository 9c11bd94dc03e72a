// Package screen is the interactive program: a stack of pages over one frame loop.
// Streams are fed by goroutines of their own, which never wait for it.
package screen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// framePeriod gives 30 frames a second, and only while something moves.
const framePeriod = time.Second / 30

// A page fills the terminal.
type page interface {
	press(tea.KeyMsg) tea.Cmd
	// advance brings the page up to a moment. Slow work goes in the command that it returns.
	advance(now time.Time) tea.Cmd
	// moving reports whether the page needs another frame.
	moving() bool
	view(width, height int) []string
}

// A typist is a page on which letters are text and not commands.
type typist interface{ typing() bool }

type (
	frameMsg time.Time
	// A doneMsg hands the result of slow work back to the program's own goroutine.
	doneMsg func()
)

// Config is how the screen starts, and what it may do.
type Config struct {
	Speed   float64 // of playback; 0 is as fast as can be
	Paused  bool
	View    string
	Version string

	Asker Asker
	// Open reads a file or a demo that was picked on the start screen, and says which source to show.
	Open func(name string) (sources []Source, first int, err error)
}

// An App is one interactive session. Open its first page, and then Run it.
type App struct {
	config        Config
	ctx           context.Context
	cancel        context.CancelFunc
	feeding       sync.WaitGroup
	pages         []page
	runs          *inspector // those of the start screen
	width, height int
	ticking       bool
	notice        string // in place of the keys, until the next one is pressed
	interrupted   bool
	lastLive      *run
}

// New makes an App that ends when the context does.
func New(ctx context.Context, config Config) *App {
	a := &App{config: config}
	a.ctx, a.cancel = context.WithCancel(ctx)
	a.runs = newInspector(a)
	return a
}

// Run returns when the user quits and every stream that the App started has ended.
// The error is context.Canceled after ctrl+c or a signal.
func (a *App) Run(output io.Writer) error {
	_, err := tea.NewProgram(a, tea.WithOutput(output), tea.WithAltScreen(), tea.WithContext(a.ctx), tea.WithoutSignalHandler()).Run()
	if a.interrupted || a.ctx.Err() != nil {
		err = context.Canceled
	}
	a.cancel()
	a.feeding.Wait()
	return err
}

// LastLive is the report of the last stream that the App obtained itself, or nil.
func (a *App) LastLive() *probe.Report {
	if a.lastLive == nil || a.lastLive.stream.Trace().End == nil {
		return nil
	}
	return a.lastLive.stream.Report()
}

// PastLimit names the first stream that was opened and passed a limit, or is nil.
func (a *App) PastLimit() error {
	for _, r := range a.runs.runs {
		if r.Open != nil && r.stream != nil && r.stream.Err() != nil {
			return fmt.Errorf("%s: %w", r.Name, r.stream.Err())
		}
	}
	return nil
}

func (a *App) top() page   { return a.pages[len(a.pages)-1] }
func (a *App) push(p page) { a.pages = append(a.pages, p) }

func (a *App) pop() {
	if len(a.pages) > 1 {
		a.pages = a.pages[:len(a.pages)-1]
	}
}

func (a *App) warn(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		first, _, _ := strings.Cut(err.Error(), "\n")
		a.notice = theme.Bad.Paint("✗ " + theme.Safe(first))
	}
}

// Init implements tea.Model.
func (a *App) Init() tea.Cmd { return a.animate(time.Now()) }

// Update implements tea.Model.
func (a *App) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var commands []tea.Cmd
	now := time.Now()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case frameMsg:
		a.ticking, now = false, time.Time(msg)
	case doneMsg:
		msg()
	case tea.KeyMsg:
		for _, single := range splitKeys(msg) {
			commands = append(commands, a.press(single))
		}
	}
	return a, tea.Batch(append(commands, a.animate(now))...)
}

// splitKeys undoes the merging of keys that were typed faster than they were read.
func splitKeys(msg tea.KeyMsg) []tea.KeyMsg {
	if msg.Type != tea.KeyRunes || msg.Paste || len(msg.Runes) < 2 {
		return []tea.KeyMsg{msg}
	}
	keys := make([]tea.KeyMsg, len(msg.Runes))
	for i, r := range msg.Runes {
		keys[i] = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}
	}
	return keys
}

func (a *App) press(msg tea.KeyMsg) tea.Cmd {
	a.notice = ""
	writer, ok := a.top().(typist)
	switch typing := ok && writer.typing(); {
	case msg.Type == tea.KeyCtrlC:
		a.interrupted = true
		return tea.Quit
	case msg.Type == tea.KeyCtrlZ:
		return tea.Suspend
	case key.Matches(msg, keys.back) && len(a.pages) > 1:
		a.pop()
	case typing:
		return a.top().press(msg)
	case key.Matches(msg, keys.quit):
		return tea.Quit
	case key.Matches(msg, keys.help):
		a.toggleHelp()
	default:
		return a.top().press(msg)
	}
	return nil
}

// animate keeps exactly one tick under way while the page moves, and none while it does not.
func (a *App) animate(now time.Time) tea.Cmd {
	work := a.top().advance(now)
	if a.ticking || !a.top().moving() {
		return work
	}
	a.ticking = true
	return tea.Batch(work, tea.Tick(framePeriod, func(at time.Time) tea.Msg { return frameMsg(at) }))
}

// View implements tea.Model. No page can overflow the terminal, whatever it draws.
func (a *App) View() string {
	if a.width < 1 || a.height < 1 {
		return ""
	}
	lines := layout.Fill(a.top().view(a.width, a.height), a.height)
	if a.notice != "" {
		lines[a.height-1] = " " + a.notice
	}
	for i, line := range lines {
		if len(line) > a.width && layout.Width(line) > a.width {
			lines[i] = layout.Fit(line, a.width)
		}
	}
	return strings.Join(lines, "\n")
}

// titleBar is the first line of every page.
func titleBar(title, status string, width int) string {
	return layout.Spread(" "+theme.Brand.Paint("tokbeat")+"  "+title, status+" ", width)
}

// framed puts a page's body between its top lines and its bottom lines.
func framed(top, body, bottom []string, height int) []string {
	return append(layout.Fill(append(top, body...), height-len(bottom)), bottom...)
}
