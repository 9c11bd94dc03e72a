package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/replay"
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
	command.Flags().Var(&parsedFlag{"factor", "1", func(text string) (err error) {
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
		Args: argumentCount(1, 1, "one file"),
		RunE: func(_ *cobra.Command, args []string) error {
			input, err := s.open(args[0], from)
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
	onScreen := s.wantsScreen(play.outputFlags) && !play.csv
	if onScreen {
		app := s.newApp(defaultOptions(), nil, screen.Config{Speed: play.speed, Paused: play.paused, View: play.view})
		app.Inspect(inputs, chosen)
		hasLimits := play.slo != nil || play.failOn != nil
		if err := cmp.Or(app.Run(s.stdout), app.PastLimit()); err != nil || !hasLimits {
			return err
		}
	}
	input := inputs[chosen]
	if input.Run != nil {
		return s.replayRun(*input.Run, play, !onScreen)
	}
	stream, err := onlyStream(input)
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
	return cmp.Or(err, checkLoadLimits(play.outputFlags, result))
}
