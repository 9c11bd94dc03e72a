package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/study"
	"tokbeat/replay"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

type compareFlags struct {
	request requestFlags
	b       client.Options // what differs on side B
	prompt  string
	repeat  int
	input   inputFlags
	streamB int
	record  recordFlags
	output  outputFlags
}

func (s *session) compareCommand() *cobra.Command {
	f := compareFlags{repeat: 1}
	command := &cobra.Command{
		Use:   "compare A B",
		Short: "Set two recordings, or two endpoints, side by side",
		Long: `Set two streams on one time axis, and say what their difference shows. A and B
are files or demos or, with --prompt, URLs or provider names. Requests go one at
a time, each with a fresh prefix. A's key and headers go to B only if both are on
the same host.`,
		Example: `  tokbeat compare smooth bursty
  tokbeat compare localhost:8080 localhost:8080/v1/completions --prompt "Hi" --max-tokens 50 --repeat 3`,
		Args: argumentCount(2, 2, "two files, demos or URLs"),
		RunE: func(_ *cobra.Command, args []string) error { return s.compare(f, [2]string(args)) },
	}
	flags := command.Flags()
	flags.StringVar(&f.prompt, "prompt", "", "`text` to send to both")
	countFlag(command, &f.repeat, "repeat", "requests to each side, in turn", 1, 1000)
	flags.StringVar(&f.b.Model, "model-b", "", "B's model (default: as A)")
	flags.StringArrayVar(&f.b.Headers, "header-b", nil, "B's `header`s, in place of A's")
	flags.StringVar(&f.b.KeyVariable, "api-key-env-b", "", "`variable` that holds B's key")
	choiceFlag(command, &f.b.Dialect, "dialect-b", "B's API (default: as A)", probe.Dialects())
	f.request.register(command)
	f.input.registerImport(command)
	countFlag(command, &f.streamB, "stream-b", "which of B's several streams to take", 1, math.MaxInt32)
	f.record.register(command, "write each stream to a file in this `folder`")
	f.output.register(command)
	return command
}

// sideReports has the reports of side A and of side B, each in the order in which they were made.
type sideReports = [2][]*probe.Report

func (s *session) compare(f compareFlags, names [2]string) error {
	obtain := s.openSides
	if f.prompt != "" {
		obtain = s.askSides
	}
	sides, err := obtain(f, &names)
	if err != nil {
		return err
	}
	comparison := study.Compare(sides[0], sides[1])
	if s.wantsScreen(f.output) && s.ctx.Err() == nil {
		app := screen.New(s.ctx, screen.Config{})
		app.Compare(comparison, names)
		err = app.Run(s.stdout)
	} else {
		asText := func(c study.Comparison) string { return report.Comparison(c, names) }
		err = printReport(s, f.output, comparison, asText)
	}
	for side, reports := range sides {
		f.request.newCountRemarks().add(reports...).sayTo(s, fmt.Sprintf("%c: ", 'A'+side))
		if failure := streamFailure(reports[len(reports)-1]); failure != nil && f.prompt != "" {
			err = cmp.Or(err, fmt.Errorf("%c: %w", 'A'+side, failure))
		}
	}
	if err != nil {
		return err
	}
	return limitsMissed(append(s.missedLimits(f.output, "A: ", sides[0]), s.missedLimits(f.output, "B: ", sides[1])...))
}

