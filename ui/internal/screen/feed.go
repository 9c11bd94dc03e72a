package screen

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
)

// A FeedFunc fills a stream, and returns when that has ended. It calls started with the moment from which the stream's
// times count, as soon as it knows. It returns an error only if the stream never began.
type FeedFunc func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error

// A feed is the goroutine that fills a tab's stream.
type feed struct {
	cancel    context.CancelFunc
	outcome   chan error // nil once it has been received
	startTime atomic.Pointer[time.Time]

	prompt      *sentPrompt // nil unless the stream is the reply to one
	compareWith *tab        // if set, the two are compared when this stream has ended

	// sharesTerminal says that another program may write over the screen meanwhile, as curl does without -s.
	sharesTerminal bool
	lastRepaint    time.Time
}

// Pipe shows a stream that comes from another program on the same terminal.
func (a *App) Pipe(fill FeedFunc) {
	t := a.startFeed("pipe", "", fill)
	t.feed.sharesTerminal = true
	a.showTabs([]*tab{t}, 0)
}

// startFeed adds a live stream to the App's collection, starts filling it, and returns a tab that follows it.
func (a *App) startFeed(name, caption string, fill FeedFunc) *tab {
	ctx, cancel := context.WithCancel(a.ctx)
	stream, outcome := &probe.Stream{}, make(chan error, 1)
	entry, f := a.liveStreams.AddLive(probe.Entry{Name: name, Stream: stream}), &feed{cancel: cancel, outcome: outcome}
	a.feeding.Go(func() {
		defer cancel()
		outcome <- withoutPanic(func() error {
			defer func() { a.liveStreams.Finish(entry, stream.Report()) }()
			return fill(ctx, stream, func(at time.Time) { f.startTime.Store(&at) })
		})
	})
	t := a.newTab(name, caption, &a.liveStreams, entry)
	t.feed, t.stream, t.player = f, stream, player{speed: 1, following: true}
	return t
}

// withoutPanic turns a panic into an error, since a panic outside bubbletea's goroutines would leave the terminal raw.
func withoutPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

func (f *feed) started() time.Time {
	if at := f.startTime.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// isRunning reports whether the feed's outcome is still to be taken. It is false for a nil feed.
func (f *feed) isRunning() bool { return f != nil && f.outcome != nil }

// takeOutcome reports, once, that the feed has ended. It never waits.
func (f *feed) takeOutcome() (ended bool, err error) {
	select {
	case err := <-f.outcome:
		f.outcome = nil
		return true, err
	default:
		return false, nil
	}
}

// repaint has the whole screen drawn again, a few times a second and once at the end, if another program may have
// written over it. bubbletea otherwise draws only the lines that have changed, but it draws all after a size message.
func (f *feed) repaint(now time.Time, justEnded bool) tea.Cmd {
	const period = 250 * time.Millisecond
	isDue := justEnded || f.isRunning() && now.Sub(f.lastRepaint) >= period
	if !f.sharesTerminal || !isDue {
		return nil
	}
	f.lastRepaint = now
	return tea.WindowSize()
}
