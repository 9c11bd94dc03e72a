package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/replay"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

// inputFlags settle what a file leaves open.
type inputFlags struct {
	replay.Options
	stream             int
	dialect, tokenizer string
	note               string
}

func (f *inputFlags) register(command *cobra.Command) {
	f.registerImport(command)
	choiceFlag(command, &f.dialect, "dialect", "API to read it as (default: detected)", probe.Dialects())
	registerLabels(command, &f.note, &f.tokenizer)
}

func (f *inputFlags) registerImport(command *cobra.Command) {
	countFlag(command, &f.stream, "stream", "which of a file's several streams to take", 1, math.MaxInt32)
	choiceFlag(command, &f.TimeUnit, "time-unit", "unit of the numbers in front of lines (default: guessed)", replay.TimeUnits())
	choiceFlag(command, &f.TimeKind, "time-kind", "what they count from (default: guessed)", replay.TimeKinds())
	command.ValidArgsFunction = cobra.FixedCompletions(fixtures.Names(), cobra.ShellCompDirectiveDefault)
}

// An input is what a name on the command line stands for: streams, or a load run.
type input struct {
	name, caption string
	traces        []probe.Trace
	run           *load.Record
}

func captionOf(demo fixtures.Demo) string {
	if demo.IsSynthetic() {
		return demo.Caption + " (synthetic)"
	}
	return demo.Caption
}

func demoInput(demo fixtures.Demo) (in input, err error) {
	in = input{name: demo.Name, caption: captionOf(demo)}
	if demo.IsLoad {
		in.run = new(fixtures.LoadRun())
		return in, nil
	}
	in.traces = make([]probe.Trace, 1)
	in.traces[0], err = demo.Trace()
	return in, err
}

// open reads a file, a run's folder, standard input for "-", or else the demo of that name.
func (s *session) open(name string, f inputFlags) (in input, err error) {
	in.name = filepath.Base(name)
	info, statErr := os.Stat(name)
	demo, demoErr := fixtures.Named(name)
	switch {
	case name == "-":
		in.name = "stdin"
		in.traces, err = replay.Read(s.stdin, in.name, f.Options)
	case errors.Is(statErr, fs.ErrNotExist) && demoErr == nil:
		in, err = demoInput(demo)
	case errors.Is(statErr, fs.ErrNotExist):
		err = fmt.Errorf("%s: no such file, and no such demo; tokbeat demo --list names those", name)
	case statErr == nil && (info.IsDir() || in.name == replay.RunFile && isRunFile(name)):
		folder := name
		if !info.IsDir() {
			folder = filepath.Dir(name)
		}
		in.run = &load.Record{}
		*in.run, err = replay.OpenRun(os.DirFS(folder), filepath.Clean(folder))
	default:
		in.traces, err = replay.Open(name, f.Options)
	}
	if err != nil {
		return in, err
	}
	return in, f.apply(&in)
}

// isRunFile tells a load run's description from a recording that happens to have its name.
func isRunFile(path string) bool {
	_, err := replay.Open(path, replay.Options{})
	return err != nil
}

func (f inputFlags) apply(in *input) error {
	if f.stream > len(in.traces) {
		return fmt.Errorf("%s has no stream %d: it holds %d", in.name, f.stream, len(in.traces))
	} else if f.stream > 0 {
		in.traces = in.traces[f.stream-1 : f.stream]
	}
	for i := range in.traces {
		h := &in.traces[i].Header
		h.Dialect, h.Note = cmp.Or(f.dialect, h.Dialect), cmp.Or(f.note, h.Note)
		if h.Redaction == nil { // or its counts are fixed
			h.Tokenizer = cmp.Or(f.tokenizer, h.Tokenizer)
		}
	}
	return nil
}

// single returns the input's one stream, or lists those to choose from.
func (in input) single() (probe.Trace, error) {
	if in.run != nil {
		return probe.Trace{}, fmt.Errorf("%s is a load run, and this needs one stream, such as a recording in a run's folder", in.name)
	}
	if len(in.traces) == 1 {
		return in.traces[0], nil
	}
	const shown = 100
	var list strings.Builder
	for i, trace := range in.traces[:min(len(in.traces), shown)] {
		fmt.Fprintf(&list, "\n%3d  %s", i+1, report.Line(probe.Inspect(trace).Report()))
	}
	return probe.Trace{}, fmt.Errorf("%s holds %d streams; pick one with --stream N:%s", in.name, len(in.traces), &list)
}

// openStream is open for a command that needs exactly one stream, within the limits.
func (s *session) openStream(name string, f inputFlags) (input, *probe.Stream, error) {
	in, err := s.open(name, f)
	if err != nil {
		return in, nil, err
	}
	trace, err := in.single()
	if err != nil {
		return in, nil, err
	}
	stream := probe.Inspect(trace)
	return in, stream, pastLimit(in, stream)
}

func pastLimit(in input, stream *probe.Stream) error {
	if err := stream.Err(); err != nil {
		return fmt.Errorf("%s: %w", in.name, err)
	}
	return nil
}

// sources leaves the parsing to the screen, so that its first frame does not wait for the tokenizer.
func (in input) sources() (sources []screen.Source) {
	if in.run != nil {
		return []screen.Source{{Name: in.name, Caption: in.caption, Load: func() (load.Record, error) { return *in.run, nil }}}
	}
	for _, trace := range in.traces {
		sources = append(sources, screen.Source{Name: in.name, Caption: in.caption, Open: func() (*probe.Stream, error) { return probe.Inspect(trace), nil }})
	}
	return sources
}
