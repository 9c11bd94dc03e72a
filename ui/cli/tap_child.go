package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// The exit statuses that a shell gives for a command that did not exit by itself.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignalled = 128 // plus the signal's number
)

// A child is a command that has tokbeat's terminal, and its signals, until it ends.
// It stays in tokbeat's process group, so that the shell's job control treats the two as one.
type child struct {
	session *session
	command *exec.Cmd
	signals chan os.Signal
	// toldToEnd says that tokbeat was asked to end too, by something other than the keyboard.
	toldToEnd bool
}

// startChild runs a command with more variables in its environment. The session's context ends, and release gives
// the session a new one.
func (s *session) startChild(words, variables []string, stdout io.Writer) (*child, error) {
	c := &child{session: s, command: exec.Command(words[0], words[1:]...), signals: make(chan os.Signal, 8)}
	c.command.Env = append(os.Environ(), variables...)
	c.command.Stdin, c.command.Stdout, c.command.Stderr = s.stdin, stdout, s.stderr
	c.command.WaitDelay = time.Second // A process that it leaves behind may hold its output open.
	signal.Notify(c.signals, append(endingSignals(), otherChildSignals...)...)
	if err := s.ctx.Err(); err != nil {
		signal.Stop(c.signals)
		return nil, err
	}
	s.stopWatching()
	if err := c.command.Start(); err != nil {
		c.release()
		return nil, startFailure(words[0], err)
	}
	return c, nil
}

func startFailure(name string, err error) error {
	status := exitCannotRun
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		status = exitNotFound
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // The error itself repeats the name.
	}
	return exitError{status, fmt.Errorf("cannot run %s: %w", name, err)}
}

// wait passes signals on until the command ends, and returns its status as a shell would give it.
func (c *child) wait() (status int) {
	ended := make(chan struct{})
	go func() {
		_ = c.command.Wait() // The process's state says all that the error would.
		close(ended)
	}()
	for {
		select {
		case received := <-c.signals:
			c.passOn(received)
		case <-ended:
			state := c.command.ProcessState
			if how, ok := state.Sys().(syscall.WaitStatus); ok && how.Signaled() {
				return exitSignalled + int(how.Signal())
			}
			return state.ExitCode()
		}
	}
}

func (c *child) passOn(received os.Signal) {
	if c.command.Process != nil && !cameFromKeyboard(received) { // The terminal has sent that to the command already.
		_ = c.command.Process.Signal(received) // This fails only if the command has ended.
	}
	c.toldToEnd = c.toldToEnd || received == syscall.SIGTERM || received == syscall.SIGHUP
}

// release gives the signals back to the session. One that ended the command may reach tokbeat only after that end.
// So the keyboard's is ignored from here on, where it would close the screen, which reads ctrl+c as a key.
func (c *child) release() {
	ending := endingSignals()
	if c.session.hasTerminal() && cameFromKeyboard(os.Interrupt) {
		signal.Ignore(os.Interrupt)
		ending = slices.DeleteFunc(ending, func(s os.Signal) bool { return s == os.Interrupt })
	}
	c.session.watchSignals(ending)
	signal.Stop(c.signals)
	for range len(c.signals) {
		c.passOn(<-c.signals)
	}
}
