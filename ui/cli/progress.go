package cli

import (
	"fmt"
	"time"
)

// A progress says how far a long command has come, on standard error:
// in place on a terminal, and otherwise as a line now and then.
type progress struct {
	s       *session
	inPlace bool
	last    time.Time
}

func (s *session) newProgress() *progress {
	return &progress{s: s, inPlace: isTerminal(s.stderr), last: time.Now()}
}

func (p *progress) show(text string) {
	const timeBetweenLines = time.Second
	if p.inPlace {
		_, _ = fmt.Fprint(p.s.stderr, clearLine+text) // the command goes on without it
	} else if time.Since(p.last) >= timeBetweenLines {
		p.s.say("%s", text)
		p.last = time.Now()
	}
}

func (p *progress) close() {
	if p.inPlace {
		_, _ = fmt.Fprint(p.s.stderr, clearLine)
	}
}
