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

// A Folder records many streams as they arrive, each to a file of its own. A nil Folder records nothing.
// It is safe for concurrent use.
type Folder struct {
	to      Destination
	onError func(error)
	claimed *os.File // nil unless Claim has been called
}

// OpenFolder makes the folder if need be. It returns nil if Path is "". onError is told of each recording that fails.
func (d Destination) OpenFolder(onError func(error)) (*Folder, error) {
	if d.Path == "" {
		return nil, nil
	}
	if err := os.MkdirAll(d.Path, privateFolder); err != nil {
		return nil, fmt.Errorf("--record needs a folder here: %w", err)
	}
	return &Folder{to: d, onError: onError}, nil
}

func (f *Folder) file(name string) Destination {
	file := f.to
	file.Path = filepath.Join(file.Path, name)
	return file
}

// Record returns the sink that writes a stream to the file of that name, or nil if the stream cannot be recorded.
func (f *Folder) Record(name string) probe.Sink {
	if f == nil {
		return nil
	}
	sink, _ := f.to.recorder(f.file(name).openRecording, f.onError)
	return sink
}

// RecordAsNew is Record for a folder that others may share. It numbers a name that is taken, and returns the path.
func (f *Folder) RecordAsNew(name string) (sink probe.Sink, path string) {
	return f.to.recorder(f.file(name).createNew, f.onError)
}

// WriteFile is Destination.WriteFile for the file of that name.
func (f *Folder) WriteFile(name string, write func(io.Writer) error) error {
	if f == nil {
		return nil
	}
	return f.file(name).WriteFile(write)
}

// Claim takes the whole folder until Close. It refuses one that an earlier command has filled, unless it may be
// overwritten. firstFile is the name of a file that such a command always leaves.
func (f *Folder) Claim(firstFile string) (err error) {
	if f == nil {
		return nil
	}
	if f.claimed, err = f.to.claim(os.O_RDONLY); err != nil {
		return err
	} else if _, err := os.Stat(f.file(firstFile).Path); err == nil && !f.to.Overwrite {
		return fmt.Errorf("%s holds a run; choose another folder, or pass --force", f.to.Path)
	}
	return nil
}

// Close gives up the claim, if there is one.
func (f *Folder) Close() {
	if f != nil {
		_ = f.claimed.Close() // It was only opened to be locked.
	}
}

// RecordRun has a runner record its requests here. It writes RunFile now and after each step, so that a run that is
// killed still opens. Call finish with the result's Stop when the run is over.
func (f *Folder) RecordRun(runner *load.Runner, plan load.Plan) (finish func(stop string), err error) {
	if f == nil {
		return func(string) {}, nil
	}
	if err := f.Claim(RunFile); err != nil {
		return nil, err
	} else if err := f.removeEarlierRun(); err != nil {
		return nil, err
	}
	record := load.Record{Plan: plan}
	writeRunFile := func(stop string) {
		record.Stop = stop
		runFile := Destination{Path: f.file(RunFile).Path, Overwrite: true}
		err := runFile.WriteFile(func(to io.Writer) error {
			_, err := to.Write(EncodeRun(record))
			return err
		})
		if err != nil {
			f.onError(fmt.Errorf("the run's description is not recorded: %w", err))
		}
	}
	const unfinished = "the recording ends before the run did"
	writeRunFile(unfinished)
	runner.Record = func(step, number int, warmup bool) probe.Sink {
		return f.Record(RequestFile(step, number, warmup))
	}
	runner.StepEnded = func(outside load.Outside) {
		record.Outside = append(record.Outside, outside)
		writeRunFile(unfinished)
	}
	return writeRunFile, nil
}

// removeEarlierRun keeps an overwritten run's requests from being read as the new run's.
func (f *Folder) removeEarlierRun() error {
	if !f.to.Overwrite {
		return nil
	}
	files, err := os.ReadDir(f.to.Path)
	for _, file := range files {
		if IsRequestFile(file.Name()) {
			err = cmp.Or(err, os.Remove(f.file(file.Name()).Path))
		}
	}
	return err
}
