package panel

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

// LiveView shows a stream at a glance. From the top down it has:
//
//	cards
//	explanation
//	wait                      if it is tall
//	timeline
//	chunks | itl | reply      as many as the width allows
//	verdict
func LiveView(s Scene, width, height int) *layout.Frame {
	const (
		heightForWait                = 30
		maxExplanationRows, waitRows = 3, 3
		rowsWithoutGaps, maxGapRows  = 12, 6
		verdictRows                  = 1
	)
	frame := layout.NewFrame(width, height)
	room := func() int { return frame.FreeRows() - verdictRows }
	isTall := height >= heightForWait

	frame.AddUpTo(room(), "cards", s.Cards)
	frame.Margin = 1
	frame.AddUpTo(min(maxExplanationRows, room()), "explanation", s.explanation)
	if isTall {
		frame.Skip(1)
		frame.AddUpTo(waitRows, "wait", s.waitBar)
		frame.Skip(1)
	}
	gapRows := min(max((height-rowsWithoutGaps)/4, 1), maxGapRows) // a quarter of the rows that are to spare
	frame.AddUpTo(min(TimelineFixedRows+gapRows, room()), "timeline", s.Timeline)
	if isTall {
		frame.Skip(1)
	}
	s.addDetails(frame, width, room())

	frame.Skip(room())
	frame.Margin = 0
	frame.Add("verdict", func(width, _ int) []string { return []string{" " + s.verdictLine(width-1)} })
	return frame
}

// addDetails fills the rows between the timeline and the verdict.
func (s Scene) addDetails(frame *layout.Frame, screenWidth, rows int) {
	const (
		minRows, rowsForReply = 4, 14
		widthForThreeColumns  = 140
		minHistogramWidth     = 34
	)
	width := frame.FreeWidth()
	chunks := layout.Column{Name: "chunks", Draw: s.chunkList}
	itl := layout.Column{Name: "itl", Draw: s.itlHistogram}
	switch {
	case s.SoFar.Ending.Kind == probe.Failed && s.SoFar.Counts.OutputEvents == 0:
		frame.AddUpTo(rows, "findings", s.findings) // there is no output to show, and the findings say why
	case rows < minRows:
	case screenWidth < widthForCards:
		frame.AddUpTo(rows, chunks.Name, chunks.Draw)
	case screenWidth >= widthForThreeColumns:
		chunks.Width, itl.Width = width/3, width/3-6
		frame.AddRow(rows, chunks, itl, layout.Column{Name: "reply", Draw: s.reply})
	default:
		replyRows := 0
		if rows >= rowsForReply {
			replyRows = rows / 3
		}
		chunks.Width = width - max(minHistogramWidth, width*2/5) - layout.ColumnGap
		frame.AddRow(rows-replyRows, chunks, itl)
		frame.AddUpTo(replyRows, "reply", s.reply)
	}
}

func (s Scene) itlHistogram(width, height int) []string {
	const maxRows = 18 // more buckets would only make the shape noisy
	return histogramPanel("ITL ms", ITLSeries(s.SoFar.ITL, s.SoFar.Gaps)...)(width, min(height, maxRows))
}

func (s Scene) findings(width, height int) []string {
	return layout.Abridge(Findings(s.SoFar, width), width, height)
}
