package cli

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"tokbeat/probe/client"
	"tokbeat/probe/study"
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
	export  comparisonExportFlags
	screen  screen.Config
}

func (s *session) compareCommand() *cobra.Command {
	f := compareFlags{repeat: 1}
	command := &cobra.Command{
		Use:   "compare A B",
		Short: "Play two recordings or endpoints side by side",
		Long: `Play two streams on one clock, and say what their difference shows. Each of A
and B is a file, a demo, a URL or a provider's name. A URL is sent --prompt with
a fresh prefix or, without that, the request in the other side's file. Requests
go one at a time. A's key and headers go to B only if both are on the same host.`,
		Example: `  tokbeat compare smooth bursty --speed 0.5
  tokbeat compare smooth bursty -o both.html
  tokbeat compare smooth localhost:8080
  tokbeat compare localhost:8080 localhost:8080/v1/completions --prompt "Hi" --max-tokens 50 --repeat 3`,
		Args: argumentCount(2, 2, "two files, demos or URLs"),
		RunE: func(_ *cobra.Command, args []string) error { return s.compare(f, [2]string(args)) },
	}
	flags := command.Flags()
	flags.StringVar(&f.prompt, "prompt", "", "`text` to send to each URL (default: the file's request)")
	countFlag(command, &f.repeat, "repeat", "requests to each URL, in turn", 1, 1000)
	flags.StringVar(&f.b.Model, "model-b", "", "B's model (default: as A)")
	flags.StringArrayVar(&f.b.Headers, "header-b", nil, "B's `header`s, in place of A's")
	flags.StringVar(&f.b.KeyVariable, "api-key-env-b", "", "`variable` that holds B's key")
	spokenDialectFlag(command, &f.b.Dialect, "dialect-b", "B's API (default: as A)")
	f.request.register(command)
	countFlag(command, &f.input.stream, "stream", "which of a file's several streams to take", 1, math.MaxInt32)
	f.input.registerLogOptions(command)
	countFlag(command, &f.streamB, "stream-b", "which of B's several streams to take", 1, math.MaxInt32)
	f.record.register(command, "write each stream to a file in this `folder`")
	registerPlayback(command, &f.screen.Speed, &f.screen.Paused)
	f.output.register(command)
	f.export.register(command)
	return command
}

func (s *session) compare(f compareFlags, arguments [2]string) error {
	if err := f.export.check(f.output); err != nil {
		return err
	}
	sides, err := s.obtainSides(f, arguments)
	if err != nil {
		return err
	}
	err = s.presentComparison(f, sides)
	for i, side := range sides {
		if side.isStored { // A file that holds a failure has been read well, and is no failure of this command.
			continue
		}
		f.request.newCountRemarks().add(side.reports...).sayTo(s, sidePrefix(i))
		if failure := streamFailure(side.reports[len(side.reports)-1]); failure != nil {
			err = cmp.Or(err, fmt.Errorf("%s%w", sidePrefix(i), failure))
		}
	}
	if err != nil {
		return err
	}
	var missed []string
	for i, side := range sides {
		// Beside a URL, a file shows how things were, and the checks are about how they are.
		if !side.isStored || sides[1-i].isStored {
			missed = append(missed, f.output.missedLimits(sidePrefix(i), side.reports)...)
		}
	}
	return limitsMissed(append(missed, f.output.outsideCollection()...))
}

// presentComparison exports the comparison, plays it on the screen, or prints its report.
func (s *session) presentComparison(f compareFlags, sides [2]comparedSide) error {
	a, b, names := sides[0].reports, sides[1].reports, [2]string{sides[0].name, sides[1].name}
	comparison := study.Compare(a, b)
	if wasResent := sides[0].isStored != sides[1].isStored && f.prompt == ""; wasResent {
		const mayBeCached = "The file's request was sent with no fresh prefix, so a cache may have shortened the wait."
		comparison.Warnings = append(comparison.Warnings, mayBeCached)
	}
	if f.export.redact {
		warnings := comparison.Warnings // They quote no text, and some can be found only in the requests.
		comparison = study.Compare(redactReports(a), redactReports(b))
		comparison.Warnings = warnings
	}
	switch {
	case f.export.isWanted():
		return s.exportComparison(comparison, names, f.export)
	case s.wantsScreen(f.output) && s.ctx.Err() == nil:
		app := screen.New(s.ctx, f.screen)
		for _, side := range sides {
			for _, r := range side.reports {
				if !side.isStored && f.record.path == "" {
					app.AddRun(side.name, r)
				}
			}
		}
		app.Compare(comparison, names)
		return app.Run(s.stdout)
	default:
		asText := func(c study.Comparison) string { return report.Comparison(c, names) }
		return printReport(s, f.output, comparison, asText)
	}
}

// sidePrefix starts a message about one side.
func sidePrefix(side int) string { return fmt.Sprintf("%c: ", 'A'+side) }
