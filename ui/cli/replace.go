package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// replaceFile writes beside a file and then renames, so that a failure leaves what the file held.
// A device or a pipe holds nothing to lose, and is written to directly.
func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return writeFault(cmp.Or(write(device), device.Close()))
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".tokbeat-*") // private to its owner, since it holds prompts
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
		_ = os.Remove(draft.Name()) // the first fault is the one to report
	}
	return writeFault(err)
}
