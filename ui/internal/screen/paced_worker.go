package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// periodPerWorkTime makes a worker start at most once in eight times as long as its last work took.
const periodPerWorkTime = 8

// A pacedWorker spaces out background work, so that it takes a small share of the time however slow it is.
type pacedWorker struct {
	busy      bool
	notBefore time.Time
}

// start runs work in the background, unless earlier work is under way or began less than a period ago.
// The function that work returns is run on the program's goroutine, and may change the page.
func (w *pacedWorker) start(now time.Time, period time.Duration, work func() (apply func())) tea.Cmd {
	if w.busy || now.Before(w.notBefore) {
		return nil
	}
	w.busy = true
	return func() tea.Msg {
		began := time.Now()
		apply := work()
		notBefore := now.Add(max(period, periodPerWorkTime*time.Since(began)))
		return applyMsg(func() {
			w.busy, w.notBefore = false, notBefore
			apply()
		})
	}
}

// skipRest lets the next work start at once.
func (w *pacedWorker) skipRest() { w.notBefore = time.Time{} }
