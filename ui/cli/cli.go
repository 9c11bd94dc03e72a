// Package cli is tokbeat's command line. It is public for the sake of the main package.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"tokbeat/ui/internal/early"
	"tokbeat/ui/internal/screen"
	"tokbeat/ui/internal/theme"
)

// The exit statuses other than 0.
const (
	exitFailed      = 1
	exitUsage       = 2 // any error that names no other
	exitLimitMissed = 3
	exitInterrupted = 130
)

// An exitError ends the program with its status.
type exitError struct {
	status int
	error
}

// errAlreadyTold is for an exitError that needs no message.
var errAlreadyTold = errors.New("the command has spoken for itself")

// release is set by the linker in a packaged build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return strings.Trim(info.Main.Version, "()")
	}
	return release
}

// A session is one invocation of the program: its context and its standard input and outputs.
type session struct {
	ctx            context.Context
	stopWatching   func() // for the signals that end ctx
	stdin          io.Reader
	stdout, stderr io.Writer
	stderrMu       sync.Mutex
	recordingError atomic.Pointer[error]
}

const messagePrefix = "tokbeat: "

// say writes one line for a person to standard error.
func (s *session) say(format string, args ...any) {
	s.stderrMu.Lock()
	defer s.stderrMu.Unlock()
	message := messagePrefix + theme.SafeLines(fmt.Sprintf(format, args...))
	_, _ = fmt.Fprintln(s.stderr, message) // if this fails, there is nowhere else to say so
}

// warn tells of an error that does not end the command.
func (s *session) warn(err error) { s.say("%v", err) }

// Run runs tokbeat with its arguments, and returns the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	early.Restore()
	// A closed pipe is then an error, and recordings still get their last line. The signal is caught and not ignored,
	// because a command that tap runs would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	s := &session{stdin: stdin, stdout: stdout, stderr: stderr}
	s.watchSignals(endingSignals())
	defer func() { s.stopWatching() }()

	root := s.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.Execute()
	status := s.statusOf(err)
	if lost := s.recordingError.Load(); lost != nil {
		// An interrupt is the usual end of some commands, so its status would hide the loss.
		if s.warn(*lost); err == nil || errors.Is(err, context.Canceled) {
			return exitFailed
		}
	}
	return status
}

// statusOf tells of a command's error, and returns its exit status.
func (s *session) statusOf(err error) int {
	exit := exitError{status: exitUsage}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	default:
		if _ = errors.As(err, &exit); !errors.Is(exit.error, errAlreadyTold) {
			s.warn(err)
		}
		return exit.status
	}
}

// endingSignals are those that ask the program to end. Under nohup, a hangup is not one of them.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// watchSignals gives the session a new context, which the next of some signals ends.
func (s *session) watchSignals(ending []os.Signal) {
	s.ctx, s.stopWatching = signal.NotifyContext(context.Background(), ending...)
	context.AfterFunc(s.ctx, s.stopWatching) // a second signal ends the program at once
}

func (s *session) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	var request requestFlags
	root := &cobra.Command{
		Use:   "tokbeat",
		Short: "A terminal instrument for LLM token streams",
		Long: `tokbeat sends a prompt or replays a stream, and shows its chunks on a timeline
with TTFT, inter-token latency and both tokens/s formulas.

With no command it opens the start screen, whose fields the flags fill in. That
offers recent prompts, endpoints and models, unless TOKBEAT_NO_HISTORY is set.`,
		Example: `  tokbeat demo
  tokbeat ask "Why are there two tides a day?" --url localhost:8080 --max-tokens 100
  tokbeat demo stall --plain`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			if !s.hasTerminal() {
				return command.Help()
			}
			options, err := request.options()
			if err != nil {
				return err
			}
			// Any other mistake in the options is shown on the start screen, so that the demos can always be reached.
			app := s.newApp(options, nil, screen.Config{Speed: 1})
			app.Start()
			return s.runLive(app, outputFlags{})
		},
	}
	request.registerWithEndpoint(root)
	root.Flags().SortFlags = false
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	root.SetUsageTemplate(usageTemplate)
	for _, command := range []*cobra.Command{
		s.demoCommand(), s.askCommand(), s.replayCommand(), s.pipeCommand(), s.tapCommand(), s.serveCommand(),
		s.compareCommand(), s.ttftCommand(), s.calibrateCommand(), s.loadCommand(), s.exportCommand(),
	} {
		command.Flags().SortFlags = false
		root.AddCommand(command)
	}
	return root
}

// usageTemplate differs from cobra's in ending with the examples, where a reader's eye lands.
const usageTemplate = `Usage:
  {{.UseLine}}{{if .HasAvailableSubCommands}}

Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}{{if .HasAvailableLocalFlags}}

Flags:
{{.LocalFlags.FlagUsagesWrapped 100 | trimTrailingWhitespaces}}{{end}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}
`

// argumentCount checks the number of arguments, and says what they should be.
func argumentCount(least, most int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s; see %s --help", command.Name(), what, command.CommandPath())
		}
		return nil
	}
}
