//go:build unix

package replay

import (
	"errors"
	"os"
	"syscall"
)

// tryLock keeps other tokbeats from a file or a folder until it is closed, and returns false if one has it already.
// A file system with no locks is still written to.
func tryLock(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
