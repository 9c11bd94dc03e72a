package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/tap"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

// tapChild is tap with a command. The terminal is the command's, so all that tokbeat has to say waits for its end.
func (s *session) tapChild(f tapFlags, words []string) error {
	warnings := make(chan string, 1)
	on := tapListeners{
		finished:        func(*tap.Call, *probe.Report) {},
		recordingFailed: func(error) {},
		refused:         func(message string) { warnings <- message },
	}
	reports := &spool{}
	defer reports.close()
	if f.output.json {
		on.finished = func(call *tap.Call, r *probe.Report) {
			reports.put(call.ID, func() ([]byte, error) { return []byte(encodeJSON(r, "")), nil })
		}
	}
	t, err := s.startTap(f, on)
	if err != nil {
		return err
	}
	// A report must start a line, so the command's output is watched. A terminal has to stay the command's own.
	output, watched := s.stdout, &lineWatcher{to: s.stdout, isOpen: isTerminal(s.stdout)}
	if f.output.json && !isTerminal(s.stdout) {
		output = watched
	}
	child, variables, err := s.startTapped(t, words, f.variables, output)
	if err != nil {
		t.stop()
		return err
	}
	status := child.wait()
	t.stop()
	child.release()

	calls := t.Streams().Report()
	summary := "\n" + report.Collection(calls) // The command, or the echo of ctrl+c, may have left a line open.
	switch {
	case calls.Streams == 0:
		s.say("%s", whyNoCall(words[0], variables[0], t.Requests()))
	case f.output.json:
		err = cmp.Or(watched.closeLine(), s.printReports(reports, calls.Streams+calls.Dropped))
		_, _ = io.WriteString(s.stderr, summary) // If this fails, there is nowhere else to say so.
	case s.wantsScreen(f.output) && !child.toldToEnd:
		err = s.showCalls(t.Streams(), f.record.path != "")
		fallthrough
	default:
		err = cmp.Or(err, s.print(summary))
	}
	for range len(warnings) {
		s.say("%s", <-warnings)
	}
	if err = cmp.Or(err, t.checks.conclude(calls)); status == 0 {
		return err
	} else if err != nil {
		s.warn(err)
	}
	return exitError{status, errAlreadyTold}
}

// showCalls returns no error for ctrl+c, since how the screen is left does not change how the command ended.
func (s *session) showCalls(calls *probe.Collection, isRecorded bool) error {
	app := screen.New(s.ctx, screen.Config{Speed: 1, Version: version(), IsRecorded: isRecorded})
	app.WatchLive(calls)
	app.ShowCollection(calls)
	if err := app.Run(s.stdout); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// A lineWatcher passes output on, and notes whether it stops inside a line.
type lineWatcher struct {
	to     io.Writer
	isOpen bool
}

func (w *lineWatcher) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.isOpen = p[len(p)-1] != '\n'
	}
	return w.to.Write(p)
}

func (w *lineWatcher) closeLine() (err error) {
	if w.isOpen {
		_, err = io.WriteString(w, "\n")
	}
	return outputError(err)
}

// printReports prints those of the calls that are numbered from 1 to count.
func (s *session) printReports(reports *spool, count int) error {
	for id := 1; id <= count; id++ {
		line, err := reports.get(id)
		if err == nil {
			_, err = s.stdout.Write(line)
		}
		if err != nil {
			return outputError(err)
		}
	}
	return nil
}

// startTapped starts a command whose base URLs lead to the tap, and returns the variables that it set.
func (s *session) startTapped(t *runningTap, words, otherNames []string, stdout io.Writer) (*child, []string, error) {
	variables, err := t.Environment(t.address.AddrPort(), otherNames)
	if err != nil {
		return nil, nil, err
	}
	shown := ""
	for _, variable := range variables {
		shown += " " + probe.SafePath(variable)
	}
	s.say("forwarding to %s, with%s", t.Upstream(), shown)
	child, err := s.startChild(words, variables, stdout)
	return child, variables, err
}

// whyNoCall is given the variable of the upstream's API, as NAME=value, and the number of requests of any kind.
func whyNoCall(command, variable string, requests int) string {
	if requests > 0 {
		const otherRequests = "no call to a model came, only %s of another kind, such as for a list of models or " +
			"for embeddings; if the app had more to send, check that --url has the right path"
		return fmt.Sprintf(otherRequests, units.Count(requests, "request"))
	}
	const noRequest = `no call came from %s. If it made one:
  - its SDK may not read %s: name the variable that it reads with --env NAME, or its API with --dialect
  - its base URL may be set in its code, or by a .env or settings file that overrides the environment
  - the call may be made by a container or a server that was already running, which does not get the variable`
	name, _, _ := strings.Cut(variable, "=")
	return fmt.Sprintf(noRequest, command, name)
}
