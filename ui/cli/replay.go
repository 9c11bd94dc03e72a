package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/screen"
)

// playFlags are how a replay starts, and in what form a load run is printed.
type playFlags struct {
	outputFlags
	speed  float64
	paused bool
	view   string
	csv    bool
}

func (f *playFlags) register(command *cobra.Command) {
	f.speed = 1
	command.Flags().Var(&checked{"factor", "1", func(text string) (err error) {
		if f.speed = 0; text != "max" {
			f.speed, err = parsePositive(strings.TrimSuffix(text, "x"))
		}
		return err
	}}, "speed", "of playback, such as 0.25, or max; it changes no figure")
	command.Flags().BoolVar(&f.paused, "paused", false, "start paused")
	choiceFlag(command, &f.view, "view", "view to start in", screen.Views())
	f.outputFlags.register(command)
	command.Flags().BoolVar(&f.csv, "csv", false, "print CSV: a row for each event, or for each step of a load run")
}

func (s *session) replayCommand() *cobra.Command {
	var play playFlags
	var from inputFlags
	command := &cobra.Command{
		Use:   "replay FILE",
		Short: "Replay a recording, a load run or another tool's capture",
		Long: `Replay a recording, a load run's folder, or a capture: a response body, curl -i
output, a curl trace, timed log lines, EventStream rows or a pcap. The format is
told by the content. FILE may also be a demo's name, or - for standard input.`,
		Example: `  tokbeat export stall --format recording -o incident.jsonl
  tokbeat replay incident.jsonl --speed 0.25
  tokbeat replay incident.jsonl --json`,
		Args: takes(1, 1, "one file"),
		RunE: func(_ *cobra.Command, args []string) error {
			in, err := s.open(args[0], from)
			if err != nil {
				return err
			}
			return s.replay(in, play, in.sources(), 0)
		},
	}
	play.register(command)
	from.register(command)
	return command
}

func (s *session) demoCommand() *cobra.Command {
	var play playFlags
	var from inputFlags
	var list bool
	command := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Replay a built-in stream; needs no key and no network",
		Example: `  tokbeat demo
  tokbeat demo --list
  tokbeat demo worked-example --view rates`,
		Args:      takes(0, 1, "at most one name"),
		ValidArgs: fixtures.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if list {
				return s.listDemos()
			}
			demo, err := fixtures.Named(append(args, fixtures.Names()[0])[0])
			if err != nil {
				return err
			}
			in, err := demoInput(demo)
			if err = cmp.Or(err, from.apply(&in)); err != nil {
				return err
			}
			return s.replay(in, play, demoSources(from), slices.Index(fixtures.Names(), demo.Name))
		},
	}
	command.Flags().BoolVar(&list, "list", false, "print the demos' names")
	play.register(command)
	registerLabels(command, &from.note, &from.tokenizer)
	return command
}

func (s *session) listDemos() error {
	var list strings.Builder
	for _, demo := range fixtures.Demos() {
		fmt.Fprintf(&list, "%-17s%s\n", demo.Name, demo.Caption)
	}
	return s.print(list.String())
}

// demoSources reads each demo only when it is turned to.
func demoSources(from inputFlags) (sources []screen.Source) {
	for _, demo := range fixtures.Demos() {
		source := screen.Source{Name: demo.Name, Caption: captionOf(demo)}
		if demo.IsLoad {
			source.Load = func() (load.Record, error) { return fixtures.LoadRun(), nil }
		} else {
			source.Open = func() (*probe.Stream, error) {
				in, err := demoInput(demo)
				err = cmp.Or(err, from.apply(&in))
				return probe.Inspect(in.traces[0]), err
			}
		}
		sources = append(sources, source)
	}
	return sources
}

func (s *session) replay(in input, play playFlags, sources []screen.Source, first int) error {
	onScreen := s.wantsScreen(play.outputFlags) && !play.csv
	if onScreen {
		app := s.newApp(defaultOptions(), &recordFile{}, screen.Config{Speed: play.speed, Paused: play.paused, View: play.view})
		app.Inspect(sources, first)
		if err := cmp.Or(app.Run(s.stdout), app.PastLimit()); err != nil || play.slo == nil && play.failOn == nil {
			return err
		}
	}
	if in.run != nil {
		return s.replayRun(*in.run, play, !onScreen)
	}
	trace, err := in.single()
	if err != nil {
		return err
	}
	stream := probe.Inspect(trace)
	r := stream.Report()
	if play.csv {
		err = writeFault(export.EventsCSV(s.stdout, r))
	} else if !onScreen {
		err = s.printStream(play.outputFlags, in.name, r)
	}
	if play.csv || play.json { // the text report has these in it
		s.sayRemarks(r)
	}
	if err = cmp.Or(pastLimit(in, stream), err); err != nil {
		return err
	}
	return s.check(play.outputFlags, r)
}

func (s *session) sayRemarks(r *probe.Report) {
	for _, remark := range r.Remarks {
		s.say("%s", remark)
	}
}

func (s *session) replayRun(record load.Record, play playFlags, printing bool) error {
	if play.slo != nil {
		record.Plan.SLO = play.slo.String()
	}
	playback, err := load.NewPlayback(record)
	if err == nil {
		err = playback.Finish()
	}
	if err != nil {
		return err
	}
	result := playback.Monitor.Result()
	if printing {
		err = s.printLoad(play.outputFlags, play.csv, result)
	}
	return cmp.Or(err, checkLoad(play.outputFlags, result))
}
