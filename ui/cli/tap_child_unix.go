//go:build unix

package cli

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// otherChildSignals are passed to a child beside the endingSignals.
var otherChildSignals = []os.Signal{syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// cameFromKeyboard reports whether a signal is one that a key sends, and tokbeat is in the terminal's foreground.
// Go does not say who sent a signal, so that is all there is to go by.
func cameFromKeyboard(received os.Signal) bool {
	if received != os.Interrupt && received != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // This cannot fail for the process itself.
	return err == nil && foreground == own
}
