package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

// outputFlags choose between the screen and a report, and make a report a check.
type outputFlags struct {
	json, plain bool
	slo         probe.SLO
	failOn      []string
}

func (f *outputFlags) registerFormats(command *cobra.Command) {
	command.Flags().BoolVar(&f.plain, "plain", false, "print a text report, even on a terminal")
	command.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
}

func (f *outputFlags) register(command *cobra.Command) {
	f.registerFormats(command)
	command.Flags().Var(&checked{"limits", "", func(text string) error {
		more, err := probe.ParseSLO(text)
		f.slo = append(f.slo, more...)
		return err
	}}, "slo", "limits to meet, such as ttft=500ms,tpot=50ms,gap=250ms,e2e=10s")
	listFlag(command, &f.failOn, "fail-on", "findings that give exit status 3, such as buffered,stall", func(id string) (string, error) {
		return id, oneOf(id, probe.FindingIDs())
	})
	complete(command, "fail-on", probe.FindingIDs())
}

func (s *session) typedInput() bool {
	file, ok := s.stdin.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func isTerminal(output io.Writer) bool {
	file, ok := output.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

// hasTerminal reports whether there is a screen to draw on, and a keyboard even if stdin is a pipe.
func (s *session) hasTerminal() bool {
	if !isTerminal(s.stdout) || os.Getenv("TERM") == "dumb" {
		return false
	}
	if s.typedInput() || runtime.GOOS == "windows" {
		return true
	}
	keyboard, err := os.Open("/dev/tty")
	return err == nil && keyboard.Close() == nil
}

func (s *session) wantsScreen(f outputFlags) bool { return !f.json && !f.plain && s.hasTerminal() }

// print writes a report. A reader that has had enough, such as head, is no error.
func (s *session) print(text string) error {
	_, err := io.WriteString(s.stdout, text)
	return writeFault(err)
}

func writeFault(err error) error {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return exitError{exitFailed, fmt.Errorf("cannot write the output: %w", err)}
}

// encodeJSON also escapes the characters that JSON allows and a terminal acts on.
func encodeJSON[T any](value T, indent string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a figure that is not a number could cause it, and the property tests rule that out
	}
	return terminalEscaper().Replace(encoded.String())
}

var terminalEscaper = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, span := range [][2]rune{{0x7f, 0x9f}, {0x202a, 0x202e}, {0x2066, 0x2069}} {
		for r := span[0]; r <= span[1]; r++ {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...)
})

// printReport prints a result as JSON if that was asked for, and else as text.
func printReport[T any](s *session, f outputFlags, result T, text func(T) string) error {
	if f.json {
		return s.print(encodeJSON(result, "  "))
	}
	return s.print(text(result))
}

func (s *session) printStream(f outputFlags, name string, r *probe.Report) error {
	return printReport(s, f, r, func(r *probe.Report) string { return report.Text(name, r) })
}

// check holds reports to --slo and --fail-on.
func (s *session) check(f outputFlags, reports ...*probe.Report) error {
	return limitsMissed(s.misses(f, "", reports))
}

// misses returns a line for each limit that was missed, and says which could not be checked. Each starts with whose.
func (s *session) misses(f outputFlags, whose string, reports []*probe.Report) (missed []string) {
	for _, r := range reports {
		lines, moot := f.slo.Check(r)
		if f.failOn != nil && !r.Timed() {
			moot = append(moot, "the source has no times, so findings about timing were not checked")
		}
		for _, line := range moot {
			s.say("%s", whose+line)
		}
		for _, finding := range r.Findings {
			if slices.Contains(f.failOn, finding.ID) {
				lines = append(lines, finding.ID+" was found: "+finding.Evidence)
			}
		}
		for _, line := range lines {
			missed = append(missed, whose+line)
		}
	}
	return missed
}

func limitsMissed(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	return exitError{exitLimitMissed, errors.New(strings.Join(lines, "\ntokbeat: "))}
}

// failure is the one line about a live stream that is known not to have completed, or nil.
func failure(r *probe.Report) error {
	switch r.Ending.Kind {
	case probe.Complete, probe.UnknownEnding:
		return nil
	case probe.WasCancelled:
		return context.Canceled
	}
	line := r.Ending.Detail
	if _, cut := r.Finding("truncated"); cut {
		line = "the stream was cut short: " + line
	}
	if finding, ok := r.Finding("stream-error"); ok && !strings.Contains(line, "; ") {
		line = strings.TrimRight(line, ".") + ". " + finding.Advice
	} else if r.Ending.Kind == probe.TimedOut {
		line += ". Raise it, or check the server."
	}
	return exitError{exitFailed, errors.New(line)}
}

// conclude prints a live stream's report, if a response began, and gives its exit status.
func (s *session) conclude(f outputFlags, name string, r *probe.Report) error {
	var printErr error
	if r.Trace.Response != nil || r.Counts.Reads > 0 {
		printErr = s.printStream(f, name, r)
	}
	if err := cmp.Or(failure(r), printErr); err != nil {
		return err
	}
	return s.check(f, r)
}

// runLive shows an app's live streams, and leaves the last one's figures in the terminal.
func (s *session) runLive(app *screen.App, f outputFlags) error {
	err := app.Run(s.stdout)
	last := app.LastLive()
	if last == nil {
		return err
	}
	if last.Counts.OutputEvents > 0 {
		err = cmp.Or(err, s.print("\r"+ansi.EraseLineRight+report.Summary(last))) // curl's meter leaves a line open
	}
	if last.Ending.Kind != probe.WasCancelled { // q and x are no interrupt, and no failure
		err = cmp.Or(err, failure(last))
	}
	if err != nil {
		return err
	}
	return s.check(f, last)
}
