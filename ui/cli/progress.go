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

const clearLine = "\r\x1b[K"

func (p *progress) show(text string) {
	const linesApart = time.Second
	if p.inPlace {
		_, _ = fmt.Fprint(p.s.stderr, clearLine+text) // progress is a courtesy
	} else if time.Since(p.last) >= linesApart {
		p.s.say("%s", text)
		p.last = time.Now()
	}
}

func (p *progress) close() {
	if p.inPlace {
		_, _ = fmt.Fprint(p.s.stderr, clearLine)
	}
}