// openSides reads two files or demos, and replaces names with what the report should call them.
func (s *session) openSides(f compareFlags, names *[2]string) (sides sideReports, err error) {
	if f.repeat > 1 || isAddress(names[0]) || isAddress(names[1]) {
		return sides, errors.New("to compare URLs, or to --repeat, give --prompt")
	}
	a := f.input
	a.Overrides = replay.Overrides{Dialect: f.request.Dialect, Tokenizer: f.request.Tokenizer, Note: f.request.Note}
	b := a
	b.stream, b.Dialect = cmp.Or(f.streamB, a.stream), cmp.Or(f.b.Dialect, a.Dialect)
	for side, input := range []inputFlags{a, b} {
		name, stream, err := s.openStream(names[side], input)
		if err != nil {
			return sides, err
		}
		names[side], sides[side] = name, []*probe.Report{stream.Report()}
	}
	folder, err := s.openSidesFolder(f.record)
	for side := 0; side < len(sides) && err == nil; side++ {
		// The file is written whole and not recorded into, since it may be the one that was just read.
		write := func(to io.Writer) error { return writeRecording(to, sides[side][0].Trace) }
		err = fileError(folder.WriteFile(sideFile(side, 0), write))
	}
	return sides, err
}

func (s *session) openSidesFolder(f recordFlags) (*replay.Folder, error) {
	folder, err := f.destination().OpenFolder(s.warn)
	return folder, cmp.Or(err, folder.CheckUnused(sideFile(0, 0)))
}

// sideFile names a recording in the folder of --record. Both numbers count from 0.
func sideFile(side, round int) string { return fmt.Sprintf("%c-%d.jsonl", 'a'+side, round+1) }

// askSides sends the prompt to two endpoints, and replaces names with what the report should call them.
func (s *session) askSides(f compareFlags, names *[2]string) (sides sideReports, err error) {
	options, err := f.sideOptions(*names)
	if err != nil {
		return sides, err
	}
	var clients [2]*client.Client
	for side := range clients {
		if clients[side], err = connect(s.ctx, options[side]); err != nil {
			return sides, fmt.Errorf("%c: %w", 'A'+side, err)
		}
		defer clients[side].Close()
		if side == 0 && bodyReplacesPrompt(clients[side]) {
			s.say("--body replaces the prompt and its fresh prefix, so one side may warm the cache for the other")
		}
		if options[side].Provider == "" {
			address, _ := client.ParseURL(options[side].URL) // connect has accepted it
			names[side] = address.Host + address.Path
		}
	}
	folder, err := s.openSidesFolder(f.record)
	if err != nil {
		return sides, err
	}
	bar := s.newProgress()
	defer bar.close()
	return study.Alternate(s.ctx, clients, f.prompt, f.repeat, func(side, round int) probe.Sink {
		bar.show(fmt.Sprintf("asking %c, round %d of %d", 'A'+side, round+1, f.repeat))
		return folder.Record(sideFile(side, round))
	}), nil
}

func (f compareFlags) sideOptions(names [2]string) (sides [2]client.Options, err error) {
	for side, name := range names {
		if _, err := os.Stat(name); err == nil || slices.Contains(fixtures.Names(), name) {
			const advice = "record the live side with ask, and compare the files"
			return sides, fmt.Errorf("%s is a file or a demo, and --prompt needs two URLs; %s", name, advice)
		}
		if sides[side], err = f.request.options(); err != nil {
			return sides, err
		}
		if sides[side].URL = name; slices.Contains(client.Providers(), name) {
			sides[side].URL, sides[side].Provider = "", name
		}
	}
	b := &sides[1]
	if hostOf(sides[0]) != hostOf(*b) { // A's credentials stay with A's host
		*b = b.WithoutCredentials()
		b.Body = sides[0].Body // Both sides must be asked the same.
	}
	b.Model, b.Dialect = cmp.Or(f.b.Model, b.Model), cmp.Or(f.b.Dialect, b.Dialect)
	b.KeyVariable = cmp.Or(f.b.KeyVariable, b.KeyVariable)
	if f.b.Headers != nil {
		b.Headers = f.b.Headers
	}
	return sides, nil
}

// isAddress tells a URL, or a host and port, from a file's name. A colon after one letter is a Windows drive.
func isAddress(name string) bool {
	_, err := os.Stat(name)
	return err != nil && strings.LastIndex(name, ":") > len("C")
}

func hostOf(options client.Options) string {
	if address, err := client.ParseURL(options.URL); err == nil {
		return address.Host
	}
	return options.Provider
}
