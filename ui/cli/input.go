package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/replay"
	"tokbeat/ui/internal/report"
)

// inputFlags settle what a file leaves open.
type inputFlags struct {
	replay.Options
	replay.Overrides
	stream int // from 1, or 0 for all
}

func (f *inputFlags) register(command *cobra.Command) {
	f.registerImport(command)
	choiceFlag(command, &f.Dialect, "dialect", "API to read it as (default: detected)", probe.Dialects())
	registerLabels(command, &f.Note, &f.Tokenizer)
}

func (f *inputFlags) registerImport(command *cobra.Command) {
	const unitUsage = "unit of the numbers in front of lines (default: guessed)"
	countFlag(command, &f.stream, "stream", "which of a file's several streams to take", 1, math.MaxInt32)
	choiceFlag(command, &f.TimeUnit, "time-unit", unitUsage, replay.TimeUnits())
	choiceFlag(command, &f.TimeKind, "time-kind", "what they count from (default: guessed)", replay.TimeKinds())
	command.ValidArgsFunction = cobra.FixedCompletions(fixtures.Names(), cobra.ShellCompDirectiveDefault)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// open reads a file, a load run's folder, standard input for "-", or else the demo of that name.
func (s *session) open(name string, f inputFlags) (input replay.Input, err error) {
	switch demo, noDemo := fixtures.Named(name); {
	case name == "-":
		input, err = replay.ReadInput(s.stdin, "stdin", f.Options)
	case !isMissing(name):
		input, err = replay.OpenInput(name, f.Options)
	case noDemo == nil:
		input = demo.Input()
	default:
		err = fmt.Errorf("%s: no such file, and no such demo; tokbeat demo --list names those", name)
	}
	if err == nil && f.stream > 0 {
		input, err = input.Pick(f.stream)
	}
	if err != nil {
		return input, err
	}
	return input.With(f.Overrides), nil
}

// openStream is open for a command that needs exactly one stream, within the limits. It also returns the input's name.
func (s *session) openStream(path string, f inputFlags) (name string, stream *probe.Stream, err error) {
	input, err := s.open(path, f)
	if err != nil {
		return "", nil, err
	}
	if stream, err = onlyStream(input); err != nil {
		return "", nil, err
	}
	return input.Streams.Name, stream, pastLimit(input.Streams.Name, stream)
}

// onlyStream returns the input's one stream. If there are several, the error lists them to choose from.
func onlyStream(input replay.Input) (*probe.Stream, error) {
	name, entries := input.Streams.Name, input.Streams.Entries()
	if input.Run != nil {
		const isRun = "%s is a load run, and this needs one stream, such as a recording in a run's folder"
		return nil, fmt.Errorf(isRun, name)
	}
	if len(entries) == 1 {
		return entries[0].Open()
	}
	const maxListed = 100
	var list strings.Builder
	for _, entry := range entries[:min(len(entries), maxListed)] {
		stream, err := entry.Open()
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&list, "\n%3d  %s", entry.ID, report.Line(stream.Report()))
	}
	return nil, fmt.Errorf("%s holds %d streams; pick one with --stream N:%s", name, len(entries), &list)
}

func pastLimit(name string, stream *probe.Stream) error {
	if err := stream.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
