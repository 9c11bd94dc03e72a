// Package tour words the steps that explain to an audience why one reply has several rates.
// It takes every number from a report, and leaves the drawing to package panel.
package tour

import (
	"fmt"
	"math"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

// Users is how many users the last step puts together.
const Users = 10

// ShortInk sets the short reply's end-to-end rate apart from the long one's.
const ShortInk = theme.Multi

// A Tour is the steps for one stream, and what their pictures need.
type Tour struct {
	Title  string
	Steps  []Step
	Source string   // the clock, and who counted the tokens
	Doubts []string // what the audience must know of the figures of every step

	*index.EventIndex
	Short, Long probe.WhatIf
	ChunkRate   probe.Figure
	// FirstChunk is the event from which the chunks are shown. It is a little before the first of several tokens.
	FirstChunk int
}

// A Picture is what a step draws. Each of the first three adds one thing to the one before.
type Picture int

// The pictures, in the order of the steps.
const (
	TheWait Picture = iota
	TheDecodeLine
	BothLines
	ShortAndLong
	TheChunks
	TheTools
	TheUsers
)

// A Step is one sentence, up to three figures and a picture.
type Step struct {
	Title, Sentence string
	IsWhatIf        bool
	Cards           [3]Card // a figure keeps its place from step to step, and a card with no name is a blank
	Picture         Picture
	Warning         string
}

// A Card is one figure. Its Value is a number, a space and a unit.
type Card struct {
	Name, Value, Formula string
	Ink                  theme.Ink
}

// New makes the tour of a whole stream. It fails unless both rates are known.
func New(name string, r *probe.Report) (*Tour, error) {
	const lacks = "no tour, as the %s rate is unknown: %s"
	switch m := r.Metrics; {
	case !m.DecodeRate.Known:
		return nil, fmt.Errorf(lacks, "decode", m.DecodeRate.Reason)
	case !m.E2ERate.Known:
		return nil, fmt.Errorf(lacks, "end-to-end", m.E2ERate.Reason)
	}
	source := format.List(format.MeasuredAt(r.Clock), "tokens: "+format.CountSource(r.Window.Tokens))
	t := &Tour{Title: format.Title(name, r), EventIndex: index.New(r), Source: source, Doubts: doubts(r)}
	t.Short, t.Long = shortAndLong(r)
	t.FirstChunk = t.firstChunkToShow()
	t.Steps = []Step{t.wait(), t.decode(), t.endToEnd(), t.lengths(), t.chunks(), t.tools(), t.users()}
	return t, nil
}

func doubts(r *probe.Report) (sentences []string) {
	for _, caveat := range format.Caveats(r.Metrics) {
		sentences = append(sentences, "Caveat: "+caveat+".")
	}
	if verdict := r.Verdict(); verdict.Problem {
		sentences = append(sentences, verdict.Text)
	}
	return sentences
}

// shortAndLong picks a reply in which the wait is most of the time, and one that is twice as long as the real one.
func shortAndLong(r *probe.Report) (short, long probe.WhatIf) {
	tokens := r.Window.Tokens.Value
	duringHalfTheWait := r.Window.Start / 2 / r.Metrics.TPOT.Value
	few := scale.RoundStep(max(1, math.Floor(min(duringHalfTheWait, tokens/4))))
	short, _ = r.WhatIf(few/tokens, 1) // Both rates are known, so there is a projection.
	long, _ = r.WhatIf(2, 1)
	return short, long
}

func (t *Tour) firstChunkToShow() int {
	const chunksBefore = 3
	first := t.FirstOutput()
	for event := first; event < t.Len(); event++ {
		if e := t.Report.Event(event); e.IsMultiToken() {
			return max(first, event-chunksBefore)
		}
	}
	return first
}
