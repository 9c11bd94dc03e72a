package cli

import (
	"cmp"
	"fmt"
	"os"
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
	prometheus string
	record     recordFlags
	output     outputFlags
}

func (s *session) tapCommand() *cobra.Command {
	var f tapFlags
	command := &cobra.Command{
		Use:   "tap",
		Short: "Inspect an unmodified app's streams through a reverse proxy",
		Long: `Forward an app's requests to one upstream, and inspect each reply. Set the app's
base URL to the --listen address. Bytes pass unchanged and at once, with the
app's own credentials and no others. Without a terminal, each stream gives one
line, or with --json one report a line.`,
		Example: `  tokbeat tap --url localhost:8080 --listen 127.0.0.1:8787 --record calls`,
		Args:    argumentCount(0, 0, "no arguments"),
		RunE:    func(*cobra.Command, []string) error { return s.tap(f) },
	}
	flags := command.Flags()
	flags.StringVar(&f.options.Upstream, "url", "", "the upstream (default TOKBEAT_URL)")
	f.listen.register(command)
	f.record.register(command, "write each stream to a file in this `folder`")
	flags.StringVar(&f.prometheus, "prometheus", "", prometheusUsage)
	registerNetwork(command, &f.options.Network)
	header := &f.options.Header
	choiceFlag(command, &header.Dialect, "dialect", "API to read replies as (default: detected)", probe.Dialects())
	registerLabels(command, &header.Note, &header.Tokenizer)
	f.output.registerFormats(command)
	return command
}

func (s *session) tap(f tapFlags) error {
	onScreen, problems := s.wantsScreen(f.output), make(chan error, 1)
	folder, err := f.record.destination().OpenFolder(func(err error) {
		if problems <- err; !onScreen { // the folder tells of its first error only, so this never waits
			s.warn(err)
		}
	})
	if err != nil {
		return err
	}
	observe, stopMetrics, err := s.serveMetrics(f.prometheus)
	if err != nil {
		return err
	}
	defer stopMetrics()
	lines := newLinePrinter(s)
	defer lines.close()

	options := f.options
	options.Upstream, options.Getenv = cmp.Or(options.Upstream, os.Getenv("TOKBEAT_URL")), os.Getenv
	options.Record = func(call *tap.Call) probe.Sink {
		return folder.Record(fmt.Sprintf("%s-%06d.jsonl", call.Started.Format("20060102-150405"), call.ID))
	}
	options.Finished = func(call *tap.Call, r *probe.Report) {
		if observe(r); f.output.json {
			lines.add(encodeJSON(r, ""))
		} else if !onScreen {
			lines.add(fmt.Sprintf("%d  %s  %s\n", call.ID, call.Started.Format(time.TimeOnly), report.Line(r)))
		}
	}
	proxy, err := tap.New(options)
	if err != nil {
		return err
	}
	defer proxy.Close()
	listener, err := listen("--listen", f.listen.address)
	if err != nil {
		return err
	}
	defer serve(listener, f.listen.guard(proxy, func(refusal string) {
		if !onScreen {
			s.say("%s", refusal)
		}
	}))()

	route := fmt.Sprintf("http://%s → %s", listener.Addr(), proxy.Upstream())
	if onScreen {
		app := screen.New(s.ctx, screen.Config{Speed: 1, Version: version()})
		app.Tap(proxy.Streams(), route, problems)
		return app.Run(s.stdout)
	}
	s.say("forwarding %s until ctrl+c", route)
	<-s.ctx.Done()
	return s.ctx.Err()
}
