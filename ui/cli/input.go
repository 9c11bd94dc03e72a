package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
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
	stream     int // from 1, or 0 if none was picked
	allStreams bool
}

func (f *inputFlags) register(command *cobra.Command) {
	f.registerImport(command)
	choiceFlag(command, &f.Dialect, "dialect", "API to read it as (default: detected)", probe.Dialects())
	registerLabels(command, &f.Note, &f.Tokenizer)
}

// registerImport is for a command that takes a collection.
func (f *inputFlags) registerImport(command *cobra.Command) {
	command.Flags().Var(&parsedFlag{"N", "", func(text string) (err error) {
		if f.stream, f.allStreams = 0, text == "all"; f.allStreams {
			return nil
		}
		if f.stream, err = parseCount(text, 1, math.MaxInt32); err != nil {
			return errors.New("it must be a whole number from 1, or all")
		}
		return nil
	}}, "stream", "which of several streams to take, by its number, or all")
	complete(command, "stream", []string{"all"})
	f.registerLogOptions(command)
}

func (f *inputFlags) registerLogOptions(command *cobra.Command) {
	const unitUsage = "unit of the numbers in front of lines (default: the one that fits)"
	choiceFlag(command, &f.TimeUnit, "time-unit", unitUsage, replay.TimeUnits())
	choiceFlag(command, &f.TimeKind, "time-kind", "what they count from (default: guessed)", replay.TimeKinds())
	const interleavedUsage = "whether a log's replies ran at once, if it is in doubt"
	choiceFlag(command, &f.Interleaved, "interleaved", interleavedUsage, replay.InterleavedChoices())
	flags := command.Flags()
	flags.StringVar(&f.TextField, "text-field", "", "`PATH` of the text in each JSON event (default: found)")
	flags.StringVar(&f.TimeField, "time-field", "", "`PATH` of the time in each JSON event")
	flags.BoolVar(&f.Lines, "lines", false, "take each line for one chunk of plain text")
	command.ValidArgsFunction = cobra.FixedCompletions(fixtures.Names(), cobra.ShellCompDirectiveDefault)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// stdinName is what reports call the input "-".
const stdinName = "stdin"

// read reads a file, a load run's folder, standard input for "-", or else the demo of that name.
func (s *session) read(name string, options replay.Options) (replay.Input, error) {
	switch demo, noDemo := fixtures.Named(name); {
	case name == "-":
		return replay.ReadInput(s.stdin, stdinName, options)
	case !isMissing(name):
		return replay.OpenInput(name, options)
	case noDemo == nil:
		return demo.Input(), nil
	}
	return replay.Input{}, fmt.Errorf("%s: no such file, and no such demo; tokbeat demo --list names those", name)
}

// openAll opens what a command's arguments name. A folder or several names give a collection, and so does --stream all.
// Its files are only listed.
func (s *session) openAll(names []string, f inputFlags) (input replay.Input, err error) {
	switch {
	case len(names) > 1:
		input, err = s.gather(names, f.Options)
	case names[0] == "-" || isMissing(names[0]):
		input, err = s.read(names[0], f.Options)
	default:
		input, err = replay.OpenInputs(names, f.Options)
	}
	if err != nil {
		return input, err
	}
	return s.choose(input, f)
}

// gather makes one collection of paths, demos and standard input, in the order in which they are named.
func (s *session) gather(names []string, options replay.Options) (replay.Input, error) {
	isNoPath := func(name string) bool {
		return name == "-" || isMissing(name) && slices.Contains(fixtures.Names(), name)
	}
	var all replay.Gathering
	for len(names) > 0 {
		paths := slices.IndexFunc(names, isNoPath)
		if paths < 0 {
			paths = len(names)
		}
		if paths > 0 {
			if err := all.AddPaths(names[:paths], options); err != nil {
				return replay.Input{}, err
			}
			names = names[paths:]
			continue
		}
		name := names[0]
		input, err := s.read(name, options)
		if name == "-" {
			name = stdinName
		}
		all.AddInput(name, input, err)
		names = names[1:]
	}
	return all.Input(), nil
}

// hasSeveralStreams is false for a load run, which has a report of its own.
func hasSeveralStreams(input replay.Input) bool {
	return input.Run == nil && len(input.Streams.Entries()) > 1
}

// choose applies --stream and the overrides.
func (s *session) choose(input replay.Input, f inputFlags) (_ replay.Input, err error) {
	if f.stream > 0 && input.IsCollection { // Pick would read the files too, but ctrl+c could not stop it.
		if _, err := s.readCollection(input.Streams, false); err != nil {
			return input, err
		}
	}
	if f.stream > 0 {
		if input, err = input.Pick(f.stream); err != nil {
			return input, err
		}
	} else if f.allStreams {
		input = input.AsCollection()
	}
	return input.With(f.Overrides), nil
}

// openStream is for a command that needs exactly one stream, within the limits. It also returns the input's name.
func (s *session) openStream(path string, f inputFlags) (name string, stream *probe.Stream, err error) {
	input, err := s.read(path, f.Options)
	if err == nil {
		input, err = s.choose(input, f)
	}
	if err == nil {
		stream, err = onlyWholeStream(input, "")
	}
	if err != nil {
		return "", nil, err
	}
	return input.Streams.Name, stream, nil
}

// onlyWholeStream is onlyStream, but it also refuses a stream that went past a limit.
func onlyWholeStream(input replay.Input, otherChoice string) (*probe.Stream, error) {
	stream, err := onlyStream(input, otherChoice)
	if err != nil {
		return nil, err
	}
	return stream, pastLimit(input.Streams.Name, stream)
}

// orAllStreams is what onlyStream also offers for a command that takes a collection.
const orAllStreams = ", or take them together with --stream all"

// onlyStream returns the input's one stream. If there are several, the error lists them to choose from.
func onlyStream(input replay.Input, otherChoice string) (*probe.Stream, error) {
	name, entries := input.Streams.Name, input.Streams.Entries()
	if input.Run != nil {
		const isRun = "%s is a load run, and this needs one stream; pick one of its streams with --stream N%s"
		return nil, fmt.Errorf(isRun, name, otherChoice)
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
	return nil, fmt.Errorf("%s holds %d streams; pick one with --stream N%s:%s", name, len(entries), otherChoice, &list)
}

func pastLimit(name string, stream *probe.Stream) error {
	if err := stream.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
