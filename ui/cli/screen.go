package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
	"tokbeat/ui/internal/history"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

func (s *session) stdinIsTerminal() bool {
	file, ok := s.stdin.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func isTerminal(output io.Writer) bool {
	file, ok := output.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// hasTerminal reports whether there is a screen to draw on, and a keyboard even if standard input is a pipe.
func (s *session) hasTerminal() bool {
	if !isTerminal(s.stdout) || os.Getenv("TERM") == "dumb" {
		return false
	}
	if s.stdinIsTerminal() || runtime.GOOS == "windows" {
		return true
	}
	keyboard, err := os.Open("/dev/tty")
	return err == nil && keyboard.Close() == nil
}

func (s *session) wantsScreen(f outputFlags) bool { return !f.json && !f.plain && s.hasTerminal() }

// newApp makes a screen on which prompts can be sent and files opened. recordings may be nil.
func (s *session) newApp(options client.Options, recordings *replay.FileSeries, config screen.Config) *screen.App {
	config.Version, config.Open = version(), s.openForScreen
	config.Asker = screen.Asker{
		Options: options, History: history.Locate(os.Getenv),
		Send: func(ctx context.Context, to client.Options, call client.Call, stream *probe.Stream) error {
			return send(ctx, to, call, stream, recordings)
		},
	}
	return screen.New(s.ctx, config)
}

func (s *session) openForScreen(name string) (inputs []replay.Input, shown int, err error) {
	if demo := slices.Index(fixtures.Names(), name); demo >= 0 && isMissing(name) {
		return allDemos(replay.Overrides{}), demo, nil
	}
	input, err := s.openAll([]string{name}, inputFlags{})
	return []replay.Input{input}, 0, err
}

// runLive shows an app's live streams, and leaves the last one's figures in the terminal.
func (s *session) runLive(app *screen.App, f outputFlags) error {
	err := app.Run(s.stdout)
	last := app.LastLive()
	if last == nil {
		return err
	}
	if last.Counts.OutputEvents > 0 {
		// The line is cleared first, because curl's progress meter leaves one unfinished.
		err = cmp.Or(err, s.print(clearLine+report.Summary(last)))
	}
	if !last.Ending.WasStoppedByClient() { // q and x are no interrupt, and no failure
		err = cmp.Or(err, streamFailure(last))
	}
	if err != nil {
		return err
	}
	return s.checkLimits(f, last)
}

const clearLine = "\r" + ansi.EraseLineRight
