package export

import (
	"fmt"
	"time"

	"tokbeat/probe"
)

const (
	// maxArrivals is the most pieces that a page replays. Each is an element with an animation of its own.
	maxArrivals = 5000
	// maxAutoplayMs is the longest replay that starts by itself. A longer one opens with its text whole.
	maxAutoplayMs = 30_000
)

// A replay is the part of a page that plays one stream, or several on one clock. Styles alone do the playing.
type replay struct {
	Streams []replayedStream
	End     float64 // in milliseconds
	// WhyStill is "" if the page can play.
	WhyStill string
}

type replayedStream struct {
	Letter, Title string // of a comparison's side, and otherwise ""
	Timeline      *timeline
	Texts         []*replayedText
	IsRedacted    bool
}

// newReplay takes what newTimelines does.
func newReplay(zeros [2]time.Duration, reports ...*probe.Report) (p replay) {
	arrivals := 0
	for i, drawing := range newTimelines(zeros, reports...) {
		r := reports[i]
		stream := replayedStream{Timeline: drawing, IsRedacted: r.Trace.Header.Redaction != nil}
		if !stream.IsRedacted {
			stream.Texts = textsOf(r, zeros[i])
		}
		for _, text := range stream.Texts {
			arrivals += len(text.Arrivals)
		}
		if p.Streams, p.End = append(p.Streams, stream), drawing.end; !r.Timed() {
			p.WhyStill = "the source has no times"
		}
	}
	switch {
	case p.WhyStill != "":
	case arrivals == 0:
		p.WhyStill = "there is no text to play"
	case arrivals > maxArrivals:
		const tooMany = "the text came in %d pieces, and a page replays at most %d; tokbeat replay plays any number"
		p.WhyStill = fmt.Sprintf(tooMany, arrivals, maxArrivals)
	}
	if p.WhyStill != "" {
		p.joinArrivals()
	}
	return p
}

// StartsByItself is false for a long stream, so that nobody has to wait for its text.
func (p replay) StartsByItself() bool { return p.End <= maxAutoplayMs }

// joinArrivals makes each text one piece, since a still page has no use for their times.
func (p replay) joinArrivals() {
	for _, stream := range p.Streams {
		for _, text := range stream.Texts {
			text.Arrivals = []arrival{{Text: text.whole}}
		}
	}
}
