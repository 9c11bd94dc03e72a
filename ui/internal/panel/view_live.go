package panel

import (
	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

// LiveView shows a stream at a glance. From the top down it has:
//
//	cards
//	explanation
//	wait                      if it is tall, and some of the wait is explained
//	timeline
//	chunks | itl | reply      as many as the width allows
func LiveView(s Scene, width, height int) *layout.Frame {
	const (
		heightForWait                = 30
		maxExplanationRows, waitRows = 3, 3
		rowsWithoutGaps, maxGapRows  = 11, 6
		leastDetailRows              = 5 // for a histogram of three buckets
	)
	frame := layout.NewFrame(width, height)
	isTall := height >= heightForWait
	// spare is what can be given to the next panel, if the timeline and the details are to have their least.
	spare := func() int { return frame.FreeRows() - s.TimelineFixedRows() - leastDetailRows }

	frame.Add("cards", s.Cards)
	frame.Margin = 1
	if frame.FreeRows() > s.TimelineFixedRows()+1 { // one row of gaps matters more
		frame.AddUpTo(min(max(spare()-1, 1), maxExplanationRows), "explanation", s.explanation)
	}
	if isTall {
		frame.Skip(1)
		if HasWaitBar(s.Report) {
			frame.AddUpTo(waitRows, "wait", s.waitBar)
			frame.Skip(1)
		}
	}
	gapRows := max(1, min((height-rowsWithoutGaps+1)/4, maxGapRows, spare())) // a quarter of the rows that are to spare
	frame.AddUpTo(s.TimelineFixedRows()+gapRows, TimelinePanel, s.Timeline)
	if isTall {
		frame.Skip(1)
	}
	s.addDetails(frame, width, frame.FreeRows())
	return frame
}

// addDetails fills the rows under the timeline.
func (s Scene) addDetails(frame *layout.Frame, screenWidth, rows int) {
	const (
		minRows, rowsForReply = 3, 14
		widthForThreeColumns  = 140
		minHistogramWidth     = 34
	)
	width := frame.FreeWidth()
	chunks := layout.Column{Name: ChunksPanel, Draw: s.chunkList}
	itl := layout.Column{Name: "itl", Draw: s.itlHistogram}
	switch {
	case s.Judged().Ending.Kind == probe.Failed && s.Judged().Counts.OutputEvents == 0:
		frame.AddUpTo(rows, "failure", s.findings) // there is no output to show, and the findings say why
	case rows < minRows:
	case screenWidth < widthForCards:
		frame.AddUpTo(rows, chunks.Name, chunks.Draw)
	case screenWidth >= widthForThreeColumns:
		chunks.Width, itl.Width = width*5/12, width/4
		frame.AddRow(rows, chunks, itl, layout.Column{Name: ReplyPanel, Draw: s.reply})
	default:
		replyRows := 0
		if rows >= rowsForReply {
			replyRows = rows / 3
		}
		chunks.Width = width - max(minHistogramWidth, width*2/5) - layout.ColumnGap
		frame.AddRow(rows-replyRows, chunks, itl)
		frame.AddUpTo(replyRows, ReplyPanel, s.reply)
	}
}

func (s Scene) itlHistogram(width, height int) []string {
	const maxRows = 18 // more buckets would only make the shape noisy
	return histogramPanel("ITL ms", DistinctITLSeries(s.Judged().ITL, s.Judged().Gaps)...)(width, min(height, maxRows))
}

func (s Scene) findings(width, height int) []string {
	return layout.Abridge(Findings(s.Judged(), width), width, height)
}
