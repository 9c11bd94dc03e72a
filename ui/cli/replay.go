package cli

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/replay"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/screen"
)

// playFlags are how a replay starts, and in what form its report is printed.
type playFlags struct {
	outputFlags
	speed  float64
	paused bool
	view   string
	csv    bool
	tour   bool
}

func (f *playFlags) register(command *cobra.Command) {
	registerPlayback(command, &f.speed, &f.paused)
	choiceFlag(command, &f.view, "view", "view to start in", screen.Views())
	command.Flags().BoolVar(&f.tour, "tour", false, "explain the two rates step by step, for an audience")
	f.outputFlags.register(command)
	command.Flags().BoolVar(&f.csv, "csv", false, "print CSV: a row for each event, stream or step of a load run")
}

func (s *session) replayCommand() *cobra.Command {
	var play playFlags
	var from inputFlags
	command := &cobra.Command{
		Use:   "replay FILE...",
		Short: "Replay recordings, a load run or another tool's captures",
		Long: `Replay a recording, a load run's folder, or what another tool saved: a browser's
HAR, a benchmark's results, a test's cassette, a log of events or printed objects,
times with text, CSV, a response body, a curl trace or a pcap. The format is told
by the content. FILE may also be a demo's name, or - for standard input.

A folder or several files are shown as a collection: a row for each stream, all
on one clock. So is a file with many streams, or a load run, with --stream all.
--slo and --fail-on then apply to every stream.`,
		Example: `  tokbeat export stall --format recording -o incident.jsonl
  tokbeat replay incident.jsonl --speed 0.25
  tokbeat replay incident.jsonl --json
  tokbeat replay incident.jsonl --tour
  tokbeat replay incident.jsonl smooth bursty --plain`,
		Args: argumentCount(1, math.MaxInt, "one or more files or folders"),
		RunE: func(_ *cobra.Command, args []string) error {
			input, err := s.openAll(args, from)
			if err != nil {
				return err
			}
			return s.replay([]replay.Input{input}, 0, play)
		},
	}
	play.register(command)
	from.register(command)
	return command
}

// replay shows inputs[chosen] on the screen, from where the other inputs can be reached, or prints its report.
func (s *session) replay(inputs []replay.Input, chosen int, play playFlags) error {
	if play.tour {
		return s.giveTour(inputs, chosen, play)
	}
	input, onScreen := inputs[chosen], s.playsOnScreen(play)
	show := func(app *screen.App) { app.Inspect(inputs, chosen) }
	if input.IsCollection || onScreen && hasSeveralStreams(input) {
		return s.presentCollection(input.Streams, play, show)
	}
	if onScreen {
		app := s.newPlayer(play)
		show(app)
		if err := cmp.Or(app.Run(s.stdout), app.PastLimit()); err != nil || !play.hasLimits() {
			return err
		}
	}
	if input.Run != nil {
		return s.replayRun(*input.Run, play, !onScreen)
	}
	stream, err := onlyStream(input, orAllStreams)
	if err != nil {
		return err
	}
	r := stream.Report()
	if play.csv {
		err = outputError(export.EventsCSV(s.stdout, r))
	} else if !onScreen {
		err = s.printStream(play.outputFlags, input.Streams.Name, r)
	}
	if play.csv || play.json { // the text report has the remarks in it
		s.sayRemarks(r)
	}
	if err = cmp.Or(pastLimit(input.Streams.Name, stream), err); err != nil {
		return err
	}
	return s.checkLimits(play.outputFlags, r)
}

func (s *session) playsOnScreen(play playFlags) bool {
	return s.wantsScreen(play.outputFlags) && !play.csv
}

func (s *session) newPlayer(play playFlags) *screen.App {
	return s.newApp(defaultOptions(), nil, screen.Config{Speed: play.speed, Paused: play.paused, View: play.view})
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
	result, err := resultOfRun(record)
	if err != nil {
		return err
	}
	if printing {
		err = s.printLoad(play.outputFlags, play.csv, result)
	}
	return cmp.Or(err, play.checkLoadLimits(result))
}

// resultOfRun plays a recorded load run to its end.
func resultOfRun(record load.Record) (load.Result, error) {
	playback, err := load.NewPlayback(record)
	if err == nil {
		err = playback.Finish()
	}
	if err != nil {
		return load.Result{}, err
	}
	return playback.Monitor.Result(), nil
}
