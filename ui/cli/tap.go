package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/tap"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

type tapFlags struct {
	options    tap.Options
	listen     listenFlags
	variables  []string
	prometheus string
	record     recordFlags
	output     outputFlags
}

func (s *session) tapCommand() *cobra.Command {
	var f tapFlags
	command := &cobra.Command{
		Use:   "tap [flags] [-- COMMAND...]",
		Short: "Inspect an unmodified app's streams through a reverse proxy",
		Long: `Forward an app's requests to one upstream, and inspect each reply. Bytes pass
unchanged and at once, with the app's own credentials and no others.

A COMMAND is run with the base URL of the upstream's API, such as OPENAI_BASE_URL,
set to the tap on a free port. When it ends, tokbeat shows its calls and exits
with its status.

With no COMMAND, set the app's base URL to the --listen address. Without a
terminal, each stream then gives one line. --json gives one report a line.`,
		Example: `  tokbeat tap --url localhost:8080 -- python agent.py
  tokbeat tap --url localhost:8080 --listen 127.0.0.1:8787 --record calls`,
		RunE: func(command *cobra.Command, args []string) error {
			switch dash := command.ArgsLenAtDash(); {
			case len(args) > 0 && dash != 0, len(args) == 0 && dash == 0:
				return errors.New("tap takes a command after --, as in: tokbeat tap --url URL -- python agent.py")
			case len(args) == 0 && f.variables != nil:
				return errors.New("--env is for a command; put one after --")
			case len(args) == 0:
				return s.tapUntilInterrupted(f)
			case !command.Flags().Changed("listen"):
				f.listen.address = "127.0.0.1:0"
			}
			return s.tapChild(f, args)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.options.Upstream, "url", "", "the upstream (default TOKBEAT_URL)")
	const envUsage = "`name` of another of the command's variables to set to the tap; repeatable"
	listFlag(command, &f.variables, "env", envUsage, variableName)
	f.listen.register(command)
	f.record.register(command, "write each stream to a file in this `folder`")
	_ = flags.MarkHidden("force") // Scripts may pass it, but tap overwrites nothing.
	flags.StringVar(&f.prometheus, "prometheus", "", prometheusUsage)
	registerNetwork(command, &f.options.Network)
	header := &f.options.Header
	choiceFlag(command, &header.Dialect, "dialect", "API to read replies as (default: detected)", probe.Dialects())
	registerTextField(command, &header.TextField)
	registerLabels(command, &header.Note, &header.Tokenizer)
	f.output.register(command)
	return command
}

func variableName(text string) (string, error) {
	if text == "" || strings.ContainsAny(text, "= ") {
		return "", errors.New("it must be a variable's name alone, such as LLM_BASE_URL; tap gives it its value")
	}
	return text, nil
}

// tapMemoryLimit holds some 200 calls of a coding agent, each of which repeats the whole conversation.
const tapMemoryLimit = 64 << 20

// A runningTap is a proxy that is listening.
type runningTap struct {
	*tap.Proxy
	address *net.TCPAddr
	checks  *streamChecks
	stop    func() // breaks off the calls under way, and waits for their reports
}

// tapListeners are told of what happens while a tap runs. Several may be called at once.
type tapListeners struct {
	finished        func(*tap.Call, *probe.Report)
	recordingFailed func(error)          // is called once at most
	refused         func(message string) // is called once at most
}

func (s *session) startTap(f tapFlags, on tapListeners) (*runningTap, error) {
	var firstFailure sync.Once
	folder, err := f.record.destination().OpenFolder(func(err error) {
		s.recordingFailed(err)
		firstFailure.Do(func() { on.recordingFailed(err) })
	})
	if err != nil {
		return nil, err
	}
	observe, stopMetrics, err := s.serveMetrics(f.prometheus, f.listen.allowed)
	if err != nil {
		return nil, err
	}
	t, options := &runningTap{checks: newStreamChecks(f.output)}, f.options
	options.Upstream, options.Getenv = cmp.Or(options.Upstream, os.Getenv("TOKBEAT_URL")), os.Getenv
	files := &callFiles{folder: folder, path: f.record.path}
	if folder != nil {
		options.Record = files.record
	}
	options.Finished = func(call *tap.Call, r *probe.Report) {
		observe(r)
		t.checks.add((*probe.Entry)(call), r)
		on.finished(call, r)
	}
	var listener net.Listener
	if t.Proxy, err = tap.New(options); err == nil {
		listener, err = listen("--listen", f.listen.address)
	}
	if err != nil {
		stopMetrics()
		return nil, err
	}
	t.Streams().MemoryLimit = tapMemoryLimit
	if t.Streams().Name = t.Upstream(); folder != nil {
		t.Streams().Reload = files.reload
	}
	stopServing := serve(listener, f.listen.guard(t.Proxy, on.refused))
	t.address, t.stop = listener.Addr().(*net.TCPAddr), func() {
		stopServing()
		t.Close()
		stopMetrics()
	}
	return t, nil
}

func (t *runningTap) route() string { return fmt.Sprintf("http://%s → %s", t.address, t.Upstream()) }

// tapUntilInterrupted is tap with no command, which shows each call as it comes.
func (s *session) tapUntilInterrupted(f tapFlags) error {
	lines, problems := newLinePrinter(s), make(chan error, 1)
	on := tapListeners{
		finished: func(call *tap.Call, r *probe.Report) {
			if f.output.json {
				lines.add(encodeJSON(r, ""))
			} else {
				lines.add(fmt.Sprintf("%d  %s  %s\n", call.ID, call.Started.Format(time.TimeOnly), report.Line(r)))
			}
		},
		recordingFailed: s.warn,
		refused:         func(message string) { s.say("%s", message) },
	}
	onScreen := s.wantsScreen(f.output)
	if onScreen {
		on = tapListeners{func(*tap.Call, *probe.Report) {}, func(err error) { problems <- err }, func(string) {}}
	}
	t, err := s.startTap(f, on)
	if err != nil {
		lines.close()
		return err
	}
	if onScreen {
		app := screen.New(s.ctx, screen.Config{Speed: 1, Version: version(), IsRecorded: f.record.path != ""})
		app.Tap(t.Streams(), t.route(), problems)
		err = app.Run(s.stdout)
	} else {
		s.say("forwarding %s until ctrl+c", t.route())
		<-s.ctx.Done()
		err = s.ctx.Err()
	}
	t.stop()
	lines.close()
	printsCalls := onScreen && t.Streams().Added() > 0 // The calls would otherwise go with the screen.
	if !printsCalls && !f.output.hasLimits() {
		return err
	}
	calls := t.Streams().Report()
	if printsCalls {
		err = cmp.Or(err, s.print(report.Collection(calls)))
	}
	// A missed limit comes before the interruption, which is the usual way for this to end.
	return cmp.Or(t.checks.conclude(calls), err)
}
