package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
)

// An Input is what some files or folders hold.
type Input struct {
	// Streams has the streams, each of which is analysed only when it is opened. Its name is the file's or folder's.
	Streams *probe.Collection
	// Run is nil unless the streams are the requests of a load run.
	Run *load.Record
	// IsDemo says that the streams are an example to watch as it unfolds, and not evidence to be shown whole.
	IsDemo bool
	// IsCollection says that the streams are to be shown together, however few they turn out to be.
	// Any files of it are only listed, and their streams become entries when Streams.Load reads them.
	IsCollection bool

	files []inputFile // those that were given to Streams.AddFile
}

// An inputFile is a file of a collection. The errors of read lack its name.
type inputFile struct {
	name string
	read func() ([]probe.Trace, error)
}

// OpenInputs lists several files and folders, or one folder, as a collection, and reads none of the files.
// One file, or one load run, is opened as by OpenInput.
//
// Folders are walked to any depth, without their hidden files. A stream's name is its file's path from the folder that
// holds all the paths. A path that cannot be read is left for Streams.Unreadable, unless it is the only one.
func OpenInputs(paths []string, options Options) (Input, error) {
	if len(paths) == 0 {
		return Input{}, errors.New("name a file or a folder")
	} else if len(paths) == 1 && (!isFolder(paths[0]) || holdsRun(paths[0])) {
		return OpenInput(paths[0], options)
	}
	return listInputs(paths, options)
}

// listInputs makes a collection even of one file or one load run.
func listInputs(paths []string, options Options) (Input, error) {
	listed, err := listFiles(paths, maxListed)
	switch {
	case err != nil:
		return Input{}, err
	case len(listed) == 0:
		return Input{}, fmt.Errorf("%s: there are no files to read", strings.Join(paths, ", "))
	case listed[0].name == "." && listed[0].err != nil: // The folder that holds everything cannot be listed.
		return Input{}, fileError{paths[0], listed[0].err}
	}
	reader, files := fileReader{Options: options, refusesBinary: true}, make([]inputFile, len(listed))
	for i, file := range listed {
		files[i] = inputFile{file.name, func() ([]probe.Trace, error) {
			if file.err != nil {
				return nil, withoutName(file.err)
			}
			traces, err := reader.open(file.path)
			return traces, file.markStray(withoutName(err))
		}}
	}
	name := units.Count(len(files), "file")
	if len(paths) == 1 {
		name = filepath.Base(paths[0])
	}
	return Input{Streams: &probe.Collection{Name: name}, IsCollection: true}.withFiles(files, Overrides{}), nil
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
	for i, trace := range traces {
		entry := probe.Entry{Name: name, Started: trace.Header.Started}
		if len(traces) > 1 {
			entry.Name += "#" + strconv.Itoa(i+1)
		}
		streams.AddStored(entry, func() (probe.Trace, error) { return trace, nil })
	}
	// The requests of a benchmark mean most together, so nobody is asked to pick one.
	return Input{Streams: streams, IsCollection: len(traces) > 1 && traces[0].Header.Benchmark != nil}
}

func openRunInput(folder, name string) (Input, error) {
	record, err := readRun(os.DirFS(folder), filepath.Clean(folder))
	if err != nil {
		return Input{}, err
	}
	record.Streams.Name = name
	return Input{Streams: record.Streams, Run: &record}, nil
}

// AsCollection returns an input whose streams are to be shown together. Those of a load run become plain streams.
func (in Input) AsCollection() Input {
	if in.IsCollection {
		return in
	}
	in.Run, in.IsCollection = nil, true
	return in.With(Overrides{})
}

// Pick returns an input with only one of the streams. They are numbered from 1, in the order of their files.
// It has to read any files that are only listed.
func (in Input) Pick(number int) (Input, error) {
	if in.files != nil {
		_ = in.Streams.Load(context.Background(), nil) // It fails only if the context ends.
	}
	entries := in.Streams.Entries()
	if number < 1 || number > len(entries) {
		return Input{}, fmt.Errorf("%s has no stream %d: it holds %d", in.Streams.Name, number, len(entries))
	}
	wasCollection := in.IsCollection
	in.IsCollection = false
	picked := in.withEntries(entries[number-1:number], Overrides{})
	if wasCollection {
		picked.Streams.Name = entries[number-1].Name
	}
	return picked, nil
}

// Overrides replace what a stream's header says. A field that is "" changes nothing.
type Overrides struct {
	Dialect   string // one of probe.Dialects
	Tokenizer string // it does not apply to a redacted stream, whose counts were fixed when its text was removed
	Note      string
}

// With returns an input whose streams have the overrides. A load run is returned as it was recorded.
func (in Input) With(overrides Overrides) Input {
	switch {
	case in.Run != nil:
		return in
	case in.files != nil:
		return in.withFiles(in.files, overrides)
	}
	return in.withEntries(in.Streams.Entries(), overrides)
}

// withoutStreams returns an input of the same kind and name, to which streams can be added.
func (in Input) withoutStreams() Input {
	streams := &probe.Collection{Name: in.Streams.Name, Caption: in.Streams.Caption}
	return Input{Streams: streams, IsDemo: in.IsDemo, IsCollection: in.IsCollection}
}

func (in Input) withFiles(files []inputFile, overrides Overrides) Input {
	out := in.withoutStreams()
	for _, file := range files {
		read := func() ([]probe.Trace, error) {
			traces, err := file.read()
			for i := range traces {
				overrides.apply(&traces[i].Header)
			}
			return traces, err
		}
		out.files = append(out.files, inputFile{file.name, read})
		out.Streams.AddFile(file.name, read)
	}
	return out
}

func (in Input) withEntries(entries []*probe.Entry, overrides Overrides) Input {
	out := in.withoutStreams()
	for _, entry := range entries {
		out.Streams.AddStored(*entry, func() (probe.Trace, error) {
			trace, err := entry.Trace()
			if overrides.apply(&trace.Header); out.IsCollection {
				err = withoutName(err)
			}
			return trace, err
		})
	}
	return out
}

func (o Overrides) apply(header *probe.Header) {
	header.Dialect, header.Note = cmp.Or(o.Dialect, header.Dialect), cmp.Or(o.Note, header.Note)
	if header.Redaction == nil {
		header.Tokenizer = cmp.Or(o.Tokenizer, header.Tokenizer)
	}
}
