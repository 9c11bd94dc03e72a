package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/replay"
)

// recordFlags say where to keep streams as they arrive.
type recordFlags struct {
	path  string
	force bool
}

func (f *recordFlags) register(command *cobra.Command, usage string) {
	command.Flags().StringVar(&f.path, "record", "", usage)
	command.Flags().BoolVar(&f.force, "force", false, "overwrite what --record names")
}

func checkOverwrite(path string, force bool) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !force {
		return fmt.Errorf("%s exists; choose another name, or pass --force", path)
	}
	return nil
}

// A recording is a sink that closes its file at the stream's end, and tells of a fault once.
// The measurement goes on whatever becomes of the file.
type recording struct {
	*replay.Recorder
	file  *os.File
	fault func(error)
}

// newRecording leaves what the file holds until the stream begins. It is private to its owner, since it holds prompts.
func newRecording(path string, force bool, fault func(error)) (*recording, error) {
	if err := checkOverwrite(path, force); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &recording{replay.NewRecorder(file, version()), file, fault}, nil
}

func (r *recording) Begin(header probe.Header) {
	_ = r.file.Truncate(0) // which fails only for a device or a pipe
	r.Recorder.Begin(header)
}

func (r *recording) End(end probe.End) {
	r.Recorder.End(end)
	if err := cmp.Or(r.Err(), r.file.Close()); err != nil {
		r.fault(fmt.Errorf("the recording is incomplete, though the measurement went on: %w", err))
	}
}

// A recordFile gives each stream of a session a file: the one named, and then numbered ones beside it.
type recordFile struct {
	recordFlags
	mu    sync.Mutex
	taken int
	first *recording // made at the start, so that a bad path is known before anything is sent
	err   error
}

func (f recordFlags) openFile() (r *recordFile, err error) {
	r = &recordFile{recordFlags: f}
	if f.path != "" {
		r.first, err = newRecording(f.path, f.force, r.note)
	}
	return r, err
}

func (r *recordFile) note(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = cmp.Or(r.err, err)
}

// next returns nil if nothing is to be recorded.
func (r *recordFile) next() probe.Sink {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.taken++; r.path == "" {
		return nil
	} else if r.taken == 1 {
		return r.first
	}
	extension := filepath.Ext(r.path)
	later, err := newRecording(fmt.Sprintf("%s-%d%s", strings.TrimSuffix(r.path, extension), r.taken, extension), r.force, r.note)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return nil
	}
	return later
}

// close removes a file that was never used, and says what went wrong with any.
func (r *recordFile) close(s *session) {
	if r.first != nil && r.taken == 0 {
		if info, err := r.first.file.Stat(); r.first.file.Close() == nil && err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			_ = os.Remove(r.path) // an empty file does no harm
		}
	}
	if r.err != nil {
		s.say("%v", r.err)
	}
}

// A recordFolder gives each of many streams a file. It tells only of its first fault.
type recordFolder struct {
	recordFlags
	fault func(error)
}

func (f recordFlags) openFolder(fault func(error)) (recordFolder, error) {
	var once sync.Once
	folder := recordFolder{f, func(err error) { once.Do(func() { fault(err) }) }}
	if f.path == "" {
		return folder, nil
	}
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return folder, fmt.Errorf("--record needs a folder here: %w", err)
	}
	return folder, nil
}

// sink returns nil if nothing is to be recorded.
func (f recordFolder) sink(name string) probe.Sink {
	if f.path == "" {
		return nil
	}
	r, err := newRecording(filepath.Join(f.path, name), f.force, f.fault)
	if err != nil {
		f.fault(fmt.Errorf("a stream is not recorded, though it is measured: %w", err))
		return nil
	}
	return r
}

// checkUnused refuses a folder that has the file which an earlier run would have left.
func (f recordFolder) checkUnused(name string) error {
	if _, err := os.Stat(filepath.Join(f.path, name)); f.path == "" || f.force || err != nil {
		return nil //nolint:nilerr // no such file is what is hoped for
	}
	return fmt.Errorf("%s holds a run; choose another folder, or pass --force", f.path)
}

// clearRun makes room for a load run, which must not mix with an earlier one.
func (f recordFolder) clearRun() error {
	if err := f.checkUnused(replay.RunFile); err != nil || !f.force || f.path == "" {
		return err
	}
	files, err := os.ReadDir(f.path)
	for _, file := range files {
		if replay.IsRequestFile(file.Name()) {
			err = cmp.Or(err, os.Remove(filepath.Join(f.path, file.Name())))
		}
	}
	return err
}
