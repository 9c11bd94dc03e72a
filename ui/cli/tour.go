package cli

import (
	"cmp"
	"errors"

	"tokbeat/replay"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/tour"
)

// giveTour explains the rates of inputs[chosen] step by step on the screen, or prints the steps.
func (s *session) giveTour(inputs []replay.Input, chosen int, play playFlags) error {
	input := inputs[chosen]
	switch {
	case play.json || play.csv:
		return errors.New("--tour is words and pictures, so it has no JSON or CSV")
	case input.IsCollection:
		return errors.New("--tour explains one stream; name one file, or pick one with replay --stream N")
	}
	stream, err := onlyWholeStream(input, "")
	if err != nil {
		return err
	}
	r := stream.Report()
	steps, err := tour.New(input.Streams.Name, r)
	if err != nil {
		return err
	}
	if s.wantsScreen(play.outputFlags) {
		play.view = cmp.Or(play.view, "rates") // It is where the audience's questions can be answered, after esc.
		app := s.newPlayer(play)
		app.Inspect(inputs, chosen)
		app.Tour(steps)
		err = app.Run(s.stdout)
	} else {
		err = s.print(report.Tour(steps))
	}
	if err != nil {
		return err
	}
	return s.checkLimits(play.outputFlags, r)
}
