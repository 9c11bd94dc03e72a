package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A pacer spaces out background work, so that it takes a small share of the time however slow it is.
type pacer struct {
	busy bool
	next time.Time
}

// start runs work unless some is under way or rested too little. What work returns runs on the program's goroutine.
func (p *pacer) start(now time.Time, rest time.Duration, work func() (apply func())) tea.Cmd {
	if p.busy || now.Before(p.next) {
		return nil
	}
	p.busy = true
	return func() tea.Msg {
		began := time.Now()
		apply := work()
		const restFactor = 8
		next := now.Add(max(rest, restFactor*time.Since(began)))
		return doneMsg(func() {
			p.busy, p.next = false, next
			apply()
		})
	}
}

// hurry lets the next work start at once.
func (p *pacer) hurry() { p.next = time.Time{} }
