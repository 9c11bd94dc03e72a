package cli

import (
	"sync"
	"time"
)

// A linePrinter prints from a goroutine of its own, so that a reader that has stopped can neither hold up tap nor
// fill its memory.
type linePrinter struct {
	lines       chan string
	done        chan struct{}
	warnDropped func()
}

func newLinePrinter(s *session) *linePrinter {
	const maxWaitingLines = 256
	p := &linePrinter{lines: make(chan string, maxWaitingLines), done: make(chan struct{})}
	p.warnDropped = sync.OnceFunc(func() {
		s.say("standard output is not being read, so reports are dropped; forwarding goes on")
	})
	go func() {
		defer close(p.done)
		for line := range p.lines {
			if s.print(line) != nil {
				p.warnDropped()
			}
		}
	}()
	return p
}

func (p *linePrinter) add(line string) {
	select {
	case p.lines <- line:
	default:
		p.warnDropped()
	}
}

// close waits for the last lines, but not for long, since nobody may be reading.
func (p *linePrinter) close() {
	close(p.lines)
	select {
	case <-p.done:
	case <-time.After(time.Second):
	}
}
