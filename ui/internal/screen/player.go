package screen

import (
	"strconv"
	"time"

	"tokbeat/ui/internal/theme"
)

// The speeds of playback. maxSpeed is one step above fastestSpeed, and shows the end at once.
const (
	slowestSpeed = 1.0 / 16
	fastestSpeed = 16
	maxSpeed     = 0
)

// A player moves a playhead. It changes what is shown, and never what was measured.
type player struct {
	at        time.Duration // the playhead
	speed     float64
	paused    bool
	following bool      // the playhead stays at the latest moment that can be shown
	lastFrame time.Time // zero while the clock is stopped
}

func (p *player) isPlaying(latest time.Duration) bool { return !p.paused && p.at < latest }

// advance moves the playhead by the time since the last frame, but not past latest.
func (p *player) advance(now time.Time, latest time.Duration) {
	switch {
	case p.following || p.speed == maxSpeed && !p.paused:
		p.at = latest
	case !p.paused && !p.lastFrame.IsZero():
		elapsed := max(0, now.Sub(p.lastFrame))
		p.at += time.Duration(min(float64(elapsed)*p.speed, float64(latest)))
	}
	if p.at, p.lastFrame = min(p.at, latest), now; !p.isPlaying(latest) {
		p.stopClock()
	}
}

// stopClock is for when no frames will come for a while, so that the next one does not count that wait as playback.
func (p *player) stopClock() { p.lastFrame = time.Time{} }

// seek pauses at maxSpeed, which would otherwise go straight back to the end.
func (p *player) seek(to time.Duration) {
	p.at, p.following, p.paused = max(0, to), false, p.paused || p.speed == maxSpeed
	p.stopClock()
}

func (p *player) changeSpeed(direction int) {
	switch {
	case p.speed == maxSpeed && direction < 0:
		p.speed = fastestSpeed
	case direction < 0:
		p.speed = max(slowestSpeed, p.speed/2)
	case p.speed >= fastestSpeed:
		p.speed = maxSpeed
	default:
		p.speed *= 2
	}
}

func (p *player) speedName() string {
	if p.speed == maxSpeed {
		return "max"
	}
	return strconv.FormatFloat(p.speed, 'g', 3, 64) + "×"
}

// stateLabel goes before the playhead's time in the title bar.
func (p *player) stateLabel(end time.Duration) string {
	switch {
	case p.at >= end:
		return "■ "
	case p.paused:
		return theme.Warn.Paint("‖ "+p.speedName()) + "  "
	}
	return theme.Good.Paint("▶ "+p.speedName()) + "  "
}
