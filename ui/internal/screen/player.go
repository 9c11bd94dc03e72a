package screen

import (
	"strconv"
	"time"
)

// The slowest and the fastest playback. One step faster still shows the end at once.
const slowest, fastest = 1.0 / 16, 16

// A player moves a playhead. It changes what is shown, and never what was measured.
type player struct {
	at        time.Duration
	speed     float64 // 0 is as fast as can be
	paused    bool
	following bool // it stays at the edge
	last      time.Time
}

func (p *player) playing(edge time.Duration) bool { return !p.paused && p.at < edge }

func (p *player) advance(now time.Time, edge time.Duration) {
	switch {
	case p.following || p.speed == 0 && !p.paused:
		p.at = edge
	case !p.paused && !p.last.IsZero():
		p.at += time.Duration(min(float64(max(0, now.Sub(p.last)))*p.speed, float64(edge)))
	}
	if p.at, p.last = min(p.at, edge), now; !p.playing(edge) {
		p.last = time.Time{} // no frames come now, so the next must not count the wait
	}
}

func (p *player) seek(to time.Duration) {
	p.at, p.following, p.last = max(0, to), false, time.Time{}
	p.paused = p.paused || p.speed == 0
}

func (p *player) changeSpeed(direction int) {
	switch {
	case p.speed == 0 && direction < 0:
		p.speed = fastest
	case direction < 0:
		p.speed = max(slowest, p.speed/2)
	case p.speed >= fastest:
		p.speed = 0
	default:
		p.speed *= 2
	}
}

func (p *player) speedName() string {
	if p.speed == 0 {
		return "max"
	}
	return strconv.FormatFloat(p.speed, 'g', 3, 64) + "×"
}
