package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"tokbeat/probe"
)

// What tokbeat writes holds prompts and replies, so only its owner may read it.
const (
	privateFile   = 0o600
	privateFolder = 0o700
)

// A Destination is a file or a folder that the user has named for output.
type Destination struct {
	Path      string
	Overwrite bool   // without it, a file that holds anything is refused
	Version   string // of tokbeat, to note in recordings
}

// A WriteError says that writing began and then failed, as on a full disk. Other errors are about the path.
type WriteError struct{ Err error }

func (e WriteError) Error() string { return e.Err.Error() }
func (e WriteError) Unwrap() error { return e.Err }

func asWriteError(err error) error {
	if err == nil {
		return nil
	}
	return WriteError{err}
}

func (d Destination) checkOverwrite() error {
	if info, err := os.Stat(d.Path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !d.Overwrite {
		return fmt.Errorf("%s exists; choose another name, or pass --force", d.Path)
	}
	return nil
}

// WriteFile fills the file with what write produces. It writes beside the file and then renames, so that a failure
// leaves what the file held. A device or a pipe holds nothing to lose, and is written to directly.
func (d Destination) WriteFile(write func(io.Writer) error) error {
	if err := d.checkOverwrite(); err != nil {
		return err
	}
	path := d.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return asWriteError(cmp.Or(write(device), device.Close()))
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".tokbeat-*") // which has the mode privateFile
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	if existing != nil {
		_ = draft.Chmod(existing.Mode().Perm()) // some file systems have no modes
	}
	if err = cmp.Or(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to report
	}
	return asWriteError(err)
}

// SaveAsNew writes a recording to Path or, if that exists, to the first free one of NAME-2.EXT, NAME-3.EXT and so on.
// It returns the path that it used.
func (d Destination) SaveAsNew(trace probe.Trace) (path string, err error) {
	for number := 1; ; number++ {
		path = d.numbered(number).Path
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
		if err == nil {
			return path, asWriteError(cmp.Or(Write(file, trace, d.Version), file.Close()))
		} else if !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// numbered is the destination itself for 1, and NAME-number.EXT beside it for later numbers.
func (d Destination) numbered(number int) Destination {
	if extension := filepath.Ext(d.Path); number > 1 {
		d.Path = fmt.Sprintf("%s-%d%s", d.Path[:len(d.Path)-len(extension)], number, extension)
	}
	return d
}
