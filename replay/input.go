package replay

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"tokbeat/probe"
	"tokbeat/probe/load"
)

// An Input is what a file or a folder holds.
type Input struct {
	// Streams has the streams, each of which is analysed only when it is opened. Its name is the file's or folder's.
	Streams *probe.Collection
	// Run is nil unless the streams are the requests of a load run.
	Run *load.Record
	// IsDemo says that the streams are an example to watch as it unfolds, and not evidence to be shown whole.
	IsDemo bool
}

// OpenInput opens a recording, a capture, a load run's folder, or the RunFile in such a folder.
// Errors start with the path.
func OpenInput(path string, options Options) (Input, error) {
	name := filepath.Base(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openRunInput(path, name)
	}
	traces, err := Open(path, options)
	if err == nil {
		return inputOf(name, traces), nil
	}
	// A recording may happen to be called RunFile, so that name counts only for a file that is no recording.
	if _, statErr := os.Stat(path); name == RunFile && statErr == nil {
		return openRunInput(filepath.Dir(path), name)
	}
	return Input{}, err
}

// ReadInput reads a recording or a capture, and calls it name. Errors start with that name.
func ReadInput(from io.Reader, name string, options Options) (Input, error) {
	traces, err := Read(from, name, options)
	if err != nil {
		return Input{}, err
	}
	return inputOf(name, traces), nil
}

func inputOf(name string, traces []probe.Trace) Input {
	streams := &probe.Collection{Name: name}
	for _, trace := range traces {
		entry := probe.Entry{Name: name, Started: trace.Header.Started}
		streams.AddStored(entry, func() (probe.Trace, error) { return trace, nil })
	}
	return Input{Streams: streams}
}

func openRunInput(folder, name string) (Input, error) {
	record, err := readRun(os.DirFS(folder), filepath.Clean(folder))
	if err != nil {
		return Input{}, err
	}
	record.Streams.Name = name
	return Input{Streams: record.Streams, Run: &record}, nil
}

// Pick returns an input with only one of the streams. They are numbered from 1.
func (in Input) Pick(number int) (Input, error) {
	entries := in.Streams.Entries()
	if number < 1 || number > len(entries) {
		return Input{}, fmt.Errorf("%s has no stream %d: it holds %d", in.Streams.Name, number, len(entries))
	}
	return in.withEntries(entries[number-1:number], Overrides{}), nil
}

// Overrides replace what a stream's header says. A field that is "" changes nothing.
type Overrides struct {
	Dialect   string // one of probe.Dialects
	Tokenizer string // it does not apply to a redacted stream, whose counts were fixed when its text was removed
	Note      string
}

// With returns an input whose streams have the overrides. A load run is returned as it was recorded.
func (in Input) With(overrides Overrides) Input {
	if in.Run != nil {
		return in
	}
	return in.withEntries(in.Streams.Entries(), overrides)
}

func (in Input) withEntries(entries []*probe.Entry, overrides Overrides) Input {
	streams := &probe.Collection{Name: in.Streams.Name, Caption: in.Streams.Caption}
	for _, entry := range entries {
		streams.AddStored(*entry, func() (probe.Trace, error) {
			trace, err := entry.Trace()
			overrides.apply(&trace.Header)
			return trace, err
		})
	}
	return Input{Streams: streams, IsDemo: in.IsDemo}
}

func (o Overrides) apply(header *probe.Header) {
	header.Dialect, header.Note = cmp.Or(o.Dialect, header.Dialect), cmp.Or(o.Note, header.Note)
	if header.Redaction == nil {
		header.Tokenizer = cmp.Or(o.Tokenizer, header.Tokenizer)
	}
}
