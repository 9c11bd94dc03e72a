package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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

// claim opens a file or a folder that no other tokbeat is writing, not even with Overwrite. Devices can be shared.
func (d Destination) claim(flags int) (*os.File, error) {
	file, err := os.OpenFile(d.Path, flags, privateFile)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && (info.Mode().IsRegular() || info.IsDir()) && !tryLock(file) {
		_ = file.Close() // Nothing has been written.
		return nil, fmt.Errorf("another tokbeat is recording to %s; choose another name", d.Path)
	}
	return file, nil
}

// publish gives a finished draft its name. A link, unlike a rename, fails if another process has just taken that name.
func publish(draft, path string, mayReplace bool) error {
	if !mayReplace {
		if err := os.Link(draft, path); errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s: %w", path, fs.ErrExist)
		} else if err == nil {
			return os.Remove(draft)
		}
	}
	return os.Rename(draft, path) // Some file systems have no links.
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
		err = publish(draft.Name(), path, d.Overwrite || existing != nil && existing.Size() == 0)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to report
	}
	return asWriteError(err)
}

// SaveAsNew writes a recording to a file that createNew names, and returns its path.
func (d Destination) SaveAsNew(trace probe.Trace) (path string, err error) {
	file, err := d.createNew()
	if err != nil {
		return "", err
	}
	return file.Name(), asWriteError(cmp.Or(Write(file, trace, d.Version), file.Close()))
}

// createNew creates Path or, if that exists, the first free one of NAME-2.EXT, NAME-3.EXT and so on.
func (d Destination) createNew() (*os.File, error) {
	extension := filepath.Ext(d.Path)
	stem := strings.TrimSuffix(d.Path, extension)
	for number := 2; ; number++ {
		if file, err := d.claim(os.O_WRONLY | os.O_CREATE | os.O_EXCL); !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		d.Path = fmt.Sprintf("%s-%d%s", stem, number, extension)
	}
}
